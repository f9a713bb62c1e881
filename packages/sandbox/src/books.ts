export type EntryKind =
  | 'hold'
  | 'increment'
  | 'renew'
  | 'capture'
  | 'release'
  | 'debit'
  | 'refund'
  | 'refund_failed'
  | 'dispute'
  | 'dispute_won';

export interface CardLabel {
  readonly id: string;
  readonly last4: string;
}

/** One movement of money. A hold and its increments end in captures and a release that add up to them. A renewal moves nothing. */
export interface Entry {
  readonly at: number;
  readonly kind: EntryKind;
  /** The provider's id for the payment: for a gift card, that of the debit. */
  readonly payment: string;
  /** The provider's id for this movement. */
  readonly reference: string;
  /** ISO minor units, always positive. */
  readonly amount: number;
  readonly currency: string;
  /** The idempotency key of the call behind it, or the caller's reference where the provider has no keys. */
  readonly key: string | undefined;
  readonly metadata?: Readonly<Record<string, string>> | undefined;
  readonly card?: CardLabel;
}

export interface Totals {
  /** Holds that are live now. */
  held: number;
  /** Captures and debits, gross. */
  captured: number;
  /** Refunds and credits that have not failed, pending ones included. */
  refunded: number;
}

export interface Books {
  readonly entries: Entry[];
  readonly totals: Map<string, Totals>;
  /** Payments that no settlement file will show. */
  readonly neverSettled: Set<string>;
  /** How many of the entries a settlement has dealt with. */
  settledEntries: number;
  payouts: number;
}

export function openBooks(): Books {
  return { entries: [], totals: new Map(), neverSettled: new Set(), settledEntries: 0, payouts: 0 };
}

export function totalsOf(books: Books, currency: string): Totals {
  return { held: 0, captured: 0, refunded: 0, ...books.totals.get(currency) };
}

export function record(books: Books, entry: Entry): void {
  books.entries.push(entry);
  let totals = books.totals.get(entry.currency);
  if (!totals) {
    totals = { held: 0, captured: 0, refunded: 0 };
    books.totals.set(entry.currency, totals);
  }
  switch (entry.kind) {
    case 'hold':
    case 'increment':
      totals.held += entry.amount;
      return;
    case 'release':
      totals.held -= entry.amount;
      return;
    case 'capture':
      totals.held -= entry.amount;
      totals.captured += entry.amount;
      return;
    case 'debit':
      totals.captured += entry.amount;
      return;
    case 'refund':
      totals.refunded += entry.amount;
      return;
    case 'refund_failed':
      totals.refunded -= entry.amount;
      return;
    case 'renew':
    case 'dispute':
    case 'dispute_won':
      return;
  }
}
