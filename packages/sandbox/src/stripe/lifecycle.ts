// What happens to a payment intent, whether the API, the dashboard, the buyer or the clock is behind it.
import { DECLINED, kindOf, type MethodType } from './methods.ts';
import { showIntent } from './objects.ts';
import {
  book,
  type Charge,
  emit,
  type Intent,
  type Method,
  nextId,
  type PaymentError,
  seconds,
  type StripeState,
} from './state.ts';
import { addMethod } from './tokens.ts';

const PROVIDER_DECLINED: PaymentError = {
  type: 'card_error',
  code: 'payment_method_provider_decline',
  decline_code: 'generic_decline',
  message: 'The bank or the lender declined.',
};

export function declineOf(type: MethodType): PaymentError {
  return type === 'card' ? DECLINED : PROVIDER_DECLINED;
}

export function methodOf({ id, method }: Intent): Method {
  if (!method) throw new Error(`${id} was never confirmed`);
  return method;
}

/** The buyer has nothing more to do. */
export function approve(state: StripeState, intent: Intent): void {
  const { type } = methodOf(intent).instrument;
  const { holds, isDirectDebit } = kindOf(type);
  saveMethod(state, intent);
  const charge = openCharge(state, intent);
  if (isDirectDebit) {
    intent.status = 'processing';
    return emit(state, 'payment_intent.processing', showIntent(state, intent));
  }
  if (!holds) return debit(state, intent, charge);
  intent.status = 'requires_capture';
  book(state, 'hold', intent, { id: charge.id, amount: intent.amount, key: intent.confirmationKey });
  const { options, captureMethod } = intent.terms;
  if ((options[type]?.capture_method ?? captureMethod) !== 'manual') return capture(state, intent, intent.amount);
  charge.captureBefore = seconds(state.now + state.holdLifeMs);
  state.holds.push(intent);
  emit(state, 'payment_intent.amount_capturable_updated', showIntent(state, intent));
}

function saveMethod(state: StripeState, intent: Intent): void {
  const method = methodOf(intent);
  const { customer, options, futureUsage } = intent.terms;
  const usage = options[method.instrument.type]?.setup_future_usage ?? futureUsage ?? 'none';
  if (!customer || usage === 'none') return;
  // A test token is everybody's, so the customer gets a method of their own.
  intent.method = state.methods.has(method.id) ? method : addMethod(state, method.instrument);
  intent.method.customer = customer;
  intent.method.isSpent = false;
}

function openCharge(state: StripeState, intent: Intent): Charge {
  const method = methodOf(intent);
  const id = nextId(state, method.instrument.type === 'card' ? 'ch' : 'py');
  intent.charge = { id, created: seconds(state.now), method, failure: undefined, captureBefore: undefined };
  return intent.charge;
}

export function debit(state: StripeState, intent: Intent, { id }: Charge): void {
  intent.status = 'succeeded';
  intent.captured = intent.amount;
  book(state, 'debit', intent, { id, amount: intent.amount, key: intent.confirmationKey });
  emit(state, 'payment_intent.succeeded', showIntent(state, intent));
}

export function challenge(state: StripeState, intent: Intent): void {
  intent.status = 'requires_action';
  emit(state, 'payment_intent.requires_action', showIntent(state, intent));
}

export function fail(state: StripeState, intent: Intent, failure: PaymentError): void {
  // A failed challenge never reaches the card's issuer, so it leaves no charge.
  if (failure.type === 'card_error') {
    const pending = intent.status === 'processing' ? intent.charge : undefined;
    (pending ?? openCharge(state, intent)).failure = failure;
  }
  intent.status = 'requires_payment_method';
  intent.method = undefined;
  intent.lastError = failure;
  emit(state, 'payment_intent.payment_failed', showIntent(state, intent));
}

export function increment(state: StripeState, intent: Intent, total: number): void {
  book(state, 'increment', intent, { id: nextId(state, 'txn'), amount: total - intent.amount, key: state.key });
  intent.amount = total;
  emit(state, 'payment_intent.amount_capturable_updated', showIntent(state, intent));
}

/** Whatever is not captured is released. */
export function capture(state: StripeState, intent: Intent, amount: number): void {
  intent.status = 'succeeded';
  intent.captured += amount;
  if (amount > 0) endHold(state, 'capture', intent, amount);
  if (intent.captured < intent.amount) endHold(state, 'release', intent, intent.amount - intent.captured);
  emit(state, 'payment_intent.succeeded', showIntent(state, intent));
}

/** A capture that is not the final one: the rest stays held. */
export function capturePart(state: StripeState, intent: Intent, amount: number): void {
  intent.captured += amount;
  intent.captures++;
  endHold(state, 'capture', intent, amount);
  emit(state, 'payment_intent.amount_capturable_updated', showIntent(state, intent));
}

export function lapse(state: StripeState, intent: Intent): void {
  if (intent.captured > 0) capture(state, intent, 0);
  else cancel(state, intent, 'expired');
}

export function cancel(state: StripeState, intent: Intent, reason: string | null): void {
  if (intent.status === 'requires_capture') endHold(state, 'release', intent, intent.amount);
  intent.status = 'canceled';
  intent.canceledAt = seconds(state.now);
  intent.cancellationReason = reason;
  emit(state, 'payment_intent.canceled', showIntent(state, intent));
}

function endHold(state: StripeState, kind: 'capture' | 'release', intent: Intent, amount: number): void {
  book(state, kind, intent, { id: nextId(state, 'txn'), amount, key: state.key });
}

/** Holds lapse at their own deadline, so the books do not depend on when somebody looked. */
export function advance(state: StripeState, now: number): void {
  state.key = undefined;
  for (let intent; (intent = state.holds[state.nextHold]); state.nextHold++) {
    if (intent.status !== 'requires_capture') continue;
    const deadline = (intent.charge?.captureBefore ?? 0) * 1000;
    if (deadline > now) break;
    state.now = Math.max(state.now, deadline);
    lapse(state, intent);
  }
  state.now = Math.max(state.now, now);
}
