// What the buyer, the card's issuer and the Customer Area do to a card payment.
import { exponentOf } from '@legato/money';
import { type DisputeHabits, done, notFound, notPossible, type Outcome } from '../model.ts';
import {
  capture,
  conclude,
  endHold,
  refundable,
  refuse,
  unasked,
  uncaptured,
  undisputed,
  withPayment,
} from './lifecycle.ts';
import { REFUSED } from './methods.ts';
import { type AdyenState, book, type Dispute, emit, type Modification, type Payment, type Refusal } from './state.ts';

const NOT_AUTHENTICATED: Refusal = ['11', '3D Not Authenticated'];
const RETRY_WINDOW_MS = 10 * 24 * 60 * 60 * 1000;
const EXCHANGE_RATE = 0.8248;

export function finishChallenge(state: AdyenState, id: string, outcome: 'approve' | 'fail'): Outcome {
  return withPayment(state, id, (payment) => {
    if (payment.status !== 'challenged') return notPossible('The payment is not waiting for a challenge');
    const isCard = (payment.course.type ?? 'scheme') === 'scheme';
    if (outcome === 'fail') refuse(state, payment, isCard ? NOT_AUTHENTICATED : REFUSED);
    else if (payment.course.authorizesUnasked) conclude(state, payment);
    else payment.status = 'authenticated';
    return done(id);
  });
}

export function closeOffer(state: AdyenState, payment: Payment): void {
  state.offers.delete(payment);
  if (payment.status !== 'challenged' && payment.status !== 'authenticated') return;
  payment.status = 'refused';
  payment.refusal = NOT_AUTHENTICATED;
  emit(state, 'OFFER_CLOSED', payment, payment);
}

export function captureInCustomerArea(state: AdyenState, id: string, asked: number | undefined): Outcome {
  return withPayment(state, id, (payment) => {
    const amount = asked ?? uncaptured(payment);
    if (payment.status !== 'held' || amount > uncaptured(payment)) return notPossible('Less than that is held');
    capture(state, payment, unasked(state, payment, amount));
    return done(id);
  });
}

export function expireHold(state: AdyenState, id: string): Outcome {
  return withPayment(state, id, (payment) => {
    if (payment.status !== 'held') return notPossible('Nothing is held');
    endHold(state, payment, 'EXPIRE', { ...payment, key: undefined });
    return done(id);
  });
}

export function finishRefund(state: AdyenState, id: string, status: 'succeeded' | 'failed'): Outcome {
  const [payment, refund] = locate(state, id, ({ refunds }) => refunds) ?? [];
  if (!payment || !refund) return notFound('No refund has this reference');
  if (refund.status === 'failed' || refund.status === status) return notPossible(`The refund has ${refund.status}`);
  if (refund.failedAt !== undefined) return notPossible('Adyen has retried the refund');
  if (refund.status === 'pending') emit(state, 'REFUND', payment, refund);
  refund.status = status;
  if (status === 'failed') {
    refund.failedAt = state.now;
    book(state, 'refund_failed', payment, refund);
    emit(state, 'REFUND_FAILED', payment, refund);
  }
  return done(refund.id);
}

/** Adyen does not know whether the merchant has sent another refund in its place. */
export function retryRefund(state: AdyenState, id: string): Outcome {
  const [payment, refund] = locate(state, id, ({ refunds }) => refunds) ?? [];
  if (!payment || !refund) return notFound('No refund has this reference');
  const { status, failedAt = 0 } = refund;
  if (status !== 'failed') return notPossible('The refund has not failed');
  if (state.now >= failedAt + RETRY_WINDOW_MS) return notPossible('Adyen retries a refund for 10 days');
  if (refund.amount > refundable(payment)) return notPossible('Less than that is left to refund');
  refund.status = 'succeeded';
  book(state, 'refund', payment, refund);
  // Events are dated in whole seconds, and a real retry never shares one with its failure.
  const later = { events: state.events, now: Math.max(state.now, failedAt + 1000) };
  emit(later, 'REFUND', payment, refund, undefined, { reason: 'Transaction Recaptured' });
  return done(refund.id);
}

export function dispute(state: AdyenState, id: string, asked: number | undefined, habits?: DisputeHabits): Outcome {
  return withPayment(state, id, (payment) => {
    const amount = asked ?? undisputed(payment);
    if (amount <= 0 || amount > undisputed(payment)) return notPossible('Less than that is left to dispute');
    const chargeback: Dispute = { ...unasked(state, payment, amount), ...habits, status: 'open' };
    payment.disputes.push(chargeback);
    book(state, 'dispute', payment, chargeback);
    emitStage(state, 'CHARGEBACK', payment, chargeback);
    return done(chargeback.id);
  });
}

/** A dispute that was won can still be lost, by a second chargeback. */
export function closeDispute(state: AdyenState, id: string, status: 'won' | 'lost'): Outcome {
  const [payment, chargeback] = locate(state, id, ({ disputes }) => disputes) ?? [];
  if (!payment || !chargeback) return notFound('No dispute has this reference');
  if (chargeback.status === 'lost' || chargeback.status === status) {
    return notPossible(`The dispute is already ${chargeback.status}`);
  }
  if (status === 'won') {
    book(state, 'dispute_won', payment, chargeback);
    emitStage(state, 'CHARGEBACK_REVERSED', payment, chargeback);
  } else if (chargeback.status === 'won') {
    if (chargeback.amount > undisputed(payment)) return notPossible('Less than that is left to dispute');
    state.disputeTypes.set(book(state, 'dispute', payment, chargeback), 'SecondChargeback');
    emitStage(state, 'SECOND_CHARGEBACK', payment, chargeback);
  } else {
    emitStage(state, 'PREARBITRATION_LOST', payment, chargeback);
  }
  chargeback.status = status;
  return done(chargeback.id);
}

/** A bare stage has the payment's id as its `pspReference`, and no `originalReference`. */
function emitStage(state: AdyenState, eventCode: string, payment: Payment, chargeback: Dispute): void {
  const { currency = payment.currency, bareStages } = chargeback;
  const id = bareStages && eventCode !== 'CHARGEBACK' ? payment.id : chargeback.id;
  const scale = 10 ** (exponentOf(currency) - exponentOf(payment.currency));
  const amount = Math.ceil(chargeback.amount * (currency === payment.currency ? 1 : EXCHANGE_RATE * scale));
  emit(state, eventCode, { id: payment.id, currency }, { ...chargeback, id, amount });
}

/** `id` is a modification's, or a payment's for its latest. */
function locate<Found extends Modification>(
  state: AdyenState,
  id: string,
  listOf: (payment: Payment) => readonly Found[],
): [Payment, Found | undefined] | undefined {
  const named = state.payments.get(id);
  if (named) return [named, listOf(named).at(-1)];
  for (const payment of state.payments.values()) {
    const found = listOf(payment).find((modification) => modification.id === id);
    if (found) return [payment, found];
  }
  return undefined;
}
