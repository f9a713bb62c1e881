import { expect, it } from 'vitest';
import { readPayment } from './replies.ts';

const reply = (status: number, body: unknown) => ({ kind: 'reply', status, body }) as const;

it.for([
  [401, { errorCode: '000' }, { result: 'not_executed', retry: true }],
  [503, { errorCode: '703' }, { result: 'not_executed', retry: true }],
  [422, { errorCode: '803' }, { result: 'not_executed', reason: 'invalid_payment_method', retry: false }],
  [422, { errorCode: '704' }, { result: 'unknown' }],
  [500, { errorCode: '903' }, { result: 'unknown' }],
  [400, undefined, { result: 'unknown' }],
  [200, { resultCode: 'Authorised' }, { result: 'unknown' }],
  [200, { resultCode: 'Received' }, { result: 'pending' }],
  [
    200,
    { resultCode: 'Refused', refusalReason: 'FRAUD', refusalReasonCode: '20' },
    { reason: 'fraud_suspected', code: '20' },
  ],
] as const)('reads %i %j', ([status, body, outcome]) => {
  expect(readPayment(reply(status, body))).toMatchObject(outcome);
});

it("does not take another payment's result for this one's", () => {
  const answer = reply(200, { resultCode: 'Authorised', pspReference: 'PAY', merchantReference: 'theirs' });
  expect(readPayment(answer, 'ours')).toEqual({ result: 'unknown', code: 'another_payment' });
  expect(readPayment(answer, 'theirs')).toMatchObject({ result: 'succeeded', reference: 'PAY' });
});
