/** A leg's `next`: what it will do by itself, and when. */
import { operationNoun } from '@legato/contracts/plain-words';
import { backoff, DAY, earlier, jitter, type Next } from '@legato/machine';
import { balancesOf } from '@legato/money/balances';
import type { Leg, LegInput, Operation } from './leg.ts';
import { hasFailed, hasSucceeded, isCapturing, isOpen, operationIn } from './phase.ts';
import { type Policy, policyFor, RETIRED } from './policy.ts';
import { pendingUntil, releaseToRepeat, type Remedy, remedyFor } from './remedy.ts';

export function nextStep(leg: Leg, accountPolicy: Policy): Next<LegInput> | undefined {
  if (leg.call) return { at: leg.call.leaseUntil, input: { type: 'lease_over' } };

  const policy = policyFor(leg, accountPolicy);
  let next: Next<LegInput> | undefined;
  for (const operation of leg.operations) {
    const at = workAt(leg, operation, policy);
    if (at !== undefined) next = earlier(next, { at, input: { type: 'work', operationId: operation.id } });
  }
  if (leg.status === 'HELD' && leg.captureBefore !== undefined && !leg.operations.some(isCapturing)) {
    next = earlier(next, { at: leg.captureBefore, input: { type: 'hold_deadline' } });
  }
  const at = pollAt(leg, policy);
  return at === undefined ? next : earlier(next, { at, input: { type: 'poll' } });
}

function workAt(leg: Leg, operation: Operation, policy: Policy): number | undefined {
  const { phase, dueAt } = operation;
  if (!isOpen(operation)) return phase.is === 'MAY_BE_RETRIED' ? phase.until : undefined;
  if (remedyFor(leg, operation, policy, dueAt) !== 'wait') return dueAt;
  return phase.escalated ? undefined : pendingUntil(operation, policy);
}

/** Look-ups that no open operation asks for: on request, and ever more slowly while something could still change. */
function pollAt(leg: Leg, policy: Policy): number | undefined {
  const { lookUpFailures: failures, lookUpFailedAt: failedAt } = leg;
  const notBefore =
    failures === 0 ? 0 : failedAt + jitter(backoff(failures, policy.retryDelayMs, policy.maxDelayMs), leg.id);
  if (leg.checkAfterCall !== undefined && (policy.lookUp || policy.readsBalance)) return notBefore;
  // Nothing else would wake it when its account comes back.
  if (policy === RETIRED && leg.operations.some(isOpen)) return Math.max(failedAt, leg.createdAt) + policy.slowPollMs;
  if (!policy.lookUp) return releaseToRepeat(leg, policy) && slowPollAt(leg, policy, 7 * DAY);
  if (leg.lookUp === 'wanted' || leg.operations.some(({ phase }) => phase.is === 'PRESUMED')) return notBefore;

  const until = watchUntil(leg, policy);
  if (leg.lookedAt >= until) return undefined;
  return Math.max(notBefore, Math.min(slowPollAt(leg, policy, Infinity), until));
}

/** The longer a leg has not changed, the less often it is asked about. */
function slowPollAt(leg: Leg, policy: Policy, maxDelayMs: number): number {
  const changedAt = leg.transitions.at(-1)?.at ?? leg.createdAt;
  const from = Math.max(leg.lookedAt, changedAt);
  return from + jitter(Math.max(policy.slowPollMs, Math.min(3 * (from - changedAt), maxDelayMs)), leg.id);
}

function watchUntil(leg: Leg, { refundMayFailMs }: Policy): number {
  if (balancesOf(leg).held > 0 || leg.clawbacks.some(({ state }) => state === 'OPEN')) return Infinity;
  let until = 0;
  for (const operation of leg.operations) {
    const { kind, closedAt, recheckAt = 0 } = operation;
    if (kind === 'REFUND' && hasSucceeded(operation) && refundMayFailMs > 0)
      until = Math.max(until, closedAt + refundMayFailMs);
    else if (hasFailed(operation) && !leg.holdEnded) until = Math.max(until, recheckAt);
  }
  return until;
}

const REMEDIES: Readonly<Record<Remedy, string>> = {
  send: 'send the $',
  resume: "ask how the buyer's action ended",
  reverse: 'reverse the $',
  lookUp: 'ask the provider about the $',
  presume: 'count the $ as rejected, and go on asking',
  escalate: 'hand the $ to an operator',
  fail: 'count the $ as failed, since the provider no longer retries it',
  wait: 'stop waiting for word of the $',
};

/** The next step, for a person. */
export function describeNextStep(leg: Leg, policy: Policy): { readonly text: string; readonly at: number } | undefined {
  const next = nextStep(leg, policy);
  if (!next) return undefined;
  const { at, input } = next;
  const operation = input.type === 'work' ? operationIn(leg, input.operationId) : undefined;
  if (operation) {
    const remedy = remedyFor(leg, operation, policyFor(leg, policy), at);
    const text = REMEDIES[remedy].replace('$', operationNoun(operation.kind));
    return { at, text: remedy === 'send' && operation.sends > 0 ? `${text} again, under the same key` : text };
  }
  if (input.type === 'lease_over') return { at, text: 'stop waiting for the call that is under way' };
  if (input.type !== 'poll') return { at, text: 'release the hold, at its deadline' };
  return {
    at,
    text: policy.lookUp || policy.readsBalance ? 'ask the provider about the payment' : 'try the release again',
  };
}
