import { html } from 'hono/html';
import type { Refused, User, Visit } from '../visit.ts';
import { takeOutcome, tell } from './outcome.ts';
import { type Content, hidden, type Html, notice } from './parts.ts';

const TABS = {
  '/': 'Overview',
  '/payments': 'Payments',
  '/stuck': 'Stuck',
  '/owed': 'Money owed',
  '/in-doubt': 'In doubt',
  '/still-held': 'Still held',
  '/cases': 'Cases',
  '/dead-letters': 'Dead letters',
  '/gift-cards': 'Gift cards',
  '/providers': 'Providers',
  '/settlement': 'Settlement',
  '/finance': 'Finance',
};

/** The pages that filter by merchant. A key that is limited to some merchants is refused on the others. */
const BY_MERCHANT = new Set(['/payments', '/stuck', '/owed', '/in-doubt', '/still-held', '/cases']);

function isFor(user: User | undefined, path: string): boolean {
  if (user?.seesLists === false) return path === '/payments';
  return !user?.merchants.length || BY_MERCHANT.has(path);
}

const DONE = {
  replayed: 'The letter was processed.',
  dismissed: 'The letter was dismissed.',
  assigned: 'It has its new owner.',
  resolved: 'The case is closed.',
  pause: 'The account is paused.',
  resume: 'The account is running again.',
};

export type Done = keyof typeof DONE;

export interface Heading {
  readonly title: string;
  readonly lead?: Content;
  readonly aside?: Content;
  /** The page fetches itself again every few seconds. */
  readonly live?: boolean;
}

export const done = (visit: Visit, path: string, what: Done): Response =>
  tell(visit, path, { tone: 'good', text: DONE[what] });

export function bare(title: string, body: Content): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Legato</title>
        <link rel="icon" href="/icon.svg" />
        <link rel="stylesheet" href="/console.css" />
        <script type="module" src="/console.js"></script>
      </head>
      <body>
        ${body}
      </body>
    </html>`;
}

export function page(
  visit: Visit,
  { title, lead, aside, live }: Heading,
  ...body: Content[]
): Response | Promise<Response> {
  const said = takeOutcome(visit);
  const { refused } = visit.env;
  const main = html`<main id="main" ${live && 'data-live'}>
    <div class="row">
      <div class="grow">
        <h1>${title}</h1>
        ${lead && html`<p class="muted">${lead}</p>`}
      </div>
      ${aside}
    </div>
    ${said && html`<div id="said">${notice(said.tone, said.text)}</div>`}
    ${refused && !refused.shown && orphaned(refused)} ${body}
  </main>`;
  return visit.html(bare(title, [html`<a class="skip" href="#main">Skip to the content</a>`, top(visit), main]));
}

/** For a form that its page no longer offers, as when someone else has closed the case. */
function orphaned({ text, form }: Refused): Html {
  const typed = ['note', 'reason'].flatMap((name) => form.get(name) || []);
  return html`<div class="stack narrow">
    ${notice('bad', text)}
    ${typed.map((one) => html`<label>What you wrote <textarea rows="3" readonly>${one}</textarea></label>`)}
  </div>`;
}

function top({ req, var: { user, csrf } }: Visit): Html {
  const section = `/${req.path.split('/')[1]}`;
  const tabs = Object.entries(TABS)
    .filter(([path]) => isFor(user, path))
    .map(([path, name]) => html`<a href="${path}" ${path === section && html`aria-current="page"`}>${name}</a>`);
  const signOut = html`<form class="row who" method="post" action="/sign-out">
    ${user && html`<small>${user.name}${user.merchants.map((one) => ` · ${one}`)}${!user.canRefund && ' · read only'}</small>`}
    ${hidden('csrf', csrf)}
    <button>Sign out</button>
  </form>`;
  return html`<header class="top">
    <div class="row">
      <a class="brand" href="/">Legato</a>
      <form role="search" action="/search">
        <input
          id="search"
          type="search"
          name="q"
          value="${req.query('q')}"
          maxlength="255"
          required
          aria-label="Search"
          placeholder="An order, or any id of Legato’s or a provider’s  ( / )"
        />
      </form>
      ${csrf && signOut}
    </div>
    <nav aria-label="Sections">${tabs}</nav>
  </header>`;
}
