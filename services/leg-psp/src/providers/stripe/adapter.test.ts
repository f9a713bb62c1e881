import type { Answer } from '@legato/platform/http-client';
import { describe, expect, test } from 'vitest';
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
};
const request = { operationId: 'op', amount: eur(2500), payment };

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
    captureIntent: call('captureIntent'),
    cancelIntent: call('cancelIntent'),
    retrieveIntent: call('retrieveIntent'),
    createRefund: call('createRefund'),
    listRefunds: call('listRefunds'),
    listDisputes: call('listDisputes'),
  });
  return { stripe, calls };
}

type VerbName = 'prepare' | 'authorize' | 'capture' | 'release' | 'reverse' | 'refund';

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
    expect(await given(answer).stripe[verb](request)).toMatchObject(outcome);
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
  expect(await stripe[verb](request)).toMatchObject(outcome);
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

test('a payment with no intent holds nothing', async () => {
  const unprepared = { ...request, payment: { ...payment, reference: undefined } };
  const { stripe, calls } = given();
  expect(await stripe.authorize(unprepared)).toMatchObject({ result: 'not_executed' });
  expect(await stripe.reverse(unprepared)).toEqual({ result: 'succeeded' });
  expect(await stripe.lookUp(unprepared.payment)).toEqual({ result: 'found', reports: [] });
  expect(calls).toEqual([]);
});

describe('lookUp', () => {
  const operation = (kind: string, verdict: object) => ({ about: 'operation', kind, verdict });
  const PAID = [
    operation('AUTHORIZE', { result: 'succeeded', amount: eur(6000) }),
    operation('CAPTURE', { result: 'succeeded', amount: eur(2500) }),
  ];
  const DISPUTED = intent('succeeded', { amount_received: 2500, latest_charge: { disputed: true } });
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
    expect(await stripe.lookUp(payment)).toMatchObject({ result: 'found', reports });
    expect(calls).toHaveLength(answers.length);
  });

  test('reads every page of refunds, and reports the oldest first', async () => {
    const newest = refund('pending', { id: 're_2', ...OURS });
    const { stripe, calls } = given(CAPTURED, page([newest], true), page([refund('succeeded')]));
    expect(await stripe.lookUp(payment)).toMatchObject({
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
    expect(await given(...answers).stripe.lookUp(payment)).toMatchObject(finding);
  });
});
