/** What a verdict on one operation does to it, if the leg has no objection. */
import type { Money } from '@legato/money';
import type { FailureReason, Pending, Refused, Succeeded, Verdict } from '../provider.ts';
import type { Draft } from './draft.ts';
import { hasFailed, isOpen, isUnsent, latest, taken } from './ledger.ts';
import type { Operation } from './leg.ts';
import { canAskAbout, challenge, isBeingReversed, keptForLater, type Source, wantLookUp } from './misgivings.ts';
import { retryAt } from './remedy.ts';

export function applyVerdict(draft: Draft, operation: Operation, verdict: Verdict, source: Source): void {
  const objection = objectionTo(draft, operation, verdict, source);
  if (objection) {
    const text = `${operation.kind} ${operation.id} is reported ${verdict.result}, but ${objection.text}`;
    return objection.aboutMoney ? challenge(draft, text, source) : draft.note('rejected', text);
  }
  if (verdict.result === 'succeeded' && verdict.savedPaymentMethod && !draft.leg.savedPaymentMethod) {
    draft.leg.savedPaymentMethod = verdict.savedPaymentMethod;
    draft.note('report', 'The payment method is saved');
    draft.show();
  }
  if (!isOpen(operation) && (operation.status === 'SUCCEEDED') === (verdict.result === 'succeeded')) {
    if (verdict.result === 'refused') dateFailure(draft, operation, source);
    return verdict.result === 'succeeded' && source.firstHand ? fillIn(draft, operation, verdict) : undefined;
  }
  if (verdict.result === 'succeeded' && isBeingReversed(draft, operation)) {
    const { kind, id: operationId } = operation;
    return void keptForLater(draft, { about: 'operation', kind, operationId, verdict }, true);
  }

  operation.reportedAt = source.at ?? operation.reportedAt;
  operation.reference = verdict.reference ?? operation.reference;
  if (operation.kind !== 'REFUND') draft.leg.reference ??= verdict.reference;
  if (verdict.result === 'succeeded') succeed(draft, operation, verdict);
  else if (verdict.result === 'refused') refuse(draft, operation, verdict);
  else pend(draft, operation, verdict, source);
}

/** Where nobody can be asked, only the date of a failure keeps an older success from overturning it. */
function dateFailure(draft: Draft, operation: Operation, { at = 0 }: Source): void {
  if (canAskAbout(draft, operation.kind) || at <= operation.reportedAt) return;
  operation.reportedAt = at;
  draft.note('report', `${operation.kind} ${operation.id} is confirmed to have failed`);
}

/** A success may first be heard of without its reference or its remainder, as from an operator. And a remainder ends. */
function fillIn(draft: Draft, operation: Operation, { reference, stillHeld }: Succeeded): void {
  const { leg } = draft;
  if (reference && !operation.reference) {
    operation.reference = reference;
    draft.note('report', `${operation.kind} ${operation.id} is ${reference} at the provider`);
    draft.show();
  }
  if (stillHeld === 0 && leg.remainder > 0) endHold(draft);
  if (!stillHeld || leg.remainder > 0 || leg.holdEnded) return;
  leg.remainder = stillHeld;
  draft.note('report', `${draft.money(stillHeld)} is still held`);
  draft.show();
}

interface Objection {
  readonly text: string;
  /** The provider and Legato may really disagree, so the provider is asked. Otherwise the report is merely old. */
  readonly aboutMoney: boolean;
}

function objectionTo(draft: Draft, operation: Operation, verdict: Verdict, source: Source): Objection | undefined {
  const { leg } = draft;
  const stale = (text: string): Objection => ({ text, aboutMoney: false });
  const conflict = (text: string): Objection => ({ text, aboutMoney: true });

  if (verdict.result !== 'refused' && verdict.amount && !amountFits(draft, operation, verdict.amount, source)) {
    return conflict(`for ${verdict.amount.minorUnits} ${verdict.amount.currency} instead of ${operation.amount}`);
  }
  if (isOpen(operation)) {
    return isBeingReversed(draft, operation) && verdict.result === 'pending'
      ? stale('it is being reversed')
      : undefined;
  }
  if (verdict.result === 'pending') return stale(`it is already ${operation.status}`);
  if ((operation.status === 'SUCCEEDED') === (verdict.result === 'succeeded')) return undefined;

  // From here on, the report would overturn a final status.
  if (source.at !== undefined && source.at < operation.reportedAt) return stale('a newer report says otherwise');
  if (verdict.result === 'refused') return operation.kind === 'REFUND' ? undefined : conflict('it has succeeded');
  if (operation.kind === 'AUTHORIZE' && leg.holdEnded) return stale('its hold has ended since');
  if (source.firstHand) return undefined;
  if (operation.status === 'REVERSED') return conflict('it was reversed');
  return canAskAbout(draft, operation.kind) ? conflict(`it is ${operation.status}`) : undefined;
}

/** The best word to be had that a payment was for another amount is the truth, and the leg gives that amount back. */
function amountFits({ leg, policy }: Draft, operation: Operation, amount: Money, source: Source): boolean {
  if (amount.currency !== leg.order.currency) return false;
  if (amount.minorUnits === operation.amount) return true;
  const isBest = source.firstHand || !policy.lookUp;
  return isBest && operation.kind !== 'REFUND' && operation.status !== 'SUCCEEDED' && amount.minorUnits > 0;
}

function succeed(
  draft: Draft,
  operation: Operation,
  { amount, holdEndsAt = Infinity, stillHeld = 0, overruled }: Succeeded,
): void {
  const { leg, policy } = draft;
  if (operation.kind === 'REFUND' && hasFailed(operation)) separateIfSuperseded(draft, operation);
  operation.amount = amount?.minorUnits ?? operation.amount;
  draft.close(operation, 'SUCCEEDED', overruled);
  if (operation.kind === 'AUTHORIZE') {
    leg.captureBefore = Math.min(operation.sentAt + policy.holdMs, holdEndsAt - policy.landingMs);
  } else if (operation.kind === 'CAPTURE') {
    leg.remainder = stillHeld;
  } else if (operation.kind === 'RELEASE') {
    endHold(draft);
  }
}

/** A refund given up for lost has gone through after all. If it has been made good since, the buyer has both. */
function separateIfSuperseded(draft: Draft, operation: Operation): void {
  const { leg } = draft;
  const repayment = leg.repayments.find(({ id }) => id === operation.repaymentId);
  const others = leg.operations.filter((other) => other !== operation && other.repaymentId === operation.repaymentId);
  for (const other of others) if (isUnsent(leg, other)) draft.close(other, 'NOT_EXECUTED', 'exceeds_refundable');
  const retried = !others.every(hasFailed);
  if (
    repayment &&
    (retried || repayment.settledOutside || repayment.status === 'REJECTED' || repayment.amount !== operation.amount)
  ) {
    operation.repaymentId = draft.repay(repayment.purpose, operation.amount, { external: true }).id;
  }
}

function refuse(draft: Draft, operation: Operation, { reason, code }: Refused): void {
  operation.code = code ?? operation.code;
  if (isOpen(operation)) fail(draft, operation, 'REFUSED', reason);
  else draft.close(operation, 'REFUSED', reason);
}

/** A refund or release often fails because of something done at the provider, so a look-up decides what is owed. */
export function fail(
  draft: Draft,
  operation: Operation,
  status: 'REFUSED' | 'NOT_EXECUTED',
  reason: FailureReason,
): void {
  draft.close(operation, status, reason);
  if (operation.kind === 'REFUND' || operation.kind === 'RELEASE') operation.needsLookUp = wantLookUp(draft);
}

function pend(draft: Draft, operation: Operation, verdict: Pending, { firstHand }: Source): void {
  const { actionUrl, actionForm, clientAction, mayTakeMs } = verdict;
  const action = actionUrl || clientAction ? { actionUrl, actionForm, clientAction } : undefined;
  const isSame =
    JSON.stringify(action) === JSON.stringify(operation.action) &&
    (mayTakeMs ?? operation.mayTakeMs) === operation.mayTakeMs;
  if (operation.status === 'PENDING' && (isSame || !firstHand)) return;
  operation.mayTakeMs = mayTakeMs ?? operation.mayTakeMs;
  draft.note('transition', `${operation.kind} ${operation.id}: PENDING${action ? ', waiting for the buyer' : ''}`);
  operation.status = 'PENDING';
  operation.action = action;
  operation.needsLookUp = operation.escalated = false;
  operation.tries = 0;
  operation.dueAt = retryAt(operation, draft.policy, draft.now);
  if (action) draft.announce('ACTION_REQUIRED');
  else draft.show();
}

export function endHold(draft: Draft): void {
  const { leg } = draft;
  if (taken(leg) > 0 ? leg.remainder === 0 : leg.holdEnded) return;
  leg.holdEnded = true;
  leg.remainder = 0;
  draft.note('report', 'No hold is left');
  draft.show();
  // An open capture is left alone: only its own outcome says whether it came in time.
  for (const operation of leg.operations.filter(isOpen)) {
    if (operation.kind === 'AUTHORIZE') draft.close(operation, 'REVERSED', operation.reason ?? 'hold_expired');
    else if (operation.kind === 'RELEASE') draft.close(operation, 'SUCCEEDED');
  }
  if ((leg.status === 'HOLD_FAILED' || leg.status === 'RELEASED') && latest(leg, 'RELEASE')) {
    draft.announce('LATE_MONEY_RETURNED');
  }
}

export function reversed(draft: Draft, operation: Operation): void {
  if (operation.kind !== 'REFUND') draft.leg.holdEnded = true;
  draft.close(operation, 'REVERSED', operation.reason);
}
