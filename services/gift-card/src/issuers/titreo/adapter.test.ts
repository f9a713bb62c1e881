import type { Answer, JsonCall } from '@legato/platform/http-client';
import { describe, expect, test } from 'vitest';
import { createTitreo } from './adapter.ts';

const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });
const card = { number: '6035000000000001', pin: '4321', reference: undefined };
const payment = {
  legId: 'leg',
  sessionId: 'session',
  orderReference: 'order',
  amount: eur(4000),
  tender: card,
  reference: 'T1',
  startedAt: 0,
  operations: [],
};
const request = { operationId: 'op', mayStillLand: false, amount: eur(1500), payment };

const http = (status: number): Answer => ({ kind: 'reply', status, body: undefined });
const coded = (code: number, fields = {}): Answer => ({ kind: 'reply', status: 200, body: { code, ...fields } });
const cardIn = (dataPrint: string, balance: number) => coded(0, { dataPrint, balance, currency: 'EUR' });
const REFUSED = coded(-39, { message: 'PAIEMENT REFUSE' });
const LOST: Answer = { kind: 'lost', code: 'timeout' };

/** An adapter whose calls get these answers, in order. */
function given(...answers: Answer[]) {
  const calls: JsonCall[] = [];
  return { calls, titreo: createTitreo(async (call) => answers[calls.push(call) - 1]!) };
}

test.for<[string, Answer, object]>([
  ['active', cardIn('ACTIVE', 900), { result: 'found', state: 'active', balance: eur(900) }],
  ['expired', cardIn('EXPIREE', 900), { result: 'found', state: 'expired', balance: eur(900) }],
  ['wrong number or PIN', coded(-12), { result: 'not_found' }],
  ['an unlisted code', REFUSED, { result: 'unknown', code: '-39' }],
  ['a balance in major units', cardIn('ACTIVE', 9.5), { result: 'unknown', code: 'unreadable_reply' }],
])('read: %s', async ([, answer, reading]) => {
  const { titreo, calls } = given(answer);
  expect(await titreo.read(card)).toEqual(reading);
  expect(calls).toEqual([{ method: 'POST', path: '/api/Card/Read', params: { cardNumber: card.number, pin: '4321' } }]);
});

describe.for([
  ['debit', 'POST', {}],
  ['refund', 'DELETE', { transactionId: 'T1' }],
] as const)('%s', ([verb, method, more]) => {
  test('succeeds', async () => {
    const { titreo, calls } = given(coded(0, { transactionId: 'T2' }));
    expect(await titreo[verb](request)).toEqual({ result: 'succeeded', reference: 'T2' });
    const params = { cardNumber: card.number, pin: '4321', amount: 1500, currency: 'EUR', reference: 'op', ...more };
    expect(calls).toEqual([{ method, path: '/api/Card', params }]);
  });

  test.for<[string, Answer[], object]>([
    ['not sent', [{ kind: 'not_sent', code: 'ECONNREFUSED' }], { result: 'not_executed', retry: true }],
    ['401', [http(401)], { result: 'not_executed', retry: true }],
    ['429', [http(429)], { result: 'not_executed', retry: true }],
    ['lost', [LOST], { result: 'unknown', code: 'timeout' }],
    ['400', [http(400)], { result: 'unknown', code: 'http_400' }],
    ['not JSON', [http(200)], { result: 'unknown' }],
    ['no transaction id', [coded(0)], { result: 'unknown' }],
    ['an unlisted code', [coded(-7)], { result: 'unknown', code: '-7' }],
    ['a code that could be a PIN', [coded(4321)], { result: 'unknown', code: 'unlisted_code' }],
    ['expired', [REFUSED, cardIn('EXPIREE', 0)], { result: 'refused', reason: 'card_expired', code: '-39' }],
    [
      'refused for no visible cause',
      [REFUSED, cardIn('ACTIVE', 1500)],
      { result: 'refused', reason: 'provider_refused' },
    ],
    ['refused, card unread', [REFUSED, LOST], { result: 'refused', reason: 'provider_refused' }],
  ])('%s', async ([, answers, outcome]) => {
    const { titreo, calls } = given(...answers);
    expect(await titreo[verb](request)).toMatchObject(outcome);
    expect(calls).toHaveLength(answers.length);
  });
});

test.for<['debit' | 'refund', string, Answer[], object]>([
  ['debit', 'a low balance', [REFUSED, cardIn('ACTIVE', 1499)], { result: 'refused', reason: 'insufficient_funds' }],
  ['refund', 'a low balance', [REFUSED, cardIn('ACTIVE', 0)], { result: 'refused', reason: 'provider_refused' }],
  ['debit', 'a wrong PIN', [coded(-12)], { result: 'refused', reason: 'invalid_payment_method' }],
  ['refund', 'a wrong PIN', [coded(-12)], { result: 'unknown' }],
])('%s with %s', async ([verb, , answers, outcome]) => {
  expect(await given(...answers).titreo[verb](request)).toMatchObject(outcome);
});

test('nothing is credited without a debit', async () => {
  const outcome = await given().titreo.refund({ ...request, payment: { ...payment, reference: undefined } });
  expect(outcome).toMatchObject({ result: 'not_executed', retry: false });
});
