import type { FailureReason } from '@legato/operations/provider';

/** By Adyen's `refusalReason`, in lower case. A webhook has this text only, and not the number that goes with it. */
const PAYMENT_REASONS = new Map<string, FailureReason>([
  ['acquirer error', 'provider_refused'],
  ['issuer unavailable', 'provider_refused'],
  ['blocked card', 'card_blocked'],
  ['restricted card', 'card_blocked'],
  ['expired card', 'card_expired'],
  ['invalid amount', 'amount_not_supported'],
  ['invalid card number', 'invalid_payment_method'],
  ['cvc declined', 'invalid_payment_method'],
  ['invalid pin', 'invalid_payment_method'],
  ['3d not authenticated', 'authentication_failed'],
  ['authentication required', 'authentication_failed'],
  ['cancelled', 'authentication_failed'],
  ['shopper cancelled', 'authentication_failed'],
  ['not enough balance', 'insufficient_funds'],
  ['withdrawal amount exceeded', 'insufficient_funds'],
  ['acquirer fraud', 'fraud_suspected'],
  ['fraud', 'fraud_suspected'],
  ['fraud-cancelled', 'fraud_suspected'],
  ['issuer suspected fraud', 'fraud_suspected'],
]);

export function paymentRefusal(text: string, otherwise: FailureReason = 'card_declined'): FailureReason {
  return PAYMENT_REASONS.get(text.toLowerCase()) ?? otherwise;
}

/** By `errorCode`: the account does not take this brand or method, in this currency. Adyen sends it as a 500. */
export const isNotEnabled = (code: string): boolean => /^905(_\d+)?$/.test(code);
export const isExpired = (reason: string): boolean => /transaction is expired/i.test(reason);
export const isNotFound = (reason: string): boolean => /transaction not found/i.test(reason);
export const isTooMuch = (reason: string): boolean =>
  /insufficient balance on payment|already (fully|partially) (refunded|disputed)|amount too high/i.test(reason);
