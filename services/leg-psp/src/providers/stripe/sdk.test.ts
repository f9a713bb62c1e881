import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { connect, settings } from './index.ts';

const request = {
  operationId: 'op',
  mayStillLand: false,
  amount: { minorUnits: 25, currency: 'ISK' },
  payment: {
    legId: 'leg',
    sessionId: 'session',
    orderReference: 'commande n° 1',
    amount: { minorUnits: 600, currency: 'ISK' },
    tender: { paymentMethod: 'pm_1', returnUrl: 'https://shop.example/back?a=b' },
    reference: 'pi_1',
    startedAt: 0,
    operations: [],
  },
};
const CREDENTIALS = { secretKey: 'sk_test_1', webhookSecrets: ['whsec_1'] };

async function stub(respond: (response: ServerResponse) => unknown) {
  const seen: { url?: string; headers: object; form: object }[] = [];
  const server = createServer((incoming, response) => {
    void text(incoming).then((body) => {
      seen.push({ url: incoming.url, headers: incoming.headers, form: Object.fromEntries(new URLSearchParams(body)) });
      respond(response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/stripe`;
  const stripe = connect(settings.parse({ ...CREDENTIALS, baseUrl }), { timeoutMs: 60_000 });
  onTestFinished(async () => {
    await stripe.close();
    server.close();
  });
  return { stripe, seen, server };
}

test.for([
  [
    'prepare',
    'payment_intents',
    {
      amount: '60000',
      currency: 'isk',
      capture_method: 'manual',
      'allowed_payment_method_types[0]': 'card',
      'metadata[legato_leg_id]': 'leg',
      'metadata[legato_session_id]': 'session',
      'metadata[legato_order_reference]': 'commande n° 1',
    },
  ],
  [
    'authorize',
    'payment_intents/pi_1/confirm',
    { payment_method: 'pm_1', return_url: 'https://shop.example/back?a=b', 'expand[0]': 'latest_charge' },
  ],
  ['capture', 'payment_intents/pi_1/capture', { amount_to_capture: '2500' }],
  ['release', 'payment_intents/pi_1/cancel', {}],
  [
    'refund',
    'refunds',
    { payment_intent: 'pi_1', amount: '2500', 'metadata[legato_leg_id]': 'leg', 'metadata[legato_operation_id]': 'op' },
  ],
] as const)('%s on the wire', async ([verb, path, form]) => {
  const { stripe, seen } = await stub((response) => response.end('{}'));
  await stripe[verb]!(verb === 'release' ? { ...request, amount: request.payment.amount } : request);
  const headers = expect.objectContaining({ authorization: 'Bearer sk_test_1', 'idempotency-key': 'op' });
  expect(seen).toEqual([{ url: `/stripe/v1/${path}`, headers, form }]);
});

test('each reversal has a key of its own', async () => {
  const { stripe, seen } = await stub((response) => response.end('{}'));
  await stripe.reverse!.call(request);
  await stripe.reverse!.call(request);
  const keys = seen.map(({ headers }) => Reflect.get(headers, 'idempotency-key'));
  expect(new Set([...keys, request.operationId]).size).toBe(3);
});

const json = (status: number, body: unknown) => (response: ServerResponse) =>
  response.writeHead(status, { 'stripe-should-retry': 'true' }).end(JSON.stringify(body));

test.for<[string, (response: ServerResponse) => unknown, object]>([
  [
    'a hold',
    json(200, { id: 'pi_1', status: 'requires_capture', amount: 60_000, currency: 'isk' }),
    { result: 'succeeded', amount: request.payment.amount },
  ],
  [
    'a decline',
    json(402, { error: { type: 'card_error', code: 'card_declined', decline_code: 'stolen_card' } }),
    { result: 'refused', reason: 'card_blocked', code: 'stolen_card' },
  ],
  ['a reset', (response) => response.socket?.resetAndDestroy(), { result: 'unknown', code: 'ECONNRESET' }],
  ['a 500', json(500, { error: { type: 'api_error' } }), { result: 'unknown', code: 'http_500' }],
  ['a 200 of null', json(200, null), { result: 'unknown', code: 'unreadable_reply' }],
  ['a 429 in HTML', (response) => response.writeHead(429).end('<html>'), { result: 'not_executed', retry: true }],
])('%s comes of exactly one request', async ([, respond, outcome]) => {
  const { stripe, seen } = await stub(respond);
  expect(await stripe.authorize!(request)).toMatchObject(outcome);
  expect(seen).toHaveLength(1);
});

test('a refused connection is not executed', async () => {
  const { stripe, server } = await stub((response) => response.end());
  await once(server.close(), 'close');
  expect(await stripe.authorize!(request)).toMatchObject({ result: 'not_executed', code: 'ECONNREFUSED', retry: true });
});

test.for([{ webhookSecrets: [] }, { webhookSecrets: ['a', 'b', 'c'] }, { baseUrl: 'http://a.example' }, { key: 'a' }])(
  'the settings refuse %j',
  (fields) => {
    expect(settings.safeParse({ ...CREDENTIALS, ...fields }).success).toBe(false);
  },
);
