import type { Answer, JsonCall } from '@legato/platform/http-client';
import { describe, expect, test } from 'vitest';
import { createSquare } from './adapter.ts';

const usd = (minorUnits: number) => ({ minorUnits, currency: 'USD' });
const card = { number: '7783320000000001', pin: '4321', reference: 'gftc:1' };
const payment = {
  legId: 'leg',
  sessionId: 'session',
  orderReference: 'order',
  amount: usd(4000),
  tender: card,
  reference: 'redeem_1',
  startedAt: Date.UTC(2026, 0, 1, 12),
  operations: [],
};
const request = { operationId: 'op', mayStillLand: false, amount: usd(1500), payment };

const reply = (status: number, body?: unknown): Answer => ({ kind: 'reply', status, body });
const error = (status: number, code: string, category = 'INVALID_REQUEST_ERROR', field?: string) =>
  reply(status, { errors: [{ category, code, field, detail: `Card ${card.number}` }] });
const cardIn = (state: string) =>
  reply(200, { gift_card: { id: 'gftc:1', state, balance_money: { amount: 900, currency: 'USD' } } });
const amount_money = { amount: 1500, currency: 'USD' };
const redeem = (id: string, fields = {}) => ({
  id,
  type: 'REDEEM',
  redeem_activity_details: { amount_money, ...fields },
});
const refund = (id: string, fields = {}) => ({
  id,
  type: 'REFUND',
  refund_activity_details: { amount_money, ...fields },
});
const LOST: Answer = { kind: 'lost', code: 'timeout' };

/** An adapter whose calls get these answers, in order. */
function given(...answers: Answer[]) {
  const calls: JsonCall[] = [];
  return { calls, square: createSquare(async (call) => answers[calls.push(call) - 1]!, 'L1') };
}

test.for<[string, Answer, object]>([
  ['ACTIVE', cardIn('ACTIVE'), { result: 'found', state: 'active', balance: usd(900), reference: 'gftc:1' }],
  ['DEACTIVATED', cardIn('DEACTIVATED'), { state: 'expired' }],
  ['BLOCKED', cardIn('BLOCKED'), { state: 'blocked' }],
  ['PENDING', cardIn('PENDING'), { state: 'blocked' }],
  ['NOT_ACTIVE', cardIn('NOT_ACTIVE'), { state: 'blocked' }],
  ['a new state', cardIn('NOVEL'), { result: 'unknown' }],
  ['no such card', error(404, 'NOT_FOUND'), { result: 'not_found' }],
  ['a malformed number', error(400, 'VALUE_TOO_LONG', 'INVALID_REQUEST_ERROR', 'gan'), { result: 'not_found' }],
  ['a 404 from a proxy', reply(404), { result: 'unknown' }],
])('read: %s', async ([, answer, reading]) => {
  const { square, calls } = given(answer);
  expect(await square.read(card)).toMatchObject(reading);
  expect(calls).toEqual([{ method: 'POST', path: '/v2/gift-cards/from-gan', params: { gan: card.number } }]);
});

test.for([
  ['debit', redeem('new', { reference_id: 'op' })],
  ['refund', refund('new', { reference_id: 'op', redeem_activity_id: 'redeem_1' })],
] as const)('%s creates an activity under the operation’s id', async ([verb, activity]) => {
  const { square, calls } = given(reply(200, { gift_card_activity: activity }));
  expect(await square[verb](request)).toEqual({ result: 'succeeded', reference: 'new', amount: usd(1500) });
  const gift_card_activity = { ...activity, id: undefined, location_id: 'L1', gift_card_id: 'gftc:1' };
  expect(calls).toEqual([
    { method: 'POST', path: '/v2/gift-cards/activities', params: { idempotency_key: 'op', gift_card_activity } },
  ]);
});

describe.for(['debit', 'refund'] as const)('%s', (verb) => {
  const refused = (reason: string) => ({ result: 'refused', reason });
  const unavailable = { result: 'not_executed', retry: true };
  const unknown = { result: 'unknown' };

  test.for<[string, Answer[], object]>([
    ['not sent', [{ kind: 'not_sent', code: 'ECONNREFUSED' }], unavailable],
    ['401', [error(401, 'UNAUTHORIZED', 'AUTHENTICATION_ERROR')], unavailable],
    ['429', [error(429, 'RATE_LIMITED', 'RATE_LIMIT_ERROR')], unavailable],
    ['lost', [LOST], unknown],
    ['500', [error(500, 'INTERNAL_SERVER_ERROR', 'API_ERROR')], unknown],
    ['409', [error(409, 'CONFLICT')], unknown],
    ['a reused key', [error(400, 'IDEMPOTENCY_KEY_REUSED')], unknown],
    ['an unreadable 200', [reply(200, {})], unknown],
    ['a code with a number in it', [error(400, `NO_${card.number}`)], { ...unknown, code: 'http_400' }],
    ['no funds', [error(400, 'INSUFFICIENT_FUNDS', 'PAYMENT_METHOD_ERROR')], refused('insufficient_funds')],
    ['deactivated', [error(400, 'BAD_REQUEST'), cardIn('DEACTIVATED')], refused('card_expired')],
    ['blocked', [error(400, 'BAD_REQUEST'), cardIn('BLOCKED')], refused('card_blocked')],
    ['declined', [error(402, 'GENERIC_DECLINE', 'PAYMENT_METHOD_ERROR'), LOST], refused('provider_refused')],
    [
      'too much',
      [error(400, 'REFUND_AMOUNT_INVALID', 'REFUND_ERROR'), cardIn('ACTIVE')],
      refused('exceeds_refundable'),
    ],
    ['invalid', [error(400, 'INVALID_LOCATION'), cardIn('ACTIVE')], { result: 'not_executed', retry: false }],
  ])('%s', async ([, answers, expected]) => {
    const { square, calls } = given(...answers);
    const outcome = await square[verb](request);
    expect(outcome).toMatchObject(expected);
    expect(JSON.stringify(outcome)).not.toContain(card.number);
    expect(calls).toHaveLength(answers.length);
  });
});

test('nothing is credited without a debit', async () => {
  const outcome = await given().square.refund({ ...request, payment: { ...payment, reference: undefined } });
  expect(outcome).toMatchObject({ result: 'not_executed', retry: false });
});

describe('lookUp', () => {
  const page = (gift_card_activities: object[], cursor?: string) => reply(200, { gift_card_activities, cursor });
  const report = (kind: string, operationId: string | undefined, reference: string) => ({
    about: 'operation',
    kind,
    operationId,
    verdict: { result: 'succeeded', reference, amount: usd(1500) },
  });

  test('reports named debits and this debit’s refunds, from every page', async () => {
    const { square, calls } = given(
      page([{ id: 'load', type: 'LOAD' }, redeem('at_the_till'), redeem('redeem_1', { reference_id: 'op' })], 'next'),
      page([
        refund('ours', { redeem_activity_id: 'redeem_1', reference_id: 'op2' }),
        refund('by_hand', { redeem_activity_id: 'redeem_1' }),
        refund('other_order', { redeem_activity_id: 'at_the_till', reference_id: 'op3' }),
      ]),
    );
    expect(await square.lookUp.call(payment)).toEqual({
      result: 'found',
      reports: [
        report('DEBIT', 'op', 'redeem_1'),
        report('REFUND', 'op2', 'ours'),
        report('REFUND', undefined, 'by_hand'),
      ],
    });
    const query = { gift_card_id: 'gftc:1', begin_time: '2026-01-01T11:45:00.000Z', sort_order: 'ASC', limit: 100 };
    expect(calls.map(({ params }) => params)).toEqual([query, { ...query, cursor: 'next' }]);
  });

  test('claims no refund before the debit is known', async () => {
    const finding = await given(page([refund('unlinked')])).square.lookUp.call({ ...payment, reference: undefined });
    expect(finding).toEqual({ result: 'found', reports: [] });
  });

  test('reads the card’s id where the vault has none', async () => {
    const { square, calls } = given(cardIn('ACTIVE'), reply(200, {}));
    const finding = await square.lookUp.call({ ...payment, tender: { ...card, reference: undefined } });
    expect(finding).toEqual({ result: 'found', reports: [] });
    expect(calls[1]?.params).toMatchObject({ gift_card_id: 'gftc:1' });
  });

  test.for<[string, Answer[]]>([
    ['a page is lost', [page([], 'next'), LOST]],
    ['a 200 is not JSON', [reply(200)]],
    ['a 200 has errors', [error(200, 'TEMPORARY_ERROR')]],
    ['a debit is malformed', [page([{ id: 'redeem_1', type: 'REDEEM' }])]],
    ['the pages never end', Array.from({ length: 20 }, () => page([], 'next'))],
  ])('is unknown when %s', async ([, answers]) => {
    expect(await given(...answers).square.lookUp.call(payment)).toMatchObject({ result: 'unknown' });
  });
});

describe('list', () => {
  const window = { from: Date.UTC(2026, 0, 1), to: Date.UTC(2026, 0, 2) };
  const created_at = '2026-01-01T12:00:00.000Z';

  test('pages through the location’s debits and credits', async () => {
    const gift_card_activities = [
      redeem('a', { reference_id: 'op' }),
      refund('b', { redeem_activity_id: 'a' }),
      redeem('c', { status: 'PENDING' }),
      redeem('d', { status: 'CANCELED' }),
      { type: 'LOAD' },
    ].map((activity) => ({ ...activity, created_at }));
    const { square, calls } = given(reply(200, { gift_card_activities, cursor: 'next' }), reply(200, {}));
    const seen = { legId: '', amount: 1500, currency: 'USD', at: Date.parse(created_at), silent: true };
    expect(await square.list(window, undefined)).toMatchObject({
      cursor: 'next',
      records: [
        { ...seen, kind: 'CAPTURE', state: 'LIVE', payment: 'a', reference: 'a', operationId: 'op' },
        { ...seen, kind: 'REFUND', state: 'LIVE', payment: 'a', reference: 'b', operationId: '' },
        { kind: 'HOLD', state: 'LIVE' },
        { kind: 'HOLD', state: 'UNDONE' },
      ],
    });
    expect(await square.list(window, 'next')).toEqual({ result: 'listed', records: [] });
    expect(calls[1]!.params).toMatchObject({
      location_id: 'L1',
      begin_time: '2026-01-01T00:00:00.000Z',
      end_time: '2026-01-01T23:59:59.999Z',
      cursor: 'next',
    });
  });

  test('does not leave out a debit that it cannot read', async () => {
    const { square } = given(reply(200, { gift_card_activities: [redeem('undated')] }));
    expect(await square.list(window, undefined)).toEqual({ result: 'unknown', code: 'unreadable_reply' });
  });
});
