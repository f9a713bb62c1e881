/** Whether a leg accounts for a movement that its provider lists or has settled. */
import type { LegSnapshot, OperationSnapshot, Sighting } from '@legato/contracts/leg';
import { formatMoney } from '@legato/money';
import type { CaseKind } from './case.ts';
import { captureOf } from './movements.ts';

export interface Difference {
  readonly kind: Extract<CaseKind, 'STATE_DIFFERS' | 'AMOUNT_DIFFERS' | 'UNKNOWN_PAYMENT' | 'REFUND_WITHOUT_CAPTURE'>;
  readonly summary: string;
}

/** A leg that has changed lately, or is still asking its provider, may rightly differ from a listing. */
export function isInFlux(leg: LegSnapshot, since: number): boolean {
  const times = leg.operations.map(({ createdAt, closedAt }) => closedAt || createdAt);
  if (Math.max(leg.transitions.at(-1)?.at ?? 0, ...times) > since) return true;
  // A leg with an unsent operation is asking nothing. After a restore, that one may have been made already.
  return leg.concern?.kind === 'OUTCOME_UNKNOWN' && !leg.operations.some(isUnsent);
}

const isUnsent = ({ status, sends }: OperationSnapshot): boolean => status === 'SENDING' && sends === 0;

export function differenceIn(leg: LegSnapshot | undefined, sighting: Sighting): Difference | undefined {
  const { kind, state, payment } = sighting;
  const isOtherPayment =
    leg?.providerReference && payment && !leg.operations.some(({ reference }) => reference === payment);
  if (!leg || isOtherPayment) {
    if (state === 'UNDONE') return undefined;
    const why = leg ? `it names ${leg.legId}, which is ${leg.providerReference}` : 'Legato has no leg for it';
    return differs(kind === 'REFUND' ? 'REFUND_WITHOUT_CAPTURE' : 'UNKNOWN_PAYMENT', sighting, why);
  }
  if (sighting.currency !== leg.currency) return differs('AMOUNT_DIFFERS', sighting, `the leg is in ${leg.currency}`);
  switch (kind) {
    case 'HOLD':
      return inHold(leg, sighting);
    case 'CAPTURE':
      return inCapture(leg, sighting);
    case 'REFUND':
      return inRefund(leg, sighting);
    case 'CLAWBACK':
      return inClawback(leg, sighting);
  }
}

function inHold(leg: LegSnapshot, sighting: Sighting): Difference | undefined {
  const { mayHold, status, operations } = leg;
  // A case keeps its sighting, and the leg may learn of the hold and capture it before the next review.
  const capturedSince =
    captureOf(leg) && operations.some(({ kind, amount }) => kind === 'AUTHORIZE' && amount === sighting.amount);
  const agrees = sighting.state === 'UNDONE' ? !mayHold : capturedSince || (mayHold && status !== 'PENDING');
  return agrees ? undefined : differs('STATE_DIFFERS', sighting, `the leg is ${status}`);
}

function inCapture(leg: LegSnapshot, sighting: Sighting): Difference | undefined {
  const capture = captureOf(leg);
  if (capture) return inAmount(capture.amount, sighting);
  return sighting.state === 'LIVE' ? differs('STATE_DIFFERS', sighting, `the leg is ${leg.status}`) : undefined;
}

function inRefund(leg: LegSnapshot, sighting: Sighting): Difference | undefined {
  const { state, operationId, reference } = sighting;
  const refund = leg.operations.find(
    (other) => other.kind === 'REFUND' && (other.id === operationId || other.reference === reference),
  );
  if (!refund) {
    if (!captureOf(leg)) return differs('REFUND_WITHOUT_CAPTURE', sighting, 'the leg has captured nothing');
    return differs('STATE_DIFFERS', sighting, 'the leg has no such refund');
  }
  const agrees = {
    LIVE: refund.status === 'SUCCEEDED',
    PENDING: refund.status !== 'NOT_EXECUTED' && refund.status !== 'UNKNOWN',
    UNDONE: refund.status === 'REFUSED' || refund.status === 'NOT_EXECUTED',
  }[state];
  return agrees
    ? inAmount(refund.amount, sighting)
    : differs('STATE_DIFFERS', sighting, `the leg has it as ${refund.status}`);
}

function inClawback({ clawbacks }: LegSnapshot, sighting: Sighting): Difference | undefined {
  // Files and webhooks do not always give a dispute the same id.
  const clawback =
    clawbacks.find(({ reference }) => reference === sighting.reference) ??
    clawbacks.find(({ amount }) => amount === sighting.amount);
  if (!clawback) return differs('STATE_DIFFERS', sighting, 'the leg knows of none');
  if (sighting.state === 'UNDONE' && !clawback.won)
    return differs('STATE_DIFFERS', sighting, 'the leg counts it as lost');
  return inAmount(clawback.amount, sighting);
}

function inAmount(minorUnits: number, sighting: Sighting): Difference | undefined {
  if (minorUnits === sighting.amount) return undefined;
  return differs('AMOUNT_DIFFERS', sighting, `the leg has ${formatMoney({ minorUnits, currency: sighting.currency })}`);
}

const WORDS: Readonly<Record<Sighting['kind'], Readonly<Record<Sighting['state'], string>>>> = {
  HOLD: { LIVE: 'a hold', PENDING: 'a pending hold', UNDONE: 'an ended hold' },
  CAPTURE: { LIVE: 'a capture', PENDING: 'a pending capture', UNDONE: 'a reversed capture' },
  REFUND: { LIVE: 'a refund', PENDING: 'a pending refund', UNDONE: 'a failed refund' },
  CLAWBACK: { LIVE: 'a dispute', PENDING: 'a pending dispute', UNDONE: 'a won dispute' },
};

function differs(kind: Difference['kind'], sighting: Sighting, why: string): Difference {
  const amount = formatMoney({ minorUnits: sighting.amount, currency: sighting.currency });
  return { kind, summary: `The provider has ${WORDS[sighting.kind][sighting.state]} of ${amount}, but ${why}.` };
}
