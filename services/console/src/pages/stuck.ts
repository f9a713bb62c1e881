/** The lists of stuck payments and of money owed. */
import { stuckCsv } from '@legato/client/csv';
import { type ListStuckResponse, type Stuck, StuckKind } from '@legato/contracts/reconciliation';
import { formatMoney, sum } from '@legato/money';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { counted, units, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import {
  action,
  amount,
  button,
  card,
  casePath,
  code,
  type Content,
  empty,
  type Html,
  link,
  notice,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { type App, download, type Visit } from '../visit.ts';

const MAX_OF_A_KIND = 1000;

export function addStuck(app: App): void {
  app.get('/stuck.csv', async (visit) => download(visit, 'stuck', stuckCsv((await list(visit)).payments)));
  app.get('/owed.csv', async (visit) =>
    download(visit, 'owed', stuckCsv((await list(visit, StuckKind.MONEY_OWED)).payments)),
  );

  app.get('/stuck', async (visit) => {
    const { payments, truncated } = await list(visit);
    const groups = [...new Set(payments.map(({ kind }) => kind))].map((kind) => {
      const own = payments.filter((one) => one.kind === kind);
      return card(`${words(kind)} · ${own.length}`, stuckTable(own), html`<small>${own[0]?.remedy}</small>`);
    });
    return page(
      visit,
      {
        title: 'Stuck payments',
        lead: 'In one state for longer than is normal, oldest first.',
        aside: payments.length > 0 && button('/stuck.csv', 'Export CSV'),
      },
      cutShort(truncated),
      groups.length > 0
        ? groups
        : html`<div class="card">${empty('No payment is stuck', 'Each is at rest, or within its normal time.')}</div>`,
    );
  });

  app.get('/owed', async (visit) => {
    const { payments, truncated } = await list(visit, StuckKind.MONEY_OWED);
    return page(
      visit,
      {
        title: 'Money owed',
        lead: 'It should have gone back to a buyer, and has not.',
        aside: payments.length > 0 && [action(visit, '/owed/retry', 'Retry many…'), button('/owed.csv', 'Export CSV')],
      },
      cutShort(truncated),
      payments.length > 0
        ? card(
            `${totals(payments)} on ${counted(payments.length, 'leg')}`,
            stuckTable(payments),
            html`<small>${payments[0]?.remedy}</small>`,
          )
        : html`<div class="card">
            ${empty('Nothing is owed', 'A refund or a rollback that a provider refuses would show here.')}
          </div>`,
    );
  });
}

function list(visit: Visit, kind?: StuckKind): Promise<ListStuckResponse> {
  return visit.var.api.reconciliation.listStuck({ kind, limit: MAX_OF_A_KIND }, ONCE);
}

function cutShort(kinds: readonly StuckKind[]): Content {
  return kinds.map((kind) =>
    notice('warn', `${words(kind)}: only the oldest ${MAX_OF_A_KIND} are listed and exported.`),
  );
}

export function totals(payments: readonly Stuck[]): string {
  const currencies = new Set(payments.flatMap((one) => one.amount?.currency ?? []));
  const total = (currency: string): number =>
    sum(payments, (one) => (one.amount?.currency === currency ? units(one.amount) : 0));
  return [...currencies].map((currency) => formatMoney({ minorUnits: total(currency), currency })).join(' + ');
}

export function stuckTable(payments: readonly Stuck[]): Html {
  return table(payments, {
    Order: (one) =>
      prose(one.sessionId ? link(sessionPath(one.sessionId), one.orderReference || one.sessionId) : 'No session'),
    'Leg or case': (one) => (one.caseId ? link(casePath(one.caseId), code(one.caseId)) : code(one.legId)),
    Account: (one) => one.provider,
    Since: (one) => when(one.since),
    Amount: (one) => amount(one.amount),
  });
}
