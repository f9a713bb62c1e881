/** What the journal is made of. docs/finance.md has a table of the entries. */

/** What an account is for. The chart gives each its name. */
export type Role =
  | ('clearing' | 'receivable' | 'bank' | 'outside' | 'disputed' | 'adjustments')
  | ('owed' | 'giftCards' | 'giftCardsIssued' | 'giftCardsExpired')
  | ('refunds' | 'disputes' | 'fees' | 'exchange');

/** Minor units: positive for a debit. In each currency, an entry's postings add up to zero. */
export type Posting = readonly [role: Role, currency: string, amount: number];

/** Whose money an entry is about. Whatever is not known is empty. */
export interface Parties {
  readonly merchant: string;
  readonly account: string;
  readonly session: string;
  readonly orderReference: string;
}

/** Its id is `source/number`, which follows from the facts alone. So booking it again changes nothing. */
export interface Entry extends Parties {
  readonly source: string;
  readonly number: number;
  readonly kind: string;
  /** When it happened. It is booked on that business day, unless the day is closed. */
  readonly at: number;
  /** The provider's id for this money. */
  readonly reference: string;
  readonly postings: readonly Posting[];
  /** What it adds to the report's figures, which tell apart what one account mixes. */
  readonly figures?: readonly (readonly [
    figure: 'taken' | 'returned' | 'clawedBack',
    currency: string,
    amount: number,
  ])[];
}

/** An entry whose postings are a total so far. Only what has not been booked of them yet is booked. */
export type RunningTotal = Omit<Entry, 'number' | 'figures'>;

export function transfer(debit: Role, credit: Role, currency: string, amount: number): Posting[] {
  return [
    [debit, currency, amount],
    [credit, currency, -amount],
  ];
}

export function reversed(postings: readonly Posting[]): Posting[] {
  return postings.map(([role, currency, amount]) => [role, currency, -amount]);
}

/** One posting for each account and currency, and none of zero. Debits come first. */
export function netted(postings: readonly Posting[]): Posting[] {
  const totals = new Map<string, Posting>();
  for (const [role, currency, amount] of postings)
    totals.set(role + currency, [role, currency, amount + (totals.get(role + currency)?.[2] ?? 0)]);
  const all = [...totals.values()];
  return [...all.filter(([, , amount]) => amount > 0), ...all.filter(([, , amount]) => amount < 0)];
}
