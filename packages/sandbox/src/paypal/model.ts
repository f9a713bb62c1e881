import { sum } from '@legato/money';
import { openBooks, totalsOf } from '../books.ts';
import { createKeyStore, type KeyStore } from '../idempotency.ts';
import { done, type ModelOptions, notFound, notPossible, type Outcome, type PspModel, type Twist } from '../model.ts';
import { replyToInvalid, type WireReply, type WireRequest } from '../wire.ts';
import * as lifecycle from './lifecycle.ts';
import { paypalError, WITHOUT_DECIMALS } from './objects.ts';
import { isChargedBack, refundable } from './payments.ts';
import { settle } from './reporting.ts';
import { routeOf } from './routes.ts';
import type { Capture, Order, PayPalState } from './state.ts';

export interface PayPalOptions extends ModelOptions {
  /** 29 days by default. */
  readonly holdLifeMs?: number;
  /** 3 hours by default. */
  readonly listingLagMs?: number;
  /** The buyer approves at this address, a slash, and the order's id. */
  readonly challengeUrl?: string;
}

const HOUR_MS = 60 * 60 * 1000;
const MAX_KEY_LENGTH = 108;

export function createPayPalModel(options: PayPalOptions = {}): PspModel {
  const keys = createKeyStore(6 * HOUR_MS);
  const state: PayPalState = {
    idPrefix: options.idPrefix ?? '',
    challengeUrl: options.challengeUrl ?? 'https://sandbox.invalid/challenge',
    holdLifeMs: options.holdLifeMs ?? 29 * 24 * HOUR_MS,
    listingLagMs: options.listingLagMs ?? 3 * HOUR_MS,
    books: openBooks(),
    orders: new Map(),
    holding: new Set(),
    invoices: new Set(),
    forgotten: new Set(),
    events: [],
    serial: 0,
    now: 0,
    key: undefined,
  };

  function at(now: number): PayPalState {
    lifecycle.advance(state, now);
    return state;
  }

  function withOrder(reference: string, now: number, act: (order: Order) => Outcome): Outcome {
    const order = at(now).orders.get(reference);
    return order ? act(order) : notFound('No order has this reference');
  }

  return {
    kind: 'psp',
    entries: state.books.entries,
    books: (currency) => totalsOf(state.books, currency),
    operationOf: (request) => routeOf(request)?.operation,
    handle: (request, now, twist) => handle(at(now), keys, request, twist),
    advance: (now) => lifecycle.advance(state, now),
    takeEvents: () => state.events.splice(0),
    settle: (now, omit = []) => settle(at(now), omit),
    forget: (payment) =>
      withOrder(payment, state.now, ({ id }) => {
        state.forgotten.add(id);
        state.books.neverSettled.add(id);
        return done(id);
      }),
    challenge(payment) {
      const order = state.orders.get(payment);
      if (order?.status !== 'PAYER_ACTION_REQUIRED') return undefined;
      const url = URL.parse(order.returnUrl ?? '');
      url?.searchParams.set('token', order.id);
      return { amount: { minorUnits: order.amount, currency: order.currency }, returnUrl: url?.href };
    },
    finishChallenge: (payment, outcome, now) =>
      withOrder(payment, now, (order) => {
        if (order.status !== 'PAYER_ACTION_REQUIRED') return notPossible(`The order is ${order.status}`);
        lifecycle.approve(state, order, outcome === 'fail');
        return done(order.id);
      }),
    expireHold: (payment, now) =>
      withOrder(payment, now, (order) => {
        if (!order.authorization?.held) return notPossible('The order holds nothing');
        lifecycle.voidHold(state, order);
        return done(order.id);
      }),
    dashboardCapture: (payment, wanted, now) =>
      withOrder(payment, now, (order) =>
        // Not final, as is PayPal's default, so the rest of a partial capture stays held.
        withAmount(order, wanted, order.authorization?.held ?? 0, (amount) =>
          lifecycle.capture(state, order, amount, false),
        ),
      ),
    dashboardRefund: (payment, wanted, now) =>
      withOrder(payment, now, (order) =>
        withCapture(
          order,
          wanted,
          (capture) => (isChargedBack(order) ? 0 : refundable(order, capture)),
          (capture, amount) =>
            lifecycle.startRefund(state, order, { capture, amount, invoiceId: undefined, status: 'COMPLETED' }),
        ),
      ),
    finishRefund: (reference, outcome, now) =>
      withOrder(reference, now, (order) => {
        const refund = named(order.refunds, reference);
        const status = outcome === 'failed' ? 'FAILED' : 'COMPLETED';
        if (!refund) return notFound('The order has no refund');
        if (refund.status === 'FAILED' || refund.status === status)
          return notPossible(`It is ${refund.status} already`);
        lifecycle.setRefund(state, order, refund, status);
        return done(refund.id);
      }),
    dispute: (payment, wanted, now, habits) =>
      withOrder(payment, now, (order) => {
        const undisputed = (capture: Capture): number =>
          refundable(order, capture) -
          sum(order.disputes, (one) => (one.capture === capture && one.outcome !== 'won' ? one.amount : 0));
        return withCapture(order, wanted, undisputed, (capture, amount) =>
          lifecycle.openDispute(state, order, capture, amount, habits),
        );
      }),
    closeDispute: (reference, outcome, now) =>
      withOrder(reference, now, (order) => {
        const dispute = named(order.disputes, reference);
        if (!dispute) return notFound('The order has no dispute');
        if (dispute.outcome) return notPossible(`The dispute is already ${dispute.outcome}`);
        lifecycle.closeDispute(state, order, dispute, outcome);
        return done(dispute.id);
      }),
  };
}

function handle(state: PayPalState, keys: KeyStore, request: WireRequest, twist: Twist | undefined): WireReply {
  const route = routeOf(request);
  if (!route) return paypalError(404);
  const key = request.idempotencyKey;
  if (key && key.length > MAX_KEY_LENGTH) return paypalError(400, 'INVALID_STRING_LENGTH');
  const first = key === undefined ? undefined : keys.recall(key, request, state.now);
  if (first) return first === 'changed' ? paypalError(422, 'DUPLICATE_REQUEST_ID') : first;
  try {
    state.key = key;
    const reply = route.serve(state, { id: route.id, params: request.params, twist });
    if (key !== undefined) keys.remember(key, request, reply, state.now);
    return reply;
  } catch (error) {
    return replyToInvalid(error);
  }
}

/** The one with this id, or for the order's own id, the latest. */
function named<Item extends { readonly id: string }>(items: readonly Item[], reference: string): Item | undefined {
  return items.find(({ id }) => id === reference) ?? items.at(-1);
}

/** Acts on the capture of which most is left. */
function withCapture(
  order: Order,
  wanted: number | undefined,
  leftOf: (capture: Capture) => number,
  act: (capture: Capture, amount: number) => { readonly id: string },
): Outcome {
  const [capture] = order.captures.toSorted((a, b) => leftOf(b) - leftOf(a));
  if (!capture) return notPossible('Only 0 is left of this payment');
  return withAmount(order, wanted, leftOf(capture), (amount) => act(capture, amount));
}

function withAmount(
  { currency }: Order,
  wanted: number | undefined,
  available: number,
  act: (amount: number) => { readonly id: string },
): Outcome {
  const amount = wanted ?? available;
  if (available <= 0 || amount > available)
    return notPossible(`Only ${Math.max(available, 0)} is left of this payment`);
  if (currency !== 'JPY' && WITHOUT_DECIMALS.has(currency) && amount % 100 !== 0) {
    return notPossible(`PayPal cannot express this amount in ${currency}`);
  }
  return done(act(amount).id);
}
