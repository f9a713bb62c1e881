/** The lists of stuck payments. Money that is owed, in doubt or still held each has a list and a remedy of its own. */
import { stuckCsv } from '@legato/client/csv';
import { allStuck } from '@legato/client/paging';
import { wireMoney } from '@legato/contracts/money';
import { type ListStuckRequest, type ListStuckResponse, type Stuck, StuckKind } from '@legato/contracts/reconciliation';
import { sum } from '@legato/money';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { counted, money, units, words } from '../view/format.ts';
import { type Heading, page } from '../view/layout.ts';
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
  nextPage,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { type App, download, here, type Visit } from '../visit.ts';

interface List extends Heading {
  readonly kind?: StuckKind;
  readonly none: string;
}

const PAGE_SIZE = 100;
/** Of each kind, where they are listed together. */
const SAMPLE_SIZE = 20;

const LISTS: Readonly<Record<string, List>> = {
  stuck: {
    title: 'Stuck payments',
    lead: 'In one state for longer than is normal, oldest first.',
    none: 'No payment is stuck',
  },
  owed: {
    kind: StuckKind.MONEY_OWED,
    title: 'Money owed',
    lead: 'It should have gone back to a buyer, and certainly has not.',
    none: 'Nothing is owed',
  },
  'in-doubt': {
    kind: StuckKind.OUTCOME_UNKNOWN,
    title: 'Money in doubt',
    lead: 'It may or may not have moved.',
    none: 'Nothing has been in doubt for longer than is normal',
  },
  'still-held': {
    kind: StuckKind.STILL_HELD,
    title: 'Money still held',
    lead: 'A hold that would not release. It was never taken.',
    none: 'Nothing is still held',
  },
};

export function addStuck(app: App): void {
  for (const [name, list] of Object.entries(LISTS)) {
    app.get(`/${name}.csv`, async (visit) => {
      const { payments } = await allStuck(visit.var.api.reconciliation, filterIn(visit, list), ONCE);
      return download(visit, name, stuckCsv(payments));
    });

    app.get(`/${name}`, async (visit) => {
      const filter = filterIn(visit, list);
      const { listStuck } = visit.var.api.reconciliation;
      const pageToken = visit.req.query('page');
      const reply = await listStuck({ ...filter, pageToken, limit: filter.kind ? PAGE_SIZE : SAMPLE_SIZE }, ONCE);
      const { totals } = pageToken ? await listStuck({ ...filter, limit: 1 }, ONCE) : reply;
      const aside = totals.length > 0 && [
        list.kind === StuckKind.MONEY_OWED && action(visit, '/owed/retry', 'Retry many…'),
        button(here(visit, { page: '' }, `/${name}.csv`), 'Export CSV'),
      ];
      const none = html`<div class="card">${empty(list.none, '')}</div>`;
      return page(
        visit,
        { ...list, aside },
        totals.length > 0 ? groups(visit, { ...reply, totals }) : none,
        nextPage(visit, reply.nextPageToken),
      );
    });
  }
}

function filterIn(visit: Visit, list: List): Partial<ListStuckRequest> {
  const kind = list.kind ?? Object.values(StuckKind).find((one: string) => one === visit.req.query('kind'));
  return { kind, merchantIds: visit.req.queries('merchant') };
}

function groups(visit: Visit, { payments, totals, truncated, nextPageToken }: ListStuckResponse): Content {
  return totals.map(({ kind, count, amounts }) => {
    const own = payments.filter((one) => one.kind === kind);
    return card(
      `${words(kind)}: ${amounts.map(money).join(' + ')} on ${counted(count, own[0]?.caseId ? 'case' : 'leg')}`,
      [html`<p class="padded">${own[0]?.remedy}</p>`, stuckTable(own)],
      truncated.includes(kind) && !nextPageToken && button(here(visit, { kind }), 'See them all'),
    );
  });
}

export function sumOf(payments: readonly Stuck[]): string {
  const currencies = new Set(payments.flatMap((one) => one.amount?.currency ?? []));
  const total = (currency: string): number =>
    sum(payments, (one) => (one.amount?.currency === currency ? units(one.amount) : 0));
  return [...currencies].map((currency) => money(wireMoney(total(currency), currency))).join(' + ');
}

export function stuckTable(payments: readonly Stuck[]): Html {
  return table(payments, {
    Order: (one) =>
      prose(one.sessionId ? link(sessionPath(one.sessionId), one.orderReference || one.sessionId) : 'No session'),
    Merchant: (one) => one.merchantId,
    'Leg or case': (one) => (one.caseId ? link(casePath(one.caseId), code(one.caseId)) : code(one.legId)),
    Account: (one) => one.provider,
    Since: (one) => when(one.since),
    Amount: (one) => amount(one.amount),
  });
}
