/** Upgrades a leg that 0.1.0 stored. */
import { booksOf, type PastOperation, reasonOf, type Repayment } from '@legato/contracts/format-1';
import { DAY } from '@legato/machine';
import type { FailureReason } from '../provider.ts';
import type { ClawbackReport, Leg, Operation, Phase } from '../rules/index.ts';

interface OperationV1 extends Omit<Operation, 'phase' | 'promiseId'>, Pick<PastOperation, 'status'> {
  readonly repaymentId?: string;
  readonly doubted: boolean;
  readonly needsLookUp: boolean;
  readonly escalated: boolean;
  readonly presumed: boolean;
  readonly reversal?: 'asked' | 'refused';
  readonly actionUrl?: string;
  readonly details?: Record<string, string>;
  readonly reason?: FailureReason;
}

interface LegV1 extends Omit<
  Leg,
  'operations' | 'clawbacks' | 'intent' | 'opensWith' | 'movements' | 'promises' | 'unbooked'
> {
  readonly wish: Leg['intent'];
  readonly operations: readonly OperationV1[];
  readonly repayments: readonly Repayment[];
  readonly clawbacks: readonly (ClawbackReport & { readonly reference: string })[];
  readonly remainder: number;
  readonly lookUpWanted: boolean;
}

function phaseOf({
  status,
  needsLookUp,
  escalated,
  presumed,
  reversal,
  actionUrl,
  details,
  reason,
}: OperationV1): Phase {
  if (presumed) return { is: 'PRESUMED', escalated, reason };
  if (status === 'SENDING') return { is: status, escalated };
  if (status === 'UNKNOWN' || status === 'PENDING') {
    if (reversal) return { is: reversal === 'asked' ? 'REVERSING' : 'IRREVERSIBLE', escalated, reason };
    return status === 'UNKNOWN'
      ? { is: status, escalated }
      : { is: status, escalated, action: actionUrl ? { actionUrl } : undefined, details };
  }
  const isChecked = needsLookUp && (status === 'REFUSED' || status === 'NOT_EXECUTED');
  return isChecked ? { is: 'CHECKING', endsAs: status, reason } : { is: status, reason };
}

/**
 * Format 1 did not know that a provider may retry a refund for up to 11 days. The one that does is the one whose
 * failures it dated at the very end of their second.
 */
function mayBeRetried({ kind, status, reportedAt, reason }: OperationV1): Phase | undefined {
  const applies = kind === 'REFUND' && status === 'REFUSED' && reportedAt % 1000 === 999;
  return applies ? { is: 'MAY_BE_RETRIED', reason, until: reportedAt + 11 * DAY } : undefined;
}

function upgradeOperation(old: OperationV1): Operation {
  const {
    id,
    kind,
    createdAt,
    amount,
    sends,
    sendsLeft,
    tries,
    dueAt,
    sentAt,
    landsBy,
    closedAt,
    reportedAt,
    reference,
    code,
  } = old;
  return {
    id,
    kind,
    createdAt,
    amount,
    sends,
    sendsLeft,
    tries,
    dueAt,
    sentAt,
    landsBy,
    closedAt,
    reportedAt,
    reference,
    code,
    promiseId: old.repaymentId,
    phase: mayBeRetried(old) ?? phaseOf(old),
    lastCall: old.needsLookUp || old.status === 'SENDING' ? 'send' : 'lookUp',
    recheckAt: old.doubted && kind !== 'PREPARE' ? landsBy : undefined,
  };
}

export function upgradeLeg({ wish, operations, repayments, clawbacks, remainder, lookUpWanted, ...kept }: LegV1): Leg {
  const isTaken = operations.some(({ kind, status }) => kind === 'CAPTURE' && status === 'SUCCEEDED');
  const books = booksOf({
    ...kept,
    repayments,
    operations: operations.map((operation) => ({ ...operation, promiseId: operation.repaymentId })),
    clawbacks: clawbacks.map(({ reference, kind, amount, state }) => ({
      reference,
      takeBack: kind === 'TAKE_BACK',
      amount: amount.minorUnits,
      won: state === 'WON',
      lost: state === 'LOST',
    })),
    isHeld: isTaken ? remainder > 0 : !kept.holdEnded,
  });
  return {
    ...kept,
    ...books,
    intent: wish,
    opensWith: kept.kind === 'GIFT_CARD' || operations.some(({ kind }) => kind === 'DEBIT') ? 'DEBIT' : 'AUTHORIZE',
    operations: operations.map((one) =>
      upgradeOperation({ ...one, reason: reasonOf(one.reason, { ...one, promiseId: one.repaymentId }, repayments) }),
    ),
    clawbacks: clawbacks.map(({ kind, reference, amount, state, at = 0 }) => ({
      kind,
      references: [reference],
      named: reference !== kept.reference,
      amount,
      state,
      at,
    })),
    unbooked: [],
    lookUp: lookUpWanted ? 'wanted' : undefined,
  };
}
