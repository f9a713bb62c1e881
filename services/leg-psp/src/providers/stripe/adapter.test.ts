import type { Answer } from '@legato/platform/http-client';
import { assert, describe, expect, test } from 'vitest';
import { createStripe } from './adapter.ts';

const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });
const payment = {
  legId: 'leg',
  sessionId: 'session',
  orderReference: 'order',
  amount: eur(6000),
  tender: { paymentMethod: 'pm_1', returnUrl: '' },
  reference: 'pi_1',
  startedAt: 0,
  operations: [],
};
const request = { operationId: 'op', mayStillLand: false, amount: eur(2500), payment };
const requestFor = (verb: string) => (verb === 'release' ? { ...request, amount: payment.amount } : request);

const reply = (status: number, body?: unknown): Answer => ({ kind: 'reply', status, body });
const error = (status: number, fields: object) =>
  reply(status, { error: { type: 'invalid_request_error', ...fields } });
const intent = (status: string, fields = {}) =>
  reply(200, { id: 'pi_1', status, amount: 6000, amount_received: 0, currency: 'eur', ...fields });
const refund = (status: string, fields = {}) => ({ id: 're_1', status, amount: 2500, currency: 'eur', ...fields });
const page = (data: object[], has_more = false) => reply(200, { data, has_more });

const LOST: Answer = { kind: 'lost', code: 'timeout' };
const WRONG_STATE = error(400, { code: 'payment_intent_unexpected_state' });
const CAPTURED = intent('succeeded', { amount_received: 2500 });
const OURS = { metadata: { legato_operation_id: 'op' } };

/** An adapter whose calls get these answers, in order. */
function given(...answers: Answer[]) {
  const calls: unknown[][] = [];
  const call =
    (name: string) =>
    async (...args: unknown[]) => {
      calls.push([name, ...args]);
      return answers[calls.length - 1]!;
    };
  const stripe = createStripe({
    createIntent: call('createIntent'),
    confirmIntent: call('confirmIntent'),
    incrementIntent: call('incrementIntent'),
    captureIntent: call('captureIntent'),
    cancelIntent: call('cancelIntent'),
    retrieveIntent: call('retrieveIntent'),
    retrieveConfirmationToken: call('retrieveConfirmationToken'),
    retrievePaymentMethod: call('retrievePaymentMethod'),
    retrieveCustomer: call('retrieveCustomer'),
    createRefund: call('createRefund'),
    listIntents: call('listIntents'),
    listRefunds: call('listRefunds'),
    listDisputes: call('listDisputes'),
  });
  return { stripe, calls };
}

type VerbName = 'prepare' | 'authorize' | 'capture' | 'release' | 'reverse' | 'refund';

const send = (stripe: ReturnType<typeof createStripe>, verb: VerbName) =>
  (verb === 'reverse' ? stripe.reverse.call : stripe[verb])(requestFor(verb));

describe.for<VerbName>(['prepare', 'authorize', 'capture', 'release', 'reverse', 'refund'])('%s', (verb) => {
  const unavailable = { result: 'not_executed', reason: 'provider_unavailable', retry: true };
  test.for<[string, Answer, object]>([
    ['not sent', { kind: 'not_sent', code: 'ECONNREFUSED' }, { ...unavailable, code: 'ECONNREFUSED' }],
    ['401', error(401, {}), unavailable],
    ['403', error(403, {}), unavailable],
    ['429 from a proxy', reply(429), { ...unavailable, code: 'http_429' }],
    ['400 rate_limit', error(400, { code: 'rate_limit' }), unavailable],
    ['lost', LOST, { result: 'unknown', code: 'timeout' }],
    ['409', error(409, { code: 'idempotency_key_in_use' }), { result: 'unknown' }],
    ['idempotency_error', error(400, { type: 'idempotency_error' }), { result: 'unknown' }],
    ['424', error(424, {}), { result: 'unknown' }],
    ['500', error(500, { type: 'api_error', code: 'card 4242' }), { result: 'unknown', code: 'http_500' }],
    ['402 from a proxy', reply(402), { result: 'unknown' }],
    ['an unreadable 200', reply(200, { id: 'pi_1' }), { result: 'unknown', code: 'unreadable_reply' }],
  ])('%s', async ([, answer, outcome]) => {
    expect(await send(given(answer).stripe, verb)).toMatchObject(outcome);
  });
});

const refused = (reason: string) => ({ result: 'refused', reason });
const invalid = (reason: string) => ({ result: 'not_executed', reason, retry: false });
const declined = (fields: object) => error(402, { type: 'card_error', code: 'card_declined', ...fields });
const UNKNOWN = { result: 'unknown' };

test.for<[VerbName, string, Answer[], object]>([
  ['prepare', 'created', [intent('requires_payment_method')], { result: 'succeeded', reference: 'pi_1' }],
  ['prepare', 'too small', [error(400, { code: 'amount_too_small' })], invalid('amount_not_supported')],
  [
    'authorize',
    'held',
    [intent('requires_capture', { latest_charge: { payment_method_details: { card: { capture_before: 700 } } } })],
    { result: 'succeeded', reference: 'pi_1', amount: eur(6000), holdEndsAt: 700_000 },
  ],
  [
    'authorize',
    '3-D Secure',
    [intent('requires_action', { next_action: { redirect_to_url: { url: 'https://bank.example' } } })],
    { result: 'pending', actionUrl: 'https://bank.example' },
  ],
  ['authorize', 'processing', [intent('processing')], { result: 'pending' }],
  ['authorize', 'declined', [declined({ decline_code: 'do_not_honor' })], refused('card_declined')],
  ['authorize', 'no funds', [declined({ decline_code: 'insufficient_funds' })], refused('insufficient_funds')],
  ['authorize', 'expired card', [declined({ code: 'expired_card' })], refused('card_expired')],
  [
    'authorize',
    'unknown token',
    [error(400, { code: 'resource_missing', param: 'payment_method' })],
    invalid('invalid_payment_method'),
  ],
  ['authorize', 'already held', [WRONG_STATE, intent('requires_capture')], { result: 'succeeded' }],
  ['authorize', 'already cancelled', [WRONG_STATE, intent('canceled')], refused('hold_expired')],
  ['authorize', 'state unread', [WRONG_STATE, error(429, {})], UNKNOWN],
  ['capture', 'captured', [CAPTURED], { result: 'succeeded', amount: eur(2500) }],
  ['capture', 'amount unstated', [intent('succeeded', { amount_received: undefined })], UNKNOWN],
  ['capture', 'already captured', [WRONG_STATE, CAPTURED], { result: 'succeeded', amount: eur(2500) }],
  [
    'capture',
    'lapsed',
    [error(400, { code: 'charge_expired_for_capture' }), intent('canceled')],
    refused('hold_expired'),
  ],
  ['capture', 'declined', [declined({})], refused('card_declined')],
  ['capture', 'still held', [WRONG_STATE, intent('requires_capture')], UNKNOWN],
  ['release', 'cancelled', [intent('canceled')], { result: 'succeeded' }],
  ['release', 'already cancelled', [WRONG_STATE, intent('canceled')], { result: 'succeeded' }],
  ['release', 'an error with no code', [error(400, {}), intent('canceled')], { result: 'succeeded' }],
  ['release', 'already captured', [WRONG_STATE, CAPTURED], refused('captured_elsewhere')],
  ['reverse', 'still processing', [WRONG_STATE, intent('processing')], UNKNOWN],
  ['refund', 'done', [reply(200, refund('succeeded'))], { result: 'succeeded', reference: 're_1', amount: eur(2500) }],
  ['refund', 'pending', [reply(200, refund('pending'))], { result: 'pending', reference: 're_1', amount: eur(2500) }],
  [
    'refund',
    'failed',
    [reply(200, refund('failed', { failure_reason: 'expired_or_canceled_card' }))],
    { ...refused('card_expired'), reference: 're_1' },
  ],
  ['refund', 'too large', [error(400, { param: 'amount' })], invalid('exceeds_refundable')],
  [
    'refund',
    'already made elsewhere',
    [error(400, { code: 'charge_already_refunded' }), page([refund('succeeded')])],
    refused('exceeds_refundable'),
  ],
  [
    'refund',
    'already made by an earlier send',
    [error(400, { code: 'charge_already_refunded' }), page([refund('succeeded', OURS)])],
    { result: 'succeeded', reference: 're_1' },
  ],
  ['refund', 'already made, list unread', [error(400, { code: 'charge_already_refunded' }), LOST], UNKNOWN],
  ['refund', 'disputed', [error(400, { code: 'charge_disputed' }), page([])], refused('provider_refused')],
])('%s: %s', async ([verb, , answers, outcome]) => {
  const { stripe, calls } = given(...answers);
  expect(await send(stripe, verb)).toMatchObject(outcome);
  expect(calls).toHaveLength(answers.length);
});

test.for<[string, Answer, object]>([
  ['passed', intent('requires_capture'), { result: 'succeeded' }],
  [
    'failed',
    intent('requires_payment_method', { last_payment_error: { code: 'payment_intent_authentication_failure' } }),
    refused('authentication_failed'),
  ],
  ['never confirmed', intent('requires_payment_method'), UNKNOWN],
  ['not found', error(404, { code: 'resource_missing' }), UNKNOWN],
])('resume: %s, whatever the redirect says', async ([, answer, outcome]) => {
  expect(await given(answer).stripe.resume(request, { redirect_status: 'succeeded' })).toMatchObject(outcome);
});

test.for(['prepare', 'capture', 'refund'] as const)('%s sends no amount that would be rounded', async (verb) => {
  const amount = { minorUnits: 5124, currency: 'KWD' };
  const { stripe, calls } = given();
  const outcome = await stripe[verb]({ ...request, amount, payment: { ...payment, amount } });
  expect(outcome).toMatchObject(invalid('amount_not_supported'));
  expect(calls).toEqual([]);
});

test('a SEPA debit may take days, and cannot be called back', async () => {
  const processing = intent('processing', { metadata: { legato_method: 'sepa_debit' } });
  expect(await given(processing).stripe.debit(request)).toMatchObject({
    result: 'pending',
    mayTakeMs: 23 * 86_400_000,
  });
  expect(await given(WRONG_STATE, processing).stripe.reverse.call(request)).toMatchObject({ result: 'refused' });
});

test('a payment with no intent holds nothing', async () => {
  const unprepared = { ...request, payment: { ...payment, reference: undefined } };
  const { stripe, calls } = given();
  expect(await stripe.authorize(unprepared)).toMatchObject({ result: 'not_executed' });
  expect(await stripe.reverse.call(unprepared)).toEqual({ result: 'succeeded' });
  expect(await stripe.lookUp.call(unprepared.payment)).toEqual({ result: 'found', reports: [] });
  expect(calls).toEqual([]);
});

describe('lookUp', () => {
  const operation = (kind: string, verdict: object) => ({ about: 'operation', kind, verdict });
  const PAID = [
    operation('AUTHORIZE', { result: 'succeeded', amount: eur(6000) }),
    operation('CAPTURE', { result: 'succeeded', amount: eur(2500) }),
  ];
  const DISPUTED = intent('succeeded', { amount_received: 2500, latest_charge: { id: 'ch_1', disputed: true } });
  const dispute = (status: string) => ({ id: 'dp_1', status, amount: 2500, currency: 'eur' });

  test.for<[string, Answer[], object[]]>([
    ['never confirmed', [intent('requires_payment_method', { last_payment_error: null })], []],
    [
      'declined',
      [intent('requires_payment_method', { last_payment_error: { code: 'card_declined' } })],
      [operation('AUTHORIZE', refused('card_declined'))],
    ],
    ['held', [intent('requires_capture')], [operation('AUTHORIZE', { result: 'succeeded' })]],
    ['cancelled', [intent('canceled')], [{ about: 'hold_ended' }]],
    ['captured', [CAPTURED, page([])], PAID],
    [
      'disputed',
      [DISPUTED, page([]), page([dispute('lost'), dispute('warning_closed')])],
      [...PAID, { about: 'clawback', kind: 'DISPUTE', reference: 'dp_1', amount: eur(2500), state: 'LOST' }],
    ],
  ])('%s', async ([, answers, reports]) => {
    const { stripe, calls } = given(...answers);
    expect(await stripe.lookUp.call(payment)).toMatchObject({ result: 'found', reports });
    expect(calls).toHaveLength(answers.length);
  });

  const withdrawn = (id: string, source: string) => ({ balance_transactions: [{ id, source, amount: -2500 }] });

  test.for<[string, object, object]>([
    ['paid by a refund', withdrawn('txn_2', 're_1'), { refundReferences: ['re_1'] }],
    ["with a refund's balance transaction", withdrawn('txn_1', 'du_1'), { refundReferences: ['re_1'] }],
    ['beside a refund of the same amount', withdrawn('txn_2', 'du_1'), { refundReferences: [] }],
    ['in another currency', { status: 'lost', currency: 'usd' }, { amount: { minorUnits: 2500, currency: 'USD' } }],
    ['of more than was paid', { status: 'lost', amount: 7000 }, { amount: eur(7000) }],
  ])('a dispute %s', async ([, fields, clawback]) => {
    const refunds = page([refund('succeeded', { balance_transaction: 'txn_1' })]);
    const disputes = page([refund('prevented', { id: 'du_1', ...fields })]);
    expect(await given(DISPUTED, refunds, disputes).stripe.lookUp.call(payment)).toMatchObject({
      reports: [
        { verdict: { aliases: ['ch_1'] } },
        {},
        { kind: 'REFUND' },
        { reference: 'du_1', state: 'LOST', ...clawback },
      ],
    });
  });

  test('reads every page of refunds, and reports the oldest first', async () => {
    const newest = refund('pending', { id: 're_2', ...OURS });
    const { stripe, calls } = given(CAPTURED, page([newest], true), page([refund('succeeded')]));
    expect(await stripe.lookUp.call(payment)).toMatchObject({
      reports: [
        ...PAID,
        { ...operation('REFUND', { result: 'succeeded', reference: 're_1' }), operationId: undefined },
        { ...operation('REFUND', { result: 'pending', reference: 're_2', amount: eur(2500) }), operationId: 'op' },
      ],
    });
    expect(calls[2]).toEqual(['listRefunds', { payment_intent: 'pi_1', limit: 100, starting_after: 're_2' }]);
  });

  test.for<[string, Answer[], object]>([
    ['the intent is missing', [error(404, { code: 'resource_missing' })], { result: 'not_executed' }],
    ['the refunds are lost', [CAPTURED, LOST], UNKNOWN],
    ['a refund is unreadable', [CAPTURED, page([refund('novel')])], UNKNOWN],
    ['the disputes are lost', [DISPUTED, page([]), LOST], UNKNOWN],
    [
      'the refunds never end',
      [CAPTURED, ...Array.from({ length: 10 }, () => page([refund('succeeded')], true))],
      { result: 'unknown', code: 'too_many_pages' },
    ],
  ])('finds nothing when %s', async ([, answers, finding]) => {
    expect(await given(...answers).stripe.lookUp.call(payment)).toMatchObject(finding);
  });
});

describe('a remainder', () => {
  const PARTLY = intent('requires_capture', { amount_received: 2500 });
  const remainder = { ...request, amount: eur(3500) };
  const captured = { result: 'succeeded', amount: eur(2500), stillHeld: 3500 };

  test('is reported by the capture, and by a look-up with its refunds', async () => {
    expect(await given(PARTLY).stripe.capture(request)).toMatchObject(captured);
    expect(await given(PARTLY, page([refund('succeeded')])).stripe.lookUp.call(payment)).toMatchObject({
      reports: [{ kind: 'AUTHORIZE' }, { kind: 'CAPTURE', verdict: captured }, { kind: 'REFUND' }],
    });
  });

  test('is reported gone by a look-up once the intent has succeeded', async () => {
    expect(await given(CAPTURED, page([])).stripe.lookUp.call(payment)).toMatchObject({
      reports: [{ kind: 'AUTHORIZE' }, { kind: 'CAPTURE', verdict: { stillHeld: 0 } }],
    });
  });

  test('is freed by a final capture of nothing', async () => {
    const { stripe, calls } = given(PARTLY, CAPTURED);
    expect(await stripe.release(remainder)).toEqual({ result: 'succeeded', reference: 'pi_1' });
    expect(calls[1]).toEqual(['captureIntent', 'pi_1', { amount_to_capture: 0, final_capture: true }, 'op']);
  });

  test.for<[string, Answer[], object]>([
    ['lapsed', [CAPTURED], { result: 'succeeded' }],
    ['lapsed meanwhile', [PARTLY, WRONG_STATE, CAPTURED], { result: 'succeeded' }],
    ['captured too', [intent('succeeded', { amount_received: 6000 })], refused('captured_elsewhere')],
    ['still held', [PARTLY, PARTLY], UNKNOWN],
    ['a whole hold after all', [intent('requires_capture'), intent('canceled')], { result: 'succeeded' }],
  ])('release: %s', async ([, answers, outcome]) => {
    const { stripe, calls } = given(...answers);
    expect(await stripe.release(remainder)).toMatchObject(outcome);
    expect(calls).toHaveLength(answers.length);
  });
});

describe('list', () => {
  const window = { from: 1500, to: 9500 };
  const listed = (id: string, status: string, fields = {}) => ({ ...refund(status), id, created: 2, ...fields });
  const charged = { amount: 6000, latest_charge: { created: 3, status: 'succeeded' } };
  const leg = { metadata: { legato_leg_id: 'leg' } };

  test('goes through intents, refunds and disputes', async () => {
    const { stripe, calls } = given(
      page([listed('pi_2', 'requires_payment_method')], true),
      page([listed('pi_1', 'succeeded', { ...charged, ...leg, amount_received: 2500 })]),
      page([listed('re_1', 'succeeded', { payment_intent: 'pi_1', ...OURS })]),
      page([listed('du_1', 'lost', { payment_intent: 'pi_1' })]),
    );
    const records = [];
    let cursor;
    do {
      const listing = await stripe.list(window, cursor);
      assert(listing.result === 'listed');
      records.push(...listing.records);
      cursor = listing.cursor;
    } while (cursor);

    const seen = { state: 'LIVE', payment: 'pi_1', amount: 2500, currency: 'EUR', silent: false };
    expect(records).toEqual([
      { ...seen, kind: 'CAPTURE', reference: 'pi_1', legId: 'leg', operationId: '', at: 3000 },
      { ...seen, kind: 'REFUND', reference: 're_1', legId: '', operationId: 'op', at: 2000 },
      { ...seen, kind: 'CLAWBACK', reference: 'du_1', legId: '', operationId: '', at: 2000 },
    ]);
    const query = { created: { gte: 1, lt: 10 }, limit: 100 };
    const expand = ['data.latest_charge'];
    expect(calls).toEqual([
      ['listIntents', { ...query, expand }],
      ['listIntents', { ...query, expand, starting_after: 'pi_2' }],
      ['listRefunds', query],
      ['listDisputes', query],
    ]);
  });

  test.for<[string, string, object, object[]]>([
    ['intents', 'requires_capture', charged, [{ kind: 'HOLD', state: 'LIVE', amount: 6000 }]],
    [
      'intents',
      'requires_capture',
      { ...charged, amount_received: 2500 },
      [
        { kind: 'CAPTURE', amount: 2500 },
        { kind: 'HOLD', state: 'LIVE', amount: 3500 },
      ],
    ],
    ['intents', 'canceled', { ...charged, canceled_at: 7 }, [{ kind: 'HOLD', state: 'UNDONE', at: 7000 }]],
    ['intents', 'canceled', { latest_charge: { created: 3, status: 'failed' } }, []],
    ['intents', 'canceled', { latest_charge: null }, []],
    ['refunds', 'pending', {}, [{ state: 'PENDING' }]],
    ['refunds', 'failed', { currency: 'isk' }, [{ state: 'UNDONE', amount: 25, currency: 'ISK' }]],
    ['disputes', 'won', {}, [{ state: 'UNDONE' }]],
    ['disputes', 'warning_needs_response', {}, []],
  ])('%s: %s (%#)', async ([cursor, status, fields, records]) => {
    expect(await given(page([listed('id', status, fields)])).stripe.list(window, cursor)).toMatchObject({ records });
  });

  test('refuses a strange cursor, and a page that it cannot read or follow', async () => {
    expect(await given().stripe.list(window, 'other')).toMatchObject({ code: 'invalid_cursor' });
    expect(await given(page([{ id: 'pi_1' }])).stripe.list(window, undefined)).toMatchObject(UNKNOWN);
    expect(await given(page([], true)).stripe.list(window, undefined)).toMatchObject(UNKNOWN);
  });
});
