/** The pieces that pages are made of. The `html` tag escapes whatever is not itself made by it. */
import { randomUUID } from 'node:crypto';
import { type Leg, LegKind, type Money, toMs } from '@legato/client';
import { html } from 'hono/html';
import type { Visit } from '../visit.ts';
import { duration, iso, money, type Time, type Tone, toneOf, words } from './format.ts';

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

export function when(time: Time): Content {
  if (!time) return '';
  const seconds = (Date.now() - toMs(time)) / 1000;
  const text = seconds < 0 ? `in ${duration(-seconds)}` : `${duration(seconds)} ago`;
  return html`<time datetime="${iso(time)}" title="${iso(time)}">${text}</time>`;
}

export function notice(tone: Tone, text: Content, buttons?: Content): Html {
  return html`<div class="notice row ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">
    <p class="grow">${text}</p>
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
}

/** The idempotency key is made here, so however often this form is sent, it acts once. */
export function confirmation(visit: Visit, { to, verb, back }: Confirmation, body: Content): Html {
  if (!visit.var.user?.canAct) return notice('plain', "This needs an operator's key.");
  return html`<form class="card padded stack narrow" method="post" action="${to}">
    ${hidden('csrf', visit.var.csrf)} ${hidden('key', `console-${randomUUID()}`)} ${body}
    <div class="row">
      <button class="primary">${verb}</button> ${back && button(back, 'Cancel')}
      <small>as ${visit.var.user.name}</small>
    </div>
  </form>`;
}
