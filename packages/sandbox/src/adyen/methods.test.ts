import { expect, it } from 'vitest';
import { createAdyenModel } from './model.ts';
import { MERCHANT_ACCOUNT as merchantAccount } from './state.ts';

const CARD = {
  type: 'scheme',
  encryptedCardNumber: 'test_4111111111111111',
  encryptedExpiryMonth: 'test_03',
  encryptedExpiryYear: 'test_2030',
};
const ENROLLED = { ...CARD, encryptedCardNumber: 'test_4917610000000000' };
const NATIVE = { authenticationData: { threeDSRequestData: { nativeThreeDS: 'preferred' } } };
const KLARNA = { paymentMethod: { type: 'klarna' }, countryCode: 'NL', additionalData: { manualCapture: 'true' } };
const US = { street: 'Main', houseNumberOrName: '1', city: 'X', postalCode: '10039', country: 'US' };
const lines = (amountIncludingTax: number) => [{ description: 'Lamp', quantity: 2, amountIncludingTax }];

function adyen() {
  const model = createAdyenModel();
  const post = (path: string, params: object) =>
    model.handle({ method: 'POST', path: `/v72/payments${path}`, params: { merchantAccount, ...params } }, 0).body;
  const base = { amount: { value: 6000, currency: 'EUR' }, reference: 'r', returnUrl: 'https://shop.invalid' };
  return { model, post, pay: (params: object) => post('', { ...base, paymentMethod: CARD, ...params }) };
}

it.for<[object, string]>([
  [{}, 'Authorised'],
  [{ paymentMethod: { type: 'ideal' } }, 'RedirectShopper'],
  [{ ...KLARNA, lineItems: lines(3000) }, 'RedirectShopper'],
  [{ ...KLARNA, lineItems: lines(5000) }, '137'],
  [KLARNA, '130'],
  [{ paymentMethod: { type: 'ideal' }, amount: { value: 6000, currency: 'USD' } }, '905_1'],
  [{ paymentMethod: { type: 'other' } }, '905'],
  [{ paymentMethod: { type: 'scheme', number: '4111111111111111' } }, '010'],
  [{ paymentMethod: { ...CARD, encryptedCardNumber: 'eyJhbGci' } }, '174'],
  [{ paymentMethod: { ...CARD, encryptedSecurityCode: 'test_123' } }, 'Refused'],
  [{ paymentMethod: ENROLLED }, 'Refused'],
  [{ paymentMethod: ENROLLED, browserInfo: { acceptHeader: '*/*', userAgent: 'Test' } }, '15_002'],
  [{ paymentMethod: ENROLLED, ...NATIVE, channel: 'iOS', shopperEmail: 'a@shop.invalid' }, '15_002'],
  [{ storePaymentMethod: true, shopperReference: 'one' }, '130'],
  [{ shopperReference: 'ab' }, '217'],
  [{ clientStateDataIndicator: true }, '702'],
  [{ origin: 'https://shop.invalid/' }, '702'],
  [{ shopperStatement: 'Café' }, '702'],
  [{ metadata: { key: 'x'.repeat(81) } }, '702'],
  [{ billingAddress: US }, '702'],
  [{ billingAddress: { ...US, stateOrProvince: 'NY' } }, 'Authorised'],
])('answers %j with %s', ([params, code]) => {
  const body = adyen().pay(params);
  expect(body.resultCode ?? body.errorCode).toBe(code);
});

it('wants lines for a part of a Klarna payment', () => {
  const { model, post, pay } = adyen();
  const { url } = pay({ ...KLARNA, lineItems: lines(3000) }).action as { url: string };
  const payment = url.split('/').at(-1)!;
  model.finishChallenge(payment, 'approve', 0);
  const amount = { value: 2000, currency: 'EUR' };
  expect(post(`/${payment}/captures`, { amount }).errorCode).toBe('130');
  post(`/${payment}/captures`, { amount, lineItems: lines(1000) });
  expect(model.books('EUR')).toEqual({ held: 0, captured: 2000, refunded: 0 });
});
