import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  allocate,
  CURRENCIES,
  exponentOf,
  formatMoney,
  fromDecimal,
  MAX_MINOR_UNITS,
  rescale,
  sum,
  toDecimal,
} from './index.ts';

const SEEDED = { seed: 1, numRuns: 250 };
const units = fc.oneof(fc.nat(1000), fc.integer({ min: 0, max: MAX_MINOR_UNITS }));

describe('decimals', () => {
  it.each([
    [10_000, 'EUR', '100.00 EUR'],
    [-5, 'EUR', '-0.05 EUR'],
    [500, 'JPY', '500 JPY'],
    [1, 'KWD', '0.001 KWD'],
  ])('writes %i %s as %s', (minorUnits, currency, text) => {
    expect(formatMoney({ minorUnits, currency })).toBe(text);
  });

  it.each([
    ['100', 10_000],
    ['0.5', 50],
    ['19.990', 1999],
    ['-0', 0],
  ])('reads %s EUR', (text, minorUnits) => {
    expect(fromDecimal(text, 'EUR')).toEqual({ minorUnits, currency: 'EUR' });
  });

  it.each(['', '1.', '.5', '1,00', '1e3', ' 1', '0.001', '9'.repeat(16)])('does not read "%s" EUR', (text) => {
    expect(fromDecimal(text, 'EUR')).toBeUndefined();
  });

  it.each(['XAU', 'XXX', 'ZZZ'])('has no exponent for %s', (code) => {
    expect(() => exponentOf(code)).toThrow(`${code} is not an ISO 4217 currency`);
  });

  it('reads back what it writes, in every currency', () => {
    const property = fc.property(units, fc.boolean(), fc.constantFrom(...CURRENCIES), (size, negative, currency) => {
      const money = { minorUnits: negative ? 0 - size : size, currency };
      expect(fromDecimal(toDecimal(money), currency)).toEqual(money);
    });
    fc.assert(property, SEEDED);
  });
});

describe('rescale', () => {
  it('agrees with whole-number arithmetic, and never rounds', () => {
    const property = fc.property(units, fc.nat(4), fc.nat(4), (size, from, to) => {
      const [scaled, divisor] = [BigInt(size) * 10n ** BigInt(to), 10n ** BigInt(from)];
      const exact = scaled % divisor === 0n && scaled / divisor <= Number.MAX_SAFE_INTEGER;
      expect(rescale(size, from, to)).toBe(exact ? Number(scaled / divisor) : undefined);
    });
    fc.assert(property, SEEDED);
  });
});

describe('allocate', () => {
  it.each([
    [100, [1, 1, 1], [34, 33, 33]],
    [10, [14, 27, 59], [1, 3, 6]],
    [1, [0, 5, 5], [0, 1, 0]],
  ])('splits %i by %j', (total, weights, shares) => {
    expect(allocate(total, weights)).toEqual(shares);
  });

  it('adds up, with each share less than a unit from its exact part', () => {
    const weightLists = fc.array(units, { minLength: 1, maxLength: 21 }).filter((weights) => weights.some(Boolean));
    const property = fc.property(units, weightLists, (total, weights) => {
      const shares = allocate(total, weights);
      const whole = BigInt(sum(weights, (weight) => weight));
      expect(sum(shares, (share) => share)).toBe(total);
      weights.forEach((weight, index) => {
        const error = BigInt(shares[index] ?? NaN) * whole - BigInt(total) * BigInt(weight);
        expect(error < 0n ? -error : error).toBeLessThan(whole);
      });
    });
    fc.assert(property, SEEDED);
  });
});
