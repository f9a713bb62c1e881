/** Calls to the provider: the mark before each one, and what its answer, or its silence, means. */
import { backoff, jitter, MINUTE } from '@legato/machine';
import type { NotExecuted, Report, Verdict } from '../provider.ts';
import type { Draft } from './draft.ts';
import { admit } from './guard.ts';
import { isOpen } from './ledger.ts';
import type { CallResult, Call, Operation } from './leg.ts';
import { leaseMs, releaseToRepeat, remedyFor, resendUntil, retryAt } from './remedy.ts';
import { applyVerdict, fail, reversed } from './verdicts.ts';

/** A paused account is tried at least this often, so work goes on soon after it is resumed. */
const MAX_DEFERRAL_MS = MINUTE;

export function work(draft: Draft, operation: Operation): void {
  const { leg, policy, now } = draft;
  const remedy = remedyFor(leg, operation, policy, now);
  const subject = `${operation.kind} ${operation.id}`;
  switch (remedy) {
    case 'send':
      if (operation.kind === 'CAPTURE' && operation.status === 'SENDING' && now >= (leg.captureBefore ?? Infinity)) {
        return draft.close(operation, 'NOT_EXECUTED', 'hold_expired');
      }
      return send(draft, operation);
    case 'reverse':
      draft.call('reverse', operation.id, leaseMs(policy));
      operation.reversal = 'asked';
      operation.reason = leg.intent === 'undo' ? 'canceled' : operation.action ? 'action_expired' : 'no_answer';
      return draft.note('call', `${subject}: reversing, ${operation.reason}`);
    case 'resume':
      // At some providers it is this call that takes the money.
      operation.landsBy = draft.call('resume', operation.id, leaseMs(policy)).leaseUntil + policy.landingMs;
      return draft.note('call', `${subject}: asking how the buyer's action ended`);
    case 'lookUp':
      return lookUp(draft);
    case 'presume':
      draft.close(operation, 'NOT_EXECUTED', 'presumed_rejected');
      operation.presumed = true;
      return;
    case 'escalate':
      operation.dueAt = retryAt(operation, policy, now);
      return escalate(draft, operation);
    case 'wait':
      operation.dueAt = now;
      return draft.note('call', `${subject}: only the provider or an operator can say more`);
  }
}

function escalate(draft: Draft, operation: Operation): void {
  operation.escalated = true;
  draft.note('transition', `${operation.kind} ${operation.id} is still in doubt: an operator is needed`);
  draft.announce('UPDATED');
}

export function poll(draft: Draft): void {
  const { leg, policy, now } = draft;
  if (policy.lookUp) return lookUp(draft);
  const release = releaseToRepeat(leg, policy);
  if (!release) return;
  leg.lookedAt = now;
  // A refusal may be replayed for as long as its key is known, so only an unknown release keeps its key.
  const attempt = isOpen(release) ? release : draft.begin('RELEASE', release.amount);
  attempt.sendsLeft = 1;
  // The hold stays owed meanwhile.
  attempt.escalated = true;
  send(draft, attempt);
}

function send(draft: Draft, operation: Operation): void {
  const { policy, now } = draft;
  const { leaseUntil } = draft.call('send', operation.id, leaseMs(policy));
  if (operation.status === 'SENDING') operation.sentAt = now;
  operation.landsBy = leaseUntil + policy.landingMs;
  operation.sendsLeft--;
  const why = ++operation.sends > 1 ? `, under the same key, after ${operation.code}` : '';
  draft.note('call', `${operation.kind} ${operation.id}: send ${operation.sends}${why}`);
}

function lookUp(draft: Draft): void {
  draft.call('lookUp', undefined, leaseMs(draft.policy));
  draft.leg.lookUpWanted = false;
  draft.note('call', 'Looking the payment up');
}

export function takeAnswer(draft: Draft, call: Call, answer: CallResult): void {
  const { leg } = draft;
  if (leg.call?.number !== call.number) return takeLateAnswer(draft, call, answer);
  leg.call = undefined;
  const operation = leg.operations.find(({ id }) => id === call.operationId);
  if (!operation) return takeFinding(draft, call, answer);

  const code = 'code' in answer ? answer.code : undefined;
  const result = code ? `${answer.result} (${code})` : answer.result;
  draft.note('call', `${operation.kind} ${operation.id}: ${call.type} → ${result}`);
  operation.tries++;
  if (answer.result === 'deferred') return defer(draft, call, operation);
  operation.code = code ?? operation.code;

  if (call.type === 'reverse') takeReversal(draft, operation, answer);
  else if (call.type === 'resume') takeResumption(draft, operation, answer);
  else takeOutcome(draft, operation, answer);
  if (isOpen(operation)) operation.dueAt = retryAt(operation, draft.policy, draft.now);
}

function isVerdict(answer: CallResult): answer is Verdict {
  return answer.result === 'succeeded' || answer.result === 'refused' || answer.result === 'pending';
}

function takeOutcome(draft: Draft, operation: Operation, answer: CallResult): void {
  if (answer.result === 'not_executed') return takeNonExecution(draft, operation, answer);
  if (isVerdict(answer)) {
    applyVerdict(draft, operation, answer, { firstHand: true });
  }
  // A verdict that the guard turned down leaves as much doubt as silence does.
  if (operation.status === 'SENDING' || operation.status === 'UNKNOWN') doubt(draft, operation);
}

function takeNonExecution(draft: Draft, operation: Operation, { reason, retry }: NotExecuted): void {
  if (!retry) operation.sendsLeft = 0;
  // After an unknown send, this one's failure says nothing about that one.
  if (operation.status === 'UNKNOWN') doubt(draft, operation);
  else if (operation.status === 'SENDING' && operation.sendsLeft === 0) fail(draft, operation, 'NOT_EXECUTED', reason);
}

function doubt(draft: Draft, operation: Operation): void {
  const { policy, now } = draft;
  if (operation.status !== 'UNKNOWN') draft.show();
  operation.status = 'UNKNOWN';
  operation.doubted = true;
  if (operation.kind !== 'PREPARE') {
    operation.needsLookUp = !!policy.lookUp;
  } else if (operation.sendsLeft === 0 || now >= resendUntil(operation, policy)) {
    // It moves no money, so it can be given up without knowing.
    draft.close(operation, 'NOT_EXECUTED', 'no_answer');
  }
}

function takeReversal(draft: Draft, operation: Operation, answer: CallResult): void {
  if (answer.result === 'succeeded') return reversed(draft, operation);
  if (answer.result === 'refused') operation.reversal = 'refused';
  operation.needsLookUp = !!draft.policy.lookUp;
}

function takeResumption(draft: Draft, operation: Operation, answer: CallResult): void {
  if (!isVerdict(answer) && (answer.result !== 'not_executed' || answer.retry)) return;
  operation.details = undefined;
  draft.show();
  if (isVerdict(answer)) applyVerdict(draft, operation, answer, { firstHand: true });
}

function defer(draft: Draft, call: Call, operation: Operation): void {
  if (call.type === 'send') {
    operation.sends--;
    operation.sendsLeft++;
  }
  operation.dueAt =
    draft.now + jitter(backoff(operation.tries, draft.policy.retryDelayMs, MAX_DEFERRAL_MS), operation.id);
}

function takeFinding(draft: Draft, call: Call, answer: CallResult): void {
  const { leg, policy, now } = draft;
  if (answer.result === 'found') {
    draft.note(
      'call',
      `The look-up answered, with ${answer.reports.length} ${answer.reports.length === 1 ? 'fact' : 'facts'}`,
    );
    leg.lookedAt = call.startedAt;
    concludeAbsence(draft, call, new Set(answer.reports.map((report) => admit(draft, report, { firstHand: true }))));
    confirmPresumption(draft, call, answer.reports);
  } else {
    draft.note('call', `The look-up failed (${'code' in answer ? answer.code : answer.result})`);
    leg.lookUpWanted = true;
  }
  const unanswered = answer.result !== 'found' || leg.operations.some(({ presumed }) => presumed);
  leg.lookUpFailures = unanswered ? leg.lookUpFailures + 1 : 0;
  if (unanswered) leg.lookUpFailedAt = now;

  for (const operation of leg.operations) {
    // The rail should have answered by now. It is still asked, but only a person may ever learn the truth.
    if (operation.presumed && !operation.escalated && call.startedAt >= operation.landsBy) escalate(draft, operation);
    // A refund that the provider calls too large was probably made there already. It is not owed until that is known.
    operation.needsLookUp &&= answer.result !== 'found' && operation.reason === 'exceeds_refundable';
    if (isOpen(operation) && operation.dueAt <= now && remedyFor(leg, operation, policy, now) === 'lookUp') {
      operation.tries++;
      operation.dueAt = retryAt(operation, policy, now);
    }
  }
}

/** "Not found" is proof only for a look-up that began after every send had landed, or never would. */
function concludeAbsence(draft: Draft, call: Call, mentioned: ReadonlySet<Operation | undefined>): void {
  const { leg, policy, now } = draft;
  for (const operation of leg.operations) {
    if (operation.status !== 'UNKNOWN' || mentioned.has(operation) || call.startedAt < operation.landsBy) continue;
    // While the key can still be used, a resend may yet succeed.
    if (operation.sendsLeft > 0 && now < resendUntil(operation, policy)) continue;
    draft.close(operation, 'NOT_EXECUTED', 'no_answer');
  }
}

/** An acceptance has been applied by now, as late money. What is left to hear is that the rejection was real. */
function confirmPresumption(draft: Draft, call: Call, reports: readonly Report[]): void {
  const operation = draft.leg.operations.find(({ presumed }) => presumed);
  if (!operation) return;
  const report = reports.find((one) => one.about === 'operation' && one.kind === operation.kind);
  const isRejected =
    report?.about === 'operation' ? report.verdict.result === 'refused' : call.startedAt >= operation.landsBy;
  if (isRejected) draft.close(operation, 'NOT_EXECUTED', operation.reason);
}

/** The answer to a call whose lease has ended may be old, so it counts no more than a webhook does. */
function takeLateAnswer(draft: Draft, call: Call, answer: CallResult): void {
  const operation = draft.leg.operations.find(({ id }) => id === call.operationId);
  let reports: readonly Report[] = [];
  if (answer.result === 'found') {
    reports = answer.reports;
  } else if (operation && call.type !== 'reverse') {
    if (!isVerdict(answer)) return;
    reports = [{ about: 'operation', kind: operation.kind, operationId: operation.id, verdict: answer }];
  }
  for (const report of reports) admit(draft, report, { firstHand: false });
}
