/** A session as callers and consumers see it. */
import type { OperationSnapshot } from '@legato/contracts/leg';
import { wireMoney } from '@legato/contracts/money';
import * as api from '@legato/contracts/session';
import { fromMs } from '@legato/contracts/time';
import { sum } from '@legato/money';
import type { Balances, PromiseBalance, RefundStatus } from '@legato/money/balances';
import type { Movement } from '@legato/money/books';
import {
  captureTotal,
  openPsp,
  awaitsCapture,
  balancesOn,
  captured,
  isCollecting,
  partyFor,
  remaining,
  statusOf,
  waitingOn,
} from './rules/legs.ts';
import { refundable } from './rules/refunds.ts';
import { replacementsOf } from './rules/replacements.ts';
import type { Refund, Session, SessionLeg, Share } from './rules/session.ts';

type ToMoney = (minorUnits: number) => api.Money;

function moneyIn({ currency }: Session): ToMoney {
  return (minorUnits) => wireMoney(minorUnits, currency);
}

const timeOf = (ms: number | undefined): api.Session['createdAt'] => (ms ? fromMs(ms) : undefined);

/** An action lets whoever has it act as the buyer, so only the merchant's own calls show it, or a saved method. */
export function viewOf(session: Session, { withActionUrl }: { withActionUrl: boolean }): api.Session {
  const money = moneyIn(session);
  const total = (figure: 'owed' | 'inDoubt' | 'stillHeld'): api.Money =>
    money(sum(session.legs, (leg) => balancesOn(leg)[figure]));
  return {
    id: session.id,
    merchantId: session.merchantId,
    orderReference: session.orderReference,
    status: api.SessionStatus[session.status],
    amount: money(session.amount),
    remaining: money(remaining(session)),
    captured: money(captured(session)),
    captureTotal: money(captureTotal(session)),
    authorizeFirst: !!session.authorizeFirst,
    refunded: money(sum(session.legs, (leg) => (leg.withdrawn ? 0 : balancesOn(leg).refunded))),
    refundable: money(refundable(session)),
    owedToBuyer: total('owed'),
    inDoubt: total('inDoubt'),
    stillHeld: total('stillHeld'),
    nextAction: nextAction(session),
    waitingOn: api.Party[waitingOn(session)],
    legs: session.legs.map((leg) => legView(session, leg, money, withActionUrl)),
    refunds: [...session.refunds.map((refund) => refundView(session, refund)), ...adoptedRefunds(session)],
    metadata: session.metadata,
    erasedAt: timeOf(session.erasedAt),
    captureMode: api.CaptureMode[session.captureMode],
    createdAt: fromMs(session.createdAt),
    updatedAt: fromMs(session.updatedAt),
    expiresAt: isCollecting(session) || session.status === 'EXPIRED' ? fromMs(session.expiresAt) : undefined,
    captureBefore: timeOf(openPsp(session)?.summary?.captureBefore),
    version: BigInt(session.version),
  };
}

function nextAction(session: Session): api.NextAction {
  if (isCollecting(session)) return remaining(session) > 0 ? api.NextAction.ADD_TENDER : api.NextAction.SUBMIT;
  if (session.status !== 'PROCESSING' && session.status !== 'ROLLING_BACK') return api.NextAction.NONE;
  if (session.legs.some((leg) => partyFor(leg) === 'BUYER')) return api.NextAction.REDIRECT;
  return awaitsCapture(session) ? api.NextAction.CAPTURE : api.NextAction.WAIT;
}

function legView(session: Session, leg: SessionLeg, money: ToMoney, withActionUrl: boolean): api.Leg {
  const { tender, summary } = leg;
  const balances = balancesOn(leg);
  const requiresAction = partyFor(leg) === 'BUYER';
  const action = requiresAction && withActionUrl ? summary : undefined;
  return {
    id: leg.id,
    kind: api.LegKind[tender.kind],
    provider: tender.account,
    status: api.LegStatus[statusOf(leg)],
    withdrawn: leg.withdrawn,
    amount: money(leg.amount),
    refunded: money(balances.refunded),
    owedToBuyer: money(balances.owed),
    inDoubt: money(balances.inDoubt),
    stillHeld: money(balances.stillHeld),
    clawedBack: money(balances.clawedBack),
    settledOutside: money(balances.paidOutside),
    providerReference: summary?.providerReference ?? '',
    failureReason: summary?.failureReason ?? '',
    requiresAction,
    actionUrl: action?.actionUrl ?? '',
    actionForm: action?.actionForm,
    clientAction: action?.clientAction ?? '',
    savedPaymentMethod: withActionUrl ? (summary?.savedPaymentMethod ?? '') : '',
    replacementCardIds: replacementsOf(session, leg).flatMap(({ cardId }) => cardId ?? []),
    lastFour: tender.kind === 'GIFT_CARD' ? tender.lastFour : '',
    operations: summary?.operations.map((operation) => operationView(operation, balances, money)) ?? [],
    movements: summary?.movements.map((movement) => movementView(leg, movement, money)) ?? [],
    unbookedReports:
      summary?.unbooked.map(({ id, stake, at, summary: text }) => ({
        id,
        summary: text,
        atStake: money(stake),
        receivedAt: fromMs(at),
      })) ?? [],
    updatedAt: fromMs(leg.updatedAt),
  };
}

function operationView(operation: OperationSnapshot, { questions }: Balances, money: ToMoney): api.Operation {
  return {
    id: operation.id,
    kind: api.OperationKind[operation.kind],
    status: api.OperationStatus[operation.status],
    amount: money(operation.amount),
    attempts: operation.sends,
    providerReference: operation.reference,
    failureReason: operation.phase.reason ?? '',
    providerCode: operation.code,
    needsOperator: questions.includes(operation.id),
    createdAt: fromMs(operation.createdAt),
    closedAt: timeOf(operation.closedAt),
  };
}

function movementView(leg: SessionLeg, movement: Movement, money: ToMoney): api.Movement {
  const {
    number,
    kind,
    from,
    to,
    amount,
    reference = '',
    operationId = '',
    promiseId,
    reverses,
    providerAt,
    at,
    origin,
  } = movement;
  const promise = leg.summary?.promises.find(({ id }) => id === promiseId);
  return {
    id: `${leg.id}-${number}`,
    kind: api.MovementKind[kind],
    from: api.Custody[from],
    to: api.Custody[to],
    amount: money(amount),
    providerReference: reference,
    operationId,
    refundId: promise?.purpose === 'REFUND' ? promise.id : '',
    reverses: reverses ? `${leg.id}-${reverses}` : '',
    providerTime: timeOf(providerAt),
    bookedAt: fromMs(at),
    origin: api.Origin[origin],
  };
}

export function shareView(session: Session, { legId, amount }: Share): api.RefundShare {
  const money = moneyIn(session)(amount);
  return { legId, amount: money, acceptedAmount: money, status: api.RefundStatus.UNSPECIFIED, failureReason: '' };
}

/** The first of these that some share has is the status of the refund. */
const BY_WEIGHT: readonly RefundStatus[] = ['FAILED', 'IN_DOUBT', 'PENDING', 'SUSPENDED', 'SUCCEEDED', 'MOVED'];

function reasonOf({ status, attempt }: PromiseBalance): string {
  if (status === 'REJECTED') return 'exceeds_refundable';
  return status === 'FAILED' || status === 'IN_DOUBT' ? (attempt?.phase.reason ?? 'no_answer') : '';
}

export function refundView(
  session: Session,
  { id, reason, shares, destination, movedFrom = '', createdAt }: Refund,
  external = false,
): api.Refund {
  let updatedAt = createdAt;
  const parts = shares.map((share) => {
    const leg = session.legs.find((candidate) => candidate.id === share.legId);
    const known = leg && balancesOn(leg).promises.find(({ promise }) => promise.id === id);
    updatedAt = Math.max(updatedAt, leg?.summary?.movements.findLast(({ promiseId }) => promiseId === id)?.at ?? 0);
    return {
      share,
      amount: known?.amount || share.amount,
      status: known?.status ?? 'PENDING',
      why: known ? reasonOf(known) : '',
    };
  });
  return {
    id,
    reason,
    external,
    destination: api.RefundDestination[destination ?? 'ORIGINAL'],
    movedFromLegId: movedFrom,
    amount: moneyIn(session)(
      sum(parts, ({ amount, status }) => (status === 'REJECTED' || status === 'MOVED' ? 0 : amount)),
    ),
    status: api.RefundStatus[BY_WEIGHT.find((status) => parts.some((part) => part.status === status)) ?? 'REJECTED'],
    shares: parts.map((part) => ({
      ...shareView(session, part.share),
      amount: moneyIn(session)(part.amount),
      status: api.RefundStatus[part.status],
      failureReason: part.why,
    })),
    createdAt: fromMs(createdAt),
    updatedAt: fromMs(updatedAt),
  };
}

function adoptedRefunds(session: Session): api.Refund[] {
  return session.legs.flatMap((leg) =>
    balancesOn(leg)
      .promises.filter(
        ({ promise, attempt }) =>
          promise.external && promise.purpose === 'REFUND' && attempt?.phase.reason !== 'counted_as_dispute',
      )
      .map(({ promise: { id, amount, at } }) =>
        refundView(session, { id, reason: '', shares: [{ legId: leg.id, amount }], createdAt: at }, true),
      ),
  );
}
