import type { Address, Buyer, Line } from '@legato/contracts/order';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Offer } from '../psp.ts';
import { vet } from './offer.ts';
import { setUp } from './paypal.fixture.ts';

const HOME: Address = {
  name: '',
  line1: '1 Main St',
  line2: '',
  city: 'San Jose',
  region: 'CA',
  postalCode: '95131',
  country: 'US',
};
const BUYER: Buyer = { id: '', email: 'buyer@shop.example', name: 'Test Buyer', phone: '', ip: '', locale: 'en-us' };
const LINE: Line = { name: 'Mug', quantity: 1, unitAmount: 0, unitTax: 0, sku: '', url: '', imageUrl: '' };
const SHARE = { minorUnits: 6000, currency: 'EUR' };
const eur = (value: string) => ({ currency_code: 'EUR', value });

it("sends the order, and shows the gift cards' part as a discount", async () => {
  const { order, bodies } = setUp();
  const lines = [
    { ...LINE, quantity: 2, unitAmount: 5500, unitTax: 500, sku: 'MUG-1' },
    { ...LINE, name: 'Coupon', unitAmount: -1000, unitTax: -91 },
  ];
  const buyer = { ...BUYER, shippingAddress: HOME };
  await order('paypal', SHARE, { order: { description: 'Two\nmugs', statementDescriptor: 'Café Noir', lines, buyer } });
  expect(bodies.at(-1)).toEqual({
    intent: 'AUTHORIZE',
    purchase_units: [
      {
        reference_id: 'order-1',
        invoice_id: 'order-1-leg_1',
        custom_id: 'legato.leg_1',
        description: 'Two mugs',
        soft_descriptor: 'Cafe Noir',
        amount: {
          ...eur('60.00'),
          breakdown: { item_total: eur('100.00'), tax_total: eur('10.00'), discount: eur('50.00') },
        },
        items: [{ name: 'Mug', quantity: '2', unit_amount: eur('50.00'), tax: eur('5.00'), sku: 'MUG-1' }],
        shipping: {
          name: { full_name: 'Test Buyer' },
          address: {
            address_line_1: '1 Main St',
            admin_area_2: 'San Jose',
            admin_area_1: 'CA',
            postal_code: '95131',
            country_code: 'US',
          },
        },
      },
    ],
    payment_source: {
      paypal: {
        email_address: 'buyer@shop.example',
        name: { given_name: 'Test', surname: 'Buyer' },
        experience_context: {
          return_url: 'https://shop.example/back',
          cancel_url: 'https://shop.example/back?paypal_canceled=true',
          locale: 'en-US',
          user_action: 'PAY_NOW',
          shipping_preference: 'SET_PROVIDED_ADDRESS',
        },
      },
    },
  });
});

it('has PayPal accept whatever order it has vetted', async () => {
  const { order } = setUp();
  const text = fc
    .oneof(fc.constant(''), fc.string(), fc.string({ unit: 'grapheme', maxLength: 300, size: 'max' }))
    .map((value) => value.trim());
  const url = fc.constantFrom(
    '',
    'https://shop.example/é ü.png',
    'https://shop.example/a.png',
    'https://shop.example/a.webp',
    'app:mug',
  );
  const address = fc.option(
    fc.record({
      name: text,
      line1: text,
      line2: text,
      city: text,
      region: text,
      postalCode: text,
      country: fc.constantFrom('US', 'NL', 'HK'),
    }),
    { nil: undefined },
  );
  const line = fc
    .record({
      name: text,
      sku: text,
      url,
      imageUrl: url,
      quantity: fc.integer({ min: 1, max: 1000 }),
      unitAmount: fc.oneof(fc.integer({ min: -5000, max: 50_000 }), fc.constantFrom(0, 500, 1000)),
    })
    .map((one) => ({ ...one, unitTax: Math.trunc(one.unitAmount / 5) }));
  const buyer = fc.record({
    id: text,
    name: text,
    phone: text,
    ip: fc.ipV4(),
    email: fc.oneof(fc.emailAddress(), fc.constantFrom('', 'zoë@shop.example')),
    locale: fc.constantFrom('', 'nl', 'NL-be', 'zh-Hant-TW', 'es-419', 'fil-PH'),
    billingAddress: address,
    shippingAddress: address,
  });
  const details = fc.record({
    description: text,
    statementDescriptor: text,
    lines: fc.array(line, { maxLength: 4 }),
    buyer,
  });
  const amount = fc.record({
    minorUnits: fc.integer({ min: 1, max: 5000 }).map((major) => major * 100),
    currency: fc.constantFrom('EUR', 'JPY', 'HUF'),
  });
  await fc.assert(
    fc.asyncProperty(details, amount, async (given, share) => {
      fc.pre(vet({ paymentMethod: 'paypal', returnUrl: '', nativeActions: true, order: given }).result === 'accepted');
      expect((await order('paypal', share, { order: given })).prepared).toMatchObject({ result: 'succeeded' });
    }),
    { seed: 1, numRuns: 150 },
  );
});

const shippedTo = (address: Partial<Address>) => ({
  order: { buyer: { ...BUYER, shippingAddress: { ...HOME, ...address } } },
});

it.for<[string, Partial<Offer>]>([
  ['psp.payment_data', { paymentMethod: '', paymentData: '{"paymentMethod":{"type":"scheme"}}' }],
  ['psp.payment_method', { paymentMethod: 'pm_card_visa' }],
  ['psp.payment_method', { paymentMethod: '{"orderID":"1"}' }],
  ['psp.save_payment_method', { savePaymentMethod: true }],
  ['psp.return_url', { returnUrl: '' }],
  ['buyer.shipping_address.city', shippedTo({ city: '' })],
  ['buyer.shipping_address.postal_code', shippedTo({ postalCode: '' })],
  ['buyer.shipping_address.region', shippedTo({ region: '' })],
])('refuses a wrong %s', async ([field, more]) => {
  const { psp, sent } = setUp();
  const offer = { paymentMethod: 'paypal', returnUrl: 'https://shop.example/back', ...more };
  expect(psp.plainToken.test(offer.paymentMethod)).toBe(false);
  expect(await psp.vet(offer, 'EUR')).toMatchObject({ result: 'invalid', field });
  expect(sent).toEqual([]);
});
