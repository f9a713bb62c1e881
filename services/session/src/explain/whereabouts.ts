/** Names the place of each of a leg's balances. */
import type { Place } from '@legato/contracts/admin/explain_service';
import type { Name } from '@legato/contracts/enums';
import { balancesOn, isActive, remaining } from '../rules/legs.ts';
import type { Session, SessionLeg } from '../rules/session.ts';

export function whereaboutsOf(leg: SessionLeg): Partial<Record<Name<typeof Place>, number>> {
  const { summary, amount, issued } = leg;
  // A leg that was told to start, and has not been heard of, may have done anything.
  if (!summary) return issued > 0 ? { IN_DOUBT: amount } : { WITH_BUYER: amount };

  const balances = balancesOn(leg);
  const asked = summary.operations.find(({ kind }) => kind === 'AUTHORIZE' || kind === 'DEBIT')?.amount ?? amount;
  return {
    WITH_MERCHANT: balances.kept,
    HELD: balances.held - balances.stillHeld - balances.capturing,
    STILL_HELD: balances.stillHeld,
    IN_DOUBT: balances.inDoubt,
    COLLECTING: balances.collecting,
    OWED: balances.owed,
    RETURNING: balances.returning,
    RETURNED: balances.returned,
    SETTLED_OUTSIDE: balances.paidOutside,
    CLAWED_BACK: balances.clawedBack,
    WITH_BUYER: Math.max(0, asked - balances.taken - balances.held - balances.opening),
  };
}

/** The ids of the legs whose share of the order a later one has taken. The rest add up to no more than the order. */
export function supersededIn(session: Session): Set<string> {
  const superseded = new Set<string>();
  let room = remaining(session);
  for (const leg of session.legs.filter((one) => !isActive(one)).reverse()) {
    if (leg.amount > room) superseded.add(leg.id);
    else room -= leg.amount;
  }
  return superseded;
}
