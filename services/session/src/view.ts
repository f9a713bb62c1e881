/** A session as callers and consumers see it. */
import type { RefundStatus, RepaymentSnapshot } from '@legato/contracts/leg';
import * as api from '@legato/contracts/session';
import { fromMs } from '@legato/contracts/time';
import { sum } from '@legato/money';
import {
  activePsp,
  awaitsCapture,
  captured,
  isCollecting,
  partyFor,
  remaining,
  statusOf,
  waitingOn,
} from './rules/legs.ts';
import { refundable } from './rules/refunds.ts';
import type { Refund, Session, SessionLeg, Share } from './rules/session.ts';

type ToMoney = (minorUnits: number) => api.Money;

function moneyIn({ currency }: Session): ToMoney {
  return (minorUnits) => ({ minorUnits: BigInt(minorUnits), currency });
}

/** An action's URL lets whoever has it act as the buyer, so only the merchant's own calls show it. */
export function viewOf(session: Session, { withActionUrl }: { withActionUrl: boolean }): api.Session {
  const money = moneyIn(session);
  const captureBefore = activePsp(session)?.snapshot?.captureBefore;
  return {
    id: session.id,
    merchantId: session.merchantId,
    orderReference: session.orderReference,
    status: api.SessionStatus[session.status],
    amount: money(session.amount),
    remaining: money(remaining(session)),
    captured: money(captured(session)),
    refunded: money(sum(session.legs, (leg) => (leg.withdrawn ? 0 : refunded(leg)))),
    refundable: money(refundable(session)),
    owedToBuyer: money(sum(session.legs, (leg) => leg.snapshot?.owed ?? 0)),
    nextAction: nextAction(session),
    waitingOn: api.Party[waitingOn(session)],
    legs: session.legs.map((leg) => legView(leg, money, withActionUrl)),
    refunds: [...session.refunds.map((refund) => refundView(session, refund)), ...adoptedRefunds(session)],
    metadata: session.metadata,
    captureMode: api.CaptureMode[session.captureMode],
    createdAt: fromMs(session.createdAt),
    expiresAt: isCollecting(session) || session.status === 'EXPIRED' ? fromMs(session.expiresAt) : undefined,
    captureBefore: captureBefore ? fromMs(captureBefore) : undefined,
    version: BigInt(session.version),
  };
}

function nextAction(session: Session): api.NextAction {
  if (isCollecting(session)) return remaining(session) > 0 ? api.NextAction.ADD_TENDER : api.NextAction.SUBMIT;
  if (session.status !== 'PROCESSING' && session.status !== 'ROLLING_BACK') return api.NextAction.NONE;
  if (session.legs.some((leg) => partyFor(leg) === 'BUYER')) return api.NextAction.REDIRECT;
  return awaitsCapture(session) ? api.NextAction.CAPTURE : api.NextAction.WAIT;
}

function repaid({ snapshot }: SessionLeg, counts: (repayment: RepaymentSnapshot) => boolean): number {
  return sum(snapshot?.repayments ?? [], (repayment) => (counts(repayment) ? repayment.amount : 0));
}

function refunded(leg: SessionLeg): number {
  return repaid(leg, ({ purpose, status }) => purpose === 'REFUND' && status === 'SUCCEEDED');
}

function legView(leg: SessionLeg, money: ToMoney, withActionUrl: boolean): api.Leg {
  const { tender, snapshot } = leg;
  const requiresAction = partyFor(leg) === 'BUYER';
  const action = requiresAction && withActionUrl ? snapshot : undefined;
  return {
    id: leg.id,
    kind: api.LegKind[tender.kind],
    provider: tender.account,
    status: api.LegStatus[statusOf(leg)],
    withdrawn: leg.withdrawn,
    amount: money(leg.amount),
    refunded: money(refunded(leg)),
    owedToBuyer: money(snapshot?.owed ?? 0),
    clawedBack: money(snapshot?.clawedBack ?? 0),
    settledOutside: money(repaid(leg, ({ settledOutside }) => settledOutside)),
    providerReference: snapshot?.providerReference ?? '',
    failureReason: snapshot?.failureReason ?? '',
    requiresAction,
    actionUrl: action?.actionUrl ?? '',
    actionForm: action?.actionForm,
    clientAction: action?.clientAction ?? '',
    savedPaymentMethod: withActionUrl ? (snapshot?.savedPaymentMethod ?? '') : '',
    lastFour: tender.kind === 'GIFT_CARD' ? tender.lastFour : '',
    operations: (snapshot?.operations ?? []).map((operation) => ({
      id: operation.id,
      kind: api.OperationKind[operation.kind],
      status: api.OperationStatus[operation.status],
      amount: money(operation.amount),
      attempts: operation.sends,
      providerReference: operation.reference,
      failureReason: operation.reason,
      providerCode: operation.code,
    })),
  };
}

export function shareView(session: Session, { legId, amount }: Share): api.RefundShare {
  return { legId, amount: moneyIn(session)(amount), status: api.RefundStatus.UNSPECIFIED, failureReason: '' };
}

/** The first of these that some share has is the status of the refund. */
const BY_WEIGHT: readonly RefundStatus[] = ['FAILED', 'PENDING', 'SUCCEEDED'];

export function refundView(session: Session, { id, reason, shares }: Refund, external = false): api.Refund {
  const parts = shares.map((share) => {
    const leg = session.legs.find((candidate) => candidate.id === share.legId);
    const repayment = leg?.snapshot?.repayments.find((candidate) => candidate.id === id);
    return {
      share: { ...share, amount: repayment?.amount ?? share.amount },
      status: repayment?.status ?? 'PENDING',
      failureReason: repayment?.reason ?? '',
    };
  });
  return {
    id,
    reason,
    external,
    amount: moneyIn(session)(sum(parts, ({ share, status }) => (status === 'REJECTED' ? 0 : share.amount))),
    status: api.RefundStatus[BY_WEIGHT.find((status) => parts.some((part) => part.status === status)) ?? 'REJECTED'],
    shares: parts.map(({ share, status, failureReason }) => ({
      ...shareView(session, share),
      status: api.RefundStatus[status],
      failureReason,
    })),
  };
}

function adoptedRefunds(session: Session): api.Refund[] {
  return session.legs.flatMap(({ id: legId, snapshot }) =>
    (snapshot?.repayments ?? [])
      .filter(({ external, purpose }) => external && purpose === 'REFUND')
      .map(({ id, amount }) => refundView(session, { id, reason: '', shares: [{ legId, amount }] }, true)),
  );
}
