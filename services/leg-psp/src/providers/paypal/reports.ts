/** What an order's state means for each operation. */
import { sum } from '@legato/money';
import type { Report, SentOperation, Verdict } from '@legato/operations/provider';
import {
  type Authorization,
  type Capture,
  type Dispute,
  hasFailed,
  operationIdOf,
  type Order,
  type Refund,
} from './objects.ts';

export const HOLD_EXPIRED: Verdict = { result: 'refused', reason: 'hold_expired', code: 'VOIDED' };
export const CAPTURED_ELSEWHERE: Verdict = { result: 'refused', reason: 'captured_elsewhere', code: 'CAPTURED' };

/** Not for a capture that failed. */
export function captureOf({ capture }: Order): Capture | undefined {
  return capture && !hasFailed(capture) ? capture : undefined;
}

export const liveCaptures = ({ captures }: Order): Capture[] => captures.filter((one) => !hasFailed(one));
export const capturedOf = (order: Order): number => sum(liveCaptures(order), ({ amount }) => amount.minorUnits);

export const isInParts = (operations: readonly SentOperation[]): boolean =>
  operations.some(({ keepsHold }) => keepsHold);

export function stillHeldOn(order: Order): number {
  const { authorization } = order;
  return authorization && isHolding(authorization)
    ? Math.max(0, authorization.amount.minorUnits - capturedOf(order))
    : 0;
}

export function isHolding({ status }: Authorization): boolean {
  return status === 'CREATED' || status === 'PENDING' || status === 'PARTIALLY_CAPTURED';
}

function hasLapsed(order: Order): boolean {
  const status = order.authorization?.status ?? order.status;
  return (status === 'VOIDED' || status === 'EXPIRED') && !captureOf(order);
}

/** Undefined while the order has no authorization. */
export function authorizeVerdict(order: Order): Verdict | undefined {
  if (hasLapsed(order)) return HOLD_EXPIRED;
  if (!order.authorization) return undefined;
  const { id: reference, status, amount, expiration_time: holdEndsAt } = order.authorization;
  if (status === 'DENIED') return { result: 'refused', reason: 'card_declined', code: status, reference };
  if (status === 'PENDING') return { result: 'pending', reference };
  return { result: 'succeeded', reference, amount, holdEndsAt };
}

export function verdictOn(capture: Capture, stillHeld: number): Verdict {
  const { id: reference, status, amount } = capture;
  if (hasFailed(capture)) return { result: 'refused', reason: 'card_declined', code: status, reference };
  return status === 'PENDING'
    ? { result: 'pending', reference }
    : { result: 'succeeded', reference, amount, stillHeld };
}

/** Undefined while the hold has been neither captured nor lost. */
export function captureVerdict(order: Order): Verdict | undefined {
  const { authorization, capture } = order;
  if (!authorization || !capture) return hasLapsed(order) ? HOLD_EXPIRED : undefined;
  return verdictOn(capture, stillHeldOn(order));
}

export function renewVerdict({ id: reference, status, expiration_time: holdEndsAt }: Authorization): Verdict {
  if (status === 'DENIED') return { result: 'refused', reason: 'card_declined', code: status, reference };
  return status === 'PENDING' ? { result: 'pending', reference } : { result: 'succeeded', reference, holdEndsAt };
}

/** A reauthorization bears no id of ours. The open renewal's is the one that no other has claimed. */
export function openRenewal(
  { authorizations }: Order,
  operations: readonly SentOperation[],
): Authorization | undefined {
  return authorizations
    .slice(1)
    .findLast(({ id }) => !operations.some(({ reference, inDoubt }) => reference === id && !inDoubt));
}

function renewReports(order: Order, operations: readonly SentOperation[]): Report[] {
  const open = operations.find(({ kind, inDoubt }) => kind === 'RENEW' && inDoubt);
  const made = openRenewal(order, operations);
  return open && made ? [{ about: 'operation', kind: 'RENEW', operationId: open.id, verdict: renewVerdict(made) }] : [];
}

function captureReports(order: Order, operations: readonly SentOperation[]): Report[] {
  // A capture that failed bears no id of ours unless it is a part, so it is told of only while it is the last word.
  const captures = order.captures.filter((one) => isInParts(operations) || !hasFailed(one) || one === order.capture);
  const capturedInAll = sum(liveCaptures(order), ({ status, amount }) =>
    status === 'PENDING' ? 0 : amount.minorUnits,
  );
  return captures.map((capture) => {
    const verdict = verdictOn(capture, stillHeldOn(order));
    return {
      about: 'operation',
      kind: 'CAPTURE',
      operationId: operationIdOf(capture.invoice_id),
      verdict: verdict.result === 'succeeded' && captures.length > 1 ? { ...verdict, capturedInAll } : verdict,
    };
  });
}

export function refundVerdict({ id: reference, status, status_details, amount }: Refund): Verdict {
  if (status === 'COMPLETED') return { result: 'succeeded', reference, amount };
  if (status === 'PENDING') return { result: 'pending', reference, amount };
  return { result: 'refused', reason: 'provider_refused', code: status_details?.reason ?? status, reference, amount };
}

export function orderReports(order: Order, operations: readonly SentOperation[]): Report[] {
  if (hasLapsed(order)) return [{ about: 'hold_ended' }];
  const { authorization, status, refunds } = order;
  const authorized = authorizeVerdict(order);
  if (!authorization || !authorized) return status === 'APPROVED' ? [{ about: 'action_done' }] : [];

  const reports: Report[] = [{ about: 'operation', kind: 'AUTHORIZE', verdict: authorized }];
  reports.push(...renewReports(order, operations), ...captureReports(order, operations));
  if (captureVerdict(order)?.result === 'succeeded' && !isHolding(authorization)) reports.push({ about: 'hold_ended' });
  return [...reports, ...refunds.map((refund) => refundReport(refund, order))];
}

/** PayPal gives a reversal the shape of a refund, and only this note tells them apart. */
const isReversal = ({ note_to_payer }: Refund): boolean => note_to_payer === 'Payment reversed';

function refundReport(refund: Refund, order: Order): Report {
  if (isReversal(refund) && refund.status === 'COMPLETED') return reversalReport(refund);
  const { invoice_id: invoiceId, links } = refund;
  const operationId = invoiceId === order.invoiceId || operationIdOf(invoiceId) ? undefined : invoiceId;
  const verdict = refundVerdict(refund);
  const ofCapture = links
    ?.find(({ rel }) => rel === 'up')
    ?.href.split('/')
    .at(-1);
  const isOfPart = verdict.result === 'succeeded' && order.captures.length > 1;
  return { about: 'operation', kind: 'REFUND', operationId, verdict: isOfPart ? { ...verdict, ofCapture } : verdict };
}

/** Its reference is the id that it has as a refund, so it counts once under either name. */
export function reversalReport({ id: reference, amount }: Pick<Refund, 'id' | 'amount'>): Report {
  return { about: 'clawback', kind: 'TAKE_BACK', reference, amount, state: 'LOST' };
}

/** With a payout, PayPal covers the buyer from its own money. NONE closes a dispute that another has replaced. */
const MERCHANT_KEEPS = new Set([
  'RESOLVED_SELLER_FAVOUR',
  'RESOLVED_WITH_PAYOUT',
  'CANCELED_BY_BUYER',
  'DENIED',
  'NONE',
]);

export function isSettledByRefund({ status, dispute_outcome }: Dispute): boolean {
  return status === 'RESOLVED' && dispute_outcome?.outcome_reason === 'SELLER_ISSUED_REFUND';
}

/** What the order's `refunds` paid of a dispute counts as those refunds. If that is all of it, the dispute took nothing. */
export function disputeReport(dispute: Dispute, refunds: readonly Refund[] = []): Report {
  const { dispute_id: reference, dispute_amount: disputed, status, dispute_outcome, update_time: at } = dispute;
  const stage = { about: 'clawback', kind: 'DISPUTE', reference, amount: disputed, at } as const;
  if (status !== 'RESOLVED') return { ...stage, state: 'OPEN' };
  if (MERCHANT_KEEPS.has(dispute_outcome?.outcome_code ?? '')) return { ...stage, state: 'WON' };

  const paid = dispute_outcome?.amount_refunded;
  const { minorUnits: lost, currency } = paid?.currency === disputed.currency ? paid : disputed;
  // That `refund_details` names the settling refunds is known from other integrations' notes. The sandbox omits it.
  const named = isSettledByRefund(dispute) ? dispute.refund_details?.transactions.map(({ id }) => id) : [];
  const settling = refunds.filter((one) => named?.includes(one.id) && one.status === 'COMPLETED' && !isReversal(one));
  const refunded = sum(settling, ({ amount }) => (amount.currency === currency ? amount.minorUnits : 0));
  return refunded > 0 && refunded >= lost
    ? { ...stage, state: 'WON' }
    : { ...stage, state: 'LOST', amount: { minorUnits: lost - refunded, currency } };
}
