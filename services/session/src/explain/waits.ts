/** Why a payment is not at rest, what Legato will do about it, and what a person must. */
import { Wait } from '@legato/contracts/admin/explain_service';
import type { Concern, OperationSnapshot } from '@legato/contracts/leg';
import { type Case, CaseKind, StuckKind } from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import { formatMoney, toDecimal } from '@legato/money';
import { balancesOn, isCollecting, remaining } from '../rules/legs.ts';
import { isUnanswered } from '../rules/machine.ts';
import type { Session, SessionLeg } from '../rules/session.ts';

/** What a leg's owner has just said, or failing that, what the session last heard. */
export interface LegNews {
  readonly leg: SessionLeg;
  readonly service: string;
  readonly answered: boolean;
  readonly nextStep: string;
  readonly nextAt: number;
  readonly pausedBy: string;
}

type Advice = Pick<Wait, 'why' | 'commands'>;

const isOpen = ({ status }: OperationSnapshot): boolean =>
  status === 'UNKNOWN' || status === 'SENDING' || status === 'PENDING';

export function sessionWait(session: Session): Wait | undefined {
  if (!isCollecting(session)) return undefined;
  const left = formatMoney({ minorUnits: remaining(session), currency: session.currency });
  const why =
    remaining(session) > 0
      ? `The checkout has yet to offer a tender for ${left}.`
      : 'The checkout has yet to submit it.';
  return Wait.create({
    why,
    nextStep: 'expire the session, and give back any debit',
    nextAt: fromMs(session.expiresAt),
  });
}

export function legWaits(session: Session, news: LegNews, now: number): Wait[] {
  const { leg, service, answered, nextStep, nextAt, pausedBy } = news;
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
    const { why, commands } = adviceOn(session, leg, concern);
    const stuck = now >= concern.overdueAt;
    return Wait.create({
      legId: leg.id,
      stuck: stuck ? StuckKind[concern.kind] : undefined,
      why: pausedBy ? `${why} The account is paused, by ${pausedBy}.` : why,
      nextStep: answered ? nextStep : `go on once the ${service} service answers`,
      nextAt: nextStep ? fromMs(Math.max(now, nextAt)) : undefined,
      remedy: stuck ? REMEDIES[concern.kind] : '',
      commands: pausedBy ? [`legato providers resume ${leg.tender.account}`, ...commands] : commands,
    });
  });
}

function adviceOn(
  { id: sessionId, currency }: Session,
  leg: SessionLeg,
  { kind, amount: minorUnits }: Concern,
): Advice {
  const { account } = leg.tender;
  const { status, failureReason, operations = [], unbooked = [] } = leg.summary ?? {};
  const { questions } = balancesOn(leg);
  const amount = formatMoney({ minorUnits, currency });
  const related = operations.filter((one) => (one.kind === 'RELEASE') === (kind !== 'OUTCOME_UNKNOWN'));
  const operation = related.find(({ id }) => questions.includes(id)) ?? related.find(isOpen);
  const progress = operation ? ` ${progressOf(leg, operation, currency)}` : '';
  const resolve = `legato resolve ${sessionId} ${leg.id}`;
  const toRepair = [
    `legato retry ${sessionId} ${leg.id}`,
    `${resolve} --amount ${toDecimal({ minorUnits, currency })} --note NOTE`,
  ];
  const toDecide = (id: string, success: string): string[] => [
    `${resolve} --operation ${id} --outcome succeeded ${success} --note NOTE`,
    `${resolve} --operation ${id} --outcome not-executed --note NOTE`,
  ];
  const toState =
    operation && questions.includes(operation.id) ? toDecide(operation.id, '--reference PROVIDER_ID') : undefined;

  switch (kind) {
    case 'MONEY_OWED':
      return {
        why: `${amount} is owed to the buyer: ${account} did not give it back (${failureReason}).`,
        commands: toRepair,
      };
    case 'STILL_HELD':
      return {
        why: `${amount} is still held: ${account} did not release it (${failureReason}).${progress}`,
        commands: toState ?? toRepair,
      };
    case 'OUTCOME_UNKNOWN': {
      const [report] = unbooked;
      if (report)
        return { why: `${report.summary} Refunds are held back.`, commands: toDecide(report.id, '--amount AMOUNT') };
      const why = leg.summary?.checking
        ? `${account} has not said whether the debit still stands.`
        : `${account} refused, and is being asked why.`;
      return { why: progress.trim() || why, commands: toState ?? [] };
    }
    case 'NEVER_CAPTURED':
      return status === 'HELD'
        ? {
            why: `${amount} is held, and the merchant has not captured it.`,
            commands: [`legato capture ${sessionId}`, `legato cancel ${sessionId}`],
          }
        : { why: `${amount} is held for a payment that was abandoned.${progress}`, commands: [] };
    case 'HOLD_PAST_DEADLINE':
      return { why: `The hold of ${amount} is past its deadline, and not voided yet.${progress}`, commands: [] };
    case 'REMAINDER_HELD':
      return { why: `A partial capture has left ${amount} held.${progress}`, commands: [] };
    case 'MISSING_FROM_SETTLEMENT':
    case 'REFUND_WITHOUT_CAPTURE':
      return { why: `A refund of ${amount} waits for its capture to settle.`, commands: [importCommand(account)] };
  }
}

function progressOf(
  { tender: { account }, summary }: SessionLeg,
  { kind, phase, status, amount, sends, code }: OperationSnapshot,
  currency: string,
): string {
  const subject = `${kind.toLowerCase()} of ${formatMoney({ minorUnits: amount, currency })}`;
  const tries = `${sends} ${sends === 1 ? 'send' : 'sends'}${code ? `, last ${code}` : ''}`;
  if (phase.is === 'MAY_BE_RETRIED')
    return `${account} says that the ${subject} failed, but may still retry it by itself.`;
  if (phase.reason === 'exceeds_refundable')
    return `${account} says that nothing is left for the ${subject}, and Legato knows of nothing that took it.`;
  if (status === 'PENDING')
    return summary?.waitingOn === 'BUYER'
      ? `The buyer has yet to approve the ${subject}.`
      : `${account} has accepted the ${subject}, but not finished it.`;
  return status === 'UNKNOWN'
    ? `It is not known whether ${account} executed the ${subject} (${tries}).`
    : `The ${subject} has not reached ${account} (${tries}).`;
}

const importCommand = (account: string): string => `legato settlement import --provider ${account} FILE`;

export function caseWait({ id, kind, legId, provider, summary, dueAt, owner }: Case): Wait {
  const stuck =
    kind === CaseKind.MISSING_FROM_SETTLEMENT
      ? 'MISSING_FROM_SETTLEMENT'
      : kind === CaseKind.REFUND_WITHOUT_CAPTURE
        ? 'REFUND_WITHOUT_CAPTURE'
        : undefined;
  return Wait.create({
    legId,
    stuck: stuck && StuckKind[stuck],
    why: summary,
    nextStep: 'close the case if the sets have come to agree, or else count it as an incident',
    nextAt: dueAt,
    remedy: stuck ? REMEDIES[stuck] : `Compare it with the provider's dashboard. The case is with ${owner}.`,
    commands: [
      ...(stuck === 'MISSING_FROM_SETTLEMENT' ? [importCommand(provider)] : []),
      `legato cases resolve ${id} --note NOTE`,
    ],
  });
}
