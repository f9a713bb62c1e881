// What happens to a payment, whether the API, the Customer Area, the buyer or the clock is behind it.
import { sum } from '@legato/money';
import { done, notFound, notPossible, type Outcome } from '../model.ts';
import type { Params } from '../wire.ts';
import { type AdyenState, book, emit, type Modification, nextId, type Payment, type Refusal } from './state.ts';

export const NOT_AVAILABLE = 'Operation not available';
export const NO_BALANCE = 'Insufficient balance on payment';

/** The issuer's answer, once nothing more is asked of the buyer. */
export function conclude(state: AdyenState, payment: Payment): void {
  const { refusal, cardToStore } = payment.course;
  if (refusal) return refuse(state, payment, refusal);
  if (cardToStore) {
    const id = nextId(state);
    state.storedCards.set(id, cardToStore);
    payment.additionalData = {
      'tokenization.shopperReference': cardToStore.shopper,
      'tokenization.storedPaymentMethodId': id,
      'tokenization.store.operationType': 'created',
    };
  }
  authorize(state, payment);
}

export function authorize(state: AdyenState, payment: Payment): void {
  const { additionalData } = payment;
  emit(state, 'AUTHORISATION', payment, payment, undefined, additionalData && { additionalData });
  if (payment.manualCapture) {
    payment.status = 'held';
    state.holds.set(payment, state.now);
    book(state, 'hold', payment, payment);
  } else {
    payment.status = 'captured';
    payment.captured = payment.amount;
    book(state, 'debit', payment, payment);
  }
}

export function refuse(state: AdyenState, payment: Payment, refusal: Refusal): void {
  payment.status = 'refused';
  payment.refusal = refusal;
  emit(state, 'AUTHORISATION', payment, payment, refusal[1]);
}

/** Why a payment cannot be captured or cancelled, if it cannot. */
export function whyNotHeld({ status, course }: Payment): string | undefined {
  if (status === 'held') return undefined;
  if (status === 'challenged' && course.step === 'collection') return NOT_AVAILABLE;
  if (status === 'expired') return 'Transaction is expired';
  return status === 'captured' || status === 'cancelled' ? NO_BALANCE : 'Transaction not found';
}

export const uncaptured = ({ amount, captured }: Payment): number => amount - captured;

/** The modification's amount is the new total. */
export function increment(state: AdyenState, payment: Payment, modification: Modification): void {
  book(state, 'increment', payment, { ...modification, amount: modification.amount - payment.amount });
  payment.amount = modification.amount;
  emit(state, 'AUTHORISATION_ADJUSTMENT', payment, modification);
}

/** Whatever is not captured is released, unless the payment has multiple partial captures. */
export function capture(state: AdyenState, payment: Payment, modification: Modification): void {
  payment.captured += modification.amount;
  book(state, 'capture', payment, modification);
  const rest = uncaptured(payment);
  if (rest === 0 || !payment.isPreAuth) {
    payment.status = 'captured';
    state.holds.delete(payment);
    if (rest > 0) book(state, 'release', payment, { ...modification, amount: rest });
  }
  emit(state, 'CAPTURE', payment, modification);
  if (!payment.course.captureFails) return;
  payment.disputes.push({ ...modification, status: 'lost' });
  state.disputeTypes.set(book(state, 'dispute', payment, { ...modification, key: undefined }), 'CaptureFailed');
  emit(state, 'CAPTURE_FAILED', payment, modification);
}

export function endHold(
  state: AdyenState,
  payment: Payment,
  eventCode: 'CANCELLATION' | 'TECHNICAL_CANCEL' | 'CANCEL_OR_REFUND' | 'EXPIRE',
  modification: Modification,
  more?: Params,
): void {
  payment.status = eventCode === 'EXPIRE' ? 'expired' : 'cancelled';
  state.holds.delete(payment);
  const rest = { ...modification, amount: uncaptured(payment) };
  book(state, 'release', payment, rest);
  emit(state, eventCode, payment, rest, undefined, more);
}

export function undisputed({ captured, disputes }: Payment): number {
  return captured - sum(disputes, ({ status, amount }) => (status === 'won' ? 0 : amount));
}

export function refundable(payment: Payment): number {
  return undisputed(payment) - sum(payment.refunds, ({ status, amount }) => (status === 'failed' ? 0 : amount));
}

export function refund(state: AdyenState, payment: Payment, modification: Modification, pending = false): void {
  payment.refunds.push({ ...modification, status: pending ? 'pending' : 'succeeded' });
  book(state, 'refund', payment, modification);
  if (!pending) emit(state, 'REFUND', payment, modification);
}

/** One that no API call asked for. */
export function unasked(state: AdyenState, { reference }: Payment, amount: number): Modification {
  return { id: nextId(state), reference, amount, key: undefined };
}

export function withPayment(state: AdyenState, id: string, act: (payment: Payment) => Outcome): Outcome {
  const payment = state.payments.get(id);
  return payment ? act(payment) : notFound('No payment has this reference');
}

export function refundInCustomerArea(state: AdyenState, id: string, asked: number | undefined): Outcome {
  return withPayment(state, id, (payment) => {
    const amount = asked ?? refundable(payment);
    if (amount <= 0 || amount > refundable(payment)) return notPossible('Less than that is left to refund');
    if (payment.card?.expired) return notPossible('The gift card has expired');
    const modification = unasked(state, payment, amount);
    refund(state, payment, modification);
    return done(modification.id);
  });
}
