/** What a provider should list and settle for a leg: one expectation for each capture, debit and refund. */
import type { LegSnapshot } from '@legato/contracts/leg';
import { balancesOf } from '@legato/money/balances';
import type { Movement } from '@legato/money/books';

export interface Expectation {
  /** The operation's. */
  readonly id: string;
  readonly kind: 'CAPTURE' | 'REFUND';
  readonly reference: string;
  /** What its settlement lines should add up to: negative for a refund, and zero for one that failed. */
  readonly expected: number;
  /** It was adopted from the provider, so the provider has it. */
  readonly listed: boolean;
  readonly startedAt: number;
  readonly at: number;
}

export function capturesOf({ movements }: Pick<LegSnapshot, 'movements'>): Movement[] {
  return movements.filter(({ kind }) => kind === 'CAPTURE' || kind === 'DEBIT');
}

export function captureOf(leg: Pick<LegSnapshot, 'movements'>): Movement | undefined {
  return capturesOf(leg)[0];
}

export function expectationsOf(leg: LegSnapshot): Expectation[] {
  const takenBack = leg.clawbacks.flatMap(({ takeBack, references }) => (takeBack ? references : []));
  const captures = capturesOf(leg);
  // The take-back of one of several captures is named after that capture's operation.
  const takenFrom = (name = ''): string | undefined =>
    (captures.find(({ operationId }) => operationId === name) ?? captures.at(-1))?.operationId;
  return leg.operations.flatMap(({ id, kind, status, reference, sends, createdAt, closedAt }) => {
    const isRefund = kind === 'REFUND';
    const own = leg.movements.filter(({ operationId }) => operationId === id);
    const hasFailed = isRefund && reference !== '' && status !== 'PENDING' && closedAt > 0;
    if ((!isRefund && kind !== 'CAPTURE' && kind !== 'DEBIT') || (own.length === 0 && !hasFailed)) return [];
    // A file shows a take-back as its capture's reversal.
    const related = leg.movements.filter(
      (one) =>
        own.some(({ number }) => one.reverses === number) ||
        (!isRefund && !one.operationId && takenBack.includes(one.reference ?? '') && takenFrom(one.reference) === id),
    );
    const { taken, returned, clawedBack } = balancesOf({
      movements: [...new Set([...own, ...related])],
      promises: [],
      operations: [],
      unbooked: [],
    });
    return {
      id,
      kind: isRefund ? kind : 'CAPTURE',
      reference: reference || (isRefund ? id : leg.providerReference),
      expected: taken - returned - clawedBack,
      listed: sends === 0,
      startedAt: isRefund ? createdAt : leg.createdAt,
      at: closedAt,
    };
  });
}
