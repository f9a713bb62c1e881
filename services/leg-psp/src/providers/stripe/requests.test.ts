import type { Line } from '@legato/contracts/order';
import { sum } from '@legato/money';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { PspTender } from '../psp.ts';
import { amountDetails, descriptor } from './order.ts';
import { captureParams, confirmParams, createParams } from './requests.ts';

const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });
const line = (unitAmount: number, more?: Partial<Line>): Line => ({
  name: 'Lamp',
  quantity: 1,
  unitAmount,
  unitTax: 0,
  sku: '',
  url: '',
  imageUrl: '',
  ...more,
});

function requestFor(tender: Partial<PspTender>, amount = 6000) {
  const ids = { legId: 'leg', sessionId: 'session', orderReference: 'order', reference: 'pi_1' };
  const whole = { paymentMethod: 'pm_1', returnUrl: '', ...tender };
  const payment = { ...ids, amount: eur(6000), tender: whole, startedAt: 0, operations: [] };
  return { operationId: 'op', mayStillLand: false, amount: eur(amount), payment };
}

// Stripe refuses a resend whose body differs, and the first send may be from before an upgrade.
test('a plain card has the bodies of 0.1.0', () => {
  const request = requestFor(
    { returnUrl: 'https://shop.example', nativeActions: false, savePaymentMethod: false },
    2500,
  );
  expect(
    [createParams(request), confirmParams(request), captureParams(request)].map((body) => JSON.stringify(body)),
  ).toEqual([
    '{"amount":6000,"currency":"eur","capture_method":"manual","allowed_payment_method_types":["card"],' +
      '"metadata":{"legato_leg_id":"leg","legato_session_id":"session","legato_order_reference":"order"}}',
    '{"payment_method":"pm_1","return_url":"https://shop.example","expand":["latest_charge"]}',
    '{"amount_to_capture":2500}',
  ]);
});

test('lines add up to any share of any order, within the limits', () => {
  const lines = fc.array(
    fc
      .record({
        price: fc.integer({ min: -5000, max: 9000 }),
        quantity: fc.integer({ min: 1, max: 9 }),
        rate: fc.nat(30),
      })
      .map(({ price, quantity, rate }) => line(price, { quantity, unitTax: Math.trunc((price * rate) / 130) })),
    { minLength: 1, maxLength: 500, size: 'max' },
  );
  fc.assert(
    fc.property(lines, fc.integer({ min: 50, max: 9_000_000 }), (given, share) => {
      const { line_items, discount_amount } = amountDetails(given, eur(share))!;
      const items = line_items || [];
      const total = sum(items, ({ quantity, unit_cost, tax }) => quantity * unit_cost + (tax?.total_tax_amount ?? 0));
      expect(total - Number(discount_amount ?? 0)).toBe(share);
      expect(Number(discount_amount ?? 1)).toBeGreaterThan(0);
      expect(items.length).toBeLessThanOrEqual(200);
      expect(items.filter(({ unit_cost }) => unit_cost < 0)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test.for<[string, Line[], number, string, object | undefined]>([
  [
    'the whole order shows its tax',
    [line(3000, { quantity: 2, unitTax: 500, sku: 'A1' })],
    6000,
    'EUR',
    {
      line_items: [
        { product_name: 'Lamp', product_code: 'A1', quantity: 2, unit_cost: 2500, tax: { total_tax_amount: 1000 } },
      ],
    },
  ],
  [
    'a gift card is a discount',
    [line(10_000, { unitTax: 1700, sku: 'LONGER-THAN-12' })],
    1000,
    'EUR',
    { line_items: [{ product_name: 'Lamp', quantity: 1, unit_cost: 10_000 }], discount_amount: 9000 },
  ],
  [
    "krónur are in Stripe's hundredths",
    [line(900)],
    500,
    'ISK',
    { line_items: [{ product_name: 'Lamp', quantity: 1, unit_cost: 90_000 }], discount_amount: 40_000 },
  ],
  ['a price that Stripe cannot express leaves them out', [line(1005), line(995)], 2000, 'KWD', undefined],
])('lines: %s', ([, lines, minorUnits, currency, expected]) => {
  expect(amountDetails(lines, { minorUnits, currency })).toEqual(expected);
});

test.for<[string, boolean, object]>([
  ['Café <Noir> *1', true, { statement_descriptor_suffix: 'Cafe Noir 1' }],
  ['Café Noir', false, { statement_descriptor: 'Cafe Noir' }],
  ['Tea', false, {}],
  ['12345', true, {}],
  ['商店', true, {}],
])('descriptor %s', ([text, takesCards, expected]) => {
  expect(descriptor(text, takesCards)).toEqual(expected);
});
