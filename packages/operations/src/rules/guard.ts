/** The one gate for whatever a provider says, by reply, webhook, poll, reconciliation, replay or operator. */
import { isCaptured } from '@legato/contracts/leg';
import type { Report } from '../provider.ts';
import type { Draft } from './draft.ts';
import { isOpen, latest, refundedAtProvider, taken } from './ledger.ts';
import type { Clawback, Operation } from './leg.ts';
import { canAskAbout, challenge, isEarly, keptForLater, type Source, wantLookUp } from './misgivings.ts';
import { applyVerdict, endHold, reversed } from './verdicts.ts';

type OperationReport = Extract<Report, { about: 'operation' }>;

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
      return admitClawback(draft, { ...report, reference: report.reference ?? leg.reference ?? '' }, firstHand);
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
  const operation = draft.leg.operations.find(({ action }) => action !== undefined);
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

/** Tries the reports that were early again. */
export function admitEarly(draft: Draft): void {
  const { leg } = draft;
  if (leg.early.length === 0) return;
  const ripe = leg.early.filter((report) => !isEarly(draft, report));
  leg.early = leg.early.filter((report) => !ripe.includes(report));
  for (const report of ripe) admit(draft, report, { firstHand: false });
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
  if (kind === 'REFUND' && tooLarge && !source.firstHand && canAskAbout(draft, kind)) {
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

function admitClawback(draft: Draft, report: Clawback, firstHand: boolean): void {
  const { leg } = draft;
  if (keptForLater(draft, report, firstHand)) return;
  const known = leg.clawbacks.find(({ kind, reference }) => kind === report.kind && reference === report.reference);
  const text = `${report.kind} ${report.reference} of ${draft.money(report.amount.minorUnits)} is ${report.state}`;
  const otherAmount = known !== undefined && known.amount.minorUnits !== report.amount.minorUnits;
  if (report.amount.currency !== leg.order.currency || (otherAmount && !firstHand && !!draft.policy.lookUp)) {
    return challenge(draft, `${text}, which is another amount or currency`, { firstHand });
  }
  if (known?.state === report.state && !otherAmount) return;
  const isFirstEnd = known?.state === 'OPEN' && report.state !== 'OPEN';
  if (known && !isFirstEnd && !firstHand && (report.at ?? 0) <= (known.at ?? Infinity)) {
    return challenge(draft, `${text}, but it is already ${known.state}`);
  }
  leg.clawbacks = [...leg.clawbacks.filter((other) => other !== known), report];
  draft.note('report', text);
  draft.announce(report.kind === 'DISPUTE' ? 'DISPUTED' : 'CAPTURE_REVERSED');
}
