/** Why a payment is not at rest, what Legato will do about it, and what a person must. */
import { Wait } from '@legato/contracts/admin/explain_service';
import type { Concern, LegSnapshot, OperationSnapshot } from '@legato/contracts/leg';
import { type Case, CaseKind, StuckKind } from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import { formatMoney, toDecimal } from '@legato/money';
import { isCollecting, remaining } from '../rules/legs.ts';
import { isUnanswered } from '../rules/machine.ts';
import type { Session, SessionLeg } from '../rules/session.ts';
import { isOpen } from './whereabouts.ts';

/** What a leg's owner has just said, or failing that, what the session last heard. */
export interface LegNews {
  readonly snapshot: LegSnapshot | undefined;
  readonly service: string;
  readonly answered: boolean;
  readonly nextStep: string;
  readonly nextAt: number;
  readonly pausedBy: string;
}

type Advice = Pick<Wait, 'why' | 'commands'>;

const ONLY_HELD = ' A hold is not paid back by other means: void it at the provider, where it may have lapsed by now.';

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

export function legWait(leg: SessionLeg, news: LegNews, now: number): Wait | undefined {
  const { snapshot, service, answered, nextStep, nextAt, pausedBy } = news;
  if ((snapshot?.lastCommand ?? 0) < leg.issued) {
    const stuck = isUnanswered(leg);
    return Wait.create({
      legId: leg.id,
      stuck: stuck ? StuckKind.OUTCOME_UNKNOWN : undefined,
      why: `The ${service} service has not answered the command to ${leg.commands.at(-1)?.action.$case}.`,
      nextStep: 'send the command again',
      nextAt: fromMs(leg.contactAt),
      remedy: stuck ? `Bring the ${service} service back.` : '',
    });
  }
  if (!snapshot?.concern) return undefined;

  const { kind, overdueAt } = snapshot.concern;
  const { why, commands } = adviceOn(snapshot, snapshot.concern);
  const stuck = now >= overdueAt;
  return Wait.create({
    legId: leg.id,
    stuck: stuck ? StuckKind[kind] : undefined,
    why: pausedBy ? `${why} The account is paused, by ${pausedBy}.` : why,
    nextStep: answered ? nextStep : `go on once the ${service} service answers`,
    nextAt: nextStep ? fromMs(Math.max(now, nextAt)) : undefined,
    remedy: stuck ? REMEDIES[kind] : '',
    commands: pausedBy ? [`legato providers resume ${snapshot.account}`, ...commands] : commands,
  });
}

function adviceOn(leg: LegSnapshot, { kind, amount: minorUnits }: Concern): Advice {
  const { sessionId, legId, account, currency, failureReason, operations } = leg;
  const amount = formatMoney({ minorUnits, currency });
  const open = operations.find(isOpen);
  const progress = open ? ` ${progressOf(leg, open)}` : '';
  const resolve = `legato resolve ${sessionId} ${legId}`;
  const toDecide = open?.escalated
    ? [
        `${resolve} --operation ${open.id} --outcome succeeded --reference PROVIDER_ID --note NOTE`,
        `${resolve} --operation ${open.id} --outcome not-executed --note NOTE`,
      ]
    : undefined;

  switch (kind) {
    case 'MONEY_OWED':
      return {
        why: `${amount} is owed to the buyer: ${account} did not give it back (${failureReason}).${progress}${leg.mayHold ? ONLY_HELD : ''}`,
        commands: toDecide ?? [
          `legato retry ${sessionId} ${legId}`,
          `${resolve} --amount ${toDecimal({ minorUnits, currency })} --note NOTE`,
        ],
      };
    case 'OUTCOME_UNKNOWN':
      return { why: progress.trim() || `${account} refused, and is being asked why.`, commands: toDecide ?? [] };
    case 'NEVER_CAPTURED':
      return leg.status === 'HELD'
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
  { account, currency, actionUrl, clientAction }: LegSnapshot,
  { kind, status, amount, sends, code }: OperationSnapshot,
): string {
  const subject = `${kind.toLowerCase()} of ${formatMoney({ minorUnits: amount, currency })}`;
  const tries = `${sends} ${sends === 1 ? 'send' : 'sends'}${code ? `, last ${code}` : ''}`;
  if (status === 'PENDING')
    return actionUrl || clientAction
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
