/** A hold's movements: it ends in captures and a release, and the provider may tell of those in any order. */
import type { Movement } from '@legato/money/books';
import type { Draft } from './draft.ts';
import { isOpen, latest } from './phase.ts';

export function endHold(draft: Draft, facts?: Pick<Movement, 'reference' | 'operationId' | 'providerAt'>): void {
  const { leg } = draft;
  const { held, taken } = draft.balances;
  if (held === 0 && (taken > 0 || leg.holdEnded)) return;
  leg.holdEnded = true;
  draft.note('hold_ended');
  draft.book(
    'RELEASE',
    held,
    facts ?? { operationId: leg.operations.find((one) => one.kind === 'RELEASE' && isOpen(one))?.id },
  );
  draft.show();
  // An open capture is left alone: only its own outcome says whether it came in time.
  for (const operation of leg.operations.filter(isOpen)) {
    const { kind, phase } = operation;
    if (kind === 'AUTHORIZE') draft.enter(operation, { is: 'REVERSED', reason: phase.reason ?? 'hold_expired' });
    else if (kind === 'RELEASE') draft.enter(operation, { is: 'SUCCEEDED' });
  }
  if ((leg.status === 'HOLD_FAILED' || leg.status === 'RELEASED') && latest(leg, 'RELEASE')) {
    draft.announce('LATE_MONEY_RETURNED');
  }
}

/** The provider says that this much is held, or was when it captured. What was taken for released was not. */
export function holdAtLeast(draft: Draft, amount: number): void {
  const { movements } = draft.leg;
  const release = movements.findLast(({ kind }) => kind === 'RELEASE');
  if (release && !movements.some(({ reverses }) => reverses === release.number))
    draft.correct(release, Math.min(release.amount, amount - draft.balances.held));
  // Some providers let a capture exceed its hold.
  draft.book('HOLD', amount - draft.balances.held);
}
