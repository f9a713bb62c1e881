/** Reports, the journal, payouts, and closing the books. */
import { once } from 'node:events';
import { journalPieces, type Stub } from '@legato/client';
import { textCell } from '@legato/client/csv';
import * as api from '@legato/contracts/finance';
import { toDecimal } from '@legato/money';
import { type Command, Option } from 'commander';
import { listing, money, print, say } from '../output.ts';
import { enumOption } from './choices.ts';
import { clientCommand, type Reach, withClient } from './connection.ts';
import { csvOption } from './reconciling.ts';

interface PeriodOptions extends Reach {
  readonly from?: string;
  readonly to?: string;
  readonly merchant?: string;
}

const FIGURES = ['captured', 'refunded', 'disputed', 'fees', 'paidOut'] as const;
/** After a large import, the books may take a while to catch up. */
const PATIENT = { timeoutMs: 300_000 };

const periodOf = ({ from, to, merchant }: PeriodOptions): Partial<api.Period> => ({
  from,
  to,
  merchantIds: merchant ? [merchant] : [],
});

function withFinance(reach: Reach, job: (stub: Stub<api.FinanceServiceService>) => Promise<void>): Promise<void> {
  return withClient(reach, 'operatorKey', (client) => job(client.service(api.FinanceServiceService, api)));
}

export function addFinanceCommands(program: Command): void {
  const periodCommand = (name: string, description: string): Command =>
    clientCommand(program, name, description)
      .option('--from <day>', 'the first business day (default: the first of the month)')
      .option('--to <day>', 'the last business day, included (default: today)');
  const merchantOption = (): Option => new Option('--merchant <id>', 'only this merchant');

  periodCommand('report', 'Add up takings, refunds, disputes, fees and payouts.')
    .addOption(merchantOption())
    .option('--by-day', 'give each day its own rows')
    .addOption(csvOption())
    .action(report);

  periodCommand('journal', 'Print the double-entry journal: for hledger, or as CSV or JSON.')
    .addOption(merchantOption())
    .addOption(enumOption('--format <format>', 'how to write it', api.JournalFormat).conflicts(['json', 'csv']))
    .addOption(csvOption())
    .action(journal);

  periodCommand('payouts', 'List the payouts in the settlement files.').action(payouts);
  clientCommand(program, 'payout <account> <id>', 'Open a payout into its orders, refunds and fees.').action(payout);

  clientCommand(program, 'close-books <day>', 'Close every business day up to this one. It cannot be undone.').action(
    (through: string, options: Reach) =>
      withFinance(options, async (stub) => {
        const { closedThrough } = await stub.closeBooks({ through }, PATIENT);
        print(options, { closedThrough }, () => `The books are closed through ${closedThrough}.`);
      }),
  );
}

function report(options: PeriodOptions & { byDay?: boolean; csv?: boolean }): Promise<void> {
  return withFinance(options, async (stub) => {
    const { byDay = false } = options;
    const reply = await stub.getReport({ period: periodOf(options), byDay }, PATIENT);
    const rows = reply.rows.map((row) => ({
      ...(byDay && { day: row.day }),
      merchant: row.merchantId,
      provider: row.provider,
      currency: row.currency,
      ...Object.fromEntries(FIGURES.map((figure) => [figure, String(row[figure])])),
    }));
    if (options.csv) process.stdout.write(reportCsv(reply.rows, byDay));
    else print(options, { rows }, () => describeReport(reply, byDay));
  });
}

function reportCsv(rows: readonly api.ReportRow[], byDay: boolean): string {
  const headings = ['day', 'merchant', 'provider', 'currency', 'captured', 'refunded', 'disputed', 'fees', 'paid_out'];
  const lines = rows.map((row) => [
    row.day,
    ...[row.merchantId, row.provider, row.currency].map(textCell),
    ...FIGURES.map((figure) => toDecimal({ minorUnits: Number(row[figure]), currency: row.currency })),
  ]);
  return `\uFEFF${[headings, ...lines].map((cells) => `${cells.slice(byDay ? 0 : 1).join()}\r\n`).join('')}`;
}

function describeReport(reply: api.GetReportResponse, byDay: boolean): string {
  const { period, timeZone, closedThrough } = reply;
  const headings = ['DAY', 'MERCHANT', 'ACCOUNT', 'CAPTURED', 'REFUNDED', 'DISPUTED', 'FEES', 'PAID OUT'];
  const shown = (cells: string[]): string[] => cells.slice(byDay ? 0 : 1);
  const rows = reply.rows.map((row) => [
    row.day,
    row.merchantId || '(shared)',
    row.provider,
    ...FIGURES.map((figure) => money({ minorUnits: row[figure], currency: row.currency })),
  ]);
  const balances = reply.balances.map(({ account, balance }) => [account, money(balance)]);
  return [
    `${period?.from} to ${period?.to}, in ${timeZone}.${closedThrough && ` Closed through ${closedThrough}.`}`,
    listing(shown(headings), rows.map(shown), 'No money moved.'),
    listing([`BALANCES ON ${period?.to}`, ''], balances, ''),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function journal(options: PeriodOptions & { format?: api.JournalFormat; csv?: boolean }): Promise<void> {
  const { JSON: json, CSV: csv, HLEDGER: hledger } = api.JournalFormat;
  const format = options.format ?? (options.json ? json : options.csv ? csv : hledger);
  const { stdout, stderr } = process;
  const show = (text: string): unknown => stderr.isTTY && !stdout.isTTY && stderr.write(`\r\x1b[K${text}\r`);
  return withFinance(options, async (stub) => {
    for await (const { chunk, day } of journalPieces(stub, { period: periodOf(options), format }, PATIENT)) {
      show(`Written up to ${day}`);
      if (!stdout.write(chunk)) await once(stdout, 'drain');
    }
    show('');
  });
}

function payouts(options: PeriodOptions): Promise<void> {
  return withFinance(options, async (stub) => {
    const reply = await stub.listPayouts({ period: periodOf(options) });
    const rows = reply.payouts.map(({ day, provider, payoutId, amount }) => [day, provider, payoutId, money(amount)]);
    print(options, api.ListPayoutsResponse.toJSON(reply), () =>
      listing(['DAY', 'ACCOUNT', 'PAYOUT', 'AMOUNT'], rows, 'No settlement file shows a payout on these days.'),
    );
    if (reply.truncated) say(`Only the newest ${rows.length} are listed. Ask for fewer days.`);
  });
}

function payout(provider: string, payoutId: string, options: Reach): Promise<void> {
  return withFinance(options, async (stub) => {
    const whole = await stub.getPayout({ provider, payoutId }, PATIENT);
    while (whole.nextPageToken) {
      const { lines, nextPageToken } = await stub.getPayout({ provider, payoutId, pageToken: whole.nextPageToken });
      whole.lines.push(...lines);
      whole.nextPageToken = nextPageToken;
    }
    const amounts = ({ gross, fee, net, currency }: api.PayoutLine): string[] =>
      [gross, fee, net].map((minorUnits) => money({ minorUnits, currency }));
    const lines = whole.lines.map((one) => [one.day, one.kind, one.orderReference, one.reference, ...amounts(one)]);
    const totals = whole.totals.map((one) => [one.kind, String(one.count), ...amounts(one)]);
    print(options, api.GetPayoutResponse.toJSON(whole), () =>
      [
        listing(['DAY', 'KIND', 'ORDER', 'REFERENCE', 'GROSS', 'FEE', 'NET'], lines, ''),
        listing(['KIND', 'LINES', 'GROSS', 'FEE', 'NET'], totals, ''),
      ].join('\n\n'),
    );
  });
}
