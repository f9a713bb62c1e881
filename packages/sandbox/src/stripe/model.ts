import { openBooks, totalsOf } from '../books.ts';
import { createKeyStore, type KeyStore } from '../idempotency.ts';
import type { ModelOptions, Operation, PspModel, Twist } from '../model.ts';
import { replyToInvalid, type WireReply, type WireRequest } from '../wire.ts';
import { rejectParam, stripeError } from './errors.ts';
import { isConfirming } from './intents.ts';
import { advance } from './lifecycle.ts';
import * as outOfBand from './out-of-band.ts';
import { rejectUnknown } from './params.ts';
import { idIn, type Route, routeOf } from './routes.ts';
import { settle } from './settlement.ts';
import { collection, type StripeState } from './state.ts';

export interface StripeOptions extends ModelOptions {
  /** 24 hours by default. */
  readonly keyRetentionMs?: number;
  /** 7 days by default. */
  readonly holdLifeMs?: number;
  /** A challenge's address is this, a slash, and the payment's id. */
  readonly challengeUrl?: string;
}

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_KEY_LENGTH = 255;

export function createStripeModel(options: StripeOptions = {}): PspModel {
  const keys = createKeyStore(options.keyRetentionMs);
  const state: StripeState = {
    idPrefix: options.idPrefix ?? '',
    holdLifeMs: options.holdLifeMs ?? WEEK_MS,
    challengeUrl: options.challengeUrl ?? 'https://sandbox.invalid/challenge',
    books: openBooks(),
    customers: new Set(),
    methods: new Map(),
    tokens: new Map(),
    intents: collection(),
    refunds: collection(),
    disputes: collection(),
    holds: [],
    nextHold: 0,
    events: [],
    serial: 0,
    now: 0,
    key: undefined,
  };

  function at(now: number): StripeState {
    advance(state, now);
    return state;
  }

  return {
    kind: 'psp',
    entries: state.books.entries,
    books: (currency) => totalsOf(state.books, currency),
    operationOf,
    handle: (request, now, twist) => handle(at(now), keys, request, twist),
    advance: (now) => advance(state, now),
    takeEvents() {
      const { events } = state;
      state.events = [];
      return events;
    },
    settle: (now, omit = []) => settle(at(now), omit),
    forget: (payment) => outOfBand.forget(state, payment),
    challenge: (payment) => outOfBand.challengeOf(state, payment),
    finishChallenge: (payment, outcome, now) => outOfBand.finishChallenge(at(now), payment, outcome),
    finishPayment: (payment, status, now) => outOfBand.finishPayment(at(now), payment, status),
    expireHold: (payment, now) => outOfBand.expireHold(at(now), payment),
    dashboardCapture: (payment, amount, now) => outOfBand.dashboardCapture(at(now), payment, amount),
    dashboardRefund: (payment, amount, now) => outOfBand.dashboardRefund(at(now), payment, amount),
    finishRefund: (reference, status, now) => outOfBand.finishRefund(at(now), reference, status),
    dispute: (payment, amount, now, habits) => outOfBand.dispute(at(now), payment, amount, habits),
    closeDispute: (reference, status, now) => outOfBand.closeDispute(at(now), reference, status),
  };
}

function operationOf(request: WireRequest): Operation | undefined {
  const operation = routeOf(request)?.operation;
  return operation === 'prepare' && isConfirming(request.params) ? 'authorize' : operation;
}

function handle(state: StripeState, keys: KeyStore, request: WireRequest, twist: Twist | undefined): WireReply {
  const route = routeOf(request);
  if (!route) return stripeError(404, 'invalid_request_error', `The sandbox has no ${request.method} ${request.path}.`);
  try {
    if (route.operation === 'look_up') return execute(state, route, request, undefined);
    const key = request.idempotencyKey;
    if (key === undefined) return execute(state, route, request, twist);
    if (key.length > MAX_KEY_LENGTH) {
      rejectParam('Idempotency-Key', undefined, `A key has at most ${MAX_KEY_LENGTH} characters.`);
    }

    const first = keys.recall(key, request, state.now);
    if (first === 'changed') return stripeError(400, 'idempotency_error', 'This key belongs to another request.');
    if (first) return { ...first, headers: { ...first.headers, 'idempotent-replayed': 'true' } };
    state.key = key;
    const reply = execute(state, route, request, twist);
    keys.remember(key, request, reply, state.now);
    return reply;
  } catch (error) {
    return replyToInvalid(error);
  }
}

function execute(state: StripeState, route: Route, { path, params }: WireRequest, twist: Twist | undefined): WireReply {
  rejectUnknown(params, route.accepts);
  if (twist === 'cached_error') return cachedError();
  const reply = route.serve(state, { id: idIn(path, route), params, twist });
  return twist === 'cached_error_applied' ? cachedError() : reply;
}

function cachedError(): WireReply {
  return { ...stripeError(500, 'api_error', 'Something went wrong.'), headers: { 'stripe-should-retry': 'false' } };
}
