/** What is unfinished about a leg, and when that stops being normal. Only the leg's owner knows its rail's pace. */
import type { Concern, StuckKind } from '@legato/contracts/leg';
import type { Balances } from '@legato/money/balances';
import { awaitsAttempt } from './giving-back.ts';
import type { Leg } from './leg.ts';
import { isOpen, latest, operationIn } from './phase.ts';
import type { Policy } from './policy.ts';
import { pendingUntil } from './remedy.ts';

/** The most urgent first. A leg has each kind at most once. */
export function concernsOf(leg: Leg, balances: Balances, policy: Policy): Concern[] {
  return [
    owing(leg, balances),
    asking(leg, balances, policy),
    holding(leg, balances, policy),
    awaitingSettlement(leg, balances, policy),
  ].filter((one) => one !== undefined);
}

function concern(kind: StuckKind, amount: number, since: number, normalMs = 0): Concern {
  return { kind, amount, since, overdueAt: since + normalMs };
}

function owing(leg: Leg, { owed, promises }: Balances): Concern | undefined {
  const unpaid = promises.find(({ status }) => status === 'FAILED');
  // From the first attempt, so that a failed retry does not make the debt look new.
  const first = unpaid && leg.operations.find(({ promiseId }) => promiseId === unpaid.promise.id);
  return first && concern('MONEY_OWED', owed, first.closedAt);
}

function asking(leg: Leg, { inDoubt, questions }: Balances, policy: Policy): Concern | undefined {
  const question = questions.find((id) => operationIn(leg, id)?.kind !== 'RELEASE');
  if (question) {
    const since = leg.unbooked.find(({ id }) => id === question)?.at ?? operationIn(leg, question)?.createdAt ?? 0;
    return concern('OUTCOME_UNKNOWN', inDoubt, since);
  }
  const operation = leg.operations.find(
    (one) => one.kind !== 'RELEASE' && (isOpen(one) || one.phase.is === 'CHECKING' || one.phase.is === 'PRESUMED'),
  );
  if (operation) {
    const { phase, amount, createdAt } = operation;
    const waitMs = phase.is === 'PENDING' ? pendingUntil(operation, policy) - createdAt : 0;
    // A send that gets no answer makes the operation UNKNOWN, so one that stays SENDING has had no effect.
    return concern(
      phase.is === 'SENDING' ? 'NOT_SENT' : 'OUTCOME_UNKNOWN',
      amount,
      createdAt,
      waitMs + policy.normalMs,
    );
  }
  const checkHasFailed = leg.checkAfterCall !== undefined && leg.lookUpFailures > 0;
  return checkHasFailed
    ? concern('OUTCOME_UNKNOWN', leg.amount, leg.transitions.at(-1)?.at ?? 0, policy.normalMs)
    : undefined;
}

function holding(leg: Leg, { held, stillHeld, taken }: Balances, policy: Policy): Concern | undefined {
  const capture = latest(leg, 'CAPTURE');
  if (held === 0 || (capture && isOpen(capture))) return undefined;
  const release = leg.operations.find(({ kind }) => kind === 'RELEASE');
  if (!release)
    return concern('NEVER_CAPTURED', held, (capture ?? latest(leg, 'AUTHORIZE'))?.closedAt ?? 0, policy.captureMs);
  if (stillHeld > 0) return concern('STILL_HELD', held, release.createdAt);
  const kind = taken > 0 ? 'REMAINDER_HELD' : leg.reason === 'hold_expired' ? 'HOLD_PAST_DEADLINE' : 'NEVER_CAPTURED';
  return concern(kind, held, release.createdAt, policy.normalMs);
}

function awaitingSettlement(leg: Leg, { promises }: Balances, policy: Policy): Concern | undefined {
  const waiting = promises.find((promise) => awaitsAttempt(leg, promise));
  return waiting && concern('MISSING_FROM_SETTLEMENT', waiting.due, leg.createdAt, policy.settlementMs);
}
