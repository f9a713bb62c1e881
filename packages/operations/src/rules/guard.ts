/** The one gate for whatever a provider says, by reply, webhook, poll, reconciliation, replay or operator. */
import { isCaptured } from '@legato/contracts/leg';
import type { Money } from '@legato/money';
import type { FailureReason, Pending, Refused, Report, Succeeded, Verdict } from '../provider.ts';
import type { Draft } from './draft.ts';
import { hasFailed, isOpen, isUnsent, latest, refundedAtProvider, taken } from './ledger.ts';
import type { Clawback, Operation } from './leg.ts';
import { canReverse, retryAt } from './remedy.ts';

export interface Source {
  /** The answer to the leg's current call, or an operator's word: nothing that the leg knows is newer. */
  readonly firstHand: boolean;
  /** The provider's own time stamp. */
  readonly at?: number | undefined;
}

type OperationReport = Extract<Report, { about: 'operation' }>;

const MAX_EARLY_REPORTS = 50;

/** Applies a report, keeps it for later, or turns it down. Returns the operation that it is about, if any. */
export function admit(draft: Draft, report: Report, { firstHand }: Source): Operation | undefined {
  if (report.about === 'operation') return admitOperation(draft, report, { firstHand, at: report.at });
  admitFact(draft, report, firstHand);
  return undefined;
}

function admitFact(draft: Draft, report: Exclude<Report, OperationReport>, firstHand: boolean): void {
  const { leg } = draft;
  switch (report.about) {
    case 'hold_ended':
      return endHold(draft);
    case 'clawback':
      return admitClawback(draft, report, firstHand);
    case 'refunded_total':
      if (firstHand || report.amount.minorUnits === refundedAtProvider(leg)) return;
      return challenge(draft, `The provider's refunds add up to ${draft.money(report.amount.minorUnits)}`);
    case 'changed':
      draft.note('report', 'The provider says that the payment has changed');
      return void wantLookUp(draft);
    case 'action_done':
      return resumeAction(draft);
    case 'reversal':
      return admitReversal(draft, report);
    case 'settled':
      if (!leg.settled) draft.note('report', 'The capture has settled');
      leg.settled = true;
      return;
  }
}

function resumeAction(draft: Draft): void {
  const operation = draft.leg.operations.find(({ actionUrl }) => actionUrl !== undefined);
  if (!operation || operation.details || operation.reversal || !draft.policy.canResume) return;
  draft.note('report', 'The buyer has finished the action');
  operation.details = {};
  operation.dueAt = draft.now;
  draft.show();
}

function admitReversal(draft: Draft, { state, at }: Extract<Report, { about: 'reversal' }>): void {
  const operation = draft.leg.operations.find((candidate) => isOpen(candidate) && candidate.reversal !== undefined);
  if (!operation) return state === 'DONE' ? endHold(draft) : undefined;
  draft.note('report', `The reversal of ${operation.kind} ${operation.id} ended as ${state}`);
  if (state === 'DONE') reversed(draft, operation);
  else if (state === 'REFUSED') operation.reversal = 'refused';
  else if (at >= operation.landsBy) draft.close(operation, 'NOT_EXECUTED', operation.reason);
}

export function reversed(draft: Draft, operation: Operation): void {
  if (operation.kind !== 'REFUND') draft.leg.holdEnded = true;
  draft.close(operation, 'REVERSED', operation.reason);
}

/** Tries the reports that were early again. */
export function admitEarly(draft: Draft): void {
  const { leg } = draft;
  if (leg.early.length === 0) return;
  const ripe = leg.early.filter((report) => !isEarly(draft, report));
  leg.early = leg.early.filter((report) => !ripe.includes(report));
  for (const report of ripe) admit(draft, report, { firstHand: false });
}

function isEarly(draft: Draft, report: Report): boolean {
  const { leg } = draft;
  if (report.about !== 'operation') return taken(leg) === 0;
  if (report.kind === 'CAPTURE') return latest(leg, 'AUTHORIZE')?.status !== 'SUCCEEDED';
  if (leg.operations.some((operation) => isBeingReversed(draft, operation))) return true;
  if (report.kind !== 'REFUND') return false;
  // Where our id is not echoed, it may be a refund of ours whose reply is still to come.
  const mayBeOurs = (operation: Operation): boolean =>
    operation.kind === 'REFUND' && isOpen(operation) && !isUnsent(leg, operation) && !operation.reference;
  return taken(leg) === 0 || (report.operationId === undefined && leg.operations.some(mayBeOurs));
}

/** The reversal may have landed already, and would take the money away under a leg that counted on it. */
function isBeingReversed({ policy, now }: Draft, operation: Operation): boolean {
  return isOpen(operation) && operation.reversal === 'asked' && canReverse(operation, policy, now);
}

function keptForLater(draft: Draft, report: Report, firstHand: boolean): boolean {
  const { leg } = draft;
  if (!isEarly(draft, report)) return false;
  const copy = JSON.stringify(report);
  if (leg.early.some((kept) => JSON.stringify(kept) === copy)) return true;
  leg.early = [...leg.early.slice(1 - MAX_EARLY_REPORTS), report];
  draft.note('report', `Kept for later, as it came before what it follows from: ${copy}`);
  if (!firstHand) wantLookUp(draft);
  return true;
}

function admitOperation(draft: Draft, report: OperationReport, source: Source): Operation | undefined {
  const { kind, operationId, verdict } = report;
  const { leg } = draft;
  const operation =
    leg.operations.find(({ id }) => id === operationId) ??
    (kind === 'REFUND'
      ? leg.operations.find((other) => other.kind === kind && other.reference && other.reference === verdict.reference)
      : operationId === undefined
        ? latest(leg, kind)
        : undefined);
  if (operation) applyVerdict(draft, operation, verdict, source);
  else if (kind === 'REFUND' || kind === 'CAPTURE') adopt(draft, report, source);
  else if (kind === 'RELEASE' && verdict.result === 'succeeded') endHold(draft);
  else if (verdict.result === 'succeeded') challenge(draft, `An unknown ${kind} is reported to have succeeded`, source);
  return operation;
}

/** A refund or capture that matches nothing of ours was made at the provider. */
function adopt(draft: Draft, report: OperationReport, source: Source): void {
  const { leg } = draft;
  const { kind, verdict } = report;
  if (kind === 'CAPTURE' && verdict.result !== 'succeeded') return;
  if (keptForLater(draft, report, source.firstHand)) return;
  const { amount } = verdict;
  if (amount?.currency !== leg.order.currency || amount.minorUnits <= 0 || (kind === 'REFUND' && !verdict.reference)) {
    return challenge(
      draft,
      `A ${kind} made elsewhere is reported ${verdict.result}, without the facts to adopt it`,
      source,
    );
  }
  const tooLarge = verdict.result !== 'refused' && refundedAtProvider(leg) + amount.minorUnits > taken(leg);
  // Where nobody can be asked it stands: the refund of ours that it crowds out is about to be reported as failed.
  if (kind === 'REFUND' && tooLarge && !source.firstHand && draft.policy.canLookUp) {
    return challenge(draft, `Refund ${verdict.reference} of ${draft.money(amount.minorUnits)} exceeds what is left`);
  }
  draft.note('report', `Adopting a ${kind} made at the provider`);
  const purpose = isCaptured(leg.status) || leg.status === 'HELD' || leg.status === 'PENDING' ? 'REFUND' : 'LATE';
  const repayment = kind === 'REFUND' ? draft.repay(purpose, amount.minorUnits, { external: true }) : undefined;
  const operation = draft.begin(kind, amount.minorUnits, repayment?.id);
  operation.sentAt = draft.now;
  operation.sendsLeft = 0;
  applyVerdict(draft, operation, verdict, source);
}

export function applyVerdict(draft: Draft, operation: Operation, verdict: Verdict, source: Source): void {
  const objection = objectionTo(draft, operation, verdict, source);
  if (objection) {
    const text = `${operation.kind} ${operation.id} is reported ${verdict.result}, but ${objection.text}`;
    return objection.aboutMoney ? challenge(draft, text, source) : draft.note('rejected', text);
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
  if (draft.policy.canLookUp || at <= operation.reportedAt) return;
  operation.reportedAt = at;
  draft.note('report', `${operation.kind} ${operation.id} is confirmed to have failed`);
}

/** A success may first be heard of without its reference or its remainder, as from an operator. */
function fillIn(draft: Draft, operation: Operation, { reference, stillHeld = 0 }: Succeeded): void {
  const { leg } = draft;
  if (reference && !operation.reference) {
    operation.reference = reference;
    draft.note('report', `${operation.kind} ${operation.id} is ${reference} at the provider`);
    draft.show();
  }
  if (stillHeld === 0 || leg.remainder > 0 || leg.holdEnded) return;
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
  const { leg, policy } = draft;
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
  return policy.canLookUp ? conflict(`it is ${operation.status}`) : undefined;
}

/** The best word to be had that a payment was for another amount is the truth, and the leg gives that amount back. */
function amountFits({ leg, policy }: Draft, operation: Operation, amount: Money, source: Source): boolean {
  if (amount.currency !== leg.order.currency) return false;
  if (amount.minorUnits === operation.amount) return true;
  const isBest = source.firstHand || !policy.canLookUp;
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

function pend(draft: Draft, operation: Operation, { actionUrl }: Pending, { firstHand }: Source): void {
  if (operation.status === 'PENDING' && (actionUrl === operation.actionUrl || !firstHand)) return;
  draft.note('transition', `${operation.kind} ${operation.id}: PENDING${actionUrl ? ', waiting for the buyer' : ''}`);
  operation.status = 'PENDING';
  operation.actionUrl = actionUrl;
  operation.needsLookUp = operation.escalated = false;
  operation.tries = 0;
  operation.dueAt = retryAt(operation, draft.policy, draft.now);
  if (actionUrl) draft.announce('ACTION_REQUIRED');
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

function admitClawback(draft: Draft, report: Clawback, firstHand: boolean): void {
  const { leg } = draft;
  if (keptForLater(draft, report, firstHand)) return;
  const known = leg.clawbacks.find(({ kind, reference }) => kind === report.kind && reference === report.reference);
  const text = `${report.kind} ${report.reference} of ${draft.money(report.amount.minorUnits)} is ${report.state}`;
  const otherAmount = known !== undefined && known.amount.minorUnits !== report.amount.minorUnits;
  if (report.amount.currency !== leg.order.currency || (otherAmount && !firstHand)) {
    return challenge(draft, `${text}, which is another amount or currency`, { firstHand });
  }
  if (known?.state === report.state && !otherAmount) return;
  if (known && known.state !== 'OPEN' && !firstHand && (report.at ?? 0) <= (known.at ?? Infinity)) {
    return challenge(draft, `${text}, but it is already ${known.state}`);
  }
  leg.clawbacks = [...leg.clawbacks.filter((other) => other !== known), report];
  draft.note('report', text);
  draft.announce(report.kind === 'DISPUTE' ? 'DISPUTED' : 'CAPTURE_REVERSED');
}

/** Turns a report down and asks the provider, unless the provider has just been asked. */
function challenge(draft: Draft, text: string, source?: Source): void {
  draft.note('rejected', text);
  if (!source?.firstHand) wantLookUp(draft);
}

/** False where the provider cannot be asked. */
export function wantLookUp({ leg, policy }: Draft): boolean {
  leg.lookUpWanted ||= policy.canLookUp;
  return policy.canLookUp;
}
