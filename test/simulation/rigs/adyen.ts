import type { AdyenApi, NewPayment } from '@legato/adyen/api';
import { eventReader, trimItem } from '@legato/adyen/events';
import type { Product } from '@legato/adyen/references';
import { createAdyenGift } from '@legato/gift-card/issuers/adyen/adapter';
import { createAdyen } from '@legato/leg-psp/providers/adyen/adapter';
import type { Offer } from '@legato/leg-psp/providers/psp';
import { DAY, MINUTE } from '@legato/machine';
import type { Answer } from '@legato/platform/http-client';
import { MERCHANT_ACCOUNT } from '@legato/sandbox/adyen/state';
import { createAdyenGiftModel, createAdyenModel, type Params } from '@legato/sandbox/models';
import type { Method, Rig, Send } from './rig.ts';

type NativeAction = Readonly<Record<'subtype' | 'paymentData' | 'authorisationToken', string>>;

const COLLECTION_MS = 7 * DAY;
const MERCHANT = { merchantAccount: MERCHANT_ACCOUNT, returnUrl: 'https://shop.invalid/back' };

const webhooks = (product: Product): Rig['webhooks'] => ({
  trim: ({ item }) => [trimItem(item as Params)],
  read: eventReader(product),
});

const BROWSER = {
  origin: 'https://shop.invalid',
  browserInfo: {
    acceptHeader: '*/*',
    userAgent: 'Simulation',
    language: 'nl-NL',
    colorDepth: 24,
    screenHeight: 800,
    screenWidth: 600,
    timeZoneOffset: 0,
    javaEnabled: false,
  },
};

const card = (number: string): object => ({
  type: 'scheme',
  encryptedCardNumber: `test_${number}`,
  encryptedExpiryMonth: 'test_03',
  encryptedExpiryYear: 'test_2030',
});

function dropIn(name: string, paymentMethod: object, more?: Partial<Offer>): Method {
  const paymentData = JSON.stringify({ paymentMethod, ...BROWSER });
  return { name, offer: () => ({ paymentData, ...more }) };
}

const METHODS = [
  dropIn('new_card', card('4111111111111111'), { customer: 'buyer-1', savePaymentMethod: true }),
  dropIn('redirected_card', card('4917610000000000')),
  dropIn('native_3ds', card('4917610000000000'), { nativeActions: true }),
  dropIn('brand_not_enabled', card('135410014004955')),
  dropIn('wallet', { type: 'googlepay', googlePayToken: 'token' }),
  dropIn('ideal', { type: 'ideal' }),
  dropIn('bancontact', { ...card('6703444444444449'), type: 'bcmc' }),
  dropIn('klarna', { type: 'klarna' }),
  dropIn('sepa', { type: 'sepadirectdebit', iban: 'NL13TEST0123456789', ownerName: 'Test Buyer' }),
];

const act: Rig['act'] = (model, { actionUrl, clientAction = '' }, outcome, now): Record<string, string> => {
  if (actionUrl) {
    const payment = actionUrl.slice(actionUrl.lastIndexOf('/') + 1);
    const back = model.challenge(payment)?.returnUrl;
    model.finishChallenge(payment, outcome, now);
    return back ? Object.fromEntries(new URL(back).searchParams) : {};
  }
  const { subtype, paymentData, authorisationToken } = JSON.parse(clientAction) as NativeAction;
  if (subtype === 'fingerprint') return { 'threeds2.fingerprint': btoa('{"threeDSCompInd":"Y"}'), paymentData };
  return {
    threeDSResult: btoa(JSON.stringify({ transStatus: outcome === 'approve' ? 'Y' : 'N', authorisationToken })),
  };
};

export const rigs: Readonly<Record<string, Rig>> = {
  adyen: {
    kind: 'psp',
    createModel: ({ holdLifeMs }) => createAdyenModel({ holdLifeMs, collectionMs: COLLECTION_MS }),
    connect: (send, { serials }) =>
      createAdyen(adyenApi(send), {
        ...MERCHANT,
        redirectMs: 15 * MINUTE,
        serials,
        multipleCaptures: true,
        increments: true,
      }),
    webhooks: webhooks('card'),
    showsMeddling: true,
    challengeToken: 'sandbox_redirect',
    methods: METHODS,
    act,
    actsAfterMs: ({ params }) => ((params.paymentMethod as Params | undefined)?.iban ? COLLECTION_MS : undefined),
    finishPending: (model, payment, outcome, now) =>
      void model.finishChallenge(payment, outcome === 'succeeded' ? 'approve' : 'fail', now),
    twists: ['cached_error', 'cached_error_applied'],
  },
  'adyen-gift': {
    kind: 'issuer',
    createModel: () => createAdyenGiftModel(),
    connect: (send) => createAdyenGift(adyenApi(send), { ...MERCHANT, brand: 'genericgiftcard', currency: 'EUR' }),
    webhooks: webhooks('gift'),
    hidesCards: true,
    showsMeddling: true,
    twists: ['cached_error', 'cached_error_applied'],
  },
};

/** Half of the redirects, by the last digit of their key, are authorized without `/payments/details`. */
function eitherRedirect(params: NewPayment, key: string): NewPayment {
  if (params.paymentMethod.storedPaymentMethodId !== 'sandbox_redirect' || /[0-7]$/.test(key)) return params;
  return { ...params, paymentMethod: { ...params.paymentMethod, storedPaymentMethodId: 'sandbox_redirect_unasked' } };
}

/** What Adyen's SDK would put on the wire. */
function adyenApi(send: Send): AdyenApi {
  const post = (path: string, params: object, idempotencyKey?: string): Promise<Answer> =>
    send({ method: 'POST', path: `/v72${path}`, params: params as Params, idempotencyKey });
  return {
    pay: (params, key) => post('/payments', eitherRedirect(params, key), key),
    submitDetails: (params, key) => post('/payments/details', params, key),
    updateAmount: (payment, params, key) => post(`/payments/${payment}/amountUpdates`, params, key),
    capture: (payment, params, key) => post(`/payments/${payment}/captures`, params, key),
    cancel: (payment, params, key) => post(`/payments/${payment}/cancels`, params, key),
    refund: (payment, params, key) => post(`/payments/${payment}/refunds`, params, key),
    cancelOrRefund: (payment, params, key) => post(`/payments/${payment}/reversals`, params, key),
    cancelByReference: (params) => post('/cancels', params),
    checkBalance: (params) => post('/paymentMethods/balance', params),
  };
}
