import { CURRENCIES, exponentOf, rescale } from '@legato/money';

export interface Currency {
  readonly iso: string;
  readonly wire: string;
  readonly isoExponent: number;
  readonly wireExponent: number;
  /** The rest are in Stripe's units. Every amount is a multiple of `step`. */
  readonly step: number;
  readonly minimum: number;
  readonly maximum: number;
}

/** Where Stripe does not count as ISO 4217 does. */
const WIRE_EXPONENTS: Readonly<Record<string, number>> = { ISK: 2, UGX: 2, MGA: 0 };

// oxfmt-ignore
const MINIMUMS: Readonly<Record<string, number>> = {
  AED: 200, AUD: 50, BRL: 50, CAD: 50, CHF: 50, CZK: 1500, DKK: 250, EUR: 50, GBP: 30, HKD: 400, HUF: 17500, INR: 50,
  JPY: 50, MXN: 1000, MYR: 200, NOK: 300, NZD: 50, PLN: 200, RON: 200, SEK: 300, SGD: 50, THB: 1000, USD: 50,
};

function describe(iso: string): Currency {
  const isoExponent = exponentOf(iso);
  const wireExponent = WIRE_EXPONENTS[iso] ?? isoExponent;
  const step = isoExponent === 3 ? 10 : 10 ** Math.max(wireExponent - isoExponent, 0);
  const maximum = iso === 'IDR' ? 999_999_999_999 : 99_999_999;
  return { iso, wire: iso.toLowerCase(), isoExponent, wireExponent, step, minimum: MINIMUMS[iso] ?? step, maximum };
}

const BY_WIRE_CODE = new Map(CURRENCIES.map(describe).map((currency) => [currency.wire, currency]));

export function currencyOf(code: string): Currency | undefined {
  return BY_WIRE_CODE.get(code.toLowerCase());
}

/** Exact for any multiple of the currency's step. */
export function toIso(amount: number, { isoExponent, wireExponent }: Currency): number {
  if (isoExponent === wireExponent) return amount;
  return (amount * 10 ** isoExponent) / 10 ** wireExponent;
}

/** Undefined for an amount that Stripe cannot express. */
export function fromIso(minorUnits: number, currency: Currency): number | undefined {
  const amount = rescale(minorUnits, currency.isoExponent, currency.wireExponent);
  return amount !== undefined && amount > 0 && amount % currency.step === 0 ? amount : undefined;
}
