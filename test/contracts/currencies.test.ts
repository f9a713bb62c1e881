import { CURRENCIES, numericCodeOf } from '@legato/money';
import type { AmountLimits } from '@legato/operations/provider';
import { afterAll, expect, it } from 'vitest';
import { Random } from '../simulation/random.ts';
import { startBench } from './provider-bench.ts';
import { openLeg } from './provider-leg.ts';

const SEED = 4217;
const AT_ONCE = 20;

const { subjects, close } = await startBench(30_000);
afterAll(close);

/** By number, as ISO 8583 carries no other: ANG and its successor XCG share 532. */
const line = (currency: string, minorUnits: number): string => `${numericCodeOf(currency)}: ${minorUnits}`;

/** An end of the range, or an amount of any length within it. */
function amountWithin({ minimum, maximum, multiple }: AmountLimits, random: Random): number {
  const [least, most] = [Math.ceil(minimum / multiple), Math.floor(maximum / multiple)];
  const between = Math.round(least * (most / least) ** random.next());
  return multiple * random.pick([least, most, between, between]);
}

it.concurrent.for(subjects)('$name books the exact amount in every currency that its limits allow', async (subject) => {
  const random = new Random(SEED);
  const amounts = CURRENCIES.flatMap((currency) => {
    const limits = subject.provider.limits(currency);
    return limits ? [{ currency, minorUnits: amountWithin(limits, random) }] : [];
  });
  expect(amounts).not.toEqual([]);

  for (let first = 0; first < amounts.length; first += AT_ONCE)
    await Promise.all(
      amounts.slice(first, first + AT_ONCE).map(async (amount) => (await openLeg(subject, amount)).pay()),
    );

  const taken = (await subject.entries()).filter(({ kind }) => kind === 'capture' || kind === 'debit');
  expect(taken.map(({ currency, amount }) => line(currency, amount)).toSorted()).toEqual(
    amounts.map(({ currency, minorUnits }) => line(currency, minorUnits)).toSorted(),
  );
});
