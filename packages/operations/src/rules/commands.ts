/** What the session asks of a leg. */
import type { Action } from '@legato/contracts/leg';
import { adjustsHold } from '@legato/money/books';
import type { Draft } from './draft.ts';
import { promiseRefund } from './giving-back.ts';
import { resumeAction } from './guard.ts';
import { raise } from './holds.ts';
import { collects, isOpen, isUnsent } from './phase.ts';
import { resolve, retry } from './repairs.ts';

export function obey(draft: Draft, action: Action): void {
  const { leg, policy } = draft;
  switch (action.$case) {
    case 'start':
      return draft.note('start', action.value.amount, action.value.account);
    case 'capturePart':
      leg.captureTotal = action.value.amount;
      return draft.note('capture_part', action.value.amount);
    case 'capture':
    case 'reduce':
      if (action.$case === 'capture' && leg.intent === 'collect') leg.intent = 'capture';
      leg.amount = Math.min(leg.amount, action.value.amount);
      return draft.note(action.$case, action.value.amount);
    case 'raise':
      draft.note('raise', action.value.amount);
      return raise(draft, action.value.amount);
    case 'renew':
      draft.note('renew');
      if (leg.status === 'HELD') draft.begin('RENEW', draft.balances.held);
      return;
    case 'undo':
      leg.intent = 'undo';
      leg.checkAfterCall = undefined;
      for (const operation of leg.operations) if (isOpen(operation) && collects(operation)) operation.dueAt = draft.now;
      return draft.note('undo');
    case 'confirm':
      draft.note('confirm');
      return resumeAction(draft, action.value.details);
    case 'check':
      if (policy.lookUp || policy.readsBalance) leg.checkAfterCall = leg.calls;
      return draft.note('check');
    case 'refund':
      draft.note('refund', action.value.amount);
      return promiseRefund(draft, action.value);
    case 'retry':
      draft.note('retry', action.value.operator);
      return retry(draft);
    case 'resolve':
      draft.note('resolve', action.value.operator, action.value.note);
      return resolve(draft, action.value);
  }
}

/** What is no longer wanted, and has not been sent, never is. A preparation moves no money, so it is just left. */
export function dropUnsent(draft: Draft): void {
  const { leg } = draft;
  for (const operation of leg.operations) {
    const isUnwanted = adjustsHold(operation) ? leg.status !== 'HELD' : collects(operation) && leg.intent === 'undo';
    if (!isUnwanted || !isOpen(operation)) continue;
    if (operation.kind === 'PREPARE' || isUnsent(leg, operation))
      draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'canceled' });
  }
}
