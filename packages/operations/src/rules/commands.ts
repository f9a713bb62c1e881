/** What the session, and operators through it, ask of a leg. */
import type { Action } from '@legato/contracts/leg';
import type { Draft } from './draft.ts';
import { collects, isOpen, isUnsent, lastAttemptAt, owed, stuckRelease } from './ledger.ts';
import type { Leg, Operation } from './leg.ts';
import { wantLookUp } from './misgivings.ts';
import { resendUntil } from './remedy.ts';
import { applyVerdict, endHold } from './verdicts.ts';

type Resolve = Extract<Action, { $case: 'resolve' }>['value'];

export function obey(draft: Draft, action: Action): void {
  const { leg } = draft;
  switch (action.$case) {
    case 'start':
      return draft.note('request', `Collect ${draft.money(action.value.amount)} through ${action.value.account}`);
    case 'capture':
      draft.note('request', `Capture ${draft.money(action.value.amount)}`);
      if (leg.intent === 'collect') leg.intent = 'capture';
      leg.amount = Math.min(leg.amount, action.value.amount);
      return;
    case 'reduce':
      draft.note('request', `Keep only ${draft.money(action.value.amount)}`);
      leg.amount = Math.min(leg.amount, action.value.amount);
      return;
    case 'undo':
      draft.note('request', 'Keep nothing');
      leg.intent = 'undo';
      for (const operation of leg.operations) if (isOpen(operation) && collects(operation)) operation.dueAt = draft.now;
      return;
    case 'confirm':
      return confirm(draft, action.value.details);
    case 'refund':
      draft.note('request', `Refund ${draft.money(action.value.amount)}`);
      return void draft.repay('REFUND', action.value.amount, { id: action.value.refundId });
    case 'retry':
      draft.note('request', `${action.value.operator} asks for a retry`);
      return retry(draft);
    case 'resolve':
      draft.note('request', `${action.value.operator} resolves: ${action.value.note}`);
      return action.value.operationId
        ? resolveOperation(draft, action.value)
        : settleOutside(draft, action.value.amount);
  }
}

/** Once the leg is to be undone, what has not been sent never is. A preparation moves no money, so it is just left. */
export function dropUnsent(draft: Draft): void {
  const { leg } = draft;
  if (leg.intent !== 'undo') return;
  for (const operation of leg.operations) {
    if (!collects(operation) || !isOpen(operation)) continue;
    if (operation.kind === 'PREPARE' || isUnsent(leg, operation)) draft.close(operation, 'NOT_EXECUTED', 'canceled');
  }
}

function confirm(draft: Draft, details: Readonly<Record<string, string>>): void {
  draft.note('request', 'The buyer is back from the action');
  const operation = draft.leg.operations.find(({ action }) => action !== undefined);
  if (!operation) return;
  if (draft.policy.canResume) operation.details = details;
  else operation.needsLookUp = wantLookUp(draft);
  operation.tries = 0;
  operation.dueAt = draft.now;
}

/** The last attempt at each thing that the leg owes. */
function failedAttempts(leg: Leg): Operation[] {
  const failed = leg.repayments.filter(({ status }) => status === 'FAILED');
  return [...failed.map((repayment) => lastAttemptAt(leg, repayment)), stuckRelease(leg)].filter(
    (operation) => operation !== undefined,
  );
}

function retry(draft: Draft): void {
  const { leg, policy, now } = draft;
  for (const attempt of failedAttempts(leg)) {
    if (!isOpen(attempt)) {
      const { amount } = leg.repayments.find(({ id }) => id === attempt.repaymentId) ?? attempt;
      draft.begin(attempt.kind, amount, attempt.repaymentId);
    } else if (now < resendUntil(attempt, policy)) {
      attempt.sendsLeft = policy.patientAttempts;
      attempt.escalated = false;
      attempt.tries = 0;
      attempt.dueAt = now;
    } else {
      draft.note('rejected', `${attempt.kind} ${attempt.id} may have taken effect, and its key is no longer safe`);
    }
  }
  draft.show();
}

function settleOutside(draft: Draft, amount: number): void {
  const { leg } = draft;
  if (amount !== owed(leg)) {
    return draft.note('rejected', `${draft.money(amount)} was settled, but ${draft.money(owed(leg))} is owed by now`);
  }
  for (const attempt of failedAttempts(leg)) {
    const repayment = leg.repayments.find(({ id }) => id === attempt.repaymentId);
    if (isOpen(attempt) && !isUnsent(leg, attempt))
      draft.note('rejected', `${attempt.kind} ${attempt.id} may have taken effect: resolve it first`);
    else if (repayment) repayment.settledOutside = true;
    else endHold(draft);
  }
}

function resolveOperation(draft: Draft, { operationId, succeeded, providerReference, amount }: Resolve): void {
  const { leg } = draft;
  const operation = leg.operations.find(({ id }) => id === operationId);
  if (!operation?.escalated) return draft.note('rejected', `Operation ${operationId} is not waiting for an operator`);
  if (succeeded && leg.call?.type === 'reverse' && leg.call.operationId === operationId) {
    return draft.note('rejected', `Operation ${operationId} is being reversed right now: ask the provider again`);
  }
  // The operator's word is newer than what was kept back during a reversal, and it ends that reversal.
  leg.early = leg.early.filter((report) => report.about !== 'operation' || report.operationId !== operationId);
  if (succeeded && operation.reversal) operation.reversal = 'refused';
  const confirmed = { minorUnits: amount || operation.amount, currency: leg.order.currency };
  const verdict = { result: 'succeeded', reference: providerReference || undefined, amount: confirmed } as const;
  if (succeeded) applyVerdict(draft, operation, verdict, { firstHand: true });
  else draft.close(operation, 'NOT_EXECUTED', 'no_answer');
  draft.announce('UPDATED');
}
