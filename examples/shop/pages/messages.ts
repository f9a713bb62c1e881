/** Legato's reasons, in a buyer's words. */
import { type Leg, LegKind } from 'legato/client';

/** Why a change was refused. */
const NOTICES = new Map([
  ['AMOUNT_CHANGED', 'The amount to pay has changed, so nothing was charged. Check it, and pay again.'],
  ['AMOUNT_NOT_COVERED', 'Your gift cards no longer cover the order. Choose how to pay the rest.'],
  ['AMOUNT_NOT_PAYABLE', 'This method cannot take that amount. Choose another.'],
  ['NOTHING_TO_COVER', 'Your gift cards already cover the order.'],
  ['GIFT_CARD_NOT_FOUND', 'That gift card number or PIN is wrong.'],
  ['GIFT_CARD_EXPIRED', 'That gift card has expired.'],
  ['GIFT_CARD_EMPTY', 'That gift card is empty.'],
  ['GIFT_CARD_BLOCKED', 'That gift card is blocked.'],
  ['GIFT_CARD_CURRENCY', 'That gift card is in another currency.'],
  ['GIFT_CARD_DUPLICATE', 'That gift card is already in this order.'],
  ['TOO_MANY_FAILED_LOOKUPS', 'Too many wrong gift cards were tried. Wait a few minutes.'],
  ['TOO_MANY_LEGS', 'This order cannot take any more cards.'],
  ['INVALID_FIELD', 'Something that you entered is not valid.'],
]);

const FAILURES = new Map([
  ['card_declined', 'Your card was declined.'],
  ['insufficient_funds', 'There is not enough money on your card.'],
  ['authentication_failed', 'The payment was not confirmed.'],
  ['action_expired', 'The payment was not confirmed in time.'],
]);

export function noticeFor(reason: string | undefined): string | undefined {
  return reason && (NOTICES.get(reason) ?? 'That could not be done. This is your order as it is now.');
}

export function failureOf({ kind, failureReason, lastFour }: Leg): string {
  if (kind === LegKind.GIFT_CARD) return `Gift card …${lastFour} could not be charged.`;
  return `${FAILURES.get(failureReason) ?? 'The payment did not go through.'} Choose another way to pay.`;
}
