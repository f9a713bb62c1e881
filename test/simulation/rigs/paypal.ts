import { createPayPal } from '@legato/leg-psp/providers/paypal/adapter';
import type { PayPalApi } from '@legato/leg-psp/providers/paypal/api';
import { readEvent, trimEvent } from '@legato/leg-psp/providers/paypal/events';
import { DEFAULT_TIMING } from '@legato/operations/rules';
import type { Answer } from '@legato/platform/http-client';
import { createPayPalModel, type Params } from '@legato/sandbox/models';
import type { Rig, Send } from './rig.ts';

const paypal: Rig = {
  kind: 'psp',
  createModel: ({ holdLifeMs }) => createPayPalModel({ holdLifeMs }),
  connect: (send, { clock }) =>
    createPayPal(paypalApi(send), { now: () => clock.now(), timeoutMs: DEFAULT_TIMING.timeoutMs }),
  webhooks: { trim: (event) => [trimEvent(event) ?? []].flat(), read: readEvent },
  showsMeddling: true,
  challengeToken: 'paypal',
  methods: [
    { name: 'buttons', offer: () => ({ paymentMethod: 'paypal', nativeActions: true, returnUrl: '' }) },
    { name: 'redirect', offer: () => ({ paymentMethod: 'paypal' }) },
    { name: 'saved_wallet', offer: () => ({ paymentMethod: 'sandbox_ok' }) },
  ],
  act(model, { actionUrl = '', clientAction }, outcome, now): Record<string, string> {
    const orderId = clientAction
      ? (JSON.parse(clientAction) as { orderId: string }).orderId
      : actionUrl.split('/').at(-1);
    // Half of the buyers who do not pay close PayPal's window. The others approve with a card that is declined.
    if (outcome === 'fail' && now % 2 < 1) return { paypal_canceled: 'true' };
    model.finishChallenge(orderId ?? '', outcome, now);
    return {};
  },
  twists: ['keep_remainder'],
};

export const rigs: Readonly<Record<string, Rig>> = { paypal };

/** What PayPal's SDK would put on the wire. */
function paypalApi(send: Send): PayPalApi {
  const get = (path: string, query: object = {}): Promise<Answer> =>
    send({ method: 'GET', path, params: snakeCased(query) as Params });
  const post = (path: string, body: object, idempotencyKey: string | undefined): Promise<Answer> =>
    send({ method: 'POST', path, params: snakeCased(body) as Params, idempotencyKey });
  return {
    createOrder: (body, key) => post('/v2/checkout/orders', body, key),
    getOrder: (id) => get(`/v2/checkout/orders/${id}`),
    authorizeOrder: (id, body, key) => post(`/v2/checkout/orders/${id}/authorize`, body, key),
    reauthorize: (id, body, key) => post(`/v2/payments/authorizations/${id}/reauthorize`, body, key),
    capture: (id, body, key) => post(`/v2/payments/authorizations/${id}/capture`, body, key),
    void: (id, key) => post(`/v2/payments/authorizations/${id}/void`, {}, key),
    refund: (id, body, key) => post(`/v2/payments/captures/${id}/refund`, body, key),
    searchTransactions: (search) => get('/v1/reporting/transactions', search),
    listDisputes: (disputedTransactionId) => get('/v1/customer/disputes', { disputedTransactionId }),
    getDispute: (id) => get(`/v1/customer/disputes/${id}`),
  };
}

function snakeCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(snakeCased);
  if (!(value instanceof Object)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name.replaceAll(/[A-Z]/g, '_$&').toLowerCase(), snakeCased(inner)]),
  );
}
