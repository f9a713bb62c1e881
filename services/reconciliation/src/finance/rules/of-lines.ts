/** The entries that follow from a settlement line. */
import type { Line, LineKind } from '../../settlement/line.ts';
import { type Entry, netted, type Posting, reversed, type Role, transfer } from './entry.ts';

export type Amounts = Pick<Line, 'kind' | 'currency' | 'gross' | 'fee' | 'net' | 'paid'>;

/** The other side of a line's gross amount. For a payment's own money it is the clearing account: its leg books that. */
const COUNTERPARTS: Readonly<Record<LineKind, Role>> = {
  capture: 'clearing',
  capture_reversal: 'clearing',
  refund: 'clearing',
  refund_reversal: 'clearing',
  dispute: 'clearing',
  dispute_reversal: 'clearing',
  fee: 'fees',
  payout: 'bank',
  adjustment: 'adjustments',
  other: 'adjustments',
};

export function postingsOf({ kind, currency, gross, fee, net, paid }: Amounts): Posting[] {
  const counterpart = COUNTERPARTS[kind];
  const isConverted = counterpart === 'clearing' && paid.currency !== currency;
  return netted([
    ['clearing', currency, net],
    ['fees', currency, fee],
    ['adjustments', currency, gross - fee - net],
    [isConverted ? 'exchange' : counterpart, currency, -gross],
    ...(isConverted ? transfer('exchange', 'clearing', paid.currency, paid.minorUnits) : []),
  ]);
}

/** A line's odd entries book it, and its even ones reverse the one before. */
export function standing(last: Entry | undefined): Entry | undefined {
  return last && last.number % 2 === 1 ? last : undefined;
}

/** What takes the books from a line's last entry to what the line says now. One that was withdrawn says nothing. */
export function amendments(last: Entry | undefined, now: Omit<Entry, 'number'> | undefined): Entry[] {
  const booked = standing(last);
  const wanted = now?.postings.length ? now : undefined;
  const gist = (entry?: Omit<Entry, 'number'>): string => JSON.stringify([entry?.at, entry?.merchant, entry?.postings]);
  if (gist(booked) === gist(wanted)) return [];
  const reversal = booked && { ...booked, kind: `${booked.kind}_reversed`, postings: reversed(booked.postings) };
  return [reversal, wanted]
    .filter((entry) => entry !== undefined)
    .map((entry, index) => ({ ...entry, number: (last?.number ?? 0) + index + 1 }));
}
