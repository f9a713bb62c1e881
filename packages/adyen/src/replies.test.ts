import { expect, it } from 'vitest';
import { readDetails, readPayment } from './replies.ts';

const reply = (status: number, body: unknown) => ({ kind: 'reply', status, body }) as const;

it.for([
  [401, { errorCode: '000' }, { result: 'not_executed', retry: true }],
  [503, { errorCode: '703' }, { result: 'not_executed', retry: true }],
  [422, { errorCode: '803' }, { result: 'not_executed', reason: 'invalid_payment_method', retry: false }],
  [422, { errorCode: '704' }, { result: 'unknown' }],
  [500, { errorCode: '903' }, { result: 'unknown' }],
  [500, { errorCode: '905' }, { result: 'not_executed', reason: 'invalid_payment_method', retry: false }],
  [500, { errorCode: '905_1' }, { result: 'not_executed', reason: 'invalid_payment_method', retry: false }],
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
  const paid = { resultCode: 'Authorised', pspReference: 'PAY' };
  const useless = { result: 'not_executed', code: 'another_payment', retry: false };
  const answer = reply(200, { ...paid, merchantReference: 'theirs' });
  expect(readDetails(answer, 'ours')).toMatchObject(useless);
  expect(readDetails(reply(200, paid), 'ours')).toMatchObject(useless);
  expect(readDetails(answer, 'theirs')).toMatchObject({ result: 'succeeded', reference: 'PAY' });
});

it('fails at once on an action that the checkout cannot show', () => {
  const action = { type: 'threeDS2', subtype: 'challenge', token: 'abc' };
  const answer = reply(200, { resultCode: 'ChallengeShopper', action });
  expect(readPayment(answer)).toMatchObject({ result: 'refused', reason: 'action_unavailable' });
  expect(readPayment(answer, { nativeActions: true })).toEqual({
    result: 'pending',
    clientAction: JSON.stringify(action),
  });
});
