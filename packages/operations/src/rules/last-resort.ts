/** When Legato will give up on an open operation, for a person. It plays the retries through with no answer coming. */
import { operationNoun } from '@legato/contracts/plain-words';
import type { Leg } from './leg.ts';
import { isOpen } from './phase.ts';
import { type Policy, policyFor } from './policy.ts';
import { pendingUntil, type Remedy, remedyFor, retryAt } from './remedy.ts';

const MAX_STEPS = 1000;

const ENDINGS: Readonly<Partial<Record<Remedy, string>>> = {
  reverse: 'reverse the $',
  presume: 'count the $ as rejected',
  escalate: 'hand the $ to an operator',
  fail: 'count the $ as failed',
};

/** Undefined where nothing is open, an operator has it already, or the end is too far off to tell. */
export function lastResortOf(leg: Leg, accountPolicy: Policy, now: number): { text: string; at: number } | undefined {
  const open = leg.operations.find((one) => isOpen(one) && !one.phase.escalated);
  if (!open) return undefined;
  const policy = policyFor(leg, accountPolicy);
  const operation = { ...open };
  const { is } = operation.phase;
  let at = Math.max(now, operation.dueAt);
  if (is === 'REVERSING') at = Math.max(at, operation.sentAt + policy.pendingMs);
  if (is === 'PENDING') at = Math.max(at, pendingUntil(operation, policy));

  for (let step = 0; step < MAX_STEPS; step++) {
    const remedy = remedyFor(leg, operation, policy, at);
    if (remedy === 'send') operation.sendsLeft--;
    const ending = ENDINGS[is === 'SENDING' && operation.sendsLeft <= 0 ? 'fail' : remedy];
    if (ending) return { at, text: ending.replace('$', operationNoun(operation.kind)) };
    operation.lastCall = remedy === 'lookUp' ? remedy : 'send';
    operation.tries++;
    at = remedy === 'wait' ? Math.max(at, pendingUntil(operation, policy)) : retryAt(operation, policy, at);
  }
  return undefined;
}
