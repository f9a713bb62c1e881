/** Asking the provider about the whole payment, and what its answer proves about each operation. */
import type { Report } from '../provider.ts';
import type { Draft } from './draft.ts';
import { admit, admitRecord } from './guard.ts';
import { type Call, type CallResult, type Operation, PAST_RETENTION } from './leg.ts';
import { isOpen, isUnknown } from './phase.ts';
import { remedyFor, resendUntil, retryAt } from './remedy.ts';

export function lookUp(draft: Draft): void {
  draft.call('lookUp');
  draft.leg.lookUp = undefined;
  draft.note('look_up');
}

export function escalate(draft: Draft, operation: Operation): void {
  draft.note('escalated', operation.kind, operation.id);
  draft.enter(operation, { ...operation.phase, escalated: true } as Operation['phase']);
}

export function takeLookUp(draft: Draft, call: Call, answer: CallResult): void {
  const { leg, now } = draft;
  const isFound = answer.result === 'found';
  if (isFound) {
    draft.note('found', answer.reports.length);
    leg.lookedAt = call.startedAt;
    const mentioned = new Set(answer.reports.map((report) => admit(draft, report, { firstHand: true })));
    // A card's balance says nothing about any one operation.
    if (draft.policy.lookUp)
      for (const one of leg.operations) concludeAbsence(draft, call, one, mentioned.has(one), answer.reports);
  } else {
    const code = ('code' in answer && answer.code) || answer.result;
    draft.note('look_up_failed', code);
    leg.lookUp = code === PAST_RETENTION.code ? 'impossible' : draft.policy.lookUp && 'wanted';
  }
  const isFinal = leg.lookUp === 'impossible';
  if (isFinal) for (const record of leg.records ?? []) admitRecord(draft, record);
  if (isFinal || isFound) leg.records = undefined;
  if (leg.checkAfterCall !== undefined && (isFinal || (isFound && call.number > leg.checkAfterCall))) {
    leg.checkAfterCall = undefined;
    draft.show();
  }
  const unanswered = !isFound || leg.operations.some(({ phase }) => phase.is === 'PRESUMED');
  leg.lookUpFailures = unanswered ? leg.lookUpFailures + 1 : 0;
  if (unanswered) leg.lookUpFailedAt = now;

  for (const operation of leg.operations) {
    const { phase } = operation;
    // The rail should have answered by now. It is still asked, but only a person may ever learn the truth.
    if (phase.is === 'PRESUMED' && !phase.escalated && (isFinal || call.startedAt >= operation.landsBy))
      escalate(draft, operation);
    if (phase.is === 'CHECKING') draft.enter(operation, { is: phase.endsAs, reason: phase.reason });
    if (isOpen(operation)) goOn(draft, operation, isFound);
  }
}

function goOn(draft: Draft, operation: Operation, isFound: boolean): void {
  const { leg, policy, now } = draft;
  // A credit waits until its card has been read, and each failure costs it an attempt.
  // Other work is not held up by a look-up that fails.
  if (operation.phase.is !== 'SENDING' || (isFound && operation.dueAt <= now)) operation.lastCall = 'lookUp';
  if (operation.dueAt > now || remedyFor(leg, operation, policy, now) !== 'lookUp') return;
  operation.tries++;
  operation.dueAt = retryAt(operation, policy, now);
  if (operation.phase.is === 'SENDING' && --operation.sendsLeft <= 0)
    draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'provider_unavailable' });
}

/** "Not found" is proof only for a look-up that began after every send had landed, or never would. */
function concludeAbsence(
  draft: Draft,
  call: Call,
  operation: Operation,
  isMentioned: boolean,
  reports: readonly Report[],
): void {
  const { kind, phase, sendsLeft, landsBy } = operation;
  const isAbsent = !isMentioned && call.startedAt >= landsBy;
  if (phase.is === 'PRESUMED') {
    // An acceptance has been applied by now, as late money. What is left to hear is that the rejection was real.
    const isRejected = reports.some(
      (one) => one.about === 'operation' && one.kind === kind && one.verdict.result === 'refused',
    );
    if (isAbsent || isRejected) draft.enter(operation, { is: 'NOT_EXECUTED', reason: phase.reason });
    return;
  }
  // While the key can still be used, a resend may yet succeed.
  const mayResend = sendsLeft > 0 && draft.now < resendUntil(operation, draft.policy);
  if (isUnknown(operation) && isAbsent && !mayResend)
    draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'no_answer' });
}
