/** The one gate for whatever a provider says, by reply, webhook, poll, reconciliation, replay or operator. */
import { isCaptured, type ProviderRecord } from '@legato/contracts/leg';
import { sum } from '@legato/money';
import type { Report, Verdict } from '../provider.ts';
import { admitClawback, isListedClawback, stageIn } from './clawbacks.ts';
import {
  canAskAbout,
  cannotBook,
  earlyRefunds,
  isEarly,
  keptForLater,
  setUnbooked,
  type Source,
  wantLookUp,
} from './deferring.ts';
import type { Draft } from './draft.ts';
import { endHold } from './holds.ts';
import type { Leg, Operation } from './leg.ts';
import { hasSucceeded, isOpen, isUnsent, latest, operationIn } from './phase.ts';
import { applyVerdict, reversed } from './verdicts.ts';

type OperationReport = Extract<Report, { about: 'operation' }>;

/** Applies a report, keeps it for later, or turns it down. Returns the operation that it is about, if any. */
export function admit(draft: Draft, report: Report, source: Source): Operation | undefined {
  if (report.about === 'operation') return admitOperation(draft, report, { ...source, at: report.at });
  admitFact(draft, report, source.firstHand);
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
      if (firstHand || report.amount.minorUnits === refundedAtProvider(draft)) return;
      wantLookUp(draft);
      return draft.note('other_total', report.amount.minorUnits);
    case 'balance':
      if (!firstHand || report.amount.currency !== leg.order.currency) return;
      // During a doubt the highest balance is kept, so that spending the card does not clear it.
      leg.cardBalance = Math.max(report.amount.minorUnits, leg.unbooked.length > 0 ? (leg.cardBalance ?? 0) : 0);
      return;
    case 'changed':
      wantLookUp(draft);
      return draft.note('changed');
    case 'action_done':
      return resumeAction(draft, undefined);
    case 'reversal':
      return admitReversal(draft, report);
    case 'settled':
      if (!leg.settled) draft.note('settled');
      leg.settled = true;
      return;
  }
}

/** A provider counts a refund from the moment that it accepts it. */
function refundedAtProvider({ leg, balances }: Draft): number {
  return (
    balances.returned +
    sum(leg.operations, ({ kind, phase, amount }) => (kind === 'REFUND' && phase.is === 'PENDING' ? amount : 0))
  );
}

/** Without `details`, it is the provider that says that the buyer has finished. */
export function resumeAction(draft: Draft, details: Readonly<Record<string, string>> | undefined): void {
  const operation = latest(draft.leg, draft.leg.opensWith);
  const phase = operation?.phase;
  if (!operation || phase?.is !== 'PENDING' || !phase.action || (phase.details && !details)) return;
  if (!draft.policy.verbs.includes('resume')) return details && void wantLookUp(draft);
  if (details) operation.tries = 0;
  else draft.note('action_done');
  draft.enter(operation, { ...phase, details: details ?? {} });
  operation.dueAt = draft.now;
}

function admitReversal(draft: Draft, { state, at }: Extract<Report, { about: 'reversal' }>): void {
  const operation = draft.leg.operations.find(({ phase }) => phase.is === 'REVERSING' || phase.is === 'IRREVERSIBLE');
  if (!operation) return state === 'DONE' ? endHold(draft) : undefined;
  const { escalated, reason } = operation.phase;
  draft.note('reversal', operation.kind, operation.id, state);
  if (state === 'DONE') reversed(draft, operation);
  else if (state === 'REFUSED') draft.enter(operation, { is: 'IRREVERSIBLE', escalated, reason });
  else if (at >= operation.landsBy) draft.enter(operation, { is: 'NOT_EXECUTED', reason });
}

/** Tries the reports that were early again. */
export function admitEarly(draft: Draft): void {
  const { leg } = draft;
  const ripe = leg.early.filter((report) => !isEarly(draft, report));
  if (ripe.length > 0) leg.early = leg.early.filter((report) => !ripe.includes(report));
  for (const { afterPromise, ...report } of ripe) admit(draft, report, { firstHand: false, afterPromise });
  const hasRefund = hasUnplacedRefund(leg) || undefined;
  if (hasRefund !== leg.hasUnplacedRefund) draft.show();
  leg.hasUnplacedRefund = hasRefund;
}

/** A webhook often overtakes the reply to a refund. One for the same amount raises no doubt while that is awaited. */
function hasUnplacedRefund(leg: Leg): boolean {
  const sending = leg.hasUnplacedRefund ? undefined : operationIn(leg, leg.call?.operationId);
  const awaited = sending?.kind === 'REFUND' && sending.phase.is === 'SENDING' ? sending.amount : NaN;
  const refunds = earlyRefunds(leg).map(({ verdict }) => verdict);
  return refunds.some(({ amount, reference }) => amount?.minorUnits !== awaited || reference !== refunds[0]?.reference);
}

/** A row of a listing or a settlement file is believed only where the provider cannot be asked about it. */
export function admitRecord(draft: Draft, record: ProviderRecord): void {
  const { kind, state, at, reference, payment, currency } = record;
  const amount = { minorUnits: record.amount, currency };
  if (kind === 'HOLD') return;
  if (canAskAbout(draft, kind === 'REFUND' ? kind : 'CAPTURE')) {
    draft.leg.records = [...(draft.leg.records ?? []).filter((kept) => kept.reference !== reference), record];
    return;
  }
  if (kind === 'CLAWBACK') return admitClawback(draft, stageIn(draft.leg, record), false);
  const operationId = record.operationId || undefined;
  const report: OperationReport =
    kind === 'CAPTURE' && draft.leg.opensWith === 'DEBIT'
      ? {
          about: 'operation',
          kind: 'DEBIT',
          operationId,
          verdict: { result: 'succeeded', reference: payment || reference, amount },
        }
      : { about: 'operation', kind, operationId, verdict: { result: 'succeeded', reference, amount }, at };
  const mayBeRetriedUntil = at + (draft.policy.refundRetriedMs ?? 0);
  const failure = { result: 'refused', reason: 'provider_refused', reference, amount, mayBeRetriedUntil } as const;
  if (state !== 'PENDING')
    admit(draft, state === 'LIVE' ? report : { ...report, verdict: failure }, { firstHand: false });
}

function operationOf(draft: Draft, { kind, operationId, verdict }: OperationReport): Operation | undefined {
  const { reference, amount } = verdict;
  const { leg } = draft;
  const named = operationIn(leg, operationId);
  if (named || (kind !== 'REFUND' && operationId !== undefined)) return named;
  if (kind !== 'REFUND') return kind === 'CAPTURE' ? captureOf(draft, verdict) : latest(leg, kind);
  const refunds = leg.operations.filter((operation) => operation.kind === kind);
  // An operator may have confirmed a refund without knowing the provider's id for it.
  const isUnnamed = (one: Operation): boolean =>
    !one.reference && hasSucceeded(one) && one.amount === amount?.minorUnits;
  return reference === undefined
    ? undefined
    : (refunds.find((one) => one.reference === reference) ?? refunds.find(isUnnamed));
}

const hasParts = ({ operations }: Leg): boolean => operations.some(({ keepsHold }) => keepsHold);

/** Another reference proves no second capture, since an operator may have mistyped the first. The provider's total does. */
function isFurther({ balances: { taken } }: Draft, verdict: Verdict): boolean {
  const { capturedInAll = 0, amount } = verdict.result === 'succeeded' ? verdict : {};
  return taken > 0 && taken + (amount?.minorUnits ?? Infinity) <= capturedInAll;
}

/** Of several captures, each is known by its reference. One that has none yet is known by its amount, oldest first. */
function captureOf(draft: Draft, verdict: Verdict): Operation | undefined {
  const { leg, policy } = draft;
  const { reference, amount } = verdict;
  const captures = leg.operations.filter((one) => one.kind === 'CAPTURE' && !isUnsent(leg, one));
  const named = captures.find((one) => reference && one.reference === reference);
  // Where a capture leaves the rest held, one made elsewhere does not stand in the way of ours.
  const mayBeAnother = policy.captureKeepsRest && reference !== undefined;
  if (!hasParts(leg) && !mayBeAnother) return named ?? (isFurther(draft, verdict) ? undefined : latest(leg, 'CAPTURE'));
  const unnamed = captures.filter((one) => !one.reference);
  return (
    named ??
    unnamed.find((one) => one.amount === amount?.minorUnits) ??
    (mayBeAnother ? undefined : unnamed.find(isOpen))
  );
}

function admitOperation(draft: Draft, report: OperationReport, source: Source): Operation | undefined {
  const { kind, verdict } = report;
  if (kind === 'CAPTURE' && !report.operationId && !verdict.reference && hasParts(draft.leg)) {
    draft.note('unknown_operation', kind);
    if (!source.firstHand) wantLookUp(draft);
    return undefined;
  }
  const operation = operationOf(draft, report);
  if (kind === 'REFUND' && !operation?.sends && isListedClawback(draft.leg, verdict.reference)) return operation;
  if (operation) applyVerdict(draft, operation, verdict, source);
  else if (kind === 'REFUND' || kind === 'CAPTURE') adopt(draft, report, source);
  else if (kind === 'RELEASE' && verdict.result === 'succeeded') endHold(draft);
  else if (verdict.result === 'succeeded') {
    draft.note('unknown_operation', kind);
    if (!source.firstHand) wantLookUp(draft);
  }
  return operation;
}

/** A refund or capture that matches nothing of ours was made at the provider. */
function adopt(draft: Draft, report: OperationReport, source: Source): void {
  const { kind, verdict } = report;
  const { amount, reference = kind } = verdict;
  if ((kind === 'CAPTURE' && verdict.result !== 'succeeded') || keptForLater(draft, report, source.firstHand)) return;
  const { taken } = draft.balances;
  const isWhole = amount?.currency === draft.leg.order.currency && amount.minorUnits > 0;
  // Where nobody can be asked it may crowd out a refund of ours, which is then about to be reported as failed.
  const others =
    source.firstHand || !canAskAbout(draft, kind) || verdict.result === 'refused' ? 0 : refundedAtProvider(draft);
  if (isWhole && (kind === 'CAPTURE' || (verdict.reference && others + amount.minorUnits <= taken))) {
    setUnbooked(draft, reference, undefined);
    return adoptAs(draft, report, amount.minorUnits, source);
  }
  draft.note('not_adopted', kind, reference);
  if (verdict.result === 'refused') setUnbooked(draft, reference, undefined);
  else cannotBook(draft, report, reference, source);
}

export function adoptAs(
  draft: Draft,
  { kind, verdict }: Pick<OperationReport, 'kind' | 'verdict'>,
  amount: number,
  source: Source,
): void {
  const { status } = draft.leg;
  // A look-up may place a refund that a webhook has told of before.
  const kept = earlyRefunds(draft.leg).find((one) => one.verdict.reference === verdict.reference);
  const afterPromise = source.afterPromise ?? kept?.afterPromise;
  draft.note('adopted', kind);
  const purpose = isCaptured(status) || status === 'HELD' || status === 'PENDING' ? 'REFUND' : 'LATE';
  const operation = draft.begin(
    kind,
    amount,
    kind === 'REFUND' ? draft.promise(purpose, amount, { external: true, afterPromise }) : undefined,
  );
  operation.sentAt = draft.now;
  operation.sendsLeft = 0;
  applyVerdict(draft, operation, verdict, source);
}
