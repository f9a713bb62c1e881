import { type Context, DAY, HOUR, NOTHING } from '@legato/machine';
import { expect, it } from 'vitest';
import { type Case, type CaseInput, caseMachine, type Finding } from './case.ts';

const FINDING: Finding = {
  account: 'stripe',
  subject: { type: 'unsettled', id: 'op_1' },
  kind: 'MISSING_FROM_SETTLEMENT',
  reference: 'pi_1',
  summary: 'No file has it.',
};

const found = (changes: Partial<Finding> = {}): CaseInput => ({
  type: 'found',
  finding: { ...FINDING, ...changes },
  owner: 'payments',
});
const decide = (state: Case | undefined, input: CaseInput, now = 0) =>
  caseMachine.decide(state, input, { now } as Context);

function after(state: Case | undefined, input: CaseInput, now = 0): Case {
  const decision = decide(state, input, now);
  if (decision.type !== 'change') throw new Error(`${input.type} changed nothing`);
  return decision.state;
}

it.for([
  { finding: { kind: 'REFUND_WITHOUT_CAPTURE' }, dueAt: 4 * HOUR },
  { finding: { kind: 'STATE_DIFFERS', family: 'NO_COUNTERPART' }, dueAt: DAY },
  { finding: {}, dueAt: 3 * DAY },
] as const)('becomes an incident after $dueAt ms, once', ({ finding, dueAt }) => {
  const open = after(undefined, found(finding));
  expect(caseMachine.next(open)).toEqual({ at: dueAt, input: { type: 'overdue' } });

  const incident = after(open, { type: 'overdue' }, dueAt);
  expect(incident.status).toBe('INCIDENT');
  expect(caseMachine.next(incident)).toBeUndefined();
  expect(decide(incident, found(finding))).toEqual(NOTHING);
  expect(after(incident, { type: 'agreed' }).status).toBe('AGREED');
});

it('keeps its due date when the difference changes', () => {
  expect(after(after(undefined, found()), found({ summary: 'Other' }), DAY)).toMatchObject({ dueAt: 3 * DAY });
});

it('stays resolved until the difference changes, and never escalates meanwhile', () => {
  const resolved = after(after(undefined, found()), { type: 'resolve', note: 'Claimed' });

  expect(caseMachine.next(resolved)).toBeUndefined();
  expect(decide(resolved, found())).toEqual(NOTHING);
  expect(after(resolved, found({ summary: 'Other' }), DAY)).toMatchObject({ status: 'OPEN', dueAt: 4 * DAY });
});

it('opens again, with its owner, when a difference comes back', () => {
  const assigned = after(after(undefined, found()), { type: 'assign', owner: 'finance' });

  expect(after(after(assigned, { type: 'agreed' }), found())).toMatchObject({ status: 'OPEN', owner: 'finance' });
});
