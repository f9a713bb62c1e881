/** What every settlement file is read into. */
import type { Money } from '@legato/money';

/** A payout holds many payments, so a line may be far larger than one. This is still an exact JavaScript integer. */
export const MAX_LINE_UNITS = 999_999_999_999_999;

export type LineKind =
  | 'capture'
  | 'capture_reversal'
  | 'refund'
  | 'refund_reversal'
  | 'dispute'
  | 'dispute_reversal'
  | 'fee'
  | 'adjustment'
  | 'payout'
  /** A row type that is not known. It still counts towards its payout. */
  | 'other';

/** Amounts are signed ISO minor units of `currency`, positive when the merchant's balance grows; `fee` when charged. */
export interface Line {
  /** Unique within the account, and the same in every file that has this row, also a corrected one. */
  readonly id: string;
  readonly kind: LineKind;
  /** The file's own name for the row's type. */
  readonly type: string;
  /** The provider's id of the payment, as a leg's `provider_reference` where the file has that. May be empty. */
  readonly reference: string;
  /** Its id of this capture, refund or dispute. May be empty. */
  readonly movement: string;
  readonly currency: string;
  readonly gross: number;
  readonly fee: number;
  readonly net: number;
  /** What the buyer paid or got back, signed as `gross`. It differs from `gross` only after a conversion. */
  readonly paid: Money;
  /** Epoch milliseconds. */
  readonly bookedAt: number;
  /** The payout or batch that it belongs to, whose lines' `net` add up to zero with its `payout` line. May be empty. */
  readonly payout: string;
}

export type DateOrder = 'day-first' | 'month-first';

export interface ReadOptions {
  /** An IANA name, for times that the file gives without a zone. */
  readonly timeZone: string;
  /** For a file in which every date reads both ways. */
  readonly dateOrder?: DateOrder | undefined;
}

export interface ReadSummary {
  readonly format:
    | 'stripe'
    | 'stripe-history'
    | 'adyen'
    | 'adyen-accounting'
    | 'paypal'
    | 'paypal-activity'
    | 'generic';
  /** Totals and counts that do not add up, for a person. They do not refuse the file. */
  readonly findings: readonly string[];
  /** What else a person should know. Nothing in them is a difference. */
  readonly notes: readonly string[];
}

/** The file cannot be read rightly. The message names the cause and, for a bad row, its line. */
export class SettlementError extends Error {}

/**
 * Hands the lines over in order and in batches, and waits for each `take`. Memory does not grow with a CSV file.
 * `open` gives the bytes from the start, each time that it is called.
 */
export type ReadSettlement = (
  open: () => AsyncIterable<Uint8Array>,
  options: ReadOptions,
  take: (lines: readonly Line[]) => Promise<void> | void,
) => Promise<ReadSummary>;
