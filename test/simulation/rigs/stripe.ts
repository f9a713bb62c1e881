import { createStripe } from '@legato/leg-psp/providers/stripe/adapter';
import type { StripeApi } from '@legato/leg-psp/providers/stripe/api';
import { readEvent, trimEvent } from '@legato/leg-psp/providers/stripe/events';
import type { Answer } from '@legato/platform/http-client';
import { createStripeModel, type Params } from '@legato/sandbox/models';
import type { Rig, Send } from './rig.ts';

export const stripe: Rig = {
  kind: 'psp',
  createModel: ({ holdLifeMs }) => createStripeModel({ holdLifeMs }),
  connect: (send) => createStripe(stripeApi(send)),
  webhooks: { trim: (event) => [trimEvent(event) ?? []].flat(), read: readEvent },
  showsMeddling: true,
  challengeToken: 'pm_card_threeDSecure2Required',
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
    cancelIntent: (id, key) => post(`/v1/payment_intents/${id}/cancel`, {}, key),
    retrieveIntent: (id, params) => get(`/v1/payment_intents/${id}`, params),
    createRefund: (params, key) => post('/v1/refunds', params, key),
    listIntents: (params) => get('/v1/payment_intents', params),
    listRefunds: (params) => get('/v1/refunds', params),
    listDisputes: (params) => get('/v1/disputes', params),
  };
}
