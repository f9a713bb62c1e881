/** Gives back whatever the session does not want, whenever it is learnt of: refunds, rollbacks, excess, late money. */
import type { RefundStatus, TransitionKind } from '@legato/contracts/leg';
import type { Draft } from './draft.ts';
import { hasFailed, held, isGivenUp, isOut, isUnsent, lastAttemptAt, latest, surplus, unclaimed } from './ledger.ts';
import type { Leg, Repayment } from './leg.ts';

/** Brings each repayment's status in line with its operations. */
export function reviewRepayments(draft: Draft): void {
  const { leg } = draft;
  if (leg.repayments.length === 0) return;
  rejectWhatIsNotThere(draft);
  for (const repayment of leg.repayments) {
    if (repayment.status !== 'REJECTED') setStatus(draft, repayment, statusOf(leg, repayment));
  }
}

export function startGivingBack(draft: Draft): void {
  const { leg, policy } = draft;
  if ((isOut(leg) || leg.remainder > 0) && lacksRelease(leg)) draft.begin('RELEASE', held(leg));
  const amount = surplus(leg);
  if (amount > 0) draft.repay(isOut(leg) ? 'LATE' : leg.intent === 'undo' ? 'CANCEL' : 'EXCESS', amount);

  if (policy.refundsAwaitSettlement && !leg.settled) return;
  for (const repayment of leg.repayments) {
    if (repayment.status === 'PENDING' && !lastAttemptAt(leg, repayment)) {
      draft.begin('REFUND', repayment.amount, repayment.id);
    }
  }
}

/** A release of the whole hold fails if part was captured meanwhile. What is left then needs one of its own. */
function lacksRelease(leg: Leg): boolean {
  const release = latest(leg, 'RELEASE');
  return held(leg) > 0 && (!release || (hasFailed(release) && release.amount > held(leg)));
}

function statusOf(leg: Leg, repayment: Repayment): RefundStatus {
  const attempts = leg.operations.filter(({ repaymentId }) => repaymentId === repayment.id);
  if (repayment.settledOutside || attempts.some(({ status }) => status === 'SUCCEEDED')) return 'SUCCEEDED';
  const last = attempts.at(-1);
  return last && isGivenUp(last) ? 'FAILED' : 'PENDING';
}

/**
 * The refund cap. A dispute or a dashboard refund may have taken the money that a repayment counted on, so the
 * newest ones that certainly have not moved anything are dropped until the rest fit. They are not owed.
 */
function rejectWhatIsNotThere(draft: Draft): void {
  const { leg } = draft;
  for (const repayment of leg.repayments.toReversed()) {
    if (unclaimed(leg) >= 0) return;
    if (repayment.status === 'REJECTED' || statusOf(leg, repayment) === 'SUCCEEDED') continue;
    const attempt = lastAttemptAt(leg, repayment);
    if (attempt && isUnsent(leg, attempt)) draft.close(attempt, 'NOT_EXECUTED', 'exceeds_refundable');
    if (attempt && !hasFailed(attempt)) continue;
    const fits = repayment.amount + unclaimed(leg);
    if (repayment.status === 'FAILED' && fits > 0) lessen(draft, repayment, fits);
    else setStatus(draft, repayment, 'REJECTED');
  }
}

/** Part of a debt has reached the buyer another way. The rest is still owed. */
function lessen(draft: Draft, repayment: Repayment, amount: number): void {
  repayment.amount = amount;
  draft.note('transition', `${repayment.purpose} ${repayment.id}: only ${draft.money(amount)} is still owed`);
  draft.announce('UPDATED', repayment.purpose === 'REFUND' ? repayment.id : '');
}

function setStatus(draft: Draft, repayment: Repayment, status: RefundStatus): void {
  if (repayment.status === status) return;
  repayment.status = status;
  draft.note('transition', `${repayment.purpose} ${repayment.id} of ${draft.money(repayment.amount)}: ${status}`);
  draft.announce(newsOf(repayment), repayment.purpose === 'REFUND' ? repayment.id : '');
}

function newsOf({ purpose, status }: Repayment): TransitionKind {
  if (status === 'PENDING') return 'UPDATED';
  if (purpose === 'REFUND') return status === 'SUCCEEDED' ? 'REFUND_SUCCEEDED' : 'REFUND_FAILED';
  if (status === 'FAILED') return 'CANCEL_FAILED';
  return purpose === 'LATE' && status === 'SUCCEEDED' ? 'LATE_MONEY_RETURNED' : 'UPDATED';
}
