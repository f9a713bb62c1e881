// The Checkout API, as far as cards and gift cards share it. A modification is accepted whatever will become of it.
import { exponentOf, isCurrency, rescale } from '@legato/money';
import type { KeyStore } from '../idempotency.ts';
import type { Operation, Twist } from '../model.ts';
import { asInteger, asObject, asText, InvalidRequest, ok, replyToInvalid } from '../wire.ts';
import type { Params, WireReply, WireRequest } from '../wire.ts';
import { endHold, NO_BALANCE, NOT_AVAILABLE, refund, refundable } from './lifecycle.ts';
import { book, decimalsOf, emit, MERCHANT_ACCOUNT, nextId, showAmount } from './state.ts';
import type { AdyenState, Course, Modification, Payment } from './state.ts';

export const KEY_RETENTION_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_KEY_LENGTH = 64;
const MAX_REFERENCE_LENGTH = 80;

export interface Call {
  /** The payment in the path, if it has one. */
  readonly id: string;
  readonly params: Params;
  readonly key: string | undefined;
  readonly twist: Twist | undefined;
}

/** By path, with `{id}` for a payment. */
export type Routes = Readonly<Record<string, { operation: Operation; serve: (call: Call) => WireReply }>>;

export function adyenError(status: number, errorCode: string, message: string, errorType = 'validation'): WireReply {
  return { status, body: { status, errorCode, message, errorType } };
}

export const INTERNAL_ERROR = adyenError(500, '903', 'Internal error', 'internal');

export function reject(errorCode: string, message: string): never {
  throw new InvalidRequest(adyenError(422, errorCode, message));
}

export function checkoutApi(
  routes: Routes,
  keys: KeyStore,
): {
  operationOf: (request: WireRequest) => Operation | undefined;
  handle: (request: WireRequest, now: number, twist: Twist | undefined) => WireReply;
} {
  function match({ method, path }: WireRequest): { id: string; route: Routes[string] | undefined } {
    const [, id = '', action] = /^\/v72\/payments\/([^/]+)\/(\w+)$/.exec(path) ?? [];
    return { id, route: method === 'POST' ? routes[action ? `/v72/payments/{id}/${action}` : path] : undefined };
  }

  return {
    operationOf: (request) => match(request).route?.operation,
    handle(request, now, twist) {
      const { id, route } = match(request);
      const { params, idempotencyKey: key } = request;
      if (!route) return adyenError(404, '000', `The sandbox has no ${request.method} ${request.path}`);
      if (!('details' in params) && params.merchantAccount !== MERCHANT_ACCOUNT) {
        return adyenError(403, '901', 'Invalid Merchant Account', 'security');
      }
      if (key !== undefined && key.length > MAX_KEY_LENGTH) return adyenError(422, '702', 'The key is too long');
      const first = key === undefined ? undefined : keys.recall(key, request, now);
      if (first) return first === 'changed' ? adyenError(422, '702', 'The key belongs to another request') : first;
      try {
        const served = twist === 'cached_error' ? INTERNAL_ERROR : route.serve({ id, params, key, twist });
        const reply = twist === 'cached_error_applied' ? INTERNAL_ERROR : served;
        if (key !== undefined) keys.remember(key, request, reply, now);
        return reply;
      } catch (error) {
        return replyToInvalid(error);
      }
    },
  };
}

function readAmount(params: Params): { amount: number; currency: string } {
  const { value, currency } = asObject(params.amount) ?? reject('100', "Required object 'amount' is not provided");
  if (typeof currency !== 'string' || !isCurrency(currency)) reject('138', 'Unsupported currency specified');
  const amount = rescale(asInteger(value) ?? 0, decimalsOf(currency), exponentOf(currency));
  return amount !== undefined && amount > 0 ? { amount, currency } : reject('137', 'Invalid amount specified');
}

export function readReference(params: Params, otherwise?: string): string {
  const reference =
    asText(params.reference) ?? otherwise ?? reject('130', "Required field 'reference' is not provided");
  return reference.length > MAX_REFERENCE_LENGTH ? reject('702', 'The reference is too long') : reference;
}

export function newPayment(
  state: AdyenState,
  { params, key }: Call,
  manualCapture: boolean,
  course: Course = {},
): Payment {
  const payment: Payment = {
    ...readAmount(params),
    reference: readReference(params),
    returnUrl: URL.parse(asText(params.returnUrl) ?? '')?.href ?? reject('14_030', 'Return URL is missing'),
    id: nextId(state),
    key,
    createdAt: state.now,
    metadata: asObject(params.metadata) as Payment['metadata'],
    manualCapture,
    isPreAuth: asObject(params.additionalData)?.authorisationType === 'PreAuth',
    course,
    status: 'challenged',
    captured: 0,
    refunds: [],
    disputes: [],
  };
  state.payments.set(payment.id, payment);
  state.byReference.set(payment.reference, payment);
  return payment;
}

/** A refusal is a 200 too. */
export function showResult({ id, reference, refusal, amount, currency, additionalData }: Payment): WireReply {
  const result = refusal
    ? { resultCode: 'Refused', refusalReasonCode: refusal[0], refusalReason: refusal[1] }
    : { resultCode: 'Authorised', amount: showAmount(amount, currency), ...(additionalData && { additionalData }) };
  return ok({ pspReference: id, merchantReference: reference, ...result });
}

/** `act` gives the reason for which the modification fails, or else carries it out. */
export function modify(
  state: AdyenState,
  { id, params, key, twist }: Call,
  eventCode: 'AUTHORISATION_ADJUSTMENT' | 'CAPTURE' | 'CANCELLATION' | 'REFUND' | 'CANCEL_OR_REFUND',
  act: (payment: Payment, modification: Modification) => string | void,
): WireReply {
  const payment = state.payments.get(id) ?? reject('167', 'Original pspReference required for this operation');
  const isWhole = eventCode === 'CANCELLATION' || eventCode === 'CANCEL_OR_REFUND';
  const { amount, currency } = isWhole ? payment : readAmount(params);
  const modification = { reference: readReference(params, payment.reference), id: nextId(state), amount, key };
  const refused = twist === 'refuse' || currency !== payment.currency;
  const failure = refused ? NOT_AVAILABLE : act(payment, modification);
  if (failure) emit(state, eventCode, payment, modification, failure);
  return received(modification, {
    paymentPspReference: id,
    ...(!isWhole && { amount: params.amount }),
  });
}

export function received({ id, reference }: Modification, more: Params): WireReply {
  return {
    status: 201,
    body: { merchantAccount: MERCHANT_ACCOUNT, pspReference: id, reference, status: 'received', ...more },
  };
}

function isUncaptured(state: AdyenState, { status, manualCapture, course, createdAt, captured }: Payment): boolean {
  return (
    (status === 'held' && captured === 0) ||
    (!manualCapture && !course.hasNoHold && state.now < createdAt + state.captureLagMs)
  );
}

/** Always of the whole payment. */
export function serveReversal(state: AdyenState, call: Call): WireReply {
  return modify(state, call, 'CANCEL_OR_REFUND', (payment, modification) => {
    if (payment.status === 'held') return endHold(state, payment, 'CANCEL_OR_REFUND', modification, actionIs('cancel'));
    if (modification.amount > refundable(payment)) return NO_BALANCE;
    if (payment.card?.expired) return 'Expired Card';
    payment.refunds.push({ ...modification, status: 'succeeded' });
    book(state, 'refund', payment, modification);
    const action = actionIs(isUncaptured(state, payment) ? 'cancel' : 'refund');
    return emit(state, 'CANCEL_OR_REFUND', payment, modification, undefined, action);
  });
}

const actionIs = (action: string): Params => ({ additionalData: { 'modification.action': action } });

export function serveRefund(state: AdyenState, call: Call): WireReply {
  return modify(state, call, 'REFUND', (payment, modification) => {
    if (isUncaptured(state, payment)) return "Transaction hasn't been captured, refund not possible";
    if (modification.amount > refundable(payment)) return NO_BALANCE;
    if (payment.card?.expired) return 'Expired Card';
    return refund(state, payment, modification, call.twist === 'pending' && !payment.card);
  });
}
