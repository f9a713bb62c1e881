import type { Offer } from '@legato/leg-psp/providers/psp';
import { createStripe } from '@legato/leg-psp/providers/stripe/adapter';
import type { StripeApi } from '@legato/leg-psp/providers/stripe/api';
import { readEvent, trimEvent } from '@legato/leg-psp/providers/stripe/events';
import type { Answer } from '@legato/platform/http-client';
import { createStripeModel, type Params, type ProviderModel } from '@legato/sandbox/models';
import type { Method, Rig, Send } from './rig.ts';

const CUSTOMER = 'cus_sandbox';

/** A token that works once, as Stripe.js would make it. */
function mint(model: ProviderModel, now: number, params: Params): Params {
  return model.handle({ method: 'POST', path: '/v1/test_helpers/confirmation_tokens', params }, now).body;
}

function entered(name: string, type: string, card?: string, more?: Partial<Offer>): Method {
  const params = { payment_method_data: { type, card: card && { token: card } } };
  return {
    name,
    offer: (model, now) => ({ paymentData: JSON.stringify({ confirmationToken: mint(model, now, params) }), ...more }),
  };
}

const given = (name: string, offer: Partial<Offer>): Method => ({ name, offer: () => offer });

const METHODS: readonly Method[] = [
  entered('card', 'card', 'tok_visa'),
  entered('declined card', 'card', 'tok_chargeDeclined'),
  entered('native 3-D Secure', 'card', 'tok_threeDSecure2Required', { nativeActions: true }),
  entered('3-D Secure with no way to act', 'card', 'tok_threeDSecure2Required', { returnUrl: '' }),
  entered('card to save', 'card', 'tok_visa', { customer: CUSTOMER, savePaymentMethod: true }),
  given("customer's card", { paymentMethod: 'pm_card_visa', customer: CUSTOMER }),
  given('Apple Pay', { paymentMethod: 'ctoken_sandbox_apple_pay' }),
  entered('Link', 'link'),
  entered('iDEAL', 'ideal'),
  entered('Bancontact', 'bancontact', undefined, { nativeActions: true }),
  entered('Klarna', 'klarna'),
  entered('SEPA debit', 'sepa_debit'),
];

export const stripe: Rig = {
  kind: 'psp',
  createModel: ({ holdLifeMs }) => createStripeModel({ holdLifeMs }),
  connect: (send, { clock }) =>
    createStripe(stripeApi(send), () => clock.now(), { multipleCaptures: true, increments: true }),
  webhooks: { trim: (event) => [trimEvent(event) ?? []].flat(), read: readEvent },
  showsMeddling: true,
  challengeToken: 'pm_card_threeDSecure2Required',
  methods: METHODS,
  act(model, { actionUrl = '', clientAction }, outcome, now) {
    const secret = clientAction && (JSON.parse(clientAction) as { clientSecret: string }).clientSecret;
    model.finishChallenge(
      secret?.split('_secret_')[0] ?? actionUrl.slice(actionUrl.lastIndexOf('/') + 1),
      outcome,
      now,
    );
    return {};
  },
  finishPending: (model, payment, outcome, now) => void model.finishPayment?.(payment, outcome, now),
  twists: ['cached_error', 'cached_error_applied', 'keep_remainder'],
};

/** What Stripe's SDK would put on the wire. */
function stripeApi(send: Send): StripeApi {
  const get = (path: string, params: object): Promise<Answer> =>
    send({ method: 'GET', path, params: params as Params });
  const post = (path: string, params: object, idempotencyKey?: string): Promise<Answer> =>
    send({ method: 'POST', path, params: params as Params, idempotencyKey });
  return {
    createIntent: (params, key) => post('/v1/payment_intents', params, key),
    confirmIntent: (id, params, key) => post(`/v1/payment_intents/${id}/confirm`, params, key),
    captureIntent: (id, params, key) => post(`/v1/payment_intents/${id}/capture`, params, key),
    incrementIntent: (id, params, key) => post(`/v1/payment_intents/${id}/increment_authorization`, params, key),
    cancelIntent: (id, key) => post(`/v1/payment_intents/${id}/cancel`, {}, key),
    retrieveIntent: (id, params) => get(`/v1/payment_intents/${id}`, params),
    retrieveConfirmationToken: (id) => get(`/v1/confirmation_tokens/${id}`, {}),
    retrievePaymentMethod: (id) => get(`/v1/payment_methods/${id}`, {}),
    retrieveCustomer: (id) => get(`/v1/customers/${id}`, {}),
    createRefund: (params, key) => post('/v1/refunds', params, key),
    listIntents: (params) => get('/v1/payment_intents', params),
    listRefunds: (params) => get('/v1/refunds', params),
    listDisputes: (params) => get('/v1/disputes', params),
  };
}
