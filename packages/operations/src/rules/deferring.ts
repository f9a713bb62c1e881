/** A report that cannot be applied as it stands is kept for later, checked with the provider, or left for an operator. */
import type { OperationKind, Report } from '../provider.ts';
import type { Draft } from './draft.ts';
import { authorized } from './holds.ts';
import type { Leg, Operation, Unbooked } from './leg.ts';
import { hasSucceeded, isOpen, isUnsent, latest } from './phase.ts';
import { canReverse } from './remedy.ts';

export interface Source {
  /** The answer to the leg's current call, or an operator's word: nothing that the leg knows is newer. */
  readonly firstHand: boolean;
  /** The provider's own time stamp. */
  readonly at?: number | undefined;
  /** For a report that was kept for later: how many promises the leg had when it came. */
  readonly afterPromise?: number | undefined;
}

const MAX_EARLY_REPORTS = 50;

export function isEarly(draft: Draft, report: Report): boolean {
  const { leg, balances } = draft;
  if (report.about !== 'operation') return balances.taken === 0;
  if (report.kind === 'CAPTURE') return !hasSucceeded(latest(leg, 'AUTHORIZE'));
  if (leg.operations.some((operation) => isBeingReversed(draft, operation))) return true;
  if (report.kind !== 'REFUND') return false;
  // Where our id is not echoed, it may be a refund of ours whose reply is still to come.
  const mayBeOurs = (operation: Operation): boolean =>
    operation.kind === 'REFUND' && isOpen(operation) && !isUnsent(leg, operation) && !operation.reference;
  return balances.taken === 0 || (report.operationId === undefined && leg.operations.some(mayBeOurs));
}

/** The reversal may have landed already, and would take the money away under a leg that counted on it. */
export function isBeingReversed({ policy, now }: Draft, operation: Operation): boolean {
  return operation.phase.is === 'REVERSING' && canReverse(operation, policy, now);
}

/** The reported refunds that have been kept for later. */
export function earlyRefunds({ early }: Leg): (Extract<Report, { about: 'operation' }> & Leg['early'][number])[] {
  return early.flatMap((one) => (one.about === 'operation' && one.kind === 'REFUND' ? one : []));
}

export function keptForLater(draft: Draft, report: Report, firstHand: boolean): boolean {
  const { leg } = draft;
  if (!isEarly(draft, report)) return false;
  const copy = JSON.stringify(report);
  if (leg.early.some((kept) => JSON.stringify({ ...kept, afterPromise: undefined }) === copy)) return true;
  leg.early = [...leg.early.slice(1 - MAX_EARLY_REPORTS), { ...report, afterPromise: leg.promises.length }];
  draft.note(
    'early',
    report.about === 'operation'
      ? `${report.kind} ${report.verdict.reference ?? ''} ${report.verdict.result}`
      : report.about,
  );
  if (!firstHand) wantLookUp(draft);
  return true;
}

/** False where no look-up can settle a doubt about this kind of operation. A webhook is then believed. */
export function canAskAbout({ policy: { lookUp } }: Draft, kind: OperationKind): boolean {
  return lookUp !== undefined && !(kind === 'REFUND' && lookUp.omitsRefunds);
}

/** False where the provider cannot be asked. */
export function wantLookUp({ leg, policy }: Draft): boolean {
  if (policy.lookUp) leg.lookUp = 'wanted';
  return policy.lookUp !== undefined;
}

/** The most that the payment can have been for: a hold may have been raised. */
export const stakeOf = (leg: Leg): number => Math.max(leg.order.amount, authorized(leg));

/** For a report about money that does not fit the payment. Unless the provider has yet to be asked, a person must rule. */
export function cannotBook(
  draft: Draft,
  report: Extract<Report, { about: 'operation' }>,
  id: string,
  source: Source,
): void {
  if (!source.firstHand && canAskAbout(draft, report.kind)) wantLookUp(draft);
  else if (!draft.leg.ruledOn?.includes(id)) setUnbooked(draft, id, { report, stake: stakeOf(draft.leg) });
}

/** Adds, changes or removes one unbooked report. */
export function setUnbooked(draft: Draft, id: string, wanted: Pick<Unbooked, 'report' | 'stake'> | undefined): void {
  const { leg, now } = draft;
  const known = leg.unbooked.find((one) => one.id === id);
  if (known?.stake === wanted?.stake) return;
  leg.unbooked = [
    ...leg.unbooked.filter((one) => one !== known),
    ...(wanted ? [{ id, ...wanted, at: known?.at ?? now }] : []),
  ];
  if (!known) draft.note('unbooked', id);
  draft.show();
}
