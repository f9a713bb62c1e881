/** What is done with a report that cannot be applied as it stands: it is kept for later, or the provider is asked. */
import type { OperationKind, Report } from '../provider.ts';
import type { Draft } from './draft.ts';
import { isOpen, isUnsent, latest, taken } from './ledger.ts';
import type { Operation } from './leg.ts';
import { canReverse } from './remedy.ts';

export interface Source {
  /** The answer to the leg's current call, or an operator's word: nothing that the leg knows is newer. */
  readonly firstHand: boolean;
  /** The provider's own time stamp. */
  readonly at?: number | undefined;
}

const MAX_EARLY_REPORTS = 50;

export function isEarly(draft: Draft, report: Report): boolean {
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
export function isBeingReversed({ policy, now }: Draft, operation: Operation): boolean {
  return isOpen(operation) && operation.reversal === 'asked' && canReverse(operation, policy, now);
}

export function keptForLater(draft: Draft, report: Report, firstHand: boolean): boolean {
  const { leg } = draft;
  if (!isEarly(draft, report)) return false;
  const copy = JSON.stringify(report);
  if (leg.early.some((kept) => JSON.stringify(kept) === copy)) return true;
  leg.early = [...leg.early.slice(1 - MAX_EARLY_REPORTS), report];
  draft.note('report', `Kept for later, as it came before what it follows from: ${copy}`);
  if (!firstHand) wantLookUp(draft);
  return true;
}

/** Where a look-up cannot settle a doubt, a webhook is the best word to be had. */
export function canAskAbout({ policy }: Draft, kind: OperationKind): boolean {
  return !!policy.lookUp && !(kind === 'REFUND' && policy.lookUp.omitsRefunds);
}

/** Turns a report down and asks the provider, unless the provider has just been asked. */
export function challenge(draft: Draft, text: string, source?: Source): void {
  draft.note('rejected', text);
  if (!source?.firstHand) wantLookUp(draft);
}

/** False where the provider cannot be asked. */
export function wantLookUp({ leg, policy }: Draft): boolean {
  leg.lookUpWanted ||= !!policy.lookUp;
  return !!policy.lookUp;
}
