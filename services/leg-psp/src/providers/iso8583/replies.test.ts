import { expect, it } from 'vitest';
import { clearingFile, clearingOutcomes } from './clearing.ts';
import type { Fields } from './codec.ts';
import { adviceOutcome, releaseOutcome, paymentOutcome } from './replies.ts';

const amount = { minorUnits: 6000, currency: 'EUR' };
const reply = (fields: Fields) => ({ kind: 'reply', message: { mti: '0110', fields } }) as const;

it.for([{}, { 39: '68' }, { 39: '91' }, { 39: 'Z9' }, { 39: '10' }, { 39: '00', 49: '840' }] as Fields[])(
  'reads %j as neither an approval nor a refusal',
  (fields) => expect(paymentOutcome(reply(fields), amount, 'r').result).toBe('unknown'),
);

it('believes that a reversal has no original only once none can land', () => {
  expect(adviceOutcome(reply({ 39: '25' }), true).result).toBe('unknown');
  expect(adviceOutcome(reply({ 39: '25' }), false).result).toBe('succeeded');
});

it('writes a clearing file, and reads its acknowledgement by id', () => {
  const records = ['a', 'b', 'c'].map((id) => ({ id, type: 'REFUND', reference: '503404000001', amount }) as const);
  expect(clearingFile({ acquirerId: '1', merchantId: 'M', terminalId: 'T' }, records.slice(1))).toBe(
    'H,1,1,M,T\nD,b,REFUND,503404000001,6000,978\nD,c,REFUND,503404000001,6000,978\nT,2,12000\n',
  );
  const results = [
    { id: 'c', status: 'REJECTED', code: 'EXCEEDS_REFUNDABLE' },
    { id: 'a', status: 'ACCEPTED' },
  ];
  expect(clearingOutcomes({ kind: 'reply', status: 200, body: { records: results } }, records)).toMatchObject([
    { result: 'succeeded', reference: 'a' },
    { result: 'unknown' },
    { result: 'refused', reason: 'exceeds_refundable' },
  ]);
});

it('counts a hold that the host no longer has as released', () => {
  expect(releaseOutcome(reply({ 39: '25' })).result).toBe('succeeded');
  expect(releaseOutcome(reply({ 39: '05' })).result).toBe('refused');
});

it.each([
  [401, 'not_executed'],
  [408, 'unknown'],
  [409, 'unknown'],
])('reads a %i for a clearing file as %s', (status, result) => {
  const record = { id: 'a', type: 'PRESENTMENT', reference: 'r' } as Parameters<typeof clearingOutcomes>[1][number];
  expect(clearingOutcomes({ kind: 'reply', status, body: {} }, [record])).toMatchObject([{ result }]);
});
