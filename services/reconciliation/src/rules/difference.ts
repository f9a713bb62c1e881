/** Whether a leg accounts for a movement that its provider lists or has settled. */
import type { LegSnapshot, OperationSnapshot, ProviderRecord } from '@legato/contracts/leg';
import { formatMoney, sum } from '@legato/money';
import type { CaseKind } from './case.ts';
import { captureOf, capturesOf } from './expectations.ts';

export interface Difference {
  readonly kind: Extract<CaseKind, 'STATE_DIFFERS' | 'AMOUNT_DIFFERS' | 'UNKNOWN_PAYMENT' | 'REFUND_WITHOUT_CAPTURE'>;
  readonly summary: string;
}

/** A leg that has changed lately, or is still asking its provider, may rightly differ from a listing. */
export function isInFlux(leg: LegSnapshot, since: number): boolean {
  const times = leg.operations.map(({ createdAt, closedAt }) => closedAt || createdAt);
  if (Math.max(leg.transitions.at(-1)?.at ?? 0, ...times) > since) return true;
  // A leg with an unsent operation is asking nothing. After a restore, that one may have been made already.
  const isAsking = leg.waitingOn === 'PROVIDER' || leg.concerns.some(({ kind }) => kind === 'OUTCOME_UNKNOWN');
  return isAsking && !leg.operations.some(isUnsent);
}

const isUnsent = ({ status, sends }: OperationSnapshot): boolean => status === 'SENDING' && sends === 0;

export function differenceIn(leg: LegSnapshot | undefined, record: ProviderRecord): Difference | undefined {
  const { kind, state, payment } = record;
  const isOtherPayment =
    leg?.providerReference &&
    payment &&
    !leg.aliases?.includes(payment) &&
    !leg.operations.some(({ reference }) => reference === payment);
  if (!leg || isOtherPayment) {
    if (state === 'UNDONE') return undefined;
    const why = leg ? `it names ${leg.legId}, which is ${leg.providerReference}` : 'Legato has no leg for it';
    return differs(kind === 'REFUND' ? 'REFUND_WITHOUT_CAPTURE' : 'UNKNOWN_PAYMENT', record, why);
  }
  if (record.currency !== leg.currency && kind !== 'CLAWBACK')
    return differs('AMOUNT_DIFFERS', record, `the leg is in ${leg.currency}`);
  switch (kind) {
    case 'HOLD':
      return inHold(leg, record);
    case 'CAPTURE':
      return inCapture(leg, record);
    case 'REFUND':
      return inRefund(leg, record);
    case 'CLAWBACK':
      return inClawback(leg, record);
  }
}

function inHold(leg: LegSnapshot, record: ProviderRecord): Difference | undefined {
  const { mayHold, status, operations } = leg;
  // A case keeps its record, and the leg may learn of the hold and capture it before the next review.
  const capturedSince =
    captureOf(leg) &&
    operations.some(({ kind, amount }) => (kind === 'AUTHORIZE' || kind === 'INCREMENT') && amount === record.amount);
  const agrees = record.state === 'UNDONE' ? !mayHold : capturedSince || (mayHold && status !== 'PENDING');
  return agrees ? undefined : differs('STATE_DIFFERS', record, `the leg is ${status}`);
}

function inCapture(leg: LegSnapshot, record: ProviderRecord): Difference | undefined {
  const captures = capturesOf(leg);
  // Under the payment's own id, a listing gives the total of its captures, and a file each of them.
  const isOfPayment = record.reference === leg.providerReference || leg.aliases?.includes(record.reference);
  const named =
    isOfPayment || captures.length === 1
      ? captures
      : captures.filter(({ reference }) => reference === record.reference);
  if (named.some(({ amount }) => amount === record.amount)) return undefined;
  if (named.length > 0)
    return inAmount(
      sum(named, ({ amount }) => amount),
      record,
    );
  if (captures.length > 0 && record.state === 'LIVE')
    return differs('STATE_DIFFERS', record, 'the leg has no such capture');
  return record.state === 'LIVE' ? differs('STATE_DIFFERS', record, `the leg is ${leg.status}`) : undefined;
}

function inRefund(leg: LegSnapshot, record: ProviderRecord): Difference | undefined {
  const { state, operationId, reference } = record;
  if (leg.clawbacks.some(({ references }) => references.includes(reference))) return undefined;
  const refund = leg.operations.find(
    (other) => other.kind === 'REFUND' && (other.id === operationId || other.reference === reference),
  );
  if (!refund) {
    // The line names only the refund's charge.
    const isLike = ({ kind, amount }: OperationSnapshot): boolean => kind === 'REFUND' && amount === record.amount;
    if (leg.aliases?.includes(reference) && leg.operations.some(isLike)) return undefined;
    if (!captureOf(leg)) return differs('REFUND_WITHOUT_CAPTURE', record, 'the leg has captured nothing');
    return differs('STATE_DIFFERS', record, 'the leg has no such refund');
  }
  const agrees = {
    LIVE: refund.status === 'SUCCEEDED',
    PENDING: refund.status !== 'NOT_EXECUTED' && refund.status !== 'UNKNOWN',
    UNDONE: refund.status === 'REFUSED' || refund.status === 'NOT_EXECUTED' || refund.phase.is === 'MAY_BE_RETRIED',
  }[state];
  return agrees
    ? inAmount(refund.amount, record)
    : differs('STATE_DIFFERS', record, `the leg has it as ${refund.status}`);
}

function inClawback({ clawbacks, currency }: LegSnapshot, record: ProviderRecord): Difference | undefined {
  // Files and webhooks do not always give a dispute the same id.
  const clawback =
    clawbacks.find(({ references }) => references.includes(record.reference)) ??
    clawbacks.find(({ amount }) => amount === record.amount || amount === 0 || record.currency !== currency);
  if (!clawback) return differs('STATE_DIFFERS', record, 'the leg knows of none');
  if (record.state === 'UNDONE' && !clawback.won) return differs('STATE_DIFFERS', record, 'the leg counts it as lost');
  if (record.state === 'LIVE' && clawback.won && clawback.at > 0 && record.at > clawback.at)
    return differs('STATE_DIFFERS', record, 'the leg counts it as won');
  // An amount that cannot be booked has a case of its own.
  return clawback.amount === 0 || record.currency !== currency ? undefined : inAmount(clawback.amount, record);
}

function inAmount(minorUnits: number, record: ProviderRecord): Difference | undefined {
  if (minorUnits === record.amount) return undefined;
  return differs('AMOUNT_DIFFERS', record, `the leg has ${formatMoney({ minorUnits, currency: record.currency })}`);
}

const WORDS: Readonly<Record<ProviderRecord['kind'], Readonly<Record<ProviderRecord['state'], string>>>> = {
  HOLD: { LIVE: 'a hold', PENDING: 'a pending hold', UNDONE: 'an ended hold' },
  CAPTURE: { LIVE: 'a capture', PENDING: 'a pending capture', UNDONE: 'a reversed capture' },
  REFUND: { LIVE: 'a refund', PENDING: 'a pending refund', UNDONE: 'a failed refund' },
  CLAWBACK: { LIVE: 'a dispute', PENDING: 'a pending dispute', UNDONE: 'a won dispute' },
};

function differs(kind: Difference['kind'], record: ProviderRecord, why: string): Difference {
  const amount = formatMoney({ minorUnits: record.amount, currency: record.currency });
  return { kind, summary: `The provider has ${WORDS[record.kind][record.state]} of ${amount}, but ${why}.` };
}
