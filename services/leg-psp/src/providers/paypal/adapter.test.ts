// The adapter and the real SDK, on the sandbox's model.
import { DAY, HOUR } from '@legato/machine';
import { CURRENCIES } from '@legato/money';
import type { Outcome } from '@legato/operations/provider';
import type { Exchange, HttpRequest } from '@legato/platform/http-client';
import { paypal as face } from '@legato/sandbox/paypal/face';
import { createPayPalModel } from '@legato/sandbox/paypal/model';
import { describe, expect, it } from 'vitest';
import { createPayPal } from './adapter.ts';
import { limits } from './amounts.ts';
import { readEvent, trimEvent } from './events.ts';
import { paypalApi } from './sdk.ts';
import { createWebhooks } from './webhooks.ts';

const START = Date.UTC(2026, 0, 1);
const reply = (status: number, body: object): Exchange => ({
  kind: 'reply',
  status,
  headers: {},
  text: JSON.stringify(body),
});

function setUp() {
  const model = createPayPalModel();
  const clock = { now: START };
  const sent: string[] = [];
  const faults = new Map<string, Exchange>();
  async function exchange({ method, path: target, headers, body = '' }: HttpRequest): Promise<Exchange> {
    const { pathname: path, searchParams } = new URL(target, 'https://paypal.invalid');
    const last = path.split('/').at(-1) ?? '';
    const fault = faults.get(last);
    faults.delete(last);
    sent.push(last);
    if (fault && fault.kind !== 'lost') return fault;
    const params = method === 'GET' ? Object.fromEntries(searchParams) : (face.parseBody(body) ?? {});
    const idempotencyKey = new Headers(headers).get('paypal-request-id') ?? undefined;
    const answer = model.handle({ method, path, params, idempotencyKey }, clock.now);
    return fault ?? reply(answer.status, answer.body);
  }
  const api = paypalApi(face.credentials, { exchange, close: async () => {} });
  const psp = createPayPal(api, { now: () => clock.now, timeoutMs: 10_000 });
  const webhooks = createWebhooks(face.credentials.webhookId, api.verifySignature);

  async function order(paymentMethod = 'sandbox_ok', amount = { minorUnits: 6000, currency: 'EUR' }) {
    const tender = { paymentMethod, returnUrl: 'https://shop.example/back' };
    const payment = { legId: 'leg_1', sessionId: 's', orderReference: 'o', amount, tender, startedAt: START };
    const request = (reference?: string, minorUnits = amount.minorUnits) => ({
      operationId: crypto.randomUUID(),
      amount: { ...amount, minorUnits },
      payment: { ...payment, reference, operations: [] },
      mayStillLand: true,
    });
    const prepared: Outcome = await psp.prepare(request());
    const id = prepared.result === 'succeeded' ? (prepared.reference ?? '') : '';
    return { id, prepared, request: (minorUnits?: number) => request(id, minorUnits) };
  }
  return { model, clock, sent, faults, psp, webhooks, order };
}

describe('the access token', () => {
  it('is fetched again after a fetch that failed', async () => {
    const { faults, order, sent } = setUp();
    faults.set('token', reply(500, {}));
    expect((await order()).prepared).toMatchObject({ result: 'not_executed', code: 'token_500', retry: true });
    expect((await order()).prepared.result).toBe('succeeded');
    expect(sent).toEqual(['token', 'token', 'orders']);
  }, 30_000);

  it('is shared, and replaced after a 401', async () => {
    const { faults, order, sent } = setUp();
    await Promise.all([order(), order()]);
    faults.set('orders', reply(401, { error: 'invalid_token' }));
    expect((await order()).prepared).toMatchObject({ result: 'not_executed', retry: true });
    expect((await order()).prepared.result).toBe('succeeded');
    expect(sent).toEqual(['token', 'orders', 'orders', 'orders', 'token', 'orders']);
  });
});

it('books the exact amount in every currency that it takes', async () => {
  const { model, psp, order } = setUp();
  for (const currency of CURRENCIES.filter(limits)) {
    const { maximum = 0 } = limits(currency) ?? {};
    await psp.authorize((await order('sandbox_ok', { minorUnits: maximum, currency })).request());
    expect(model.books(currency).held).toBe(maximum);
  }
  expect(model.entries).toHaveLength(24);
  const { prepared } = await order('sandbox_ok', { minorUnits: 1050, currency: 'HUF' });
  expect(prepared).toMatchObject({ result: 'not_executed', reason: 'amount_not_supported' });
});

it('reads a decline under either of its codes', async () => {
  const { psp, order, faults } = setUp();
  const { request } = await order('sandbox_refused');
  const declined = { result: 'refused', reason: 'card_declined' };
  expect(await psp.authorize(request())).toEqual({ ...declined, code: 'PAYER_CANNOT_PAY' });
  faults.set('authorize', reply(422, { name: 'UNPROCESSABLE_ENTITY', details: [{ issue: 'INSTRUMENT_DECLINED' }] }));
  expect(await psp.authorize(request())).toEqual({ ...declined, code: 'INSTRUMENT_DECLINED' });
});

it('refunds once, although the reply is lost and the key forgotten', async () => {
  const { model, psp, order, faults, clock } = setUp();
  const { request } = await order();
  await psp.authorize(request());
  await psp.capture(request());
  const refund = request(1000);
  faults.set('refund', { kind: 'lost', code: 'timeout' });
  expect((await psp.refund(refund)).result).toBe('unknown');
  clock.now += 7 * HOUR;
  expect((await psp.refund(refund)).result).toBe('succeeded');
  expect(model.books('EUR').refunded).toBe(1000);
});

it('reverses an order with no authorization only once none can land', async () => {
  const { psp, order } = setUp();
  const vaulted = (await order()).request();
  expect((await psp.reverse.call(vaulted)).result).toBe('unknown');
  expect((await psp.reverse.call({ ...vaulted, mayStillLand: false })).result).toBe('succeeded');
  expect((await psp.reverse.call((await order('paypal')).request())).result).toBe('succeeded');
});

it('believes that a buyer cancelled only while the order is not approved', async () => {
  const { model, psp, order } = setUp();
  const { id, request } = await order('paypal');
  const canceled = () => psp.resume(request(), { paypal_canceled: 'true' });
  expect(await canceled()).toMatchObject({ result: 'refused', reason: 'authentication_failed' });
  model.finishChallenge(id, 'approve', START);
  expect(await psp.lookUp.call(request().payment)).toEqual({ result: 'found', reports: [{ about: 'action_done' }] });
  expect((await canceled()).result).toBe('succeeded');
});

it('lists three hours late, and 31 days at a time', async () => {
  const { psp, order, clock } = setUp();
  const { request } = await order();
  await psp.authorize(request());
  await psp.capture(request());
  const window = { from: START - 40 * DAY, to: START + HOUR };
  const first = await psp.list(window, undefined);
  const rest = () => psp.list(window, 'cursor' in first ? first.cursor : undefined);
  expect(await rest()).toEqual({ result: 'listed', records: [] });
  clock.now += 3 * HOUR;
  expect(await rest()).toMatchObject({ records: [{ kind: 'CAPTURE', amount: 6000, legId: 'leg_1' }] });
});

it.for([
  ['RESOLVED', 'RESOLVED_BUYER_FAVOUR', 'EUR', 'LOST', 1000],
  ['RESOLVED', 'RESOLVED_BUYER_FAVOUR', 'USD', 'LOST', 6000],
  ['RESOLVED', 'RESOLVED_BUYER_FAVOUR', undefined, 'LOST', 6000],
  ['RESOLVED', 'RESOLVED_WITH_PAYOUT', 'EUR', 'WON', 6000],
  ['UNDER_REVIEW', 'RESOLVED_BUYER_FAVOUR', 'EUR', 'OPEN', 6000],
] as const)(
  'counts a dispute that is %s, %s, with a part paid in %s, as %s for %i',
  ([status, outcome_code, currency_code, state, minorUnits]) => {
    const resource = {
      dispute_id: 'D1',
      status,
      dispute_amount: { currency_code: 'EUR', value: '60.00' },
      dispute_outcome: { outcome_code, amount_refunded: currency_code && { currency_code, value: '10.00' } },
      disputed_transactions: [],
    };
    const stored = trimEvent({ id: 'WH-1', event_type: 'CUSTOMER.DISPUTE.UPDATED', resource })?.body ?? '';
    expect(readEvent(stored)?.reports).toMatchObject([{ state, amount: { minorUnits, currency: 'EUR' } }]);
  },
);

describe('a webhook', () => {
  const resource = { id: 'R1', custom_id: 'legato.leg_1', amount: { currency_code: 'EUR', value: '-12.00' } };
  const body = JSON.stringify({
    id: 'WH-1',
    event_type: 'PAYMENT.CAPTURE.REVERSED',
    resource: { ...resource, payer: 'Buyer' },
  });
  const headers = face.signWebhook?.(body, START) ?? {};

  it('is taken if PayPal confirms it, and stored without the buyer', async () => {
    const { webhooks } = setUp();
    const stored = (await webhooks.verify(Buffer.from(body), headers, START))?.[0]?.body ?? '';
    expect(stored).not.toContain('Buyer');
    expect(readEvent(stored)).toMatchObject({
      legId: 'leg_1',
      reports: [{ kind: 'TAKE_BACK', amount: { minorUnits: 1200 } }],
    });
    expect(await webhooks.verify(Buffer.from(body.replace('12.00', '13.00')), headers, START)).toBeUndefined();
  });

  it('is refused with no call if its certificate is not at PayPal', async () => {
    const { webhooks, sent } = setUp();
    const foreign = { ...headers, 'paypal-cert-url': 'https://api.paypal.com.invalid/cert' };
    expect(await webhooks.verify(Buffer.from(body), foreign, START)).toBeUndefined();
    expect(sent).toEqual([]);
  });

  it('is not called forged when the check fails', async () => {
    const { webhooks, faults } = setUp();
    faults.set('verify-webhook-signature', reply(503, {}));
    await expect(webhooks.verify(Buffer.from(body), headers, START)).rejects.toThrow('http_503');
  });
});
