import { expect, it } from 'vitest';
import type { Clawback, Leg } from './leg.ts';
import { DEFAULT_TIMING, type Policy } from './policy.ts';
import { nextStep } from './schedule.ts';

const policy = { ...DEFAULT_TIMING, lookUp: {} } as Policy;

it.each<[Clawback['state'], string | undefined]>([
  ['OPEN', 'poll'],
  ['WON', undefined],
  ['LOST', undefined],
])('with a dispute that is %s, the next step is %s, since the webhook of its end may be lost', (state, step) => {
  const clawbacks = [{ kind: 'DISPUTE', state } as Clawback];
  const atRest = { operations: [], transitions: [], createdAt: 0, lookedAt: 0, lookUpFailures: 0 };
  const leg = { ...atRest, id: 'leg_1', status: 'CAPTURED', clawbacks } as Partial<Leg> as Leg;
  expect(nextStep(leg, policy)?.input.type).toBe(step);
});
