/** What must hold for a request to be taken, besides its own rules. */
import { formatMoney, sum } from '@legato/money';
import type { Refusal } from './refusals.ts';
import type { Session, Share } from './session.ts';

export interface Conditions {
  /** Of the session that the caller was looking at. */
  readonly version?: number | undefined;
  /** What the session's refunds may come to, by currency. */
  readonly refundLimits?: Readonly<Record<string, number>> | undefined;
}

export function changedSince(session: Session, version: number | undefined): Refusal | undefined {
  if (version === undefined || version === session.version) return undefined;
  return {
    reason: 'SESSION_CHANGED',
    message: 'The payment has changed since you looked at it, so nothing was done. Look at it again.',
    metadata: { version: String(session.version) },
  };
}

/** Every refund of the session counts, whoever made it, or several small ones would get round the limit. */
export function overRefundLimit(
  { refunds, currency }: Session,
  limits: Conditions['refundLimits'],
  planned: readonly Share[] = [],
): Refusal | undefined {
  const total = sum([...refunds.flatMap(({ shares }) => shares), ...planned], ({ amount }) => amount);
  const limit = limits?.[currency] ?? 0;
  if (!limits || total <= limit) return undefined;
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  return {
    reason: 'REFUND_OVER_LIMIT',
    message: `The order's refunds would come to ${money(total)}, and this key's limit is ${money(limit)}. Ask an operator.`,
  };
}
