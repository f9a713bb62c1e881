// PayPal's objects and errors, as they go on the wire.
import { toDecimal } from '@legato/money';
import type { Params, WireReply } from '../wire.ts';
import type { Authorization, Capture, Dispute, Movement, Order, PayPalState, Refund } from './state.ts';

export const CURRENCIES = new Set(
  'AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF ILS JPY MXN MYR NOK NZD PHP PLN SEK SGD THB TWD USD'.split(' '),
);
export const WITHOUT_DECIMALS = new Set(['HUF', 'JPY', 'TWD']);

/** PayPal's specification allows one message for each of these names, but for that of 429. */
const ERRORS = {
  400: ['INVALID_REQUEST', 'Request is not well-formed, syntactically incorrect, or violates schema.'],
  401: [
    'AUTHENTICATION_FAILURE',
    'Authentication failed due to missing authorization header, or invalid authentication credentials.',
  ],
  404: ['RESOURCE_NOT_FOUND', 'The specified resource does not exist.'],
  409: ['RESOURCE_CONFLICT', 'The server has detected a conflict while processing this request.'],
  422: [
    'UNPROCESSABLE_ENTITY',
    'The requested action could not be performed, semantically incorrect, or failed business validation.',
  ],
  429: ['RATE_LIMIT_REACHED', 'Too many requests.'],
  500: ['INTERNAL_SERVER_ERROR', 'An internal server error occurred.'],
} as const;

export function paypalError(status: keyof typeof ERRORS, issue?: string): WireReply {
  const [name, message] = ERRORS[status];
  return { status, body: { name, message, debug_id: 'sandbox', ...(issue && { details: [{ issue }] }) } };
}

export const dateOf = (at: number): string => `${new Date(at).toISOString().slice(0, 19)}Z`;

export function moneyOf(minorUnits: number, currency: string): Params {
  const value = toDecimal({ minorUnits, currency });
  return { currency_code: currency, value: WITHOUT_DECIMALS.has(currency) ? value.replace('.00', '') : value };
}

function movementOf(order: Order, { id, amount, at }: Movement): Params {
  return {
    id,
    amount: moneyOf(amount, order.currency),
    custom_id: order.customId,
    invoice_id: order.invoiceId,
    create_time: dateOf(at),
  };
}

export function authorizationOf(
  state: PayPalState,
  order: Order,
  authorization: Authorization,
  shown: Movement = authorization,
): Params {
  const { status, at } = authorization;
  return { ...movementOf(order, shown), status, expiration_time: dateOf(at + state.holdLifeMs) };
}

export function refunded({ refunds }: Order, captureId: string): number {
  return refunds
    .filter(({ capture }) => capture.id === captureId)
    .reduce((total, { status, amount }) => (status === 'FAILED' ? total : total + amount), 0);
}

export function captureOf(order: Order, capture: Capture): Params {
  const back = refunded(order, capture.id);
  const status = back === 0 ? 'COMPLETED' : back < capture.amount ? 'PARTIALLY_REFUNDED' : 'REFUNDED';
  return { ...movementOf(order, capture), status, invoice_id: capture.invoiceId ?? order.invoiceId };
}

export function refundOf(order: Order, refund: Refund): Params {
  const { status, capture, invoiceId = capture.invoiceId ?? order.invoiceId } = refund;
  const up = { href: `https://sandbox.invalid/v2/payments/captures/${capture.id}`, rel: 'up', method: 'GET' };
  return { ...movementOf(order, refund), status, invoice_id: invoiceId, links: [up] };
}

export function reversalOf(order: Order, { amount, at, reported, capture }: Dispute, id: string): Params {
  return {
    ...refundOf(order, { id, amount, at, capture, status: 'COMPLETED', invoiceId: undefined }),
    amount: moneyOf(reported.minorUnits, reported.currency),
    note_to_payer: 'Payment reversed',
  };
}

export function disputeSummaryOf({ id, reported, at, updatedAt, outcome }: Dispute): Params {
  return {
    dispute_id: id,
    create_time: dateOf(at),
    update_time: dateOf(updatedAt),
    status: outcome ? 'RESOLVED' : 'WAITING_FOR_SELLER_RESPONSE',
    dispute_amount: moneyOf(reported.minorUnits, reported.currency),
    dispute_life_cycle_stage: 'CHARGEBACK',
  };
}

export function disputeOf(order: Order, dispute: Dispute): Params {
  const outcome_code = dispute.outcome === 'won' ? 'RESOLVED_SELLER_FAVOUR' : 'RESOLVED_BUYER_FAVOUR';
  return {
    ...disputeSummaryOf(dispute),
    disputed_transactions: [{ seller_transaction_id: dispute.capture.id, custom: order.customId }],
    ...(dispute.outcome && { dispute_outcome: { outcome_code } }),
  };
}

export function orderOf(state: PayPalState, order: Order): Params {
  const { id, status, authorization, captures } = order;
  const refunds = [
    ...order.refunds.map((refund) => refundOf(order, refund)),
    ...order.disputes.flatMap((one) => (one.reversal?.isListed ? [reversalOf(order, one, one.reversal.id)] : [])),
  ];
  const payments = authorization && {
    authorizations: [authorization, ...authorization.reauthorizations].map((one) =>
      authorizationOf(state, order, authorization, one),
    ),
    ...(captures.length > 0 && { captures: captures.map((one) => captureOf(order, one)) }),
    ...(refunds.length > 0 && { refunds }),
  };
  const link = { href: `${state.challengeUrl}/${id}`, rel: 'payer-action', method: 'GET' };
  return {
    id,
    intent: 'AUTHORIZE',
    status,
    create_time: dateOf(order.createdAt),
    purchase_units: [{ ...order.unit, payments }],
    ...(status === 'PAYER_ACTION_REQUIRED' && { links: [link] }),
  };
}
