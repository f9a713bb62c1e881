/** What an operator can do about money that is owed, or an outcome that is unknown. The leg checks again. */
import type { LegSnapshot, OperationSnapshot } from '@legato/contracts/leg';
import type { Money } from '@legato/money';
import type { Draft } from './draft.ts';
import { NO_LEG, otherCurrency, type Refusal } from './refusals.ts';
import type { Resolution, SessionLeg } from './session.ts';

const NOTHING_OWED: Refusal = { reason: 'NOTHING_OWED', message: 'The leg owes the buyer nothing.' };
const REPAIR_UNDER_WAY: Refusal = {
  reason: 'WRONG_STATE',
  message: 'The leg has yet to answer an earlier retry or resolution. Look at it again first.',
};

/** Until the leg has answered, its snapshot may show as owed what is being paid. */
function isBeingRepaired({ commands }: SessionLeg): boolean {
  return commands.some(({ action }) => action.$case === 'retry' || action.$case === 'resolve');
}

export function retryLeg(draft: Draft, legId: string, operator: string): Refusal | undefined {
  const leg = draft.leg(legId);
  if (!leg) return NO_LEG;
  if (isBeingRepaired(leg)) return REPAIR_UNDER_WAY;
  if (!leg.snapshot?.owed) return NOTHING_OWED;
  const unsafe = inDoubt(leg.snapshot).find(({ resendUntil }) => draft.now >= resendUntil);
  if (unsafe) return outcomeUnknown(unsafe);
  draft.command(leg, { $case: 'retry', value: { operator } });
  return undefined;
}

export function resolveLeg(draft: Draft, legId: string, resolution: Resolution): Refusal | undefined {
  const leg = draft.leg(legId);
  if (!leg) return NO_LEG;
  if (isBeingRepaired(leg)) return REPAIR_UNDER_WAY;
  const { operator, note, operation, amount } = resolution;
  const refusal =
    otherCurrency(amount, draft.session.currency) ??
    (operation ? cannotResolve(leg.snapshot, operation.id, amount) : cannotSettle(draft, leg.snapshot, resolution));
  if (refusal) return refusal;
  draft.note('request', `Note: ${note}`);
  draft.command(leg, {
    $case: 'resolve',
    value: {
      operator,
      note,
      operationId: operation?.id ?? '',
      succeeded: operation?.succeeded ?? false,
      providerReference: operation?.reference ?? '',
      amount: (operation ? amount?.minorUnits : leg.snapshot?.owed) ?? 0,
    },
  });
  return undefined;
}

function cannotResolve(
  leg: LegSnapshot | undefined,
  operationId: string,
  amount: Money | undefined,
): Refusal | undefined {
  const operation = leg?.operations.find(({ id, escalated }) => id === operationId && escalated);
  if (!operation)
    return { reason: 'OPERATION_NOT_UNKNOWN', message: 'The leg has no such operation that waits for an operator.' };
  if (operation.kind !== 'REFUND' || !amount || amount.minorUnits === operation.amount) return undefined;
  return { reason: 'INVALID_FIELD', message: "must be the refund's own amount", metadata: { field: 'amount' } };
}

function cannotSettle(draft: Draft, leg: LegSnapshot | undefined, { amount }: Resolution): Refusal | undefined {
  if (!leg?.owed) return NOTHING_OWED;
  const [unknown] = inDoubt(leg);
  if (unknown) return outcomeUnknown(unknown);
  if (amount && amount.minorUnits !== leg.owed) {
    return { reason: 'OWED_DIFFERS', message: `The leg owes ${draft.money(leg.owed)}.` };
  }
  return undefined;
}

/** Paying again, by any means, while one of these may have gone through could pay the buyer twice. */
function inDoubt({ operations }: LegSnapshot): OperationSnapshot[] {
  return operations.filter(({ status, escalated }) => status === 'UNKNOWN' && escalated);
}

function outcomeUnknown({ id, kind }: OperationSnapshot): Refusal {
  return {
    reason: 'OUTCOME_UNKNOWN',
    message: `${kind} ${id} may have taken effect. Ask the provider, then resolve that operation.`,
    metadata: { operation_id: id },
  };
}
