import { openBooks, totalsOf } from '../books.ts';
import { createKeyStore } from '../idempotency.ts';
import { type Challenge, done, type ModelOptions, type PspModel } from '../model.ts';
import { wayBack } from './actions.ts';
import { checkoutApi, KEY_RETENTION_MS } from './checkout.ts';
import { refundInCustomerArea, withPayment } from './lifecycle.ts';
import * as outOfBand from './out-of-band.ts';
import { paymentRoutes } from './payments.ts';
import { settle } from './settlement.ts';
import { type AdyenState, openState } from './state.ts';

export interface AdyenOptions extends ModelOptions {
  /** 28 days by default. */
  readonly holdLifeMs?: number;
  /** How long a direct debit stays pending, unless its challenge is finished first. 3 days by default. */
  readonly collectionMs?: number;
  /** A challenge's address is this, a slash, and the payment's id. */
  readonly challengeUrl?: string;
}

const HOLD_LIFE_MS = 28 * 24 * 60 * 60 * 1000;
const COLLECTION_MS = 3 * 24 * 60 * 60 * 1000;

export function createAdyenModel(options: AdyenOptions = {}): PspModel {
  const { idPrefix = '', holdLifeMs = HOLD_LIFE_MS, challengeUrl = 'https://sandbox.invalid/challenge' } = options;
  const { collectionMs = COLLECTION_MS } = options;
  const state = openState(openBooks(), idPrefix);
  const api = checkoutApi(paymentRoutes(state, challengeUrl), createKeyStore(KEY_RETENTION_MS));

  /** Debits end and holds lapse at their own deadline, so the books do not depend on when somebody looked. */
  function at(now: number): AdyenState {
    for (const payment of state.collections) {
      if (payment.createdAt + collectionMs > now) break;
      state.collections.delete(payment);
      state.now = Math.max(state.now, payment.createdAt + collectionMs);
      outOfBand.finishChallenge(state, payment.id, 'approve');
    }
    for (const [payment, since] of state.holds) {
      if (since + holdLifeMs > now) break;
      state.now = Math.max(state.now, since + holdLifeMs);
      outOfBand.expireHold(state, payment.id);
    }
    state.now = Math.max(state.now, now);
    for (const [payment, until] of state.offers) if (until <= now) outOfBand.closeOffer(state, payment);
    return state;
  }

  function challenge(id: string): Challenge | undefined {
    const payment = state.payments.get(id);
    if (payment?.status !== 'challenged') return undefined;
    return { amount: { minorUnits: payment.amount, currency: payment.currency }, returnUrl: wayBack(payment) };
  }

  return {
    kind: 'psp',
    entries: state.books.entries,
    books: (currency) => totalsOf(state.books, currency),
    operationOf: api.operationOf,
    handle: (request, now, twist) => api.handle(request, at(now).now, twist),
    advance: (now) => void at(now),
    takeEvents: () => state.events.splice(0),
    settle: (now, omit = []) => settle(at(now), omit),
    forget: (id) =>
      withPayment(state, id, () => {
        state.books.neverSettled.add(id);
        return done(id);
      }),
    challenge,
    finishChallenge: (payment, outcome, now) => outOfBand.finishChallenge(at(now), payment, outcome),
    expireHold: (payment, now) => outOfBand.expireHold(at(now), payment),
    dashboardCapture: (payment, amount, now) => outOfBand.captureInCustomerArea(at(now), payment, amount),
    dashboardRefund: (payment, amount, now) => refundInCustomerArea(at(now), payment, amount),
    finishRefund: (reference, status, now) => outOfBand.finishRefund(at(now), reference, status),
    retryRefund: (reference, now) => outOfBand.retryRefund(at(now), reference),
    dispute: (payment, amount, now, habits) => outOfBand.dispute(at(now), payment, amount, habits),
    closeDispute: (reference, status, now) => outOfBand.closeDispute(at(now), reference, status),
  };
}
