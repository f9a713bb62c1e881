import { OperationOutcome } from '@legato/contracts/session-service';
import { expect, it } from 'vitest';
import { evidenceOn, proposalFrom } from './evidence.ts';

const { SUCCEEDED, NOT_EXECUTED } = OperationOutcome;
const line = (kind: string, reference: string) => ({
  id: `${kind}-${reference}`,
  kind,
  reference,
  movement: '',
  bookedAt: 0,
});
const [debit, other, credit] = [line('capture', 'T1'), line('capture', 'T2'), line('refund', 'T1')];

it.each([
  ['nothing without a line', 'DEBIT', 'UNKNOWN', [], [], undefined],
  ["nothing from another payment's refund", 'DEBIT', 'UNKNOWN', [credit], [], undefined],
  ['a success from its line', 'DEBIT', 'UNKNOWN', [debit], [NOT_EXECUTED], { outcome: SUCCEEDED, reference: 'T1' }],
  [
    'no reference from two lines',
    'DEBIT',
    'UNKNOWN',
    [debit, other],
    [NOT_EXECUTED, NOT_EXECUTED],
    { outcome: SUCCEEDED, reference: '' },
  ],
  [
    'no effect from a line and its reversal',
    'DEBIT',
    'UNKNOWN',
    [debit, credit],
    [SUCCEEDED],
    { outcome: NOT_EXECUTED, reference: '' },
  ],
  ['nothing while a reversal may have landed', 'AUTHORIZE', 'REVERSING', [], [SUCCEEDED], undefined],
  [
    'nothing from a line that a reversal may have undone',
    'DEBIT',
    'REVERSING',
    [debit],
    [NOT_EXECUTED, SUCCEEDED],
    undefined,
  ],
  [
    'a refund from its own line alone',
    'REFUND',
    'UNKNOWN',
    [other, credit],
    [NOT_EXECUTED],
    { outcome: SUCCEEDED, reference: 'T1' },
  ],
])('proposes %s', async (_, kind, is, lines, against, proposal) => {
  const evidence = await evidenceOn(
    async () => lines,
    { currency: 'EUR' } as never,
    { id: 'leg', tender: { account: 'issuer' } } as never,
    { kind, phase: { is }, amount: 4000, createdAt: 0 } as never,
  );
  expect(evidence.map((one) => one.against)).toEqual(against);
  expect(proposalFrom(evidence)).toEqual(proposal);
});
