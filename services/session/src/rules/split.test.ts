import { sum } from '@legato/money';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { psp } from './session.fixture.ts';
import { isPayable, split } from './split.ts';

const SEEDED = { seed: 1, numRuns: 250 };
const amounts = fc.integer({ min: 1, max: 600 });
const cardLimits = fc.array(fc.integer({ min: 1, max: 200 }), { maxLength: 6 });
const pspTerms = fc
  .record({ minimum: fc.integer({ min: 1, max: 150 }), multiple: fc.constantFrom(1, 10, 100) })
  .map((terms) => psp(terms).terms);
const total = (shares: readonly number[]) => sum(shares, (share) => share);

describe('split', () => {
  it.each([
    ['the PSP takes the rest', [4000, 1000], {}, [4000, 1000], 5000],
    ['the cards cover it', [9000, 5000, 1000], {}, [9000, 1000, 0], 0],
    ['the rest is under the minimum', [4000, 5980], {}, [4000, 5950], 50],
    ['the rest is no multiple', [4000, 1001], { multiple: 100 }, [4000, 1000], 5000],
    ['the whole is under the minimum', [4000], { minimum: 20_000 }, [4000], 6000],
  ])('of 100.00: %s', (_, limits, terms, cards, rest) => {
    expect(split(10_000, limits, psp(terms).terms)).toEqual({ cards, rest });
  });

  it('adds up, within each limit, emptying the cards in order', () => {
    const property = fc.property(
      amounts,
      cardLimits,
      fc.option(pspTerms, { nil: undefined }),
      (amount, limits, terms) => {
        const { cards, rest } = split(amount, limits, terms);
        expect(total(cards) + rest).toBe(amount);
        expect(Math.min(rest, ...cards)).toBeGreaterThanOrEqual(0);
        limits.forEach((limit, index) => {
          expect(cards[index]).toBeLessThanOrEqual(limit);
          expect(cards[index] === limit || total(cards.slice(index + 1)) === 0).toBe(true);
        });
      },
    );
    fc.assert(property, SEEDED);
  });

  it('leaves the PSP the least that it can take, as a search finds it', () => {
    const property = fc.property(amounts, cardLimits, pspTerms, (amount, limits, terms) => {
      const uncovered = Math.max(0, amount - total(limits));
      const candidates = Array.from({ length: amount - uncovered + 1 }, (_, index) => uncovered + index);
      const least = candidates.find((rest) => rest === 0 || isPayable(rest, terms));
      expect(split(amount, limits, terms).rest).toBe(least ?? uncovered);
    });
    fc.assert(property, SEEDED);
  });
});
