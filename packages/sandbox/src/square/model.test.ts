import { expect, it } from 'vitest';
import { createSquareModel, type Params, type Twist, type WireReply } from '../models.ts';

const NOW = Date.UTC(2027, 0, 1);
const NUMBER = '6000000000001234';
const PATH = '/v2/gift-cards/activities';

const idOf = (reply: WireReply) => (reply.body.gift_card_activity as Params).id as string;
const error = (code: string) => ({ status: 400, body: { errors: [{ code }] } });

function setUp() {
  const model = createSquareModel({ keyRetentionMs: 1000 });
  model.issueCard({ number: NUMBER, pin: '123456', balance: 4000, currency: 'EUR' }, NOW);
  const read = () => model.handle({ method: 'POST', path: '/v2/gift-cards/from-gan', params: { gan: NUMBER } }, NOW);
  const gift_card_id = (read().body.gift_card as Params).id as string;
  const create = (idempotency_key: string, activity: Params, now = NOW, twist?: Twist) => {
    const params = { idempotency_key, gift_card_activity: { location_id: 'L', gift_card_id, ...activity } };
    return model.handle({ method: 'POST', path: PATH, params }, now, twist);
  };
  const redeem = (key: string, amount: number, now?: number, twist?: Twist) =>
    create(key, { type: 'REDEEM', redeem_activity_details: { amount_money: { amount, currency: 'EUR' } } }, now, twist);
  const refund = (key: string, redeem_activity_id: string, amount: number) =>
    create(key, {
      type: 'REFUND',
      refund_activity_details: { redeem_activity_id, amount_money: { amount, currency: 'EUR' } },
    });
  const get = (path: string, params: Params = {}) => model.handle({ method: 'GET', path, params }, NOW).body;
  return { model, gift_card_id, redeem, refund, get };
}

it('redeems no more than the balance, and refunds no more than the redemption', () => {
  const { model, redeem, refund } = setUp();
  expect(redeem('a', 4001)).toMatchObject(error('INSUFFICIENT_FUNDS'));
  const payment = idOf(redeem('b', 3000));
  expect(refund('c', payment, 2000).status).toBe(200);
  expect(refund('d', payment, 1001)).toMatchObject(error('REFUND_AMOUNT_INVALID'));
  expect(model.dashboardRefund(payment, undefined, NOW).ok).toBe(true);
  expect(model.balance(NUMBER)).toBe(4000);
  expect(model.entries).toMatchObject([
    { kind: 'debit', payment, amount: 3000, key: 'b', card: { last4: '1234' } },
    { kind: 'refund', payment, amount: 2000, key: 'c' },
    { kind: 'refund', payment, amount: 1000, key: undefined },
  ]);
});

it('honours a key until it expires', () => {
  const { model, redeem } = setUp();
  const first = redeem('k', 1000);
  expect(redeem('k', 1000, NOW + 999, 'refuse')).toEqual(first);
  expect(redeem('k', 1001)).toMatchObject(error('IDEMPOTENCY_KEY_REUSED'));
  redeem('k', 1000, NOW + 1000);
  expect(model.books('EUR').captured).toBe(2000);
});

it('refuses activities on a deactivated card', () => {
  const { model, gift_card_id, redeem, refund, get } = setUp();
  const payment = idOf(redeem('a', 1000));
  model.expireCard(NUMBER);
  expect(refund('b', payment, 1000)).toMatchObject(error('BAD_REQUEST'));
  expect(get(`/v2/gift-cards/${encodeURIComponent(gift_card_id)}`).gift_card).toMatchObject({ state: 'DEACTIVATED' });
});

it.each([
  ['ASC', [1, 2, 3]],
  ['DESC', [3, 2, 1]],
])('pages activities in %s order', (sort_order, order) => {
  const { gift_card_id, redeem, get } = setUp();
  const ids = [0, 1, 2, 3, 4].map((step) => idOf(redeem(`k${step}`, 1, NOW + step)));
  const [begin_time, end_time] = [1, 3].map((step) => new Date(NOW + step).toISOString());
  const query = { gift_card_id, type: 'REDEEM', begin_time, end_time, sort_order, limit: '2' };
  const first = get(PATH, query);
  const second = get(PATH, { ...query, cursor: first.cursor });
  expect([first.gift_card_activities, second.gift_card_activities].flat()).toMatchObject(
    order.map((step) => ({ id: ids[step] })),
  );
  expect(second.cursor).toBeUndefined();
  expect(get(PATH, { type: 'REFUND' })).toEqual({});
});
