/** What the state of a Stripe object means. Replies, look-ups and webhooks are all read through here. */
import type { FailureReason, HoldFeature, Refused, Report, Verdict } from '@legato/operations/provider';
import type { PspTender } from '../psp.ts';
import type { Charge, Dispute, Intent, Refund, StripeError } from './objects.ts';

const REASONS: ReadonlyMap<string | undefined, FailureReason> = new Map([
  ['insufficient_funds', 'insufficient_funds'],
  ['expired_card', 'card_expired'],
  ['expired_payment_method', 'card_expired'],
  ['lost_card', 'card_blocked'],
  ['stolen_card', 'card_blocked'],
  ['pickup_card', 'card_blocked'],
  ['restricted_card', 'card_blocked'],
  ['fraudulent', 'fraud_suspected'],
  ['merchant_blacklist', 'fraud_suspected'],
  ['incorrect_number', 'invalid_payment_method'],
  ['invalid_account', 'invalid_payment_method'],
  ['account_closed', 'invalid_payment_method'],
  ['card_not_supported', 'invalid_payment_method'],
  ['currency_not_supported', 'amount_not_supported'],
  ['authentication_required', 'authentication_failed'],
  ['payment_intent_authentication_failure', 'authentication_failed'],
  ['payment_method_customer_decline', 'authentication_failed'],
  ['payment_intent_payment_attempt_expired', 'action_expired'],
]);

/** Apart from the declines, because a refund's `insufficient_funds` is about the merchant's balance. */
const REFUND_REASONS: ReadonlyMap<string | undefined, FailureReason> = new Map([
  ['expired_or_canceled_card', 'card_expired'],
  ['lost_or_stolen_card', 'card_blocked'],
]);

const REFUND_ID = /^(?:re|pyr)_/;

export function decline({ code, decline_code }: StripeError, reference: string): Refused {
  const reason = REASONS.get(decline_code) ?? REASONS.get(code) ?? 'card_declined';
  return { result: 'refused', reason, code: decline_code ?? code, reference };
}

/** What the checkout can do for a buyer who has to act. */
export type Checkout = Pick<PspTender, 'nativeActions'>;

/** Of the AUTHORIZE or DEBIT. Undefined for an intent that was never confirmed. */
export function confirmVerdict(intent: Intent, checkout: Checkout): Verdict | undefined {
  const { id: reference, amount, method, chargeId } = intent;
  switch (intent.status) {
    case 'requires_confirmation':
      return undefined;
    case 'requires_payment_method':
      return intent.lastError && decline(intent.lastError, reference);
    case 'requires_action':
      return actionVerdict(intent, checkout);
    case 'processing':
      return { result: 'pending', reference, mayTakeMs: method.mayTakeMs };
    case 'requires_capture':
    case 'succeeded':
      return {
        result: 'succeeded',
        reference,
        amount,
        holdEndsAt: holdEndOf(intent),
        lacks: intent.capturesLater ? lacksOf(intent) : undefined,
        aliases: chargeId ? [chargeId] : undefined,
        savedPaymentMethod: intent.savedMethod,
      };
    case 'canceled':
      return {
        result: 'refused',
        reason: method.takesAtOnce ? 'action_expired' : 'hold_expired',
        code: 'canceled',
        reference,
      };
  }
}

export function holdEndOf({ status, charge }: Intent): number | undefined {
  const seconds = charge?.payment_method_details?.card?.capture_before;
  return seconds && status === 'requires_capture' ? seconds * 1000 : undefined;
}

function lacksOf({ charge }: Intent): HoldFeature[] {
  const { multicapture, incremental_authorization: increment } = charge?.payment_method_details?.card ?? {};
  const lacks: HoldFeature[] = [];
  if (multicapture?.status !== 'available') lacks.push('multiple_captures');
  if (increment?.status !== 'available') lacks.push('increment');
  return lacks;
}

/** With neither an address nor the client secret handed out, nobody can finish the action, so it is over. */
function actionVerdict({ id: reference, actionUrl, clientSecret }: Intent, { nativeActions }: Checkout): Verdict {
  const clientAction = nativeActions && clientSecret ? JSON.stringify({ clientSecret }) : undefined;
  return actionUrl || clientAction
    ? { result: 'pending', reference, actionUrl, clientAction }
    : { result: 'refused', reason: 'action_unavailable', code: 'requires_action', reference };
}

/** What a capture that was not the final one has left held, in ISO minor units. Undefined for any other intent. */
export function remainderOf({ status, amount, received }: Intent): number | undefined {
  return status === 'requires_capture' && received.minorUnits > 0 ? amount.minorUnits - received.minorUnits : undefined;
}

export function isCaptured(intent: Intent): boolean {
  return intent.status === 'succeeded' || intent.received.minorUnits > 0;
}

/** Undefined while the intent is neither captured nor beyond capture. */
export function captureVerdict(intent: Intent): Verdict | undefined {
  const { id: reference, status, received } = intent;
  const stillHeld = remainderOf(intent);
  if (stillHeld !== undefined) return { result: 'succeeded', reference, amount: received, stillHeld };
  if (status === 'processing') return { result: 'pending', reference };
  if (isCaptured(intent)) return { result: 'succeeded', reference, amount: received, stillHeld: 0 };
  return status === 'canceled' ? { result: 'refused', reason: 'hold_expired', code: status, reference } : undefined;
}

/** Undefined while the intent holds money, or may yet. */
export function cancelVerdict(intent: Intent): Verdict | undefined {
  const { id: reference, status } = intent;
  if (isCaptured(intent))
    return { result: 'refused', reason: 'captured_elsewhere', code: 'already_captured', reference };
  // A direct debit that has gone to the bank can only be awaited, and then refunded.
  if (status === 'processing' && intent.method.takesAtOnce)
    return { result: 'refused', reason: 'provider_refused', code: status, reference };
  return status === 'canceled' ? { result: 'succeeded', reference } : undefined;
}

/** Undefined while the remainder of a capture is held. */
export function remainderVerdict({ id: reference, status, amount, received }: Intent): Verdict | undefined {
  if (status !== 'succeeded' && status !== 'canceled') return undefined;
  return received.minorUnits < amount.minorUnits
    ? { result: 'succeeded', reference }
    : { result: 'refused', reason: 'captured_elsewhere', code: 'already_captured', reference };
}

export function refundVerdict({ id: reference, status, amount, failureReason }: Refund): Verdict {
  switch (status) {
    case 'succeeded':
      return { result: 'succeeded', reference, amount };
    case 'pending':
    case 'requires_action':
      return { result: 'pending', reference, amount };
    case 'failed':
    case 'canceled': {
      const reason = REFUND_REASONS.get(failureReason) ?? 'provider_refused';
      return { result: 'refused', reason, code: failureReason ?? status, reference, amount };
    }
  }
}

/** All but its captures and increments. */
export function confirmReports(intent: Intent, checkout: Checkout, at?: number): Report[] {
  const { takesAtOnce } = intent.method;
  if (intent.status === 'canceled' && !takesAtOnce) return isCaptured(intent) ? [] : [{ about: 'hold_ended' }];
  const verdict = confirmVerdict(intent, checkout);
  return verdict ? [{ about: 'operation', kind: takesAtOnce ? 'DEBIT' : 'AUTHORIZE', verdict, at }] : [];
}

export function refundReports(refund: Refund, at?: number): Report[] {
  return [{ about: 'operation', kind: 'REFUND', operationId: refund.operationId, verdict: refundVerdict(refund), at }];
}

/** Older API versions call a voided hold refunded. */
export function chargeReports({ captured, refunded }: Charge): Report[] {
  return captured ? [{ about: 'refunded_total', amount: refunded }] : [];
}

export function disputeState({ status, isWithdrawn }: Dispute): 'OPEN' | 'LOST' | 'WON' | undefined {
  // An inquiry takes no money.
  if (status.startsWith('warning_')) return undefined;
  // A chargeback is prevented by blocking it, or by paying the buyer.
  if (status === 'prevented') return isWithdrawn ? 'LOST' : undefined;
  // Stripe adds statuses. Counting a new one as open can only hold a refund back.
  return status === 'won' ? 'WON' : status === 'lost' ? 'LOST' : 'OPEN';
}

export function disputeReports(dispute: Dispute, refunds: readonly Refund[], at?: number): Report[] {
  const { id: reference, amount } = dispute;
  const state = disputeState(dispute);
  if (!state) return [];
  return [
    { about: 'clawback', kind: 'DISPUTE', reference, refundReferences: refundsOf(dispute, refunds), amount, state, at },
  ];
}

/**
 * No field links a prevented dispute to the refund that paid it, but the balance moves once for the same money. Equal
 * amounts prove nothing: a refund with a balance transaction of its own paid the buyer a second time.
 */
function refundsOf({ transactions }: Dispute, refunds: readonly Refund[]): string[] {
  const sources = transactions.flatMap(({ source }) => (source && REFUND_ID.test(source) ? [source] : []));
  const sharing = refunds.filter(({ transaction }) => transaction && transactions.some(({ id }) => id === transaction));
  return [...new Set([...sources, ...sharing.map(({ id }) => id)])];
}
