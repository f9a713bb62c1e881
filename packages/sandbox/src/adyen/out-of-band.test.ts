import { expect, it } from 'vitest';
import { createAdyenModel } from './model.ts';
import { MERCHANT_ACCOUNT as merchantAccount } from './state.ts';

const DAY = 86_400_000;

function paid() {
  const model = createAdyenModel();
  const params = {
    merchantAccount,
    amount: { value: 6000, currency: 'USD' },
    reference: 'order',
    returnUrl: 'https://shop.invalid',
    paymentMethod: { type: 'scheme', storedPaymentMethodId: 'sandbox_ok' },
  };
  const payment = model.handle({ method: 'POST', path: '/v72/payments', params }, 0).body.pspReference as string;
  model.takeEvents();
  return {
    model,
    payment,
    items: () => model.takeEvents().map(({ item }) => item as object),
    kinds: () => model.entries.slice(1).map(({ kind, amount, currency }) => `${kind} ${amount} ${currency}`),
  };
}

it('charges back a second time, in stages that name only the payment', () => {
  const { model, payment, items, kinds } = paid();
  model.dispute(payment, 2000, 0, { bareStages: true });
  model.closeDispute(payment, 'won', DAY);
  model.closeDispute(payment, 'lost', 2 * DAY);
  expect(model.closeDispute(payment, 'won', 3 * DAY).ok).toBe(false);
  expect(kinds()).toEqual(['dispute 2000 USD', 'dispute_won 2000 USD', 'dispute 2000 USD']);
  const [first, ...later] = items();
  expect(first).toMatchObject({ eventCode: 'CHARGEBACK', originalReference: payment });
  expect(later).toMatchObject([
    { eventCode: 'CHARGEBACK_REVERSED', pspReference: payment },
    { eventCode: 'SECOND_CHARGEBACK', pspReference: payment },
  ]);
  expect(later.filter((item) => 'originalReference' in item)).toEqual([]);
  expect(model.settle(3 * DAY)).toMatch(/,Chargeback,[^]*,ChargebackReversed,[^]*,SecondChargeback,/);
});

it("tells of a chargeback in another currency, and books it in the payment's", () => {
  const { model, payment, items, kinds } = paid();
  model.dispute(payment, undefined, 0, { currency: 'EUR' });
  expect(items()).toMatchObject([{ amount: { value: 4949, currency: 'EUR' } }]);
  expect(kinds()).toEqual(['dispute 6000 USD']);
});

it.for([
  [10 * DAY - 1, 2000],
  [10 * DAY, 0],
] as const)('retries a failed refund once, and within 10 days (after %i ms)', ([after, refunded]) => {
  const { model, payment } = paid();
  model.dashboardRefund(payment, 2000, 0);
  model.finishRefund(payment, 'failed', DAY);
  model.retryRefund?.(payment, DAY + after);
  model.retryRefund?.(payment, DAY + after);
  expect(model.books('USD').refunded).toBe(refunded);
});
