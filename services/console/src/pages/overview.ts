import { LegatoError, type Session } from '@legato/client';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { indicators } from '../view/indicators.ts';
import { page } from '../view/layout.ts';
import { button, card, code, type Content, empty, incomplete, notice } from '../view/parts.ts';
import { sessionTable } from '../view/sessions.ts';
import type { App } from '../visit.ts';

const WINDOWS = { '1 hour': 1, '24 hours': 24, '7 days': 168 };
const PAGE_SIZE = 20;

export function addOverview(app: App): void {
  app.get('/', async (visit) => {
    const {
      user,
      api: { sessions, reconciliation },
    } = visit.var;
    // The indicators are of every merchant.
    if (!user?.seesLists || user.merchants.length > 0) return visit.redirect('/payments', 303);
    const hours = Object.values(WINDOWS).find((one) => String(one) === visit.req.query('hours')) ?? 24;
    const [tiles, recent] = await Promise.all([
      reconciliation
        .getIndicators({ hours }, ONCE)
        .then(({ samples, missing }) => html`${incomplete(missing)}${indicators(samples)}`, withoutIndicators),
      sessions.listSessions({ pageSize: PAGE_SIZE }, ONCE),
    ]);
    const windows = Object.entries(WINDOWS).map(
      ([name, one]) => html`<a href="/?hours=${one}" ${one === hours && html`aria-current="true"`}>${name}</a>`,
    );
    return page(
      visit,
      { title: 'Overview', aside: html`<nav aria-label="History">${windows}</nav>` },
      tiles,
      card('Recent payments', list(recent.sessions), button('/payments', 'All payments')),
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
  return sessionTable(sessions);
}
