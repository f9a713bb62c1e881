/** Stripe's units, which are ISO 4217's but for a few currencies. */
import { CURRENCIES, exponentOf, rescale, type Money } from '@legato/money';
import type { AmountLimits } from '@legato/operations/provider';

const OWN_EXPONENTS: Readonly<Record<string, number>> = { ISK: 2, UGX: 2, MGA: 0 };

/** In ISO minor units. Stripe counts whole ariary, and wants three-decimal amounts to end in 0. */
const MULTIPLES: Readonly<Record<string, number>> = { MGA: 100, BHD: 10, JOD: 10, KWD: 10, OMR: 10, TND: 10 };

/** Not two-decimal in ISO 4217, and in none of Stripe's lists of exceptions: a guess could be off tenfold or more. */
const UNKNOWN_UNITS = new Set(['CLF', 'IQD', 'LYD', 'UYI', 'UYW']);

/** In ISO minor units. */
const USUAL_MINIMUM = 50;
const MINIMUMS: Readonly<Record<string, number>> = {
  AED: 200,
  CZK: 1500,
  DKK: 250,
  GBP: 30,
  HKD: 400,
  HUF: 17_500,
  MXN: 1000,
  MYR: 200,
  NOK: 300,
  PLN: 200,
  RON: 200,
  SEK: 300,
  THB: 1000,
};

/** Of an amount in Stripe's units. */
const USUAL_DIGITS = 8;
const DIGITS: Readonly<Record<string, number>> = { COP: 10, IDR: 12, INR: 9 };

interface Units {
  readonly isoExponent: number;
  readonly stripeExponent: number;
  readonly limits: AmountLimits;
}

const UNITS: ReadonlyMap<string, Units> = new Map(
  CURRENCIES.filter((currency) => !UNKNOWN_UNITS.has(currency)).map((currency) => [currency, unitsOf(currency)]),
);

function unitsOf(currency: string): Units {
  const isoExponent = exponentOf(currency);
  const stripeExponent = OWN_EXPONENTS[currency] ?? isoExponent;
  const multiple = MULTIPLES[currency] ?? 1;
  const minimum = Math.max(MINIMUMS[currency] ?? USUAL_MINIMUM, multiple);
  const maximum = 10 ** ((DIGITS[currency] ?? USUAL_DIGITS) + isoExponent - stripeExponent) - multiple;
  return { isoExponent, stripeExponent, limits: { minimum, maximum, multiple } };
}

export function limits(currency: string): AmountLimits | undefined {
  return UNITS.get(currency)?.limits;
}

/** Undefined where Stripe cannot take exactly this amount. */
export function toStripe({ minorUnits, currency }: Money): number | undefined {
  const units = UNITS.get(currency);
  if (!units || minorUnits % units.limits.multiple !== 0) return undefined;
  return rescale(minorUnits, units.isoExponent, units.stripeExponent);
}

/** Undefined where the amount is not a whole number of ISO minor units. */
export function fromStripe(amount: number, stripeCurrency: string): Money | undefined {
  const currency = stripeCurrency.toUpperCase();
  const units = UNITS.get(currency);
  const minorUnits = units && rescale(amount, units.stripeExponent, units.isoExponent);
  return minorUnits === undefined ? undefined : { minorUnits, currency };
}
