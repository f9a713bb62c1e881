/** What may be done about an unfinished operation. The choice rests on the provider's abilities alone. */
import { backoff, DAY, jitter } from '@legato/machine';
import { stuckRelease } from './ledger.ts';
import type { Leg, Operation } from './leg.ts';
import { LEASE_MARGIN_MS, type Policy } from './policy.ts';

export type Remedy = 'send' | 'resume' | 'reverse' | 'lookUp' | 'presume' | 'escalate' | 'wait';

/** The share of a key's retention that is trusted. The rest allows for clocks that differ. */
const TRUSTED_RETENTION = 0.9;

const REPEATABLE_MS = 365 * DAY;

export function leaseMs(policy: Policy): number {
  return policy.timeoutMs + LEASE_MARGIN_MS;
}

/** The last moment for a resend: even if it lands as late as it can, the provider must still remember the key. */
export function resendUntil(operation: Operation, policy: Policy): number {
  if (policy.repeatable?.includes(operation.kind)) return operation.sentAt + REPEATABLE_MS;
  const windowMs = Math.floor(policy.keyRetentionMs * TRUSTED_RETENTION) - leaseMs(policy) - policy.landingMs;
  return windowMs > 0 && operation.reversal === undefined ? operation.sentAt + windowMs : 0;
}

/**
 * A provider that cannot be asked may drop a hold without a word. Repeating a failed release is then the only way to
 * learn that nothing is owed any more.
 */
export function releaseToRepeat(leg: Leg, policy: Policy): Operation | undefined {
  return !policy.lookUp && policy.repeatable?.includes('RELEASE') ? stuckRelease(leg) : undefined;
}

const startsPayment = ({ kind }: Operation): boolean => kind === 'AUTHORIZE' || kind === 'DEBIT';

/** When an unknown debit counts as rejected, on a rail with a clock of its own. */
function silentUntil(operation: Operation, { lookUp }: Policy): number {
  const clock = operation.kind === 'DEBIT' ? lookUp?.railClock : undefined;
  return clock ? operation.sentAt + clock.ms + clock.enquiryMs : Infinity;
}

export function canReverse(operation: Operation, policy: Policy, now: number): boolean {
  const { reverse } = policy;
  return (
    reverse !== undefined &&
    reverse.kinds.includes(operation.kind) &&
    operation.reversal !== 'refused' &&
    now + leaseMs(policy) < operation.sentAt + reverse.windowMs
  );
}

/** When a pending operation has taken too long. */
export function pendingUntil(operation: Operation, policy: Policy): number {
  return operation.sentAt + (operation.mayTakeMs ?? (startsPayment(operation) ? policy.actionMs : policy.pendingMs));
}

export function remedyFor(leg: Leg, operation: Operation, policy: Policy, now: number): Remedy {
  if (operation.status === 'SENDING') return 'send';

  const unknown = operation.status === 'UNKNOWN';
  const canResend = unknown && operation.sendsLeft > 0 && now < resendUntil(operation, policy);
  const overdue = unknown
    ? (!canResend && !policy.lookUp) || now >= operation.sentAt + policy.normalMs
    : now >= pendingUntil(operation, policy);
  const unwanted = overdue || (leg.intent === 'undo' && startsPayment(operation)) || operation.reversal === 'asked';

  // The provider may replay a stored error for as long as it keeps the key, so asking comes before resending.
  if (operation.needsLookUp) return 'lookUp';
  if (unknown && now >= silentUntil(operation, policy)) return 'presume';
  // The reversal goes on, but a provider that never acknowledges it must not keep the order for the whole window.
  if (operation.reversal === 'asked' && !operation.escalated && now >= operation.sentAt + policy.pendingMs)
    return 'escalate';
  if (unwanted && canReverse(operation, policy, now)) return 'reverse';
  if (canResend) return 'send';
  if (overdue && !operation.escalated) return 'escalate';
  if (operation.details && !overdue) return 'resume';
  return policy.lookUp ? 'lookUp' : 'wait';
}

/** When to work on an operation again after a call that did not finish it. */
export function retryAt(operation: Operation, policy: Policy, now: number): number {
  const polling = operation.status === 'PENDING' && !operation.details && operation.reversal !== 'asked';
  const firstMs = polling ? policy.pollMs : policy.retryDelayMs;
  const at = now + jitter(backoff(operation.tries, firstMs, policy.maxDelayMs), operation.id);
  if (operation.status === 'SENDING') return at;
  // Something changes at these times, so no delay runs past them.
  const turningPoints =
    operation.status === 'PENDING'
      ? [pendingUntil(operation, policy)]
      : [operation.landsBy, operation.sentAt + policy.normalMs, silentUntil(operation, policy)];
  const notBefore = operation.status === 'UNKNOWN' ? operation.sentAt + (policy.lookUp?.railClock?.ms ?? 0) : 0;
  return Math.max(notBefore, Math.min(at, ...turningPoints.filter((point) => point > now)));
}
