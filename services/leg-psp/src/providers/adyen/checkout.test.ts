import type { Address, Buyer, Line, OrderDetails } from '@legato/contracts/order';
import { createAdyenModel } from '@legato/sandbox/adyen/model';
import { MERCHANT_ACCOUNT } from '@legato/sandbox/adyen/state';
import { expect, it } from 'vitest';
import type { Offer } from '../psp.ts';
import { checkoutFields, vet } from './checkout.ts';
import { lineItems, statementOf } from './order.ts';

const CARD = {
  type: 'scheme',
  encryptedCardNumber: 'test_4917610000000000',
  encryptedExpiryMonth: 'test_03',
  encryptedExpiryYear: 'test_2030',
};
const SCREEN = {
  language: 'en',
  colorDepth: 24,
  screenHeight: 1,
  screenWidth: 1,
  timeZoneOffset: 0,
  javaEnabled: false,
};
const BROWSER = { origin: 'https://shop.invalid/', browserInfo: { acceptHeader: '*/*', userAgent: 'Test', ...SCREEN } };
const HOME: Address = {
  name: '',
  line1: '1 Main St',
  line2: '',
  city: 'X',
  region: 'ny',
  postalCode: '10039-1234',
  country: 'US',
};
const BUYER: Buyer = {
  id: '',
  email: 'a@shop.invalid',
  name: 'Ada',
  phone: '',
  ip: '',
  locale: 'zh-Hant-tw',
  billingAddress: HOME,
};

const line = (unitAmount: number, quantity = 1): Line => ({
  name: 'x'.repeat(254) + '💡',
  quantity,
  unitAmount,
  unitTax: Math.trunc(unitAmount / 6),
  sku: '',
  url: '',
  imageUrl: '',
});

const offer = (more: Partial<Offer>): Offer => ({ paymentMethod: '', returnUrl: '', ...more });
const dropIn = (paymentMethod: object, more?: Partial<Offer>, data?: object) =>
  offer({ paymentData: JSON.stringify({ paymentMethod, ...data }), ...more });

function fieldsOf(tender: Offer) {
  const amount = { minorUnits: 6000, currency: 'EUR' };
  const payment = { legId: 'leg_1', sessionId: 's', orderReference: 'order-1', reference: undefined, startedAt: 0 };
  const request = {
    operationId: 'op',
    amount,
    mayStillLand: false,
    payment: { ...payment, amount, tender, operations: [] },
  };
  return JSON.parse(JSON.stringify(checkoutFields(request)));
}

function atTheSandbox(tender: Offer) {
  const base = { merchantAccount: MERCHANT_ACCOUNT, reference: 'r', returnUrl: 'https://shop.invalid' };
  const params = { ...fieldsOf(tender), ...base, amount: { value: 6000, currency: 'EUR' } };
  const { body } = createAdyenModel().handle({ method: 'POST', path: '/v72/payments', params }, 0);
  return body.resultCode ?? body.message;
}

it.for<[string, Offer, string]>([
  ['no JSON', offer({ paymentData: '{' }), 'psp.payment_data'],
  ["Stripe's data", offer({ paymentData: '{"id":"ctoken_1","object":"confirmation_token"}' }), 'psp.payment_data'],
  ["Stripe's token", offer({ paymentMethod: 'pm_card_visa', customer: 'cus_1' }), 'psp.payment_method'],
  ['a raw number', dropIn({ ...CARD, number: '4111111111111111' }), 'psp.payment_data'],
  ['a raw number as encrypted', dropIn({ ...CARD, encryptedCardNumber: '4111 1111 1111 1111' }), 'psp.payment_data'],
  ['half a card', dropIn({ ...CARD, encryptedExpiryYear: '' }), 'psp.payment_data'],
  ['a field that is no text', dropIn({ ...CARD, holderName: {} }), 'psp.payment_data'],
  ['an unknown method', dropIn({ type: 'constructor' }), 'psp.payment_data'],
  ['a wrong IBAN', dropIn({ type: 'sepadirectdebit', iban: 'NL14TEST0123456789', ownerName: 'A' }), 'psp.payment_data'],
  ['a stored card of nobody', dropIn({ type: 'scheme', storedPaymentMethodId: 'ABC' }), 'psp.customer'],
  ["another shopper's token", offer({ paymentMethod: 'one:ABC', customer: 'other' }), 'psp.customer'],
  ['saving for nobody', dropIn(CARD, { savePaymentMethod: true }), 'psp.customer'],
  ['saving iDEAL', dropIn({ type: 'ideal' }, { savePaymentMethod: true, customer: 'one' }), 'psp.save_payment_method'],
  ['Bancontact without a browser', dropIn({ ...CARD, type: 'bcmc' }), 'psp.payment_data'],
  ['a QR code that nobody shows', dropIn({ type: 'bcmc_mobile' }), 'psp.native_actions'],
  ['Klarna without lines', dropIn({ type: 'klarna' }, { order: { buyer: BUYER } }), 'lines'],
  ['Klarna without a country', dropIn({ type: 'klarna' }, { order: { lines: [line(1)] } }), 'buyer.billing_address'],
])('refuses %s', ([, wrong, field]) => {
  const vetting = vet(wrong, 'EUR');
  expect(vetting).toMatchObject({ result: 'invalid', field });
  expect(JSON.stringify(vetting)).not.toMatch(/4111|NL14/);
});

it('takes iDEAL in euros alone, and knows a Bancontact card in the card form', () => {
  expect(vet(dropIn({ type: 'ideal' }), 'USD').result).toBe('invalid');
  expect(vet(dropIn({ ...CARD, brand: 'bcmc' }, {}, BROWSER), 'EUR')).toMatchObject({
    methodType: 'bcmc',
    takesAtOnce: true,
  });
});

it('adds nothing to a bare token', () => {
  expect(fieldsOf(offer({ paymentMethod: 'a:b:ID' }))).toEqual({
    paymentMethod: { type: 'scheme', storedPaymentMethodId: 'ID' },
    shopperReference: 'a:b',
    shopperInteraction: 'ContAuth',
    recurringProcessingModel: 'CardOnFile',
  });
});

it.for([
  [true, undefined, true],
  [true, false, undefined],
  [false, true, undefined],
] as const)('saves a card when the caller says %s and the buyer %s: %s', ([savePaymentMethod, ticked, stored]) => {
  const fields = fieldsOf(dropIn(CARD, { customer: 'one', savePaymentMethod }, { storePaymentMethod: ticked }));
  expect([fields.storePaymentMethod, fields.shopperReference]).toEqual([stored, stored && 'one']);
});

it.for<[OrderDetails, object, string]>([
  [{ buyer: BUYER }, BROWSER, 'IdentifyShopper'],
  [{ buyer: BUYER }, { channel: 'iOS' }, 'IdentifyShopper'],
  [{ buyer: { ...BUYER, email: '' } }, BROWSER, 'RedirectShopper'],
  [{ buyer: { ...BUYER, billingAddress: { ...HOME, region: 'New York' } } }, BROWSER, 'RedirectShopper'],
  [{ buyer: BUYER }, { ...BROWSER, origin: undefined }, 'RedirectShopper'],
  [{}, {}, 'Refused'],
])('asks for native 3-D Secure only with all that it needs: %#', ([order, data, resultCode]) => {
  expect(atTheSandbox(dropIn(CARD, { nativeActions: true, order }, data))).toBe(resultCode);
});

it("puts the order and its buyer in Adyen's fields", () => {
  const order = { buyer: { ...BUYER, shippingAddress: { ...HOME, name: 'Bo van Dam' } }, lines: [line(2400, 3)] };
  expect(fieldsOf(dropIn(CARD, { order }, { shopperEmail: 'other@shop.invalid' }))).toMatchObject({
    merchantOrderReference: 'order-1',
    shopperEmail: 'a@shop.invalid',
    shopperLocale: 'zh-TW',
    billingAddress: { street: '1 Main St', postalCode: '10039', stateOrProvince: 'NY' },
    deliveryAddress: { firstName: 'Bo', lastName: 'van Dam' },
    lineItems: [
      { description: 'x'.repeat(254), quantity: 3, amountExcludingTax: 2000, taxAmount: 400, taxPercentage: 2000 },
      { description: 'Paid by other means', amountIncludingTax: -1200 },
    ],
  });
  expect([statementOf('Café Lumière & Co, Amsterdam'), statementOf('東京')]).toEqual([
    'Cafe Lumiere  Co, Amst',
    undefined,
  ]);
});

it.for(
  [[line(6000)], [line(100)], [line(9999, 3), line(-500)], Array.from({ length: 1000 }, () => line(7))].map(
    (lines) => ({ lines }),
  ),
)('gives Klarna lines that add up to its share: %#', ({ lines }) => {
  expect(atTheSandbox(dropIn({ type: 'klarna' }, { order: { lines, buyer: BUYER } }))).toBe('RedirectShopper');
});

it('makes lines add up where Adyen counts in whole units', () => {
  const items = lineItems([line(1050, 3)], { minorUnits: 3000, currency: 'IDR' });
  expect(items).toMatchObject([{ amountIncludingTax: 11 }, { amountIncludingTax: -3 }]);
});
