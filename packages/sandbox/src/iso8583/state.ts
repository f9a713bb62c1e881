import { CURRENCIES, numericCodeOf } from '@legato/money';
import { type Books, type Entry, type EntryKind, openBooks, record } from '../books.ts';

export interface Payment {
  /** DE37 of the request that began it. */
  readonly reference: string;
  readonly currency: string;
  readonly at: number;
  held: number;
  taken: number;
  refunded: number;
}

/** What an approved 0100 or 0200 did, so that a reversal can undo it. */
export interface Original {
  readonly payment: Payment;
  readonly entry: Entry;
  readonly position: number;
}

export interface State {
  readonly books: Books;
  readonly payments: Map<string, Payment>;
  readonly holds: Set<Payment>;
  /** These three are by the message's type, STAN, time and acquirer, as in DE90. */
  readonly seen: Set<string>;
  readonly originals: Map<string, Original>;
  readonly reversed: Set<string>;
  /** The response codes of 0400s, and the results of clearing records. */
  readonly results: Map<string, string>;
  /** Movements that were reversed before they settled, with their reversals. */
  readonly voided: Set<Entry>;
}

export function openState(): State {
  return {
    books: openBooks(),
    payments: new Map(),
    holds: new Set(),
    seen: new Set(),
    originals: new Map(),
    reversed: new Set(),
    results: new Map(),
    voided: new Set(),
  };
}

const BY_NUMBER = new Map(CURRENCIES.map((currency) => [numericCodeOf(currency), currency]));

export const currencyOf = (number: string | undefined): string | undefined => BY_NUMBER.get(number ?? '');

type Details = Pick<Entry, 'at' | 'key'> & Partial<Pick<Entry, 'reference' | 'metadata'>>;

export function move(state: State, payment: Payment, kind: EntryKind, amount: number, details: Details): Entry {
  const { reference, currency } = payment;
  const entry = { kind, payment: reference, reference, amount, currency, ...details };
  record(state.books, entry);
  if (kind === 'hold') payment.held += amount;
  if (kind === 'capture' || kind === 'release') payment.held -= amount;
  if (kind === 'capture' || kind === 'debit') payment.taken += amount;
  if (kind === 'refund') payment.refunded += amount;
  if (kind === 'refund_failed') payment.refunded -= amount;
  if (payment.held > 0) state.holds.add(payment);
  else state.holds.delete(payment);
  return entry;
}

export function freeHold(state: State, payment: Payment, details: Details): void {
  if (payment.held > 0) move(state, payment, 'release', payment.held, details);
}
