// Gift cards at Adyen: the same API, with a balance check, and payments that are captured at once.
import { type Card, issuerModel, move, openCards } from '../gift-cards.ts';
import { createKeyStore } from '../idempotency.ts';
import type { IssuerModel, ModelOptions } from '../model.ts';
import { asObject, asText, ok, type Params, type WireReply } from '../wire.ts';
import {
  type Call,
  checkoutApi,
  KEY_RETENTION_MS,
  newPayment,
  serveRefund,
  serveReversal,
  showResult,
} from './checkout.ts';
import { authorize, refundInCustomerArea, refuse } from './lifecycle.ts';
import { settle } from './settlement.ts';
import { type AdyenState, nextId, openState, type Payment, type Refusal, showAmount } from './state.ts';

const UNKNOWN_CARD: Refusal = ['8', 'Invalid Card Number'];
const EXPIRED: Refusal = ['6', 'Expired Card'];

export interface AdyenGiftOptions extends ModelOptions {
  /** For this long a debit can be reversed, but not refunded. None by default. */
  readonly captureLagMs?: number;
}

export function createAdyenGiftModel({ idPrefix = '', captureLagMs }: AdyenGiftOptions = {}): IssuerModel {
  const cards = openCards();
  const state = openState(cards.books, `${idPrefix}G`, captureLagMs);

  function at(now: number): AdyenState {
    state.now = Math.max(state.now, now);
    return state;
  }

  function cardOf(params: Params): Card | undefined {
    const { number, cvc = '' } = asObject(params.paymentMethod) ?? {};
    const card = cards.byNumber.get(asText(number) ?? '');
    return card?.pin === cvc ? card : undefined;
  }

  function checkBalance({ params }: Call): WireReply {
    const { value = 0, currency } = asObject(params.amount) ?? {};
    const card = cardOf(params);
    if (!card || card.expired) {
      const [, refusalReason] = card ? EXPIRED : UNKNOWN_CARD;
      return ok({ resultCode: 'Failed', refusalReason, balance: { currency, value: 0 } });
    }
    const balance = showAmount(card.balance, card.currency);
    const isEnough = currency === card.currency && balance.value >= Number(value);
    return ok({ resultCode: isEnough ? 'Success' : 'NotEnoughBalance', balance });
  }

  function pay(call: Call): WireReply {
    const payment = newPayment(state, call, false);
    payment.card = cardOf(call.params);
    const refusal = call.twist === 'refuse' ? (['2', 'Refused'] as const) : whyRefused(payment);
    if (refusal) refuse(state, payment, refusal);
    else authorize(state, payment);
    return showResult(payment);
  }

  const api = checkoutApi(
    {
      '/v72/paymentMethods/balance': { operation: 'look_up', serve: checkBalance },
      '/v72/payments': { operation: 'debit', serve: pay },
      '/v72/payments/{id}/refunds': { operation: 'credit', serve: (call) => serveRefund(state, call) },
      '/v72/payments/{id}/reversals': { operation: 'credit', serve: (call) => serveReversal(state, call) },
    },
    createKeyStore(KEY_RETENTION_MS),
  );

  return {
    ...issuerModel(cards, 'adyen_card_', idPrefix, {
      operationOf: api.operationOf,
      handle: (request, now, twist) => api.handle(request, at(now).now, twist),
      dashboardRefund: (payment, amount, now) => refundInCustomerArea(at(now), payment, amount),
      unlist: (payment) => state.payments.has(payment),
      creditWithoutDebit(card, amount, now) {
        const [payment, reference] = [nextId(state), nextId(state)];
        move(cards, card, { at: now, kind: 'refund', payment, reference, amount, key: undefined });
        return reference;
      },
    }),
    takeEvents: () => state.events.splice(0),
    settle: (now, omit = []) => settle(at(now), omit),
  };
}

function whyRefused({ card, amount, currency }: Payment): Refusal | undefined {
  if (!card) return UNKNOWN_CARD;
  if (card.expired) return EXPIRED;
  return currency !== card.currency || amount > card.balance ? ['12', 'Not enough balance'] : undefined;
}
