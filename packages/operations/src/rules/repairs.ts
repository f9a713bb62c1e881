/** What an operator can do about each kind of trouble: money that is owed, in doubt, or still held. */
import type { Resolve } from '@legato/contracts/leg';
import { owesRollback } from '@legato/money/balances';
import { NEW_CARD } from '@legato/money/books';
import { unexplainedBalance } from './card-balance.ts';
import { ruleOnClawback } from './clawbacks.ts';
import { setUnbooked } from './deferring.ts';
import type { Draft } from './draft.ts';
import { beginRefund } from './giving-back.ts';
import { adoptAs } from './guard.ts';
import { endHold } from './holds.ts';
import type { Operation, Unbooked } from './leg.ts';
import { hasSucceeded, isOpen, isUnsent, latest, operationIn } from './phase.ts';
import { resendUntil } from './remedy.ts';
import { applyVerdict } from './verdicts.ts';

const OPERATOR = { firstHand: true };

/** What certainly failed gets a new operation. What is in doubt is only ever sent again under its own key. */
export function retry(draft: Draft): void {
  const { leg, policy, now, balances } = draft;
  for (const { status, due, promise } of balances.promises)
    if (status === 'FAILED') beginRefund(draft, due, promise.id);
  const release = latest(leg, 'RELEASE');
  if (balances.stillHeld > 0 && release && !isOpen(release)) draft.begin('RELEASE', balances.held);

  for (const operation of leg.operations) {
    const { id, kind, phase } = operation;
    if (!phase.escalated || (kind !== 'REFUND' && kind !== 'RELEASE')) continue;
    if (phase.is === 'PENDING' || now >= resendUntil(operation, policy)) {
      draft.note('key_unsafe', kind, id);
    } else {
      draft.enter(operation, { ...phase, escalated: false });
      Object.assign(operation, { sendsLeft: policy.patientAttempts, tries: 0, dueAt: now });
    }
  }
  draft.show();
}

export function resolve(draft: Draft, word: Resolve): void {
  const { leg, balances } = draft;
  const { operationId: id } = word;
  if (!id) return settle(draft, word);
  const unbooked = leg.unbooked.find((one) => one.id === id);
  const operation = operationIn(leg, id);
  if (unbooked) ruleOn(draft, unbooked, word);
  else if (operation && balances.questions.includes(id)) stateOutcome(draft, operation, word);
  else return draft.note('not_in_doubt', id);
  draft.announce('UPDATED');
}

/** A debt is paid by other means, or by another leg; or, where nothing is owed, a hold was voided at the provider. */
function settle(draft: Draft, { amount, moveToLegId: toLegId, replaceCard }: Resolve): void {
  const { leg } = draft;
  const { owed, stillHeld, promises } = draft.balances;
  const release = latest(leg, 'RELEASE');
  const open = toLegId || replaceCard ? owed : owed || stillHeld;
  if (amount !== open || (toLegId && owesRollback(draft.balances))) return draft.note('owed_differs', amount, open);
  for (const { due, promise } of promises.filter(({ status }) => status === 'FAILED')) {
    if (toLegId) draft.moveDebt({ promiseId: promise.id, amount: due, toLegId });
    else draft.book('PAID_OUTSIDE', due, { promiseId: promise.id, reference: replaceCard ? NEW_CARD : undefined });
  }
  if (owed > 0 || stillHeld === 0 || !release) return;
  if (isOpen(release) && !isUnsent(leg, release)) draft.note('key_unsafe', release.kind, release.id);
  else endHold(draft);
}

function stateOutcome(draft: Draft, operation: Operation, { succeeded, providerReference, amount }: Resolve): void {
  const { leg } = draft;
  const { id, phase } = operation;
  if (succeeded && leg.call?.type === 'reverse' && leg.call.operationId === id) return draft.note('being_reversed', id);
  const isAdopted = (other: Operation): boolean =>
    other.kind === operation.kind && other.sends === 0 && other.reference === providerReference;
  if (succeeded && leg.operations.some(isAdopted)) return draft.note('booked_already', id, providerReference);
  // The operator's word is newer than what was kept back during a reversal, and it ends that reversal.
  leg.early = leg.early.filter((report) => report.about !== 'operation' || report.operationId !== id);
  if (!succeeded) {
    const reason =
      phase.is === 'MAY_BE_RETRIED'
        ? phase.reason
        : isOpen(operation) || phase.is === 'PRESUMED'
          ? 'no_answer'
          : 'provider_refused';
    return draft.enter(operation, { is: 'NOT_EXECUTED', reason });
  }
  if (phase.is === 'REVERSING') draft.enter(operation, { is: 'IRREVERSIBLE' });
  const confirmed = { minorUnits: amount || operation.amount, currency: leg.order.currency };
  applyVerdict(
    draft,
    operation,
    { result: 'succeeded', reference: providerReference || undefined, amount: confirmed },
    OPERATOR,
  );
}

/** The operator says how much the report really moved, in the payment's currency. */
function ruleOn(draft: Draft, { id, report, stake }: Unbooked, word: Resolve): void {
  const { leg } = draft;
  const minorUnits = word.succeeded ? word.amount || stake : 0;
  if (report.about === 'clawback') return ruleOnClawback(draft, id, minorUnits);
  if (report.about !== 'balance') leg.ruledOn = [...(leg.ruledOn ?? []), id];
  // What one refund leaves unexplained may be another, so it stays in doubt until it is ruled on too.
  else if (minorUnits === 0) leg.explainedBalance = (leg.explainedBalance ?? 0) + unexplainedBalance(leg);
  setUnbooked(draft, id, undefined);
  if (minorUnits === 0) return;

  const { kind = 'REFUND', verdict: told } = report.about === 'operation' ? report : {};
  const reference = told?.reference ?? (word.providerReference || undefined);
  const verdict = { result: 'succeeded', reference, amount: { minorUnits, currency: leg.order.currency } } as const;
  const operation = operationIn(leg, id);
  if (operation && !hasSucceeded(operation)) operation.amount = minorUnits;
  if (operation) return applyVerdict(draft, operation, verdict, OPERATOR);
  adoptAs(draft, { kind, verdict }, minorUnits, OPERATOR);
  // A repeat of the report now finds the operation that it became.
  leg.ruledOn = [...(leg.ruledOn ?? []), leg.operations.at(-1)?.id ?? id];
}
