import { describe, expect, it } from 'vitest';
import { createStripeModel, type Params } from '../models.ts';

const HOUR_MS = 3_600_000;
const BACK = { return_url: 'https://shop.example' };

function setUp() {
  const model = createStripeModel();
  const post = (path: string, params: Params = {}, now = 0) =>
    model.handle({ method: 'POST', path: `/v1/${path}`, params }, now);
  const get = (path: string) => model.handle({ method: 'GET', path: `/v1/${path}`, params: {} }, 0).body;
  const pay = (params: Params, now?: number) =>
    post('payment_intents', { amount: 6000, currency: 'eur', confirm: true, ...params }, now);
  return { model, post, get, pay };
}

const card = (params?: Params) => ({ payment_method: 'pm_card_visa', ...params });
const token = (name: string, params?: Params) => ({ confirmation_token: `ctoken_sandbox_${name}`, ...params });
const lamp = (more?: Params) => ({ product_name: 'Lamp', quantity: 1, unit_cost: 6000, ...more });
const lines = (line_items: Params[], more?: Params) => card({ amount_details: { line_items, ...more } });

it.each<[string, Params]>([
  ['statement_descriptor', card({ statement_descriptor: 'A SHOP' })],
  ['statement_descriptor', token('ideal', { ...BACK, statement_descriptor: 'A SHOP' })],
  ['statement_descriptor_suffix', card({ statement_descriptor_suffix: 'A'.repeat(23) })],
  ['statement_descriptor_suffix', card({ statement_descriptor_suffix: 'A*B' })],
  ['statement_descriptor_suffix', card({ statement_descriptor_suffix: '1234' })],
  ['description', card({ description: 'a'.repeat(1001) })],
  ['shipping[name]', card({ shipping: { address: { line1: 'Street' } } })],
  ['zip', card({ shipping: { name: 'A', address: { zip: '1' } } })],
  ['amount_details', lines([lamp({ unit_cost: 10_000 })])],
  ['unit_cost', lines([lamp({ unit_cost: 7000 }), lamp({ unit_cost: -1000 })])],
  ['product_code', lines([lamp({ product_code: 'A'.repeat(13) })])],
  ['discount_amount', lines([lamp()], { discount_amount: 0 })],
  ['amount_details[discount_amount]', lines([lamp({ unit_cost: 6002, discount_amount: 1 })], { discount_amount: 1 })],
  ['amount_details[line_items]', lines(Array.from({ length: 240 }, () => lamp({ unit_cost: 25 })))],
  ['customer', card({ customer: 'cus_unknown' })],
  ['confirmation_token', token('ok', { allowed_payment_method_types: ['card'] })],
  ['confirmation_token', token('ok', { capture_method: 'manual' })],
  ['confirmation_token', token('ok', { setup_future_usage: 'off_session' })],
  ['confirmation_token', token('ok', { confirm: false })],
  ['return_url', token('ok', { automatic_payment_methods: { enabled: true } })],
  ['return_url', token('ideal')],
  ['payment_method', token('ideal', { ...BACK, currency: 'usd' })],
  ['capture_method', token('ideal', { ...BACK, payment_method_options: { ideal: { capture_method: 'manual' } } })],
])('refuses a wrong %s (%#)', (param, params) => {
  const { model, pay } = setUp();
  expect(pay(params)).toMatchObject({ status: 400, body: { error: { param } } });
  expect(model.entries).toEqual([]);
});

it('takes a minted token once, and for 12 hours', () => {
  const { post, pay } = setUp();
  const mint = () => ({ confirmation_token: post('test_helpers/confirmation_tokens', card()).body.id });
  const [used, old] = [mint(), mint()];
  expect([pay(used), pay(used), pay(old, 12 * HOUR_MS)].map(({ status }) => status)).toEqual([200, 400, 400]);
});

it('wants a mandate for a new SEPA account, and cannot cancel its debit', () => {
  const { model, post, pay } = setUp();
  const payment_method = post('payment_methods', { type: 'sepa_debit' }).body.id;
  expect(pay({ payment_method }).body).toMatchObject({ error: { param: 'mandate_data' } });
  const { id, status } = pay(token('sepa_debit')).body;
  expect([status, post(`payment_intents/${id as string}/cancel`).status, model.entries]).toEqual([
    'processing',
    400,
    [],
  ]);
});

it('refuses a partial capture that leaves the lines standing', () => {
  const { post, pay } = setUp();
  const path = `payment_intents/${pay({ ...lines([lamp()]), capture_method: 'manual' }).body.id as string}/capture`;
  expect(post(path, { amount_to_capture: 100 }).status).toBe(400);
  expect(post(path, { amount_to_capture: 100, amount_details: { line_items: '' } }).status).toBe(200);
});

describe('a dispute', () => {
  it.each([
    [undefined, { currency: 'USD' }, { amount: 4950, currency: 'usd' }, 6000],
    [6300, {}, { amount: 6300, currency: 'eur' }, 6300],
  ])('of %s with %j', (amount, habits, shown, booked) => {
    const { model, get, pay } = setUp();
    model.dispute(pay(card()).body.id as string, amount, 0, habits);
    expect(get('disputes').data).toMatchObject([shown]);
    expect(model.entries.at(-1)).toMatchObject({ kind: 'dispute', amount: booked, currency: 'EUR' });
  });

  it('that is listed as a refund too moves its money once', () => {
    const { model, get, post, pay } = setUp();
    const payment_intent = pay(card()).body.id as string;
    model.dispute(payment_intent, 2000, 0, { alsoAsRefund: true });
    expect([get('disputes').data, get('refunds').data]).toMatchObject([[{ status: 'prevented' }], [{ amount: 2000 }]]);
    expect(post('refunds', { payment_intent }).body.amount).toBe(4000);
    expect(model.entries.slice(2)).toMatchObject([
      { kind: 'dispute', amount: 2000 },
      { kind: 'refund', amount: 4000 },
    ]);
  });
});
