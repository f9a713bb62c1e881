/** What may be done about an unfinished operation. The choice rests on the provider's abilities alone. */
import { backoff, DAY, jitter } from '@legato/machine';
import { balancesOf } from '@legato/money/balances';
import type { Leg, Operation } from './leg.ts';
import { isUnknown, latest } from './phase.ts';
import { leaseMs, type Policy } from './policy.ts';

export type Remedy = 'send' | 'resume' | 'reverse' | 'lookUp' | 'presume' | 'escalate' | 'wait' | 'fail';

/** The share of a key's retention that is trusted. The rest allows for clocks that differ. */
const TRUSTED_RETENTION = 0.9;

const REPEATABLE_MS = 365 * DAY;

/** The last moment for a resend: even if it lands as late as it can, the provider must still remember the key. */
export function resendUntil({ kind, phase, sentAt }: Operation, policy: Policy): number {
  if (policy.repeatable?.includes(kind)) return sentAt + REPEATABLE_MS;
  const windowMs = Math.floor(policy.keyRetentionMs * TRUSTED_RETENTION) - leaseMs(policy) - policy.landingMs;
  return windowMs > 0 && phase.is === 'UNKNOWN' ? sentAt + windowMs : 0;
}

/**
 * A provider that cannot be asked may drop a hold without a word. Repeating a failed release is then the only way to
 * learn that nothing is held any more.
 */
export function releaseToRepeat(leg: Leg, policy: Policy): Operation | undefined {
  const repeats = !policy.lookUp && policy.repeatable?.includes('RELEASE') && balancesOf(leg).stillHeld > 0;
  return repeats ? latest(leg, 'RELEASE') : undefined;
}

const startsPayment = ({ kind }: Operation): boolean => kind === 'AUTHORIZE' || kind === 'DEBIT';

/** When an unknown debit counts as rejected, on a rail with a clock of its own. */
function silentUntil({ kind, sentAt }: Operation, { lookUp }: Policy): number {
  const clock = kind === 'DEBIT' ? lookUp?.railClock : undefined;
  return clock ? sentAt + clock.ms + clock.enquiryMs : Infinity;
}

export function canReverse({ kind, phase, sentAt }: Operation, policy: Policy, now: number): boolean {
  const { kinds = [], windowMs = 0 } = policy.reverse ?? {};
  return kinds.includes(kind) && phase.is !== 'IRREVERSIBLE' && now + leaseMs(policy) < sentAt + windowMs;
}

/** When a pending operation has taken too long. */
export function pendingUntil(operation: Operation, policy: Policy): number {
  const { phase, sentAt } = operation;
  const mayTakeMs = phase.is === 'PENDING' ? phase.mayTakeMs : undefined;
  return sentAt + (mayTakeMs ?? (startsPayment(operation) ? policy.actionMs : policy.pendingMs));
}

export function remedyFor(leg: Leg, operation: Operation, policy: Policy, now: number): Remedy {
  const { kind, phase, sentAt, sendsLeft, lastCall } = operation;
  if (phase.is === 'MAY_BE_RETRIED') return 'fail';
  // An issuer with no keys and no cap would credit a card that has had its money back, so the card is read first.
  if (phase.is === 'SENDING')
    return kind === 'REFUND' && policy.readsBalance && lastCall !== 'lookUp' ? 'lookUp' : 'send';

  const unknown = isUnknown(operation);
  const canResend = phase.is === 'UNKNOWN' && sendsLeft > 0 && now < resendUntil(operation, policy);
  const overdue = unknown
    ? (!canResend && !policy.lookUp) || now >= sentAt + policy.normalMs
    : now >= pendingUntil(operation, policy);
  const unwanted = overdue || (leg.intent === 'undo' && startsPayment(operation)) || phase.is === 'REVERSING';

  // The provider may replay a stored error for as long as it keeps the key, so asking comes before resending.
  if (unknown && policy.lookUp && lastCall !== 'lookUp') return 'lookUp';
  if (phase.is === 'UNKNOWN' && now >= silentUntil(operation, policy)) return 'presume';
  // The reversal goes on, but a provider that never acknowledges it must not keep the order for the whole window.
  if (phase.is === 'REVERSING' && !phase.escalated && now >= sentAt + policy.pendingMs) return 'escalate';
  if (unwanted && canReverse(operation, policy, now)) return 'reverse';
  if (canResend) return 'send';
  if (overdue && !phase.escalated) return 'escalate';
  if (phase.is === 'PENDING' && phase.details && !overdue) return 'resume';
  return policy.lookUp ? 'lookUp' : 'wait';
}

/** When to work on an operation again after a call that did not finish it. */
export function retryAt(operation: Operation, policy: Policy, now: number): number {
  const { id, phase, tries, sentAt, landsBy } = operation;
  const firstMs = phase.is === 'PENDING' && !phase.details ? policy.pollMs : policy.retryDelayMs;
  const at = now + jitter(backoff(tries, firstMs, policy.maxDelayMs), id);
  if (phase.is === 'SENDING') return at;
  // Something changes at these times, so no delay runs past them.
  const turningPoints =
    phase.is === 'PENDING'
      ? [pendingUntil(operation, policy)]
      : [landsBy, sentAt + policy.normalMs, silentUntil(operation, policy)];
  const notBefore = phase.is === 'UNKNOWN' ? sentAt + (policy.lookUp?.railClock?.ms ?? 0) : 0;
  return Math.max(notBefore, Math.min(at, ...turningPoints.filter((point) => point > now)));
}
