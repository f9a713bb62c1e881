import { html } from 'hono/html';
import type { Visit } from '../visit.ts';
import { type Content, hidden, type Html, notice } from './parts.ts';

const TABS = {
  '/': 'Overview',
  '/stuck': 'Stuck',
  '/owed': 'Money owed',
  '/cases': 'Cases',
  '/dead-letters': 'Dead letters',
  '/gift-cards': 'Gift cards',
  '/providers': 'Providers',
  '/settlement': 'Settlement',
  '/finance': 'Finance',
};

/** An address carries only the name, so that no link can put words of its own on a page. */
const DONE = {
  retried: 'The retry was accepted.',
  settled: 'The settlement was recorded.',
  decided: 'The outcome was recorded.',
  refunded: 'The refund was accepted.',
  replayed: 'The letter was processed.',
  queued: 'The letter is waiting to be processed. If it fails, it comes back to this list.',
  dismissed: 'The letter was dismissed.',
  assigned: 'The case was assigned.',
  resolved: 'The case is closed.',
  pause: 'The account is paused.',
  resume: 'The account is running again.',
};

export type Done = keyof typeof DONE;

export interface Heading {
  readonly title: string;
  readonly lead?: Content;
  readonly aside?: Content;
}

export const done = (visit: Visit, path: string, what: Done): Response => visit.redirect(`${path}?done=${what}`, 303);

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

export function page(visit: Visit, { title, lead, aside }: Heading, ...body: Content[]): Response | Promise<Response> {
  const said = Object.entries(DONE).find(([name]) => name === visit.req.query('done'))?.[1];
  const main = html`<main id="main">
    <div class="row">
      <div class="grow">
        <h1>${title}</h1>
        ${lead && html`<p class="muted">${lead}</p>`}
      </div>
      ${aside}
    </div>
    ${said && notice('good', said)} ${body}
  </main>`;
  return visit.html(bare(title, [html`<a class="skip" href="#main">Skip to the content</a>`, top(visit), main]));
}

function top({ req, var: { user, csrf } }: Visit): Html {
  const section = `/${req.path.split('/')[1]}`;
  const tabs = Object.entries(TABS).map(
    ([path, name]) => html`<a href="${path}" ${path === section && html`aria-current="page"`}>${name}</a>`,
  );
  const signOut = html`<form class="row who" method="post" action="/sign-out">
    ${user && html`<small>${user.name}${!user.canAct && ' · read only'}</small>`} ${hidden('csrf', csrf)}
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
          placeholder="Order, session, leg, provider reference, idempotency key, trace or case  ( / )"
        />
      </form>
      ${csrf && signOut}
    </div>
    <nav aria-label="Sections">${tabs}</nav>
  </header>`;
}
