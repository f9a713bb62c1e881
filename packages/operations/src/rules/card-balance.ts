/** Where an issuer cannot be asked about a debit, the card's balance is the only sign that it was given back there. */
import { sum } from '@legato/money';
import { balancesOf } from '@legato/money/balances';
import { setUnbooked } from './deferring.ts';
import type { Draft } from './draft.ts';
import type { Leg } from './leg.ts';
import { isUnknown } from './phase.ts';

const ID = 'card-balance';

/** Credits that may have landed count as landed, so that Legato's own are never taken for someone else's. */
const mayHaveCredited = ({ operations, call }: Leg): number =>
  sum(operations, (one) =>
    one.kind === 'REFUND' && (isUnknown(one) || one.id === call?.operationId) ? one.amount : 0,
  );

/** What the card holds beyond what Legato can account for. */
export function unexplainedBalance(leg: Leg): number {
  const { order, cardBalance, explainedBalance = 0 } = leg;
  if (cardBalance === undefined) return 0;
  const { taken, returned } = balancesOf(leg);
  // Format 1 kept no reading. All that is known of such a card is that it held what it paid.
  const left = order.card ? order.card.balance - taken : 0;
  return cardBalance - explainedBalance - (left + returned + mayHaveCredited(leg));
}

/** A higher balance may as well be a top-up, so it is doubt, and no refund. */
export function reviewCardBalance(draft: Draft): void {
  const { leg } = draft;
  if (leg.cardBalance === undefined) return;
  const { taken, returned, paidOutside } = draft.balances;
  const stake = Math.min(unexplainedBalance(leg), taken - returned - paidOutside);
  const report = { about: 'balance', amount: { minorUnits: leg.cardBalance, currency: leg.order.currency } } as const;
  setUnbooked(draft, ID, stake > 0 ? { report, stake } : undefined);
}

/** What Legato's other legs have put on the same card, less what they have taken, since this one read it. */
export function movedByOthers({ id, order }: Leg, legsOfCard: readonly Leg[]): number {
  return sum(legsOfCard, (other) => {
    const movements = other.movements.filter(({ at }) => at >= (order.card?.readAt ?? 0));
    const { taken, returned } = balancesOf({ movements, promises: [], operations: [], unbooked: [] });
    return other.id === id ? 0 : returned - taken + mayHaveCredited(other);
  });
}
