/** Calls about one operation: the mark before each, and what its answer, or its silence, means. */
import { backoff, jitter, MINUTE } from '@legato/machine';
import type { Verdict } from '../provider.ts';
import type { Draft } from './draft.ts';
import { BREAKER_OPEN, type Call, type CallResult, type Operation } from './leg.ts';
import { escalate, lookUp, takeLookUp } from './look-ups.ts';
import { collects, isOpen, isUnsent, operationIn } from './phase.ts';
import { releaseToRepeat, remedyFor, resendUntil, retryAt } from './remedy.ts';
import { applyVerdict, fail, reversed } from './verdicts.ts';

/** A paused account is tried at least this often, so work goes on soon after it is resumed. */
const MAX_DEFERRAL_MS = MINUTE;

export function work(draft: Draft, operation: Operation): void {
  const { leg, policy, now } = draft;
  const { id, kind, phase } = operation;
  switch (remedyFor(leg, operation, policy, now)) {
    case 'send':
      if (kind !== 'CAPTURE' || phase.is !== 'SENDING' || now < (leg.captureBefore ?? Infinity))
        return send(draft, operation);
      return draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'hold_expired' });
    case 'reverse': {
      const cause = phase.is === 'PENDING' && phase.action ? 'action_expired' : 'no_answer';
      const reason = leg.intent === 'undo' && collects(operation) ? 'canceled' : (phase.reason ?? cause);
      if (phase.is !== 'REVERSING') draft.enter(operation, { is: 'REVERSING', escalated: phase.escalated, reason });
      draft.call('reverse', id);
      return draft.note('reverse', kind, id, reason);
    }
    case 'resume':
      // At some providers it is this call that takes the money.
      operation.landsBy = draft.call('resume', id).leaseUntil + policy.landingMs;
      return draft.note('resume', kind, id);
    case 'lookUp':
      return lookUp(draft);
    case 'presume':
      return draft.enter(operation, { is: 'PRESUMED', reason: 'presumed_rejected' });
    case 'fail':
      return draft.enter(operation, { is: 'REFUSED', reason: phase.reason });
    case 'escalate':
      operation.dueAt = retryAt(operation, policy, now);
      return escalate(draft, operation);
    case 'wait':
      operation.dueAt = now;
      return draft.note('waiting', kind, id);
  }
}

export function poll(draft: Draft): void {
  const { leg, policy, now } = draft;
  if (policy.lookUp || policy.readsBalance) return lookUp(draft);
  const release = releaseToRepeat(leg, policy);
  if (!release) return void (leg.lookUpFailedAt = now);
  leg.lookedAt = now;
  // A refusal may be replayed for as long as its key is known, so only an unknown release keeps its key.
  const attempt = isOpen(release) ? release : draft.begin('RELEASE', release.amount);
  attempt.sendsLeft = 1;
  // The hold counts as still held meanwhile.
  if (attempt.phase.is === 'SENDING') attempt.phase = { is: 'SENDING', escalated: true };
  send(draft, attempt);
}

function send(draft: Draft, operation: Operation): void {
  const { id, kind, phase, code = '' } = operation;
  if (phase.is === 'SENDING') operation.sentAt = draft.now;
  operation.landsBy = draft.call('send', id).leaseUntil + draft.policy.landingMs;
  operation.sendsLeft--;
  draft.note('send', kind, id, ++operation.sends, operation.sends > 1 ? code : '');
}

const isVerdict = (answer: CallResult): answer is Verdict =>
  answer.result === 'succeeded' || answer.result === 'refused' || answer.result === 'pending';

export function takeAnswer(draft: Draft, call: Call, answer: CallResult): void {
  const { leg, policy, now } = draft;
  const operation = operationIn(leg, call.operationId);
  if (leg.call?.number !== call.number) return takeLateAnswer(draft, call, operation, answer);
  leg.call = undefined;
  if (!operation) return takeLookUp(draft, call, answer);

  const code = 'code' in answer ? answer.code : undefined;
  draft.note('answer', operation.kind, operation.id, call.type, answer.result, code ?? '');
  operation.tries++;
  operation.lastCall = call.type;
  // A call that is held back or turned away changes no phase, so nothing else would tell that the payment waits.
  if (operation.tries === 1 && (answer.result === 'deferred' || answer.result === 'not_executed')) draft.show();
  if (answer.result === 'deferred') {
    if (call.type === 'send')
      Object.assign(operation, { sends: operation.sends - 1, sendsLeft: operation.sendsLeft + 1 });
    if (code === BREAKER_OPEN.code) return waitOutOutage(draft, operation);
    operation.dueAt = now + jitter(backoff(operation.tries, policy.retryDelayMs, MAX_DEFERRAL_MS), operation.id);
    return;
  }
  operation.code = code ?? operation.code;

  if (call.type === 'reverse') takeReversal(draft, operation, answer);
  else if (call.type === 'resume') takeResumption(draft, operation, answer);
  else takeOutcome(draft, operation, answer);
  if (isOpen(operation)) operation.dueAt = retryAt(operation, policy, now);
}

/** A buyer is kept waiting only for a while, and not at all where another account can take the payment. */
function waitOutOutage(draft: Draft, operation: Operation): void {
  const { leg, policy, now } = draft;
  const { id, phase, tries, createdAt } = operation;
  const patienceMs = leg.order.hasFallback && leg.status === 'PENDING' ? 0 : policy.outageMs;
  const giveUpAt = collects(operation) && phase.is === 'SENDING' ? createdAt + patienceMs : Infinity;
  const delayMs = jitter(backoff(tries, policy.retryDelayMs, Math.min(policy.maxDelayMs, MAX_DEFERRAL_MS)), id);
  operation.code = BREAKER_OPEN.code;
  if (now >= giveUpAt) fail(draft, operation, 'NOT_EXECUTED', 'provider_unavailable');
  else operation.dueAt = Math.min(now + delayMs, giveUpAt);
}

function takeOutcome(draft: Draft, operation: Operation, answer: CallResult): void {
  if (answer.result === 'not_executed') {
    if (!answer.retry) operation.sendsLeft = 0;
    // After an unknown send, this one's failure says nothing about that one.
    if (operation.phase.is === 'UNKNOWN') doubt(draft, operation);
    else if (operation.phase.is === 'SENDING' && operation.sendsLeft === 0)
      fail(draft, operation, 'NOT_EXECUTED', answer.reason);
    return;
  }
  if (isVerdict(answer)) applyVerdict(draft, operation, answer, { firstHand: true });
  // A verdict that the guard turned down leaves as much doubt as silence does.
  if (operation.phase.is === 'SENDING' || operation.phase.is === 'UNKNOWN') doubt(draft, operation);
}

/** What was waiting to be sent when a backup was made may have been sent between then and the restore. */
export function doubtRestored(draft: Draft, restoredAt: number): void {
  for (const operation of draft.leg.operations) {
    const { kind, id, createdAt } = operation;
    if (createdAt >= restoredAt || kind === 'PREPARE' || !isUnsent(draft.leg, operation)) continue;
    draft.note('restored', kind, id);
    operation.sends ||= 1;
    operation.sentAt = createdAt;
    operation.landsBy = restoredAt + draft.policy.landingMs;
    operation.lastCall = 'send';
    operation.code = 'restored';
    doubt(draft, operation);
  }
}

function doubt(draft: Draft, operation: Operation): void {
  const { kind, phase, sendsLeft } = operation;
  if (phase.is === 'SENDING') draft.enter(operation, { is: 'UNKNOWN', escalated: phase.escalated });
  if (kind !== 'PREPARE') return void (operation.recheckAt = operation.landsBy);
  // It moves no money, so there is nothing to look up, and it can be given up without knowing.
  operation.lastCall = 'lookUp';
  if (sendsLeft === 0 || draft.now >= resendUntil(operation, draft.policy))
    draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'no_answer' });
}

function takeReversal(draft: Draft, operation: Operation, { result }: CallResult): void {
  const { escalated, reason } = operation.phase;
  if (result === 'succeeded') reversed(draft, operation);
  else if (result === 'refused') draft.enter(operation, { is: 'IRREVERSIBLE', escalated, reason });
}

/** Details that are of no use are dropped, so the buyer is offered the action again. */
function takeResumption(draft: Draft, operation: Operation, answer: CallResult): void {
  const { phase } = operation;
  if (!isVerdict(answer) && (answer.result !== 'not_executed' || answer.retry)) return;
  if (phase.is === 'PENDING') draft.enter(operation, { ...phase, details: undefined });
  if (isVerdict(answer)) applyVerdict(draft, operation, answer, { firstHand: true });
}

/**
 * The answer to a call whose lease has ended may be old, so it counts no more than a webhook does. A look-up is made
 * again instead: its adapter knew of no operation since, and would put their money down to someone else.
 */
function takeLateAnswer(draft: Draft, call: Call, operation: Operation | undefined, answer: CallResult): void {
  if (operation && call.type !== 'reverse' && isVerdict(answer))
    applyVerdict(draft, operation, answer, { firstHand: false });
}
