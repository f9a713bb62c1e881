/** Splits an amount over gift cards and a PSP. */
import type { Amounts } from '@legato/contracts/leg';
import { sum } from '@legato/money';

export interface Split {
  /** One for each limit given. A card that is not needed has 0. */
  readonly cards: readonly number[];
  /** What the cards leave. */
  readonly rest: number;
}

export function isPayable(amount: number, { minimum, maximum, multiple }: Amounts): boolean {
  return amount >= minimum && amount <= maximum && amount % multiple === 0;
}

/**
 * Each card gives all that it can, in order. Where that would leave the PSP less than its minimum, or an amount that
 * it cannot express, the last cards give less. If even that does not help, the rest is left unpayable.
 */
export function split(amount: number, limits: readonly number[], terms: Amounts | undefined): Split {
  const cards = takeInOrder(amount, limits);
  const rest = amount - sum(cards, (share) => share);
  if (terms === undefined || rest === 0) return { cards, rest };
  const payable = Math.ceil(Math.max(rest, terms.minimum) / terms.multiple) * terms.multiple;
  return payable > amount ? { cards, rest } : { cards: takeInOrder(amount - payable, limits), rest: payable };
}

/** Takes up to `amount`, emptying each limit before it touches the next. */
export function takeInOrder(amount: number, limits: readonly number[]): number[] {
  let left = amount;
  return limits.map((limit) => {
    const share = Math.min(limit, left);
    left -= share;
    return share;
  });
}
