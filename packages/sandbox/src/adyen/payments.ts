// The endpoints of the PSP.
import { asObject, asText, type WireReply } from '../wire.ts';
import { showPayment, submitDetails } from './actions.ts';
import { type Call, modify, newPayment, readReference, received, reject } from './checkout.ts';
import { type Routes, serveRefund, serveReversal } from './checkout.ts';
import {
  capture,
  conclude,
  endHold,
  increment,
  NO_BALANCE,
  NOT_AVAILABLE,
  refuse,
  uncaptured,
  whyNotHeld,
} from './lifecycle.ts';
import { courseOf, REFUSED } from './methods.ts';
import { type AdyenState, emit, nextId, showAmount } from './state.ts';
import { checkLines } from './validation.ts';

const CANCEL_WINDOW_MS = 24 * 60 * 60 * 1000;
const OFFER_LIFE_MS = 12 * 60 * 60 * 1000;

export function paymentRoutes(state: AdyenState, challengeUrl: string): Routes {
  function pay(call: Call): WireReply {
    const course = courseOf(state, call.params);
    const holds = asObject(call.params.additionalData)?.manualCapture === 'true' && !course.hasNoHold;
    const payment = newPayment(state, call, holds, course);
    if (call.twist === 'refuse') refuse(state, payment, REFUSED);
    else if (!course.step) conclude(state, payment);
    else if (course.step === 'collection') state.collections.add(payment);
    else if (call.params.recurringProcessingModel === 'UnscheduledCardOnFile')
      refuse(state, payment, ['38', 'Authentication required']);
    else state.offers.set(payment, Date.parse(asText(call.params.sessionValidity) ?? '') || state.now + OFFER_LIFE_MS);
    return showPayment(payment, challengeUrl);
  }

  function withLines(call: Call): Call {
    const payment = state.payments.get(call.id);
    const isPart =
      payment && asObject(call.params.amount)?.value !== showAmount(payment.amount, payment.currency).value;
    if (isPart && payment.course.needsLines) checkLines(call.params);
    return call;
  }

  /** It finds only what has been authorized. */
  function cancelByReference({ params, twist }: Call): WireReply {
    const paymentReference = asText(params.paymentReference) ?? reject('702', 'paymentReference is missing');
    const known = state.byReference.get(paymentReference);
    const payment = known && state.now - known.createdAt < CANCEL_WINDOW_MS ? known : undefined;
    const reference = readReference(params, paymentReference);
    const modification = { id: nextId(state), reference, amount: payment?.amount ?? 0, key: payment?.key };
    const failure = twist === 'refuse' ? NOT_AVAILABLE : payment ? whyNotHeld(payment) : 'Transaction not found';
    if (payment && !failure) endHold(state, payment, 'TECHNICAL_CANCEL', modification);
    else emit(state, 'TECHNICAL_CANCEL', payment, modification, failure);
    return received(modification, { paymentReference });
  }

  const serveCapture = (call: Call): WireReply =>
    modify(state, withLines(call), 'CAPTURE', (payment, asked) => {
      const failure = whyNotHeld(payment) ?? (asked.amount > uncaptured(payment) ? NO_BALANCE : undefined);
      return failure ?? capture(state, payment, asked);
    });

  /** Adyen can lower a hold too, which the sandbox does not. */
  const serveAmountUpdate = (call: Call): WireReply =>
    modify(state, call, 'AUTHORISATION_ADJUSTMENT', (payment, asked) => {
      const canRise = payment.isPreAuth && payment.captured === 0 && asked.amount > payment.amount;
      return whyNotHeld(payment) ?? (canRise ? increment(state, payment, asked) : NOT_AVAILABLE);
    });

  const serveCancel = (call: Call): WireReply =>
    modify(
      state,
      call,
      'CANCELLATION',
      (payment, asked) => whyNotHeld(payment) ?? endHold(state, payment, 'CANCELLATION', asked),
    );

  return {
    '/v72/payments': { operation: 'authorize', serve: pay },
    '/v72/payments/details': { operation: 'authorize', serve: (call) => submitDetails(state, call, challengeUrl) },
    '/v72/payments/{id}/amountUpdates': { operation: 'increment', serve: serveAmountUpdate },
    '/v72/payments/{id}/captures': { operation: 'capture', serve: serveCapture },
    '/v72/payments/{id}/cancels': { operation: 'release', serve: serveCancel },
    '/v72/payments/{id}/refunds': { operation: 'refund', serve: (call) => serveRefund(state, withLines(call)) },
    '/v72/payments/{id}/reversals': { operation: 'refund', serve: (call) => serveReversal(state, call) },
    '/v72/cancels': { operation: 'release', serve: cancelByReference },
  };
}
