import { CURRENCIES } from '@legato/money';
import { expect, it } from 'vitest';
import { fromWire, limits, toWire } from './amounts.ts';

it.for([
  ['EUR', 500, 500],
  ['JPY', 500, 500],
  ['KWD', 501, 501],
  ['ISK', 500, 50_000],
  ['CLP', 500, 50_000],
  ['IDR', 500, 5],
  ['CVE', 550, undefined],
] as const)('sends %s %i as %s', ([currency, minorUnits, value]) => {
  expect(toWire({ minorUnits, currency })?.value).toBe(value);
});

it('carries the least and the greatest amount of every currency exactly', () => {
  for (const currency of CURRENCIES) {
    const { minimum, maximum } = limits(currency)!;
    for (const minorUnits of [minimum, maximum]) {
      expect(fromWire(toWire({ minorUnits, currency })!)).toEqual({ minorUnits, currency });
    }
  }
});
