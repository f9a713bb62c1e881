import { LegatoError, type Session } from '@legato/client';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { units } from '../view/format.ts';
import { indicators } from '../view/indicators.ts';
import { page } from '../view/layout.ts';
import {
  amount,
  badge,
  button,
  card,
  code,
  type Content,
  empty,
  incomplete,
  link,
  notice,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import type { App } from '../visit.ts';

const WINDOWS = { '1 hour': 1, '24 hours': 24, '7 days': 168 };
const PAGE_SIZE = 20;

export function addOverview(app: App): void {
  app.get('/', async (visit) => {
    const { sessions, reconciliation } = visit.var.api;
    const hours = Object.values(WINDOWS).find((one) => String(one) === visit.req.query('hours')) ?? 24;
    const [tiles, recent] = await Promise.all([
      reconciliation
        .getIndicators({ hours }, ONCE)
        .then(({ samples, missing }) => html`${incomplete(missing)}${indicators(samples)}`, withoutIndicators),
      sessions.listSessions({ pageSize: PAGE_SIZE, pageToken: visit.req.query('page') }, ONCE),
    ]);
    const windows = Object.entries(WINDOWS).map(
      ([name, one]) => html`<a href="/?hours=${one}" ${one === hours && html`aria-current="true"`}>${name}</a>`,
    );
    const older =
      recent.nextPageToken &&
      button(`/?hours=${hours}&page=${encodeURIComponent(recent.nextPageToken)}#recent`, 'Older');
    return page(
      visit,
      { title: 'Overview', aside: html`<nav aria-label="History">${windows}</nav>` },
      tiles,
      html`<div id="recent">${card('Recent sessions', list(recent.sessions), older)}</div>`,
    );
  });
}

function withoutIndicators(error: unknown): Content {
  if (!(error instanceof LegatoError && error.retryable)) throw error;
  return notice('warn', 'There are no indicators: reconciliation did not answer. Search still works.');
}

function list(sessions: readonly Session[]): Content {
  if (sessions.length === 0) {
    return empty('No payments yet', [
      'Take one with ',
      code('legato pay 100.00 EUR --new-gift-card 40.00 --card pm_card_visa'),
    ]);
  }
  return table(sessions, {
    Order: (one) => prose(link(sessionPath(one.id), one.orderReference)),
    Status: (one) => badge(one.status),
    Tenders: (one) => [...new Set(one.legs.map(({ provider }) => provider))].join(' + '),
    Merchant: (one) => one.merchantId,
    Created: (one) => when(one.createdAt),
    Owed: (one) => units(one.owedToBuyer) > 0 && html`<b class="bad toned">${amount(one.owedToBuyer)}</b>`,
    Amount: (one) => amount(one.amount),
  });
}
