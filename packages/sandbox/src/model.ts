import type { Money } from '@legato/money';
import type { Entry, Totals } from './books.ts';
import type { WireEvent, WireReply, WireRequest } from './wire.ts';

export const OPERATIONS = [
  'debit',
  'credit',
  'authorize',
  'increment',
  'renew',
  'capture',
  'release',
  'refund',
  'prepare',
  'look_up',
] as const;
export type Operation = (typeof OPERATIONS)[number];

/**
 * What a provider can be made to do in place of the usual. It changes nothing on a replayed key, or where it has no meaning.
 * - `refuse`: its own business refusal, stored under the key like any result.
 * - `cached_error`: a 500 with no effect, replayed until the key expires.
 * - `cached_error_applied`: the same, but the call took effect.
 * - `pending`: a refund that waits for `finishRefund`.
 * - `keep_remainder`: a partial capture that leaves the rest held.
 */
export const TWISTS = ['refuse', 'cached_error', 'cached_error_applied', 'pending', 'keep_remainder'] as const;
export type Twist = (typeof TWISTS)[number];

export interface Failure {
  readonly ok: false;
  readonly reason: 'not_found' | 'not_possible';
  readonly message: string;
}

/** The result of something done outside the provider's API. `reference` is the id of what it made or changed. */
export type Outcome = { readonly ok: true; readonly reference: string } | Failure;

export function done(reference: string): Outcome {
  return { ok: true, reference };
}

export function notFound(message: string): Failure {
  return { ok: false, reason: 'not_found', message };
}

export function notPossible(message: string): Failure {
  return { ok: false, reason: 'not_possible', message };
}

export interface ModelOptions {
  /** Goes into every id, to tell apart those of two models. */
  readonly idPrefix?: string;
}

/** A provider with no I/O. Times are Unix milliseconds. Outside `handle`, amounts are ISO minor units. */
export interface Model {
  /** Every movement of money, oldest first. */
  readonly entries: readonly Entry[];
  books(currency: string): Totals;
  operationOf(request: WireRequest): Operation | undefined;
  handle(request: WireRequest, now: number, twist?: Twist): WireReply;
  /** The events made since the last call, at a provider that sends webhooks. */
  takeEvents?(): WireEvent[];
  /** With no amount, refunds all that is left. */
  dashboardRefund(payment: string, amount: number | undefined, now: number): Outcome;
  /** Settles all that is not settled yet, and returns the file. The payments in `omit` are left out for good. */
  settle(now: number, omit?: readonly string[]): string;
  /** Drops a payment and all its movements from the account's listings and files. Books and look-ups keep it. */
  forget(payment: string): Outcome;
}

export interface NewCard {
  readonly number: string;
  readonly pin: string;
  readonly balance: number;
  readonly currency: string;
}

export interface IssuerModel extends Model {
  readonly kind: 'issuer';
  /** The outcome's reference is the card's id, which entries show in place of its number. */
  issueCard(card: NewCard, now: number): Outcome;
  expireCard(number: string): Outcome;
  /** Credits a new card for a debit that never was. */
  strayCredit(amount: Money, now: number): Outcome;
  balance(number: string): number | undefined;
}

export interface Challenge {
  readonly amount: Money;
  /** Where the buyer goes afterwards. */
  readonly returnUrl: string | undefined;
}

/** The awkward ways in which a provider may tell of a dispute. A model ignores those that its provider does not have. */
export interface DisputeHabits {
  /** It is reported in this currency. The books stay in the payment's. */
  readonly currency?: string;
  /** Its money is listed as a refund too. */
  readonly alsoAsRefund?: boolean;
  /** Its later stages name only the payment, or the capture. */
  readonly bareStages?: boolean;
}

export interface PspModel extends Model {
  readonly kind: 'psp';
  /** Lets holds lapse. Every method that is given the time does so first; `books` is not given it. */
  advance(now: number): void;
  /** The events made since the last call. */
  takeEvents(): WireEvent[];
  /** The challenge that a payment is waiting on, if any. */
  challenge(payment: string): Challenge | undefined;
  finishChallenge(payment: string, outcome: 'approve' | 'fail', now: number): Outcome;
  /** Ends a direct debit that is waiting for the bank. */
  finishPayment?(payment: string, status: 'succeeded' | 'failed', now: number): Outcome;
  dashboardCapture(payment: string, amount: number | undefined, now: number): Outcome;
  expireHold(payment: string, now: number): Outcome;
  /** `reference` is a refund, or a payment for its latest one. A refund that succeeded can still fail. */
  finishRefund(reference: string, status: 'succeeded' | 'failed', now: number): Outcome;
  /** The provider's own retry of a refund that failed, where it makes one, and while its time for that lasts. */
  retryRefund?(reference: string, now: number): Outcome;
  dispute(payment: string, amount: number | undefined, now: number, habits?: DisputeHabits): Outcome;
  /** `reference` is a dispute, or a payment for its latest one. */
  closeDispute(reference: string, status: 'won' | 'lost', now: number): Outcome;
}

export type ProviderModel = IssuerModel | PspModel;
