/** A leg as other services see it. */
import type { LegSnapshot, Party } from '@legato/contracts/leg';
import { concernOf } from './concern.ts';
import { clawedBack, held, isOpen, lastAttemptAt, latest, owed, stuckRelease, unclaimed } from './ledger.ts';
import type { BuyerAction, Leg, Operation, Repayment } from './leg.ts';
import type { Policy } from './policy.ts';
import { resendUntil } from './remedy.ts';

export function waitingOn(leg: Leg): Party {
  const parties = leg.operations.map((operation) => partyFor(leg, operation));
  const awaitsSettlement = leg.repayments.some((r) => r.status === 'PENDING' && !lastAttemptAt(leg, r));
  if (awaitsSettlement || parties.includes('PROVIDER')) return 'PROVIDER';
  if (parties.includes('BUYER')) return 'BUYER';
  if (parties.includes('OPERATOR') || owed(leg) > 0) return 'OPERATOR';
  return leg.status === 'HELD' ? 'MERCHANT' : 'NOBODY';
}

function partyFor(leg: Leg, operation: Operation): Party {
  if (operation.needsLookUp) return 'PROVIDER';
  if (operation.escalated) return 'OPERATOR';
  if (!isOpen(operation)) return 'NOBODY';
  return actionOf(leg, operation) && !operation.details ? 'BUYER' : 'PROVIDER';
}

function actionOf(leg: Leg, operation: Operation): BuyerAction | undefined {
  return leg.intent === 'undo' || operation.reversal ? undefined : operation.action;
}

function reasonOf(leg: Leg, repayment: Repayment): string {
  if (repayment.status === 'REJECTED') return 'exceeds_refundable';
  return repayment.status === 'FAILED' ? (lastAttemptAt(leg, repayment)?.reason ?? 'no_answer') : '';
}

export function snapshotOf(leg: Leg, policy: Policy): LegSnapshot {
  const { order } = leg;
  const opening = latest(leg, 'AUTHORIZE') ?? latest(leg, 'DEBIT');
  const action = opening && actionOf(leg, opening);
  const unpaid = leg.repayments.find(({ status }) => status === 'FAILED');
  const release = stuckRelease(leg);
  const hold = held(leg);
  return {
    legId: leg.id,
    sessionId: order.sessionId,
    merchantId: order.merchantId,
    orderReference: order.orderReference,
    kind: leg.kind,
    account: order.account,
    currency: order.currency,
    version: leg.version,
    lastCommand: leg.lastCommand,
    status: leg.status,
    waitingOn: waitingOn(leg),
    amount: leg.amount,
    refundable: Math.max(0, unclaimed(leg)),
    owed: owed(leg),
    clawedBack: clawedBack(leg),
    mayHold: hold > 0 || (leg.kind === 'PSP' && leg.status === 'PENDING'),
    captureBefore: hold > 0 && leg.remainder === 0 ? (leg.captureBefore ?? 0) : 0,
    providerReference: leg.reference ?? '',
    failureReason: unpaid ? reasonOf(leg, unpaid) : release ? (release.reason ?? 'no_answer') : (leg.reason ?? ''),
    actionUrl: action?.actionUrl ?? '',
    actionForm: action?.actionForm && { fields: action.actionForm },
    clientAction: action?.clientAction ?? '',
    savedPaymentMethod: leg.savedPaymentMethod ?? '',
    operations: leg.operations.map((operation) => ({
      id: operation.id,
      kind: operation.kind,
      // A presumption that the rail never confirmed is no outcome.
      status: operation.presumed && operation.escalated ? 'UNKNOWN' : operation.status,
      amount: operation.amount,
      sends: operation.sends,
      reference: operation.reference ?? '',
      reason: isOpen(operation) ? '' : (operation.reason ?? ''),
      code: operation.code ?? '',
      resendUntil: operation.status === 'UNKNOWN' ? resendUntil(operation, policy) : 0,
      escalated: operation.escalated,
      createdAt: operation.createdAt,
      closedAt: operation.closedAt,
    })),
    repayments: leg.repayments.map((repayment) => ({
      id: repayment.id,
      purpose: repayment.purpose,
      amount: repayment.amount,
      status: repayment.status,
      reason: reasonOf(leg, repayment),
      settledOutside: repayment.settledOutside,
      external: repayment.external,
    })),
    transitions: leg.transitions,
    clawbacks: leg.clawbacks.map(({ kind, reference, amount, state }) => ({
      reference,
      takeBack: kind === 'TAKE_BACK',
      amount: amount.minorUnits,
      won: state === 'WON',
    })),
    concern: concernOf(leg, policy),
    createdAt: leg.createdAt,
  };
}
