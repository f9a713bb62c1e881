/** Why a payment is not at rest, what Legato will do about it, and what a person must. */
import { Action, ActionKind, type Evidence, Wait } from '@legato/contracts/admin/explain_service';
import type { InspectLegResponse } from '@legato/contracts/audit-service';
import { type Concern, isUnfinished, type OperationSnapshot } from '@legato/contracts/leg';
import { wireMoney } from '@legato/contracts/money';
import { operationNoun, plainCodes, plainReason } from '@legato/contracts/plain-words';
import { type Case, CaseKind, StuckKind } from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import { formatMoney } from '@legato/money';
import { awaitsCapture, balancesOn, captureTotal, hasLapsed, isCollecting, openPsp, remaining } from '../rules/legs.ts';
import { isUnanswered, isUnissued } from '../rules/machine.ts';
import { isForgotten } from '../rules/reauthorizing.ts';
import { cannotMove } from '../rules/repairs.ts';
import { amountOf } from '../rules/replacements.ts';
import type { Session, SessionLeg } from '../rules/session.ts';
import { commandsFor } from './commands.ts';
import { needsReference, proposalFrom } from './evidence.ts';

/** What a leg's owner has just said, or failing that, what the session last heard. */
export interface LegNews extends Pick<
  InspectLegResponse,
  'nextStep' | 'nextAt' | 'pausedBy' | 'sending' | 'lastResort' | 'givesUpAt'
> {
  readonly leg: SessionLeg;
  readonly service: string;
  readonly answered: boolean;
  /** By the id of the operation that it bears on. */
  readonly evidence: ReadonlyMap<string, Evidence[]>;
}

type Advice = Pick<Wait, 'why' | 'actions'>;

const action = (kind: ActionKind, subject = ''): Action => Action.create({ kind, subject });

export function sessionWait(session: Session): Wait | undefined {
  const wait = ownWait(session);
  return wait && { ...wait, commands: wait.actions.flatMap((one) => commandsFor(one, session.id, '')) };
}

function ownWait(session: Session): Wait | undefined {
  const { currency, expiresAt } = session;
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  const [sofar, unissued] = [captureTotal(session), session.replacements?.find(({ cardId }) => !cardId)];
  if (unissued) {
    const why = `The gift-card service has yet to issue a new card of ${money(amountOf(unissued))}.`;
    const stuck = isUnissued(unissued) ? StuckKind.OUTCOME_UNKNOWN : undefined;
    return Wait.create({ why, stuck, nextStep: 'ask for the card again', nextAt: fromMs(unissued.contactAt) });
  }
  if (awaitsCapture(session) && !openPsp(session)) {
    return Wait.create({
      why: `Gift cards have paid ${money(session.amount - sofar)} that the merchant has not captured.`,
      stuck: isForgotten(session) ? StuckKind.NEVER_CAPTURED : undefined,
      actions: [action(ActionKind.CAPTURE), action(ActionKind.CANCEL)],
    });
  }
  if (hasLapsed(session)) {
    return Wait.create({
      why: `The order was authorized, but nothing holds ${money(remaining(session) || session.amount - sofar)} of it any more.`,
      stuck: StuckKind.HOLD_LAPSED,
      remedy: REMEDIES.HOLD_LAPSED,
      nextStep:
        sofar > 0
          ? `complete the session at the ${money(sofar)} captured`
          : 'expire the session, and give back any debit',
      nextAt: fromMs(expiresAt),
      actions: [action(ActionKind.REAUTHORIZE), action(ActionKind.CANCEL)],
    });
  }
  if (!isCollecting(session)) return undefined;
  const left = money(remaining(session));
  const why =
    remaining(session) > 0
      ? `The checkout has yet to offer a tender for ${left}.`
      : 'The checkout has yet to submit it.';
  return Wait.create({
    why,
    nextStep: 'expire the session, and give back any debit',
    nextAt: fromMs(expiresAt),
  });
}

export function legWaits(session: Session, news: LegNews, now: number): Wait[] {
  const { leg, service, answered, nextStep, nextAt, pausedBy, lastResort, givesUpAt } = news;
  if (leg.commands.length > 0) {
    const stuck = isUnanswered(leg);
    return [
      Wait.create({
        legId: leg.id,
        stuck: stuck ? StuckKind.OUTCOME_UNKNOWN : undefined,
        why: `The ${service} service has not answered the command to ${leg.commands.at(-1)?.action.$case}.`,
        nextStep: 'send the command again',
        nextAt: fromMs(leg.contactAt),
        remedy: stuck ? `Bring the ${service} service back.` : '',
      }),
    ];
  }
  return (leg.summary?.concerns ?? []).map((concern) => {
    const { why, actions: own } = adviceOn(session, news, concern, now);
    const actions = pausedBy ? [action(ActionKind.RESUME_ACCOUNT, leg.tender.account), ...own] : own;
    const isPaused = concern.kind === 'NOT_SENT' && pausedBy !== '';
    const stuck = isPaused || now >= concern.overdueAt;
    const step = answered ? nextStep : `go on once the ${service} service answers`;
    const givesUp = lastResort && !pausedBy && concern.kind !== 'MONEY_OWED';
    return Wait.create({
      legId: leg.id,
      stuck: stuck ? StuckKind[concern.kind] : undefined,
      why: pausedBy ? `${why} The account is paused, by ${pausedBy}.` : why,
      nextStep: isPaused ? 'send it once the account is resumed' : step,
      nextAt: nextStep && !isPaused ? fromMs(Math.max(now, nextAt)) : undefined,
      ...(givesUp && { lastResort, givesUpAt: fromMs(Math.max(now, givesUpAt)) }),
      remedy: stuck ? REMEDIES[concern.kind] : '',
      actions,
      commands: actions.flatMap((one) => commandsFor(one, session.id, leg.id)),
    });
  });
}

function adviceOn(session: Session, news: LegNews, { kind, amount: minorUnits }: Concern, now: number): Advice {
  const { currency } = session;
  const { leg } = news;
  const { account } = leg.tender;
  const { status, failureReason = '', operations = [], unbooked = [] } = leg.summary ?? {};
  const { questions } = balancesOn(leg);
  const amount = formatMoney({ minorUnits, currency });
  const isAboutHold = kind !== 'OUTCOME_UNKNOWN' && kind !== 'NOT_SENT';
  const related = operations.filter((one) => (one.kind === 'RELEASE') === isAboutHold);
  const operation = related.find(({ id }) => questions.includes(id)) ?? related.find(isUnfinished);
  const progress = operation ? ` ${progressOf(news, operation, currency)}` : '';
  const about = (units: number, one: Action): Action => ({ ...one, amount: wireMoney(units, currency) });
  const each = (...kinds: ActionKind[]): Action[] => kinds.map((one) => about(minorUnits, action(one)));
  const toState = operation &&
    questions.includes(operation.id) && [about(operation.amount, recordOutcome(news, operation))];

  switch (kind) {
    case 'MONEY_OWED':
      return {
        why: `${amount} is owed to the buyer: ${account} did not give it back (${plainReason(failureReason)}).`,
        actions: [
          ...each(ActionKind.RETRY, ActionKind.SETTLE_OUTSIDE),
          action(ActionKind.PAY_ANOTHER_WAY, session.legs.find(({ id }) => !cannotMove(session, leg, id))?.id),
        ],
      };
    case 'STILL_HELD':
      return {
        why: `${amount} is still held: ${account} did not release it (${plainReason(failureReason)}).${progress}`,
        // A release in doubt can be sent again for as long as its provider keeps the key.
        actions: toState
          ? [...(now < operation.resendUntil ? each(ActionKind.RETRY_RELEASE) : []), ...toState]
          : each(ActionKind.RETRY_RELEASE, ActionKind.RECORD_VOID),
      };
    case 'NOT_SENT':
      return { why: progress.trim(), actions: [] };
    case 'OUTCOME_UNKNOWN': {
      const [report] = unbooked;
      if (report) {
        const actions = [about(report.stake, action(ActionKind.RULE_ON_REPORT, report.id))];
        return { why: `${report.summary} Refunds are held back.`, actions };
      }
      const why = leg.summary?.checking
        ? `${account} has not said whether the debit still stands.`
        : `${account} refused, and is being asked why.`;
      return { why: progress.trim() || why, actions: toState || [] };
    }
    case 'NEVER_CAPTURED':
      return status === 'HELD'
        ? {
            why: `${amount} is held, and the merchant has not captured it.`,
            actions: each(ActionKind.CAPTURE, ActionKind.CANCEL),
          }
        : { why: `${amount} is held for a payment that was abandoned.${progress}`, actions: [] };
    case 'HOLD_LAPSED':
    case 'HOLD_PAST_DEADLINE':
      return { why: `The hold of ${amount} is past its deadline, and not voided yet.${progress}`, actions: [] };
    case 'REMAINDER_HELD':
      return { why: `A partial capture has left ${amount} held.${progress}`, actions: [] };
    case 'MISSING_FROM_SETTLEMENT':
    case 'REFUND_WITHOUT_CAPTURE':
      return {
        why: `A refund of ${amount} waits for its capture to settle.`,
        actions: [action(ActionKind.IMPORT_SETTLEMENT, account)],
      };
  }
}

function recordOutcome(news: LegNews, operation: OperationSnapshot): Action {
  const evidence = news.evidence.get(operation.id) ?? [];
  const proposal = proposalFrom(evidence);
  return Action.create({
    kind: ActionKind.RECORD_OUTCOME,
    subject: operation.id,
    evidence,
    proposedOutcome: proposal?.outcome,
    proposedReference: proposal?.reference,
    needsReference: needsReference(news.leg, operation),
  });
}

function progressOf({ leg, answered, sending }: LegNews, operation: OperationSnapshot, currency: string): string {
  const { id, kind, phase, status, amount, sends, code } = operation;
  const { account } = leg.tender;
  const subject = `${operationNoun(kind)} of ${formatMoney({ minorUnits: amount, currency })}`;
  const tries = `${sends} ${sends === 1 ? 'send' : 'sends'}${code ? `; last: ${plainCodes(code)}` : ''}`;
  if (phase.is === 'MAY_BE_RETRIED')
    return `${account} says that the ${subject} failed, but may still retry it by itself.`;
  if (phase.reason === 'exceeds_refundable')
    return `${account} says that nothing is left for the ${subject}, and Legato knows of nothing that took it.`;
  if (status === 'PENDING')
    return leg.summary?.waitingOn === 'BUYER'
      ? `The buyer has yet to approve the ${subject}.`
      : `${account} has accepted the ${subject}, but not finished it.`;
  if (status === 'UNKNOWN') return `It is not known whether ${account} executed the ${subject} (${tries}).`;
  if (!answered) return `When it was last heard of, the ${subject} was being sent to ${account}.`;
  if (sending === id) return `The ${subject} has been sent, and ${account} has yet to answer.`;
  return code
    ? `${account} has not taken the ${subject}, so it has had no effect (${tries}).`
    : `The ${subject} has not been sent to ${account} yet.`;
}

export function caseWait({ id, kind, sessionId, legId, provider, summary, dueAt, owner }: Case): Wait {
  const stuck =
    kind === CaseKind.MISSING_FROM_SETTLEMENT
      ? 'MISSING_FROM_SETTLEMENT'
      : kind === CaseKind.REFUND_WITHOUT_CAPTURE
        ? 'REFUND_WITHOUT_CAPTURE'
        : undefined;
  const actions = [
    ...(stuck === 'MISSING_FROM_SETTLEMENT' ? [action(ActionKind.IMPORT_SETTLEMENT, provider)] : []),
    action(ActionKind.RESOLVE_CASE, id),
  ];
  return Wait.create({
    legId,
    stuck: stuck && StuckKind[stuck],
    why: summary,
    nextStep: 'close the case if the sets have come to agree, or else count it as an incident',
    nextAt: dueAt,
    remedy: stuck ? REMEDIES[stuck] : `Compare it with the provider's dashboard. The case is with ${owner}.`,
    actions,
    commands: actions.flatMap((one) => commandsFor(one, sessionId, legId)),
  });
}
