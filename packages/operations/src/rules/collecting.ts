import type { FailureReason, OperationKind } from '../provider.ts';
import type { Draft } from './draft.ts';
import { hasSucceeded, isOpen, latest } from './phase.ts';

export type Collection =
  | { readonly is: 'under_way' | 'done' }
  /** The leg was undone before anything that could move money was executed. */
  | { readonly is: 'dropped' }
  | { readonly is: 'failed'; readonly reason: FailureReason | undefined };

/** Takes a pending leg through the operations that start its payment, one after the other. */
export function collect(draft: Draft): Collection {
  const { leg, policy } = draft;
  const prepared = policy.verbs.includes('prepare') || latest(leg, 'PREPARE') ? attempt(draft, 'PREPARE') : undefined;
  return prepared && prepared.is !== 'done' ? prepared : attempt(draft, leg.opensWith);
}

function attempt(draft: Draft, kind: OperationKind): Collection {
  const { leg } = draft;
  const operation = latest(leg, kind) ?? (leg.intent === 'undo' ? undefined : draft.begin(kind, leg.order.amount));
  if (!operation) return { is: 'dropped' };
  const { is, reason } = operation.phase;
  if (isOpen(operation)) return { is: 'under_way' };
  if (is === 'NOT_EXECUTED' && reason === 'canceled') return { is: 'dropped' };
  if (!hasSucceeded(operation) || reason) return { is: 'failed', reason };
  // Like a success that was overruled, a partial approval goes back as late money.
  return operation.amount === leg.order.amount ? { is: 'done' } : { is: 'failed', reason: 'insufficient_funds' };
}
