// The Orders and Payments APIs.
import type { Twist } from '../model.ts';
import { ok, type Params, type WireReply } from '../wire.ts';
import * as lifecycle from './lifecycle.ts';
import { authorizationOf, captureOf, orderOf, paypalError, refunded, refundOf } from './objects.ts';
import * as requests from './requests.ts';
import { type Capture, newId, type Order, type PayPalState } from './state.ts';

export interface Call {
  readonly id: string;
  readonly params: Params;
  readonly twist: Twist | undefined;
}

const UNUSED_ORDER_LIFE_MS = 6 * 60 * 60 * 1000;
const HONOUR_PERIOD_MS = 3 * 24 * 60 * 60 * 1000;
const MAX_CAPTURES = 10;

const created = (body: Params): WireReply => ({ status: 201, body });
const refuse = (issue: string): WireReply => paypalError(422, issue);

/** `idOf` says which of an order's ids the path must hold. */
export function find(state: PayPalState, id: string, idOf: (order: Order) => string | undefined): Order {
  const order = state.orders.get(id);
  const expired = order && !order.authorization && state.now - order.createdAt >= UNUSED_ORDER_LIFE_MS;
  return order && idOf(order) === id && !expired ? order : requests.reject(404, 'INVALID_RESOURCE_ID');
}

function amountFor(order: Order, wire: requests.WireMoney | undefined, mismatch: string): number | undefined {
  if (!wire) return undefined;
  const { minorUnits, currency } = requests.readAmount(wire);
  return currency === order.currency ? minorUnits : requests.reject(422, mismatch);
}

export function createOrder(state: PayPalState, { params, twist }: Call): WireReply {
  const { unit, wallet, total } = requests.readOrder(params);
  if (twist === 'refuse') return refuse('PAYEE_ACCOUNT_RESTRICTED');
  const order: Order = {
    id: newId(state, 'P'),
    amount: total.minorUnits,
    currency: total.currency,
    unit,
    customId: unit.custom_id,
    invoiceId: unit.invoice_id,
    returnUrl: wallet?.experience_context?.return_url,
    createdAt: state.now,
    status: wallet ? 'PAYER_ACTION_REQUIRED' : 'CREATED',
    declines: false,
    captures: [],
    refunds: [],
    disputes: [],
  };
  state.orders.set(order.id, order);
  return created(orderOf(state, order));
}

export function getOrder(state: PayPalState, { id }: Call): WireReply {
  const order = find(state, id, (found) => found.id);
  return ok(orderOf(state, order));
}

export function authorizeOrder(state: PayPalState, { id, params, twist }: Call): WireReply {
  const order = find(state, id, (found) => found.id);
  const vaultId = requests.read(requests.authorization, params).payment_source?.paypal.vault_id;
  if (order.authorization) return refuse('ORDER_ALREADY_AUTHORIZED');
  if (vaultId === undefined && order.status !== 'APPROVED') requests.reject(422, 'ORDER_NOT_APPROVED');
  if (order.invoiceId && state.invoices.has(order.invoiceId)) return refuse('DUPLICATE_INVOICE_ID');
  if (twist === 'refuse' || order.declines || vaultId === 'sandbox_refused') return refuse('PAYER_CANNOT_PAY');
  if (vaultId !== undefined && vaultId !== 'sandbox_ok') return refuse('TOKEN_ID_NOT_FOUND');
  lifecycle.authorize(state, order);
  return created(orderOf(state, order));
}

const reauthorizationIn = ({ authorization }: Order, id: string): string | undefined =>
  authorization?.reauthorizations.find((one) => one.id === id)?.id;

function findHold(state: PayPalState, id: string): Order {
  return find(state, id, (order) => reauthorizationIn(order, id) ?? order.authorization?.id);
}

export function reauthorize(state: PayPalState, { id, params, twist }: Call): WireReply {
  const order = findHold(state, id);
  const { authorization } = order;
  const body = requests.read(requests.reauthorization, params);
  const amount = amountFor(order, body.amount, 'AUTH_CURRENCY_MISMATCH') ?? order.amount;
  if (authorization?.id !== id || amount !== order.amount) return refuse('REAUTHORIZATION_NOT_SUPPORTED');
  if (authorization.status === 'VOIDED') return refuse('AUTHORIZATION_VOIDED');
  if (order.captures.length > 0) return refuse('AUTHORIZATION_ALREADY_CAPTURED');
  const { at } = authorization.reauthorizations.at(-1) ?? authorization;
  if (state.now < at + HONOUR_PERIOD_MS) return refuse('REAUTHORIZATION_TOO_SOON');
  if (twist === 'refuse') return refuse('PAYER_CANNOT_PAY');
  return created(authorizationOf(state, order, authorization, lifecycle.reauthorize(state, order, authorization)));
}

export function capture(state: PayPalState, { id, params, twist }: Call): WireReply {
  const order = findHold(state, id);
  const { authorization, captures } = order;
  const body = requests.read(requests.capture, params);
  const amount = amountFor(order, body.amount, 'AUTH_CAPTURE_CURRENCY_MISMATCH') ?? order.amount;
  if (authorization?.status === 'CAPTURED') return refuse('AUTHORIZATION_ALREADY_CAPTURED');
  if (authorization?.status === 'VOIDED') return refuse('AUTHORIZATION_VOIDED');
  if (id !== (authorization?.reauthorizations.at(-1)?.id ?? id)) return refuse('AUTHORIZATION_EXPIRED');
  if (captures.some(({ invoiceId }) => invoiceId === body.invoice_id)) return refuse('DUPLICATE_INVOICE_ID');
  if (captures.length >= MAX_CAPTURES) return refuse('MAX_CAPTURE_COUNT_EXCEEDED');
  if (amount > (authorization?.held ?? 0)) return refuse('MAX_CAPTURE_AMOUNT_EXCEEDED');
  if (twist === 'refuse') return refuse('PAYER_CANNOT_PAY');
  const final = body.final_capture && twist !== 'keep_remainder';
  return created(captureOf(order, lifecycle.capture(state, order, amount, final, body.invoice_id)));
}

export function voidAuthorization(state: PayPalState, { id, twist }: Call): WireReply {
  const order = findHold(state, id);
  const { authorization } = order;
  if (reauthorizationIn(order, id)) return refuse('CANNOT_BE_VOIDED');
  if (authorization?.status === 'CAPTURED') return refuse('PREVIOUSLY_CAPTURED');
  if (!authorization?.held) return refuse('PREVIOUSLY_VOIDED');
  if (twist === 'refuse') return refuse('CANNOT_BE_VOIDED');
  lifecycle.voidHold(state, order);
  return ok(authorizationOf(state, order, authorization));
}

export const refundable = (order: Order, { id, amount }: Capture): number => amount - refunded(order, id);
export const isChargedBack = ({ disputes }: Order): boolean => disputes.some(({ outcome }) => outcome !== 'won');

export function refund(state: PayPalState, { id, params, twist }: Call): WireReply {
  const order = find(state, id, () => id);
  const captured = order.captures.find((one) => one.id === id) ?? requests.reject(404, 'INVALID_RESOURCE_ID');
  const left = refundable(order, captured);
  const { amount: wanted, invoice_id: invoiceId } = requests.read(requests.refund, params);
  const amount = amountFor(order, wanted, 'REFUND_CAPTURE_CURRENCY_MISMATCH') ?? left;
  if (invoiceId && order.refunds.some((other) => other.invoiceId === invoiceId)) return refuse('DUPLICATE_INVOICE_ID');
  if (left === 0) return refuse('CAPTURE_FULLY_REFUNDED');
  if (amount > left) return refuse('REFUND_AMOUNT_EXCEEDED');
  if (isChargedBack(order)) return refuse('REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK');
  if (twist === 'refuse') return refuse('REFUND_FAILED_INSUFFICIENT_FUNDS');
  const status = twist === 'pending' ? 'PENDING' : 'COMPLETED';
  return created(
    refundOf(order, lifecycle.startRefund(state, order, { capture: captured, amount, invoiceId, status })),
  );
}
