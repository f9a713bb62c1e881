/** The money that a leg has moved, which its provider should list and settle. */
import type { LegSnapshot, OperationSnapshot } from '@legato/contracts/leg';
import { sum } from '@legato/money';

export interface Movement {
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

export function captureOf({ operations }: Pick<LegSnapshot, 'operations'>): OperationSnapshot | undefined {
  return operations.find(({ kind, status }) => status === 'SUCCEEDED' && (kind === 'CAPTURE' || kind === 'DEBIT'));
}

export function movementsOf(leg: LegSnapshot): Movement[] {
  return leg.operations.flatMap((operation) => {
    const { id, kind, reference, sends, createdAt, closedAt } = operation;
    const expected = expectedOf(leg, operation);
    if (expected === undefined) return [];
    return {
      id,
      kind: kind === 'REFUND' ? kind : 'CAPTURE',
      reference: reference || (kind === 'REFUND' ? id : leg.providerReference),
      expected,
      listed: sends === 0,
      startedAt: kind === 'REFUND' ? createdAt : leg.createdAt,
      at: closedAt || createdAt,
    };
  });
}

function expectedOf(leg: LegSnapshot, { kind, status, amount, reference }: OperationSnapshot): number | undefined {
  if (kind === 'REFUND') return status === 'SUCCEEDED' || status === 'PENDING' ? -amount : reference ? 0 : undefined;
  if (status !== 'SUCCEEDED' || (kind !== 'CAPTURE' && kind !== 'DEBIT')) return undefined;
  return amount - sum(leg.clawbacks, (clawback) => (clawback.takeBack && !clawback.won ? clawback.amount : 0));
}
