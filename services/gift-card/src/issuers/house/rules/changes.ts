/** What each request does to a card. The first write carries the request's key. */
import { MAX_MINOR_UNITS, type Money, sum } from '@legato/money';
import type { FailureReason } from '@legato/operations/provider';
import { type Blank, type Cause, enter, type Entry, type HouseCard, open, statusOf, type Write } from './card.ts';

export const REFUSALS = {
  GIFT_CARD_EXPIRED: 'The card has expired.',
  GIFT_CARD_BLOCKED: 'The card is blocked.',
  GIFT_CARD_REPLACED: 'The card has been replaced.',
  GIFT_CARD_CURRENCY: 'The card is in another currency.',
  GIFT_CARD_FULL: `A card holds at most ${MAX_MINOR_UNITS} minor units.`,
} as const;

export type Refusal = keyof typeof REFUSALS;
export type Writes = readonly [Write, ...Write[]];

/** A payment's refusal is an entry too, so that a late copy of the request cannot succeed after a top-up. */
export function refuse(card: HouseCard, reason: FailureReason, cause: Cause, now: number): Writes {
  return [enter(card, 'REFUSED', 0, { ...cause, note: reason }, now)];
}

export function debit(card: HouseCard, { minorUnits, currency }: Money, cause: Cause, now: number): Writes {
  const status = statusOf(card, now);
  if (status !== 'ACTIVE') return refuse(card, status === 'EXPIRED' ? 'card_expired' : 'card_blocked', cause, now);
  if (currency !== card.currency) return refuse(card, 'amount_not_supported', cause, now);
  if (minorUnits > card.balance) return refuse(card, 'insufficient_funds', cause, now);
  return [enter(card, 'DEBITED', -minorUnits, cause, now)];
}

/** `earlier` are the entries of the same leg. A blocked card takes the money, since its replacement will get it. */
export function credit(card: HouseCard, amount: number, earlier: readonly Entry[], cause: Cause, now: number): Writes {
  const debited = sum(earlier, (entry) => (entry.kind === 'DEBITED' || entry.kind === 'CREDITED' ? -entry.amount : 0));
  if (amount > debited) return refuse(card, 'exceeds_refundable', cause, now);
  if (statusOf(card, now) === 'EXPIRED') return refuse(card, 'card_expired', cause, now);
  return [enter(card, 'CREDITED', amount, cause, now)];
}

export function topUp(card: HouseCard, { minorUnits, currency }: Money, cause: Cause, now: number): Writes | Refusal {
  const status = statusOf(card, now);
  if (status !== 'ACTIVE') return `GIFT_CARD_${status}`;
  if (currency !== card.currency) return 'GIFT_CARD_CURRENCY';
  if (card.balance + minorUnits > MAX_MINOR_UNITS) return 'GIFT_CARD_FULL';
  return [enter(card, 'TOPPED_UP', minorUnits, cause, now)];
}

export function setBlocked(card: HouseCard, blocked: boolean, cause: Cause, now: number): Writes | Refusal {
  const status = blocked ? 'BLOCKED' : 'ACTIVE';
  return whyClosed(card, now) ?? [enter({ ...card, status }, blocked ? 'BLOCKED' : 'UNBLOCKED', 0, cause, now)];
}

export function replace(card: HouseCard, blank: Blank, cause: Cause, now: number): Writes | Refusal {
  const { merchantId, balance, currency, expiresAt } = card;
  const { actor, note } = cause;
  return (
    whyClosed(card, now) ?? [
      open(blank, { kind: 'MOVED_IN', merchantId, amount: { minorUnits: balance, currency }, expiresAt }, cause, now),
      enter({ ...card, status: 'REPLACED', replacedBy: blank.id }, 'MOVED_OUT', 0 - balance, { actor, note }, now),
    ]
  );
}

/** For a card whose time has come. It stopped paying then; this takes its balance off the books. */
export function expire(card: HouseCard, now: number): Writes | Refusal {
  if (card.status === 'EXPIRED' || card.status === 'REPLACED') return `GIFT_CARD_${card.status}`;
  return [enter({ ...card, status: 'EXPIRED' }, 'EXPIRED', 0 - card.balance, {}, now)];
}

function whyClosed(card: HouseCard, now: number): Refusal | undefined {
  const status = statusOf(card, now);
  return status === 'EXPIRED' || status === 'REPLACED' ? `GIFT_CARD_${status}` : undefined;
}
