/** A period's takings, its payouts and its journal. */
import { ReadableStream, TransformStream } from 'node:stream/web';
import { journalPieces } from '@legato/client';
import { type GetReportResponse, JournalFormat, Period, type ReportRow } from '@legato/contracts/finance';
import { wireMoney } from '@legato/contracts/money';
import { sum } from '@legato/money';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { type Bar, barsByDay, barsByName, hue, type Series } from '../view/bars.ts';
import { page } from '../view/layout.ts';
import { amount, button, card, empty, facts, type Html, table } from '../view/parts.ts';
import { type App, refuse, type Visit } from '../visit.ts';
import { payoutsCard } from './payouts.ts';

const FIGURES = {
  Captured: 'captured',
  Refunded: 'refunded',
  Disputed: 'disputed',
  Fees: 'fees',
  'Paid out': 'paidOut',
} as const;
type Figure = (typeof FIGURES)[keyof typeof FIGURES];

const EXPORTS = [
  { name: 'csv', label: 'CSV', format: JournalFormat.CSV, extension: 'csv' },
  { name: 'semicolon', label: 'CSV with semicolons', format: JournalFormat.CSV_SEMICOLON, extension: 'csv' },
  { name: 'hledger', label: 'hledger', format: JournalFormat.HLEDGER, extension: 'journal' },
] as const;

const MAX_BARS = 10;
const DAY_MS = 86_400_000;

function periodIn({ req }: Visit): Period {
  return Period.create({
    from: req.query('from'),
    to: req.query('to'),
    merchantIds: req
      .query('merchant')
      ?.split(/[\s,]+/)
      .filter(Boolean),
  });
}

export function addFinance(app: App): void {
  app.get('/finance', async (visit) => {
    const report = await visit.var.api.finance.getReport({ period: periodIn(visit), byDay: true }, ONCE);
    const period = Period.create(report.period);
    const closed = report.closedThrough ? `Closed through ${report.closedThrough}.` : 'No day is closed yet.';
    const currencies = grouped(report.rows, 'currency').sort(([, a], [, b]) => b.length - a.length);
    return page(
      visit,
      { title: 'Finance', lead: `Business days in ${report.timeZone}. ${closed}`, aside: filter(period) },
      downloads(period),
      currencies.length === 0 && card('Takings', empty('No money moved.', 'Choose other days.')),
      currencies.map(([currency, rows]) => takings(currency, rows, period)),
      html`<div class="halves">
        ${period.merchantIds.length === 0 && (await payoutsCard(visit, period))} ${books(report, period)}
      </div>`,
    );
  });

  app.get('/finance/journal', async (visit) => {
    const { format, extension } =
      EXPORTS.find(({ name }) => name === visit.req.query('format')) ?? refuse(400, 'There is no such format.');
    // Asked first, so that what is wrong is said on a page and not by a broken download.
    const period = Period.create((await visit.var.api.finance.getReport({ period: periodIn(visit) }, ONCE)).period);
    const { readable, writable } = new TransformStream({ transform: ({ chunk }, sink) => sink.enqueue(chunk) });
    // A failure breaks the download off, and the browser says so.
    visit.var
      .withApi(({ finance }) => ReadableStream.from(journalPieces(finance, { period, format })).pipeTo(writable))
      .catch(() => undefined);
    return visit.body(readable, 200, {
      'content-type': `text/${extension === 'csv' ? 'csv' : 'plain'}; charset=utf-8`,
      'content-disposition': `attachment; filename="legato-${period.from}-to-${period.to}.${extension}"`,
    });
  });
}

function filter({ from, to, merchantIds }: Period): Html {
  return html`<form class="row fields" action="/finance">
    <label>From <input type="date" name="from" value="${from}" required /></label>
    <label>To <input type="date" name="to" value="${to}" required /></label>
    <label>Merchant <input name="merchant" value="${merchantIds.join()}" placeholder="All" size="12" /></label>
    <button>Show</button>
  </form>`;
}

function grouped(
  rows: readonly ReportRow[],
  key: 'currency' | 'provider' | 'merchantId' | 'day',
): [string, ReportRow[]][] {
  const groups = new Map<string, ReportRow[]>();
  for (const row of rows) (groups.get(row[key]) ?? groups.set(row[key], []).get(row[key]))?.push(row);
  return [...groups];
}

const total = (rows: readonly ReportRow[], figure: Figure): number => sum(rows, (row) => Number(row[figure]));

function takings(currency: string, rows: readonly ReportRow[], { from, to }: Period): Html {
  const shown = (own: readonly ReportRow[], figure: Figure): Html => amount(wireMoney(total(own, figure), currency));
  const largestFirst = (key: 'provider' | 'merchantId'): [string, ReportRow[]][] =>
    grouped(rows, key).sort(([, a], [, b]) => total(b, 'captured') - total(a, 'captured'));
  const [tenders, merchants] = [largestFirst('provider'), largestFirst('merchantId')];

  const days = Array.from({ length: (Date.parse(to) - Date.parse(from)) / DAY_MS + 1 }, (_, index) =>
    new Date(Date.parse(from) + index * DAY_MS).toISOString().slice(0, 10),
  );
  function daily(own: readonly ReportRow[], figure: Figure, sign = 1): number[] {
    const byDay = new Map(grouped(own, 'day'));
    return days.map((day) => sign * total(byDay.get(day) ?? [], figure));
  }
  const series: Series[] = [
    ...tenders.map(([name, own], index) => ({ name, tone: hue(index), values: daily(own, 'captured') })),
    { name: 'refunded', tone: 'warn', values: daily(rows, 'refunded', -1) },
    { name: 'disputed', tone: 'bad', values: daily(rows, 'disputed', -1) },
  ];
  const bars = (groups: [string, ReportRow[]][], toneOf: (index: number) => string): Bar[] =>
    groups
      .map(([name, own], index) => ({ name, tone: toneOf(index), value: total(own, 'captured') }))
      .filter(({ value }, index) => value !== 0 && index < MAX_BARS);

  const figures = Object.entries(FIGURES);
  const breakdown = (by: string, groups: [string, ReportRow[]][]): Html =>
    table(groups, {
      [by]: ([name]) => name || 'Shared by merchants',
      ...Object.fromEntries(
        figures.map(([label, figure]) => [label, ([, own]: [string, ReportRow[]]) => shown(own, figure)]),
      ),
    });
  const folded = (by: string, groups: [string, ReportRow[]][]): Html =>
    html`<details class="padded">
      <summary>Figures by ${by.toLowerCase()}</summary>
      ${breakdown(by, groups)}
    </details>`;

  return card(currency, [
    html`<div class="padded">
      ${facts(Object.fromEntries(figures.map(([label, figure]) => [label, shown(rows, figure)])), 'figures')}
    </div>`,
    barsByDay(days, series, currency),
    html`<div class="padded halves">
      ${barsByName('Captured by tender', bars(tenders, hue), currency)}
      ${barsByName(
        'Captured by merchant',
        bars(merchants, () => 'plain'),
        currency,
      )}
    </div>`,
    folded('Tender', tenders),
    folded('Merchant', merchants),
    folded('Day', grouped(rows, 'day')),
  ]);
}

function downloads({ from, to, merchantIds }: Period): Html {
  const merchant = merchantIds.join();
  const buttons = EXPORTS.map(({ name: format, label }) =>
    button(`/finance/journal?${new URLSearchParams({ from, to, merchant, format }).toString()}`, label),
  );
  return html`<div class="row"><small>Download these days' journal</small>${buttons}</div>`;
}

function books({ balances }: GetReportResponse, { to }: Period): Html {
  return card(
    `Balances on ${to}`,
    balances.length === 0
      ? empty('Nothing is booked yet.', 'The first payment opens the books.')
      : table(balances, { Account: (one) => one.account, Balance: (one) => amount(one.balance) }),
  );
}
