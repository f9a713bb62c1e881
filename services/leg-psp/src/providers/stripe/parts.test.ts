import { expect, it } from 'vitest';
import { intent } from './objects.ts';
import { partReports } from './parts.ts';

const part = { kind: 'CAPTURE', amount: 3000, sentAt: 0, keepsHold: true } as const;
const OPERATIONS = [
  { ...part, id: 'first', reference: 'pi_1', inDoubt: false, succeeded: true },
  { ...part, id: 'second', reference: undefined, inDoubt: true },
];

it.for([
  ['requires_capture', 3000, []],
  ['requires_capture', 6000, ['second succeeded 3000']],
  ['succeeded', 3000, ['second hold_expired']],
  ['succeeded', 4000, ['second captured_elsewhere', 'pi_1:4000 succeeded 1000']],
  ['succeeded', 7000, ['second succeeded 3000', 'pi_1:7000 succeeded 1000']],
] as const)('shares out an intent that is %s with %i received', ([status, received, later]) => {
  const read = intent.parse({ id: 'pi_1', status, currency: 'eur', amount: 9000, amount_received: received });
  const told = partReports(read, OPERATIONS).map(({ operationId, verdict }) => {
    const what = verdict.result === 'refused' ? verdict.reason : `${verdict.result} ${verdict.amount?.minorUnits}`;
    return `${operationId ?? verdict.reference} ${what}`;
  });
  expect(told).toEqual(['first succeeded 3000', ...later]);
});
