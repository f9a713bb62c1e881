import type { Money } from '@legato/money';
import { MAX_GIFT_CARDS, MAX_LEGS, MAX_REFUNDS } from './session.ts';

/** Why a request was turned down. Each is the `reason` of the error that the caller gets. */
export type Reason =
  | 'SESSION_NOT_FOUND'
  | 'LEG_NOT_FOUND'
  | 'INVALID_FIELD'
  | 'WRONG_STATE'
  | 'NOT_AT_REST'
  | 'SESSION_CHANGED'
  | 'REFUND_OVER_LIMIT'
  | 'ALREADY_COMMITTED'
  | 'AMOUNT_NOT_COVERED'
  | 'AMOUNT_NOT_PAYABLE'
  | 'AMOUNT_BELOW_DEBITED'
  | 'NOTHING_TO_COVER'
  | 'TOO_MANY_LEGS'
  | 'GIFT_CARD_DUPLICATE'
  | 'GIFT_CARD_CURRENCY'
  | 'GIFT_CARD_EMPTY'
  | 'NO_ACTION_REQUIRED'
  | 'HOLD_UNSUPPORTED'
  | 'HOLD_EXPIRED'
  | 'CAPTURE_TOO_LARGE'
  | 'AMOUNT_BELOW_CAPTURED'
  | 'MULTIPLE_CAPTURES_UNSUPPORTED'
  | 'TOO_MANY_CAPTURES'
  | 'BUYER_MUST_AGREE'
  | 'INCREMENT_UNSUPPORTED'
  | 'NO_SAVED_METHOD'
  | 'REAUTHORIZE_TOO_EARLY'
  | 'PARTIAL_CAPTURE_UNSUPPORTED'
  | 'REFUND_TOO_LARGE'
  | 'TOO_MANY_REFUNDS'
  | 'NOTHING_OWED'
  | 'DEBT_NOT_MOVABLE'
  | 'OWED_DIFFERS'
  | 'OUTCOME_UNKNOWN'
  | 'OPERATION_NOT_UNKNOWN';

export interface Refusal {
  readonly reason: Reason;
  readonly message: string;
  /** With INVALID_FIELD, `field` names it. */
  readonly metadata?: Readonly<Record<string, string>>;
}

export const NO_SESSION: Refusal = { reason: 'SESSION_NOT_FOUND', message: 'There is no such session.' };
export const NO_LEG: Refusal = { reason: 'LEG_NOT_FOUND', message: 'The session has no such leg.' };

export const NOTHING_TO_COVER: Refusal = {
  reason: 'NOTHING_TO_COVER',
  message: 'The gift cards already cover the amount.',
};
export const TOO_MANY_LEGS: Refusal = {
  reason: 'TOO_MANY_LEGS',
  message: `A session has at most ${MAX_GIFT_CARDS} active gift cards, and ${MAX_LEGS} legs in all.`,
};
export const TOO_MANY_REFUNDS: Refusal = {
  reason: 'TOO_MANY_REFUNDS',
  message: `A session has at most ${MAX_REFUNDS} refunds. After those, only all that is left can be refunded.`,
};

export function wrongState(status: string, wanted: string): Refusal {
  return { reason: 'WRONG_STATE', message: `The session is ${status}; ${wanted}.`, metadata: { status } };
}

export function otherCurrency(amount: Money | undefined, currency: string, field = 'amount'): Refusal | undefined {
  if (amount === undefined || amount.currency === currency) return undefined;
  return {
    reason: 'INVALID_FIELD',
    message: `must be ${currency}, the session's currency`,
    metadata: { field: `${field}.currency` },
  };
}
