/** What follows from a leg's operations: where its money is. */
import { hasEnded } from '@legato/contracts/leg';
import { sum } from '@legato/money';
import type { OperationKind } from '../provider.ts';
import type { Clawback, Leg, Operation, Repayment } from './leg.ts';

export function isOpen({ status }: Operation): boolean {
  return status === 'SENDING' || status === 'UNKNOWN' || status === 'PENDING';
}

export function hasFailed(operation: Operation): boolean {
  return !isOpen(operation) && operation.status !== 'SUCCEEDED';
}

/** The operations that a buyer waits for, as opposed to those that finish or undo a payment. */
export function collects({ kind }: Pick<Operation, 'kind'>): boolean {
  return kind === 'PREPARE' || kind === 'AUTHORIZE' || kind === 'DEBIT';
}

/** No send of it can have had any effect, and none is on its way. */
export function isUnsent(leg: Leg, operation: Operation): boolean {
  return operation.status === 'SENDING' && leg.call?.operationId !== operation.id;
}

/** Legato has given up on it, whether or not it knows the outcome. */
export function isGivenUp(operation: Operation): boolean {
  if (isOpen(operation)) return operation.escalated && operation.status !== 'PENDING';
  return hasFailed(operation) && !operation.needsLookUp;
}

export function latest(leg: Leg, kind: OperationKind): Operation | undefined {
  return leg.operations.findLast((operation) => operation.kind === kind);
}

export function lastAttemptAt(leg: Leg, repayment: Repayment): Operation | undefined {
  return leg.operations.findLast((operation) => operation.repaymentId === repayment.id);
}

export function taken(leg: Leg): number {
  return sum(leg.operations, ({ kind, status, amount }) =>
    status === 'SUCCEEDED' && (kind === 'DEBIT' || kind === 'CAPTURE') ? amount : 0,
  );
}

export function held(leg: Leg): number {
  if (taken(leg) > 0) return leg.remainder;
  const authorization = latest(leg, 'AUTHORIZE');
  return authorization?.status === 'SUCCEEDED' && !leg.holdEnded ? authorization.amount : 0;
}

/** A provider may report one chargeback as a dispute and as a take-back, so the two are not added up. */
export function clawedBack(leg: Leg): number {
  const total = (wanted: Clawback['kind']): number =>
    sum(leg.clawbacks, ({ kind, state, amount }) => (kind === wanted && state !== 'WON' ? amount.minorUnits : 0));
  return Math.max(total('DISPUTE'), total('TAKE_BACK'));
}

/** What the provider has refunded, or has accepted to refund. */
export function refundedAtProvider(leg: Leg): number {
  return sum(leg.operations, ({ kind, status, amount }) =>
    kind === 'REFUND' && (status === 'SUCCEEDED' || status === 'PENDING') ? amount : 0,
  );
}

/** Taken money that nothing has a claim on. Negative when the claims have outgrown it. */
export function unclaimed(leg: Leg): number {
  const promised = sum(leg.repayments, ({ status, amount }) => (status === 'REJECTED' ? 0 : amount));
  return taken(leg) - promised - clawedBack(leg);
}

/** The leg is out of the session's sums, or on its way out, so whatever it turns out to have taken is late money. */
export function isOut({ status }: Leg): boolean {
  return hasEnded(status) || status === 'RELEASING';
}

/** Taken money that the session does not want, and that no repayment covers yet. */
export function surplus(leg: Leg): number {
  if (leg.intent === 'undo' || isOut(leg)) return Math.max(0, unclaimed(leg));
  const compensated = sum(leg.repayments, ({ purpose, status, amount }) =>
    purpose === 'REFUND' || status === 'REJECTED' ? 0 : amount,
  );
  return Math.max(0, Math.min(unclaimed(leg), taken(leg) - compensated - leg.amount));
}

/** The release that Legato has given up on, while its hold is still there. */
export function stuckRelease(leg: Leg): Operation | undefined {
  const release = latest(leg, 'RELEASE');
  return release && isGivenUp(release) && held(leg) > 0 ? release : undefined;
}

export function owed(leg: Leg): number {
  const unpaid = sum(leg.repayments, ({ status, amount }) => (status === 'FAILED' ? amount : 0));
  return unpaid + (stuckRelease(leg) ? held(leg) : 0);
}

/** How giving everything back is going. */
export function unwinding(leg: Leg): 'failed' | 'under_way' | 'done' {
  if (leg.repayments.some(({ status }) => status === 'FAILED')) return 'failed';
  return surplus(leg) > 0 || leg.repayments.some(({ status }) => status === 'PENDING') ? 'under_way' : 'done';
}

/** The status of a captured leg, derived from its refunds. Compensation does not count. */
export function refundStatus(leg: Leg): 'CAPTURED' | 'REFUNDING' | 'REFUNDED' | 'REFUND_FAILED' {
  const refunds = leg.repayments.filter(({ purpose }) => purpose === 'REFUND' || purpose === 'CANCEL');
  if (refunds.some(({ status }) => status === 'FAILED')) return 'REFUND_FAILED';
  if (refunds.some(({ status }) => status === 'PENDING')) return 'REFUNDING';
  const refunded = sum(refunds, ({ status, amount }) => (status === 'SUCCEEDED' ? amount : 0));
  const nothingRemains = leg.intent === 'undo' ? surplus(leg) === 0 : refunded >= leg.amount;
  return nothingRemains ? 'REFUNDED' : 'CAPTURED';
}
