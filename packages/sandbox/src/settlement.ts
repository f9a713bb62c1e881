// What every provider's settlement has in common, and the generic file.
import { sum, toDecimal } from '@legato/money';
import type { Books, Entry, EntryKind } from './books.ts';

/** An entry as it reaches the merchant's balance, in ISO minor units that are negative when money leaves. */
export interface Line {
  /** Unique among all of the provider's lines. */
  readonly serial: number;
  readonly entry: Entry;
  readonly gross: number;
  readonly fee: number;
}

export interface Payout {
  readonly serial: number;
  readonly currency: string;
  readonly lines: readonly Line[];
  /** The lines less their fees. Negative when the merchant owes the provider. */
  readonly amount: number;
}

const SIGNS: Readonly<Record<EntryKind, number>> = {
  hold: 0,
  increment: 0,
  renew: 0,
  release: 0,
  capture: 1,
  debit: 1,
  refund: -1,
  refund_failed: 1,
  dispute: -1,
  dispute_won: 1,
};

/** Settles all that is not settled yet, in one payout for each currency. */
export function settleDue(books: Books, omit: readonly string[], feeOf: (entry: Entry) => number): Payout[] {
  for (const payment of omit) books.neverSettled.add(payment);
  const first = books.settledEntries;
  books.settledEntries = books.entries.length;
  const due = books.entries
    .slice(first)
    .map((entry, index) => ({
      serial: first + index + 1,
      entry,
      gross: SIGNS[entry.kind] * entry.amount,
      fee: feeOf(entry),
    }))
    .filter(({ entry, gross }) => gross !== 0 && !books.neverSettled.has(entry.payment));
  return [...new Set(due.map(({ entry }) => entry.currency))].map((currency) => {
    const lines = due.filter(({ entry }) => entry.currency === currency);
    return { serial: ++books.payouts, currency, lines, amount: sum(lines, ({ gross, fee }) => gross - fee) };
  });
}

/** Gross, fee and net, in major units. */
export function amountCells(gross: number, fee: number, currency: string): string[] {
  return [gross, fee, gross - fee].map((minorUnits) => toDecimal({ minorUnits, currency }));
}

/** A cell may hold a caller's text: Titreo takes any as the id of the debit to credit. */
export function toCsv(header: string, rows: readonly (readonly string[])[]): string {
  const quote = (cell: string): string => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return `${[header, ...rows.map((row) => row.map(quote).join(','))].join('\n')}\n`;
}

/** For providers with no format of their own, whose books hold only captures, debits, refunds and their failures. */
export function genericFile(payouts: readonly Payout[], idPrefix: string, now: number): string {
  const rows = payouts.flatMap(({ serial, currency, lines, amount }) => {
    const payout = `payout_${idPrefix}${serial}`;
    const rest = (gross: number, fee: number, at: number): string[] => [
      currency,
      ...amountCells(gross, fee, currency),
      new Date(at).toISOString(),
      payout,
    ];
    const movements = lines.map(({ serial: line, entry: { kind, payment, reference, at }, gross, fee }) => {
      const type = kind === 'refund_failed' ? 'refund_reversal' : kind;
      const what = type.startsWith('refund') ? [type, payment, reference] : ['capture', payment, ''];
      return [`line_${idPrefix}${line}`, ...what, ...rest(gross, fee, at)];
    });
    // A payout always leaves the balance, so what the merchant has to pay in is an adjustment.
    return [...movements, [payout, amount < 0 ? 'adjustment' : 'payout', '', '', ...rest(-amount, 0, now)]];
  });
  return toCsv('id,type,reference,movement,currency,gross,fee,net,booked_at,payout', rows);
}
