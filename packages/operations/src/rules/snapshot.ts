/** A leg as other services see it: its books, from which they derive the same figures, and whose move it is. */
import type { LegSnapshot, Party } from '@legato/contracts/leg';
import { formatMoney } from '@legato/money';
import { type Balances, balancesOf, isUnpaid } from '@legato/money/balances';
import { worthOf } from './clawbacks.ts';
import { concernsOf } from './concern.ts';
import { awaitsAttempt } from './giving-back.ts';
import { holdOptions } from './holds.ts';
import type { Leg, Operation, Unbooked } from './leg.ts';
import { type BuyerAction, isOpen, latest, statusOf } from './phase.ts';
import type { Policy } from './policy.ts';
import { resendUntil } from './remedy.ts';

export function waitingOn(leg: Leg, balances: Balances = balancesOf(leg)): Party {
  const { promises, questions, owed, stillHeld } = balances;
  const isWorkedOn = (operation: Operation): boolean =>
    operation.phase.is === 'CHECKING' || (isOpen(operation) && !operation.phase.escalated && !actionOf(leg, operation));
  if (
    leg.checkAfterCall !== undefined ||
    leg.operations.some(isWorkedOn) ||
    promises.some((one) => awaitsAttempt(leg, one))
  )
    return 'PROVIDER';
  if (questions.length > 0 || owed > 0 || stillHeld > 0) return 'OPERATOR';
  if (leg.operations.some((operation) => actionOf(leg, operation))) return 'BUYER';
  return leg.status === 'HELD' ? 'MERCHANT' : 'NOBODY';
}

function actionOf(leg: Leg, { phase }: Operation): BuyerAction | undefined {
  return leg.intent !== 'undo' && phase.is === 'PENDING' && !phase.details ? phase.action : undefined;
}

function describe({ order: { currency } }: Leg, { report, stake }: Unbooked): string {
  if (report.about === 'balance')
    return `The card holds ${formatMoney({ minorUnits: stake, currency })} more than Legato can account for, so it may have been refunded at its issuer.`;
  const amount = report.about === 'clawback' ? report.amount : report.verdict.amount;
  const what = report.kind.toLowerCase().replace('_', '-');
  return `The provider reports a ${what} of ${amount ? formatMoney(amount) : 'no stated amount'}, which does not fit this payment.`;
}

export function snapshotOf(leg: Leg, policy: Policy): LegSnapshot {
  const {
    id: legId,
    kind,
    order,
    version,
    lastCommand,
    status,
    amount,
    movements,
    promises,
    transitions,
    createdAt,
  } = leg;
  const { sessionId, merchantId, orderReference, account, currency } = order;
  const balances = balancesOf(leg);
  const opening = latest(leg, leg.opensWith);
  const action = opening && actionOf(leg, opening);
  const unpaid = balances.promises.find((one) => one.attempt && isUnpaid(one));
  const trouble = unpaid?.attempt ?? (balances.stillHeld > 0 ? latest(leg, 'RELEASE') : undefined);
  return {
    legId,
    aliases: leg.aliases ?? [],
    sessionId,
    merchantId,
    orderReference,
    kind,
    account,
    currency,
    version,
    lastCommand,
    status,
    amount,
    movements,
    promises,
    transitions,
    createdAt,
    waitingOn: waitingOn(leg, balances),
    checking: leg.checkAfterCall !== undefined,
    hasUnplacedRefund: leg.hasUnplacedRefund,
    mayHold: balances.held > 0 || (kind === 'PSP' && status === 'PENDING'),
    captureBefore: balances.held > 0 && (balances.taken === 0 || leg.status === 'HELD') ? (leg.captureBefore ?? 0) : 0,
    hold: holdOptions(leg, policy),
    movedDebts: leg.movedDebts,
    providerReference: leg.reference ?? '',
    failureReason: trouble ? (trouble.phase.reason ?? 'no_answer') : (leg.reason ?? ''),
    actionUrl: action?.actionUrl ?? '',
    actionForm: action?.actionForm && { fields: action.actionForm },
    clientAction: action?.clientAction ?? '',
    savedPaymentMethod: leg.savedPaymentMethod ?? '',
    operations: leg.operations.map((operation) => ({
      id: operation.id,
      kind: operation.kind,
      status: statusOf(operation),
      phase: {
        is: operation.phase.is,
        escalated: operation.phase.escalated,
        reason: isOpen(operation) ? undefined : operation.phase.reason,
      },
      amount: operation.amount,
      promiseId: operation.promiseId,
      sends: operation.sends,
      reference: operation.reference ?? '',
      code: operation.code ?? '',
      resendUntil: operation.phase.is === 'UNKNOWN' ? resendUntil(operation, policy) : 0,
      createdAt: operation.createdAt,
      closedAt: operation.closedAt,
    })),
    unbooked: leg.unbooked.map((one) => ({ id: one.id, stake: one.stake, at: one.at, summary: describe(leg, one) })),
    clawbacks: leg.clawbacks.map((one) => ({
      references: one.references,
      takeBack: one.kind === 'TAKE_BACK',
      amount: worthOf(leg, one) ?? 0,
      won: one.state === 'WON',
      at: one.at,
    })),
    concerns: concernsOf(leg, balances, policy),
  };
}
