/** What a verdict on one operation does to it and to the books, if the leg has no objection. */
import type { Money } from '@legato/money';
import { adjustsHold } from '@legato/money/books';
import type { FailureReason, Pending, Refused, Succeeded, Verdict } from '../provider.ts';
import {
  canAskAbout,
  cannotBook,
  isBeingReversed,
  keptForLater,
  setUnbooked,
  type Source,
  wantLookUp,
} from './deferring.ts';
import type { Draft } from './draft.ts';
import { authorized, endHold, holdAtLeast, learnOfHold } from './holds.ts';
import type { Operation } from './leg.ts';
import { hasSucceeded, isOpen, statusOf } from './phase.ts';
import { retryAt } from './remedy.ts';

export function applyVerdict(draft: Draft, operation: Operation, verdict: Verdict, source: Source): void {
  const { kind, id: operationId } = operation;
  const report = { about: 'operation', kind, operationId, verdict } as const;
  const objection = objectionTo(draft, operation, verdict, source);
  if (objection) {
    draft.note('objection', kind, operationId, verdict.result, objection.why);
    // An open operation is in doubt already.
    if (objection.is === 'misfit' && !isOpen(operation)) cannotBook(draft, report, operationId, source);
    else if (objection.is !== 'stale' && !source.firstHand) wantLookUp(draft);
    return;
  }
  if (source.firstHand) setUnbooked(draft, operationId, undefined);
  if (verdict.result === 'succeeded') {
    if (isBeingReversed(draft, operation)) return void keptForLater(draft, report, true);
    keepIds(draft, verdict);
    if (hasSucceeded(operation)) return fillIn(draft, operation, verdict, source);
  } else if (verdict.result === 'refused' && !isOpen(operation) && !hasSucceeded(operation)) {
    return confirmFailure(draft, operation, verdict, source);
  }

  operation.reportedAt = source.at ?? operation.reportedAt;
  operation.reference = verdict.reference ?? operation.reference;
  if (kind !== 'REFUND') draft.leg.reference ??= verdict.reference;
  if (verdict.result === 'succeeded') succeed(draft, operation, verdict, source);
  else if (verdict.result === 'refused') refuse(draft, operation, verdict, source);
  else pend(draft, operation, verdict, source);
}

interface Objection {
  readonly why: string;
  /** `stale` is merely old. With a `conflict`, the provider and Legato may really disagree. A `misfit` is for other money. */
  readonly is: 'stale' | 'conflict' | 'misfit';
}

function objectionTo(draft: Draft, operation: Operation, verdict: Verdict, source: Source): Objection | undefined {
  const { kind, phase } = operation;
  const stale = (why: string): Objection => ({ why, is: 'stale' });
  const conflict = (why: string): Objection => ({ why, is: 'conflict' });

  if (verdict.result !== 'refused' && verdict.amount && !amountFits(draft, operation, verdict.amount, source)) {
    return {
      is: 'misfit',
      why: `for ${verdict.amount.minorUnits} ${verdict.amount.currency} instead of ${operation.amount}`,
    };
  }
  if (verdict.result === 'pending' && (phase.is === 'REVERSING' || phase.is === 'IRREVERSIBLE'))
    return stale('it is being reversed');
  if (isOpen(operation)) return undefined;
  if (verdict.result === 'pending') return stale(`it is already ${statusOf(operation)}`);
  if (hasSucceeded(operation) === (verdict.result === 'succeeded')) return undefined;

  // From here on, the report would overturn a final status.
  if (source.at !== undefined && source.at < operation.reportedAt) return stale('a newer report says otherwise');
  if (verdict.result === 'refused') return kind === 'REFUND' ? undefined : conflict('it has succeeded');
  if ((kind === 'AUTHORIZE' || adjustsHold(operation)) && draft.leg.holdEnded) return stale('its hold has ended since');
  if (source.firstHand) return undefined;
  if (phase.is === 'REVERSED') return conflict('it was reversed');
  return canAskAbout(draft, kind) ? conflict(`it is ${statusOf(operation)}`) : undefined;
}

/** Another amount is accepted from a direct reply, or when the provider cannot be asked again. The leg gives it back. */
function amountFits({ leg, policy }: Draft, operation: Operation, amount: Money, source: Source): boolean {
  if (amount.currency !== leg.order.currency) return false;
  if (amount.minorUnits === operation.amount) return true;
  // A provider may show an authorization as it is now, raised.
  const isRaisedTo = (one: Operation): boolean => one.kind === 'INCREMENT' && one.amount === amount.minorUnits;
  if (operation.kind === 'AUTHORIZE' && leg.operations.some(isRaisedTo)) return true;
  const isBest = source.firstHand || !policy.lookUp;
  return isBest && operation.kind !== 'REFUND' && !hasSucceeded(operation) && amount.minorUnits > 0;
}

function keepIds(draft: Draft, { aliases = [], savedPaymentMethod }: Succeeded): void {
  const { leg } = draft;
  const fresh = aliases.filter((alias) => !leg.aliases?.includes(alias));
  if (fresh.length > 0) leg.aliases = [...(leg.aliases ?? []), ...fresh];
  if (!savedPaymentMethod || leg.savedPaymentMethod || leg.erased) return;
  leg.savedPaymentMethod = savedPaymentMethod;
  draft.show();
}

function succeed(draft: Draft, operation: Operation, verdict: Succeeded, { at: providerAt }: Source): void {
  const { leg } = draft;
  const { stillHeld = 0, overruled, ofCapture } = verdict;
  const wasAwaited = isOpen(operation);
  const amount = (operation.amount = verdict.amount?.minorUnits ?? operation.amount);
  const facts = {
    operationId: operation.id,
    reference: operation.reference,
    promiseId: operation.promiseId,
    providerAt,
  };
  draft.enter(operation, { is: 'SUCCEEDED', reason: overruled });
  switch (operation.kind) {
    case 'AUTHORIZE':
    case 'INCREMENT':
      learnOfHold(draft, operation, verdict);
      draft.book('HOLD', amount - authorized(leg), facts);
      // Once the session has been told that it failed, the share stays as it is.
      if (operation.kind === 'INCREMENT' && wasAwaited && leg.status === 'HELD') leg.amount = amount;
      if (leg.holdEnded) endHold(draft);
      return;
    case 'RENEW':
      return learnOfHold(draft, operation, verdict);
    case 'CAPTURE':
      holdAtLeast(draft, amount + (operation.keepsHold ? 0 : stillHeld));
      draft.book('CAPTURE', amount, facts);
      if (!operation.keepsHold && !draft.policy.captureKeepsRest)
        draft.book('RELEASE', draft.balances.held - stillHeld, facts);
      return;
    case 'RELEASE':
      return endHold(draft, facts);
    case 'DEBIT':
    case 'REFUND':
      if (ofCapture) operation.captureId ??= leg.operations.find(({ reference }) => reference === ofCapture)?.id;
      return draft.book(operation.kind, amount, facts);
    case 'PREPARE':
      return;
  }
}

/** Adds what a success lacked when it was first heard of, as from an operator: its reference, and what is still held. */
function fillIn(draft: Draft, operation: Operation, verdict: Succeeded, { firstHand, at = 0 }: Source): void {
  const { leg } = draft;
  const { reference, stillHeld } = verdict;
  // Where nobody can be asked, only this date keeps an older failure from overturning a refund that was retried.
  if (!canAskAbout(draft, operation.kind)) operation.reportedAt = Math.max(operation.reportedAt, at);
  if (reference && !operation.reference) {
    operation.reference = reference;
    draft.show();
  }
  // A webhook may have told of the hold, but not of its deadline.
  if (firstHand && operation.kind === 'AUTHORIZE' && leg.status === 'HELD' && !leg.operations.some(adjustsHold)) {
    const before = JSON.stringify([leg.captureBefore, leg.holdLacks]);
    learnOfHold(draft, operation, verdict);
    if (before !== JSON.stringify([leg.captureBefore, leg.holdLacks])) draft.show();
  }
  if (!firstHand || operation.kind !== 'CAPTURE' || operation.keepsHold) return;
  if (stillHeld === 0) endHold(draft);
  else if (stillHeld && !leg.holdEnded) holdAtLeast(draft, stillHeld);
}

function refuse(
  draft: Draft,
  operation: Operation,
  { reason, code, mayBeRetriedUntil: until = 0 }: Refused,
  source: Source,
): void {
  const { id: operationId, kind, amount, reference, promiseId } = operation;
  const refund = hasSucceeded(operation) && draft.leg.movements.findLast((one) => one.operationId === operationId);
  if (refund)
    draft.book('REFUND_FAILED', amount, {
      operationId,
      reference,
      promiseId,
      reverses: refund.number,
      providerAt: source.at,
    });
  operation.code = code ?? operation.code;
  if (kind === 'REFUND' && until > draft.now) draft.enter(operation, { is: 'MAY_BE_RETRIED', reason, until });
  else if (isOpen(operation)) fail(draft, operation, 'REFUSED', reason);
  else draft.enter(operation, { is: 'REFUSED', reason });
}

/** Where nobody can be asked, only the date of a failure keeps an older success from overturning it. */
function confirmFailure(draft: Draft, operation: Operation, verdict: Refused, source: Source): void {
  const { at = 0 } = source;
  if (canAskAbout(draft, operation.kind) || at <= operation.reportedAt) return;
  operation.reportedAt = at;
  if (operation.kind === 'REFUND' && (verdict.mayBeRetriedUntil ?? 0) > draft.now && operation.phase.is !== 'REVERSED')
    refuse(draft, operation, verdict, source);
}

/** A refund or release often fails because of something done at the provider, so a look-up decides what is owed. */
export function fail(
  draft: Draft,
  operation: Operation,
  endsAs: 'REFUSED' | 'NOT_EXECUTED',
  reason: FailureReason,
): void {
  const isChecked = (operation.kind === 'REFUND' || operation.kind === 'RELEASE') && wantLookUp(draft);
  draft.enter(operation, isChecked ? { is: 'CHECKING', endsAs, reason } : { is: endsAs, reason });
}

function pend(draft: Draft, operation: Operation, verdict: Pending, { firstHand }: Source): void {
  const { actionUrl, actionForm, clientAction } = verdict;
  const before = operation.phase.is === 'PENDING' ? operation.phase : undefined;
  const action = actionUrl || clientAction ? { actionUrl, actionForm, clientAction } : undefined;
  const mayTakeMs = verdict.mayTakeMs ?? before?.mayTakeMs;
  const isNews =
    mayTakeMs !== before?.mayTakeMs || (firstHand && JSON.stringify(action) !== JSON.stringify(before?.action));
  if (before && !isNews) return;
  draft.enter(operation, { is: 'PENDING', action, mayTakeMs });
  operation.tries = 0;
  operation.dueAt = retryAt(operation, draft.policy, draft.now);
  if (action) draft.announce('ACTION_REQUIRED');
}

export function reversed(draft: Draft, operation: Operation): void {
  if (operation.kind !== 'REFUND') draft.leg.holdEnded = true;
  draft.enter(operation, { is: 'REVERSED', reason: operation.phase.reason });
}
