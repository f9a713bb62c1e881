import { exponentOf, isCurrency, MAX_MINOR_UNITS, type Money, rescale } from '@legato/money';
import type { AmountLimits } from '@legato/operations/provider';
import { z } from 'zod';

export const wireAmount = z.object({ value: z.int(), currency: z.string() });
export type WireAmount = z.infer<typeof wireAmount>;

/** Where Adyen does not count as ISO 4217 does. */
const WIRE_EXPONENTS: Readonly<Record<string, number>> = { CLP: 2, CVE: 0, IDR: 0, ISK: 2 };

const wireExponent = (currency: string): number => WIRE_EXPONENTS[currency] ?? exponentOf(currency);

export function limits(currency: string): AmountLimits | undefined {
  if (!isCurrency(currency)) return undefined;
  const extraDigits = wireExponent(currency) - exponentOf(currency);
  const multiple = 10 ** Math.max(-extraDigits, 0);
  const maximum = Math.floor(MAX_MINOR_UNITS / 10 ** Math.abs(extraDigits)) * multiple;
  return { minimum: multiple, maximum, multiple };
}

/** Undefined for an amount that Adyen cannot express. */
export function toWire({ minorUnits, currency }: Money): WireAmount | undefined {
  const value = rescale(minorUnits, exponentOf(currency), wireExponent(currency));
  return value === undefined ? undefined : { value, currency };
}

/** For a price on an invoice, which moves no money and may be negative. */
export function roundToWire({ minorUnits, currency }: Money): number {
  return Math.round(minorUnits * 10 ** (wireExponent(currency) - exponentOf(currency)));
}

/** Undefined for an amount that ISO 4217 cannot express. */
export function fromWire({ value, currency }: WireAmount): Money | undefined {
  const minorUnits = isCurrency(currency) ? rescale(value, wireExponent(currency), exponentOf(currency)) : undefined;
  return minorUnits === undefined ? undefined : { minorUnits, currency };
}
