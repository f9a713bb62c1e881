import { CURRENCIES } from '@legato/money';
import { expect, test } from 'vitest';
import { fromStripe, limits, toStripe } from './amounts.ts';

test.for([
  ['EUR', 1234, 1234],
  ['JPY', 500, 500],
  ['HUF', 17_550, 17_550],
  ['ISK', 500, 50_000],
  ['UGX', 500, 50_000],
  ['MGA', 50_000, 500],
  ['MGA', 50_001, undefined],
  ['KWD', 5120, 5120],
  ['KWD', 5124, undefined],
  ['IQD', 5000, undefined],
  ['XAU', 1, undefined],
] as const)('%s %d is %s at Stripe', ([currency, minorUnits, expected]) => {
  expect(toStripe({ minorUnits, currency })).toBe(expected);
});

test('a fraction of a minor unit is not rounded', () => {
  expect(fromStripe(50_001, 'isk')).toBeUndefined();
});

test.for([
  ['EUR', { minimum: 50, maximum: 99_999_999, multiple: 1 }],
  ['GBP', { minimum: 30, maximum: 99_999_999, multiple: 1 }],
  ['ISK', { minimum: 50, maximum: 999_999, multiple: 1 }],
  ['MGA', { minimum: 100, maximum: 9_999_999_900, multiple: 100 }],
  ['KWD', { minimum: 50, maximum: 99_999_990, multiple: 10 }],
  ['IDR', { minimum: 50, maximum: 999_999_999_999, multiple: 1 }],
  ['CLF', undefined],
] as const)('limits of %s', ([currency, expected]) => {
  expect(limits(currency)).toEqual(expected);
});

test('the limits of every currency survive the round trip', () => {
  const amounts = CURRENCIES.flatMap((currency) => {
    const range = limits(currency);
    return range ? [range.minimum, range.maximum].map((minorUnits) => ({ minorUnits, currency })) : [];
  });
  expect(amounts.map((amount) => fromStripe(toStripe(amount)!, amount.currency.toLowerCase()))).toEqual(amounts);
});
