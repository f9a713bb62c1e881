// What happens at Stripe without a call to its API: the dashboard, the buyer, the card's issuer.
import { type Challenge, type DisputeHabits, done, notFound, notPossible, type Outcome } from '../model.ts';
import { unlist } from '../sorted.ts';
import { currencyOf, fromIso, toIso } from './currencies.ts';
import { decideDispute, openDispute, undisputed } from './disputes.ts';
import { approve, capture, debit, declineOf, fail, lapse, methodOf } from './lifecycle.ts';
import { clientSecret } from './objects.ts';
import { NO_METADATA } from './params.ts';
import { obstacleToRefund, refundable, settleRefund, startRefund } from './refunds.ts';
import { capturable, type PaymentError, type Intent, type StripeState } from './state.ts';

const CHALLENGE_FAILED: PaymentError = {
  type: 'invalid_request_error',
  code: 'payment_intent_authentication_failure',
  message: 'The buyer failed authentication.',
};

const DEBIT_RETURNED: PaymentError = {
  type: 'card_error',
  code: 'insufficient_funds',
  message: 'The bank returned the debit.',
};

/** A dispute may be for more than was paid, where the exchange rate has moved since. */
const LARGEST_DISPUTE = 1.25;

export function challengeOf(state: StripeState, payment: string): Challenge | undefined {
  const intent = state.intents.byId.get(payment);
  if (intent?.status !== 'requires_action') return undefined;
  const url = intent.returnUrl === null ? undefined : new URL(intent.returnUrl);
  url?.searchParams.set('payment_intent', intent.id);
  url?.searchParams.set('payment_intent_client_secret', clientSecret(intent));
  const amount = { minorUnits: toIso(intent.amount, intent.currency), currency: intent.currency.iso };
  return { amount, returnUrl: url?.href };
}

export function finishChallenge(state: StripeState, payment: string, outcome: 'approve' | 'fail'): Outcome {
  return withIntent(state, payment, 'requires_action', (intent) => {
    const { type } = methodOf(intent).instrument;
    if (outcome === 'approve') approve(state, intent);
    else fail(state, intent, type === 'card' ? CHALLENGE_FAILED : declineOf(type));
    return done(intent.id);
  });
}

export function finishPayment(state: StripeState, payment: string, status: 'succeeded' | 'failed'): Outcome {
  return withIntent(state, payment, 'processing', (intent) => {
    if (status === 'succeeded' && intent.charge) debit(state, intent, intent.charge);
    else fail(state, intent, DEBIT_RETURNED);
    return done(intent.id);
  });
}

export function expireHold(state: StripeState, payment: string): Outcome {
  return withIntent(state, payment, 'requires_capture', (intent) => {
    lapse(state, intent);
    return done(intent.id);
  });
}

export function dashboardCapture(state: StripeState, payment: string, minorUnits: number | undefined): Outcome {
  return withIntent(state, payment, 'requires_capture', (intent) =>
    withAmount(intent, minorUnits, capturable(intent), (amount) => {
      capture(state, intent, amount);
      return done(intent.id);
    }),
  );
}

export function dashboardRefund(state: StripeState, payment: string, minorUnits: number | undefined): Outcome {
  return withIntent(state, payment, 'succeeded', (intent) =>
    withAmount(intent, minorUnits, refundable(intent), (amount) => {
      const obstacle = obstacleToRefund(intent, amount);
      if (obstacle) return notPossible(obstacle.message);
      return done(startRefund(state, intent, { amount, metadata: NO_METADATA, reason: null, status: 'succeeded' }).id);
    }),
  );
}

export function finishRefund(state: StripeState, reference: string, status: 'succeeded' | 'failed'): Outcome {
  const refund = state.refunds.byId.get(reference) ?? state.intents.byId.get(reference)?.refunds.at(-1);
  if (!refund) return notFound('No refund, and no payment with a refund, has this reference');
  if (refund.mirrorsDispute) return notPossible('This refund is the money of a dispute');
  if (refund.status === 'failed' || refund.status === status) {
    return notPossible(`The refund has already ${refund.status}`);
  }
  settleRefund(state, refund, status);
  return done(refund.id);
}

export function dispute(
  state: StripeState,
  payment: string,
  minorUnits: number | undefined,
  habits: DisputeHabits = {},
): Outcome {
  return withIntent(state, payment, 'succeeded', (intent) => {
    const currency = currencyOf(habits.currency ?? intent.currency.iso);
    if (!currency) return notPossible('Stripe has no such currency');
    const asRefund = habits.alsoAsRefund === true;
    const left = asRefund ? refundable(intent) : undisputed(intent);
    const mayExceed = minorUnits !== undefined && !asRefund && left === intent.captured;
    const available = mayExceed
      ? Math.floor((left * LARGEST_DISPUTE) / intent.currency.step) * intent.currency.step
      : left;
    return withAmount(intent, minorUnits, available, (amount) =>
      done(openDispute(state, intent, amount, { currency, asRefund }).id),
    );
  });
}

export function closeDispute(state: StripeState, reference: string, status: 'won' | 'lost'): Outcome {
  const found = state.disputes.byId.get(reference) ?? state.intents.byId.get(reference)?.disputes.at(-1);
  if (!found) return notFound('No dispute, and no payment with a dispute, has this reference');
  if (found.status !== 'needs_response') return notPossible(`The dispute is already ${found.status}`);
  decideDispute(state, found, status);
  return done(found.id);
}

export function forget(state: StripeState, payment: string): Outcome {
  const intent = state.intents.byId.get(payment);
  if (!intent) return notFound('No payment has this reference');
  intent.forgotten = true;
  state.books.neverSettled.add(payment);
  unlist(state.intents.all, intent);
  for (const refund of intent.refunds) unlist(state.refunds.all, refund);
  for (const opened of intent.disputes) unlist(state.disputes.all, opened);
  return done(payment);
}

/** A payment whose remainder is still held passes for `succeeded` too. */
function withIntent(
  state: StripeState,
  id: string,
  status: Intent['status'],
  act: (intent: Intent) => Outcome,
): Outcome {
  const intent = state.intents.byId.get(id);
  if (!intent) return notFound('No payment has this reference');
  const fits = status === 'succeeded' ? intent.captured > 0 : intent.status === status;
  return fits ? act(intent) : notPossible(`The payment is ${intent.status}, not ${status}`);
}

/** Acts with the amount in Stripe's units, or with all that is `available` if none is given. */
function withAmount(
  { currency }: Intent,
  minorUnits: number | undefined,
  available: number,
  act: (amount: number) => Outcome,
): Outcome {
  if (available <= 0) return notPossible('Nothing is left of this payment');
  const amount = minorUnits === undefined ? available : fromIso(minorUnits, currency);
  if (amount === undefined) return notPossible(`Stripe cannot express this amount in ${currency.iso}`);
  return amount > available ? notPossible(`Only ${toIso(available, currency)} is left of this payment`) : act(amount);
}
