/** What an operator can do about money that is owed, in doubt or still held. The leg checks again. */
import { owesRollback } from '@legato/money/balances';
import type { Draft } from './draft.ts';
import { balancesOn } from './legs.ts';
import { planRefund } from './refunds.ts';
import { NO_LEG, otherCurrency, type Refusal, TOO_MANY_REFUNDS } from './refusals.ts';
import { MAX_REFUNDS, type Resolution, type Session, type SessionLeg } from './session.ts';

const NOTHING_OWED: Refusal = { reason: 'NOTHING_OWED', message: 'The leg owes the buyer nothing.' };
const REPAIR_UNDER_WAY: Refusal = {
  reason: 'WRONG_STATE',
  message: 'The leg has yet to answer an earlier retry or resolution. Look at it again first.',
};

/** Until the leg has answered, its books may show as owed what is being paid. */
function isBeingRepaired({ commands }: SessionLeg): boolean {
  return commands.some(({ action }) => action.$case === 'retry' || action.$case === 'resolve');
}

export function retryLeg(draft: Draft, legId: string, operator: string): Refusal | undefined {
  const leg = draft.leg(legId);
  if (!leg) return NO_LEG;
  if (isBeingRepaired(leg)) return REPAIR_UNDER_WAY;
  const { owed, stillHeld, questions } = balancesOn(leg);
  const doubtful =
    leg.summary?.operations.filter(
      ({ id, kind }) => questions.includes(id) && (kind === 'REFUND' || kind === 'RELEASE'),
    ) ?? [];
  const canResend = doubtful.some(({ resendUntil }) => draft.now < resendUntil);
  const canBegin = owed > 0 || (stillHeld > 0 && !doubtful.some(({ kind }) => kind === 'RELEASE'));
  if (!canResend && !canBegin) return nothingOwed(leg);
  draft.command(leg, { $case: 'retry', value: { operator } });
  return undefined;
}

export function resolveLeg(draft: Draft, legId: string, resolution: Resolution): Refusal | undefined {
  const leg = draft.leg(legId);
  if (!leg) return NO_LEG;
  if (isBeingRepaired(leg)) return REPAIR_UNDER_WAY;
  const { operator, note, operation, amount, moveToLegId, replaceCard } = resolution;
  const refusal =
    otherCurrency(amount, draft.session.currency) ??
    (operation ? cannotResolve(draft, leg, resolution) : cannotSettle(draft, leg, resolution)) ??
    (moveToLegId ? cannotMove(draft.session, leg, moveToLegId) : undefined);
  if (refusal) return refusal;
  draft.note('note', note);
  draft.command(leg, {
    $case: 'resolve',
    value: {
      operator,
      note,
      operationId: operation?.id ?? '',
      succeeded: operation?.succeeded ?? false,
      providerReference: operation?.reference ?? '',
      amount: (operation ? amount?.minorUnits : toSettle(leg)) ?? 0,
      moveToLegId,
      replaceCard,
    },
  });
  return undefined;
}

function cannotResolve(draft: Draft, leg: SessionLeg, { operation: stated, amount }: Resolution): Refusal | undefined {
  const wrongAmount = (message: string): Refusal => ({
    reason: 'INVALID_FIELD',
    message,
    metadata: { field: 'amount' },
  });
  if (!stated || !balancesOn(leg).questions.includes(stated.id))
    return { reason: 'OPERATION_NOT_UNKNOWN', message: 'The leg has no such operation that waits for an operator.' };
  const report = leg.summary?.unbooked.find(({ id }) => id === stated.id);
  const operation = leg.summary?.operations.find(({ id }) => id === stated.id);
  const most = report?.stake ?? operation?.amount ?? 0;
  if (!amount || amount.minorUnits === most) return undefined;
  if (!report && operation?.kind === 'REFUND') return wrongAmount("must be the refund's own amount");
  if (amount.minorUnits < most) return undefined;
  const inDoubt =
    report && leg.summary?.operations.find(({ kind, status }) => kind === 'REFUND' && status === 'UNKNOWN');
  const hint = inDoubt ? ` while REFUND ${inDoubt.id} is in doubt, so resolve that one first` : '';
  return wrongAmount(`must be at most ${draft.money(most)}${hint}`);
}

/** What is owed; or, where nothing is, the hold that an operator has voided at the provider. */
function toSettle(leg: SessionLeg): number {
  const { owed, stillHeld } = balancesOn(leg);
  return owed || stillHeld;
}

export function cannotMove(session: Session, leg: SessionLeg, legId: string): Refusal | undefined {
  if (legId === leg.id)
    return { reason: 'INVALID_FIELD', message: 'must be another leg', metadata: { field: 'move_to_leg_id' } };
  // It would use up what the other leg can refund, and the buyer could then never get the whole order back.
  if (owesRollback(balancesOn(leg))) {
    return {
      reason: 'DEBT_NOT_MOVABLE',
      message: 'Only a refund can move to another leg. Pay this with a new card, or by other means.',
    };
  }
  if (session.legs.find(({ id }) => id === legId)?.summary?.hasUnplacedRefund) {
    return {
      reason: 'DEBT_NOT_MOVABLE',
      message: 'A refund at the provider may have emptied that leg. Resolve its refund in doubt first.',
    };
  }
  if (session.refunds.length >= MAX_REFUNDS) return TOO_MANY_REFUNDS;
  const amount = { minorUnits: balancesOn(leg).owed, currency: session.currency };
  const plan = planRefund(session, { by: 'shares', shares: [{ legId, amount }] });
  return 'reason' in plan ? plan : undefined;
}

function cannotSettle(
  draft: Draft,
  leg: SessionLeg,
  { amount, moveToLegId, replaceCard }: Resolution,
): Refusal | undefined {
  const { owed, questions } = balancesOn(leg);
  const isReleaseUnknown = leg.summary?.operations.some(
    ({ id, kind, status }) => kind === 'RELEASE' && status !== 'SENDING' && questions.includes(id),
  );
  if (toSettle(leg) === 0 || (owed === 0 && (isReleaseUnknown || moveToLegId || replaceCard))) return nothingOwed(leg);
  if (!amount || amount.minorUnits === toSettle(leg)) return undefined;
  return {
    reason: 'OWED_DIFFERS',
    message: `The leg ${owed > 0 ? 'owes' : 'still holds'} ${draft.money(toSettle(leg))}.`,
  };
}

/** Paying again, by any means, what may have gone through could pay the buyer twice. */
function nothingOwed(leg: SessionLeg): Refusal {
  const { questions } = balancesOn(leg);
  const kindOf = (id: string): string => leg.summary?.operations.find((one) => one.id === id)?.kind ?? 'The report';
  const id = questions.find((one) => !['AUTHORIZE', 'INCREMENT', 'RENEW', 'DEBIT', 'CAPTURE'].includes(kindOf(one)));
  if (id === undefined) return NOTHING_OWED;
  return {
    reason: 'OUTCOME_UNKNOWN',
    message: `${kindOf(id)} ${id} may have taken effect. Ask the provider, then resolve that operation.`,
    metadata: { operation_id: id },
  };
}
