// What happens to a payment intent, whether the API, the dashboard, the buyer or the clock is behind it.
import { showIntent } from './objects.ts';
import { book, type CardError, emit, type Intent, nextId, seconds, type StripeState } from './state.ts';

export function authorize(state: StripeState, intent: Intent): void {
  const manual = intent.captureMethod === 'manual';
  const id = nextId(state, 'ch');
  const captureBefore = manual ? seconds(state.now + state.holdLifeMs) : undefined;
  intent.charge = {
    id,
    created: seconds(state.now),
    paymentMethod: intent.paymentMethod,
    failure: undefined,
    captureBefore,
  };
  intent.status = 'requires_capture';
  book(state, 'hold', intent, { id, amount: intent.amount, key: intent.confirmationKey });
  if (!manual) return capture(state, intent, intent.amount);
  state.holds.push(intent);
  emit(state, 'payment_intent.amount_capturable_updated', showIntent(state, intent));
}

export function challenge(state: StripeState, intent: Intent): void {
  intent.status = 'requires_action';
  emit(state, 'payment_intent.requires_action', showIntent(state, intent));
}

export function fail(state: StripeState, intent: Intent, failure: CardError): void {
  // A failed challenge never reaches the card's issuer, so it leaves no charge.
  if (failure.type === 'card_error') {
    const id = nextId(state, 'ch');
    intent.charge = {
      id,
      created: seconds(state.now),
      paymentMethod: intent.paymentMethod,
      failure,
      captureBefore: undefined,
    };
  }
  intent.status = 'requires_payment_method';
  intent.paymentMethod = null;
  intent.lastError = failure;
  emit(state, 'payment_intent.payment_failed', showIntent(state, intent));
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
