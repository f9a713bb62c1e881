/** The pieces that pages are made of. The `html` tag escapes whatever is not itself made by it. */
import { randomUUID } from 'node:crypto';
import { type Leg, LegKind, type Money, toMs } from '@legato/client';
import { html } from 'hono/html';
import { here, type Visit } from '../visit.ts';
import { duration, grouped, iso, money, type Time, type Tone, toneOf, words } from './format.ts';

export type Html = ReturnType<typeof html>;
export type Content = Html | string | number | false | undefined | readonly Content[];

const FIGURES = new Set([
  'Amount',
  'Owed',
  'Gross',
  'Captured',
  'Refunded',
  'Disputed',
  'Fees',
  'Paid out',
  'Net',
  'Balance',
  'Issued',
  'Spent',
  'Expired',
  'Outstanding',
  'Lines',
  'Matched',
  'Sends',
  'Calls under way',
  'Action',
]);

export const badge = (value: string, tone: Tone = toneOf(value)): Html =>
  html`<span class="badge ${tone}">${words(value)}</span>`;
export const code = (text: string): Content => text && html`<code>${text}</code>`;
export const prose = (text: Content): Html => html`<span class="prose">${text}</span>`;
export const amount = (value: Money | undefined): Html => html`<span class="amount">${money(value)}</span>`;
export const link = (href: string, text: Content): Html => html`<a href="${href}">${text}</a>`;
export const button = (href: string, text: string): Html => html`<a class="button" href="${href}">${text}</a>`;
export const hidden = (name: string, value: string): Html =>
  html`<input type="hidden" name="${name}" value="${value}" />`;

export const sessionPath = (id: string): string => `/sessions/${encodeURIComponent(id)}`;
export const casePath = (id: string): string => `/cases/${encodeURIComponent(id)}`;

/** A button that viewers do not see. */
export const action = (visit: Visit, href: string, text: string): Content =>
  visit.var.user?.canAct && button(href, text);

export function legName({ kind, provider, lastFour }: Leg): string {
  return kind === LegKind.GIFT_CARD ? `Gift card …${lastFour} at ${provider}` : `Payment at ${provider}`;
}

/** Exact, in UTC. How long ago that was shows on hover. */
export function when(time: Time): Content {
  if (!time) return '';
  return html`<time datetime="${iso(time)}" title="${fromNow(time)}"
    >${iso(time).slice(0, 19).replace('T', ' ')} UTC</time
  >`;
}

export function fromNow(time: Time): string {
  const seconds = (Date.now() - (time ? toMs(time) : 0)) / 1000;
  return seconds < 0 ? `in ${duration(-seconds)}` : `${duration(seconds)} ago`;
}

export function nextPage(visit: Visit, token: string): Content {
  return token && html`<div>${button(here(visit, { page: token }), 'Next page')}</div>`;
}

export function options(choices: Readonly<Record<string, string>>, chosen: string | undefined): Content {
  return Object.entries(choices).map(
    ([value, name]) => html`<option value="${value}" ${value === chosen && 'selected'}>${name}</option>`,
  );
}

export function notice(tone: Tone, text: Content, buttons?: Content): Html {
  return html`<div class="notice row ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">
    <p class="grow">${typeof text === 'string' ? grouped(text) : text}</p>
    ${buttons}
  </div>`;
}

export function incomplete(missing: readonly string[]): Content {
  return missing.length > 0 && notice('warn', `This page is incomplete: ${missing.join(' and ')} did not answer.`);
}

export function card(title: Content, body: Content, aside?: Content): Html {
  return html`<section class="card">
    <header class="row">
      <h2 class="grow">${title}</h2>
      ${aside}
    </header>
    ${body}
  </section>`;
}

export const empty = (title: string, hint: Content): Html =>
  html`<p class="empty"><b>${title}</b> <span class="muted">${hint}</span></p>`;

export function table<Item>(items: readonly Item[], columns: Readonly<Record<string, (item: Item) => Content>>): Html {
  const all = Object.entries(columns).map(([name, cell]) => ({ name, cell, side: FIGURES.has(name) ? 'end' : '' }));
  const row = (item: Item): Html =>
    html`<tr>
      ${all.map(({ name, cell, side }) => html`<td class="${side}" data-name="${name}">${cell(item)}</td>`)}
    </tr>`;
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${all.map(({ name, side }) => html`<th scope="col" class="${side}">${name}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${items.map(row)}
      </tbody>
    </table>
  </div>`;
}

/** Empty values are left out. */
export function facts(all: Readonly<Record<string, Content>>, style: '' | 'figures' = ''): Html {
  const given = Object.entries(all).filter(([, value]) => Boolean(value));
  return html`<dl class="facts ${style}">
    ${given.map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;
}

export const noteField = (label: string): Html =>
  html`<label>${label}<textarea name="note" rows="3" maxlength="500" required></textarea></label>`;

export interface Confirmation {
  readonly to: string;
  readonly verb: string;
  readonly back?: string;
  /** By default, whether the user is an operator. */
  readonly allowed?: boolean | undefined;
}

/** The idempotency key is made here, so however often this form is sent, it acts once. */
export function confirmation(visit: Visit, confirmed: Confirmation, body: Content): Html {
  const { user, csrf } = visit.var;
  const { to, verb, back, allowed = user?.canAct } = confirmed;
  if (!allowed) return notice('plain', "This needs an operator's key.");
  const refused = visit.env.refused?.to === to ? visit.env.refused : undefined;
  if (refused) refused.shown = true;
  // The page's script puts what was typed back into the fields.
  const typed = refused && html`data-typed="${JSON.stringify([...refused.form])}"`;
  return html`<form class="card padded stack narrow" method="post" action="${to}" ${typed}>
    ${refused && notice('bad', refused.text)} ${hidden('csrf', csrf)} ${hidden('key', `console-${randomUUID()}`)}
    ${hidden('drawn_at', here(visit))} ${body}
    <div class="row">
      <button class="primary">${verb}</button> ${back && button(back, 'Cancel')}
      <small>as ${user?.name}</small>
    </div>
  </form>`;
}
