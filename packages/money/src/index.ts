import iso4217 from 'currency-codes';

/** A whole number of a currency's ISO 4217 minor units. */
export interface Money {
  readonly minorUnits: number;
  readonly currency: string;
}

/** Low enough that any sum over a session, in any provider's units, stays an exact JavaScript integer. */
export const MAX_MINOR_UNITS = 999_999_999_999;

/** Metals, accounting units and test codes: ISO 4217 lists them, but gives them no minor unit. */
const NOT_MONEY = new Set('XAG XAU XBA XBB XBC XBD XDR XPD XPT XSU XTS XUA XXX'.split(' '));

const EXPONENTS: ReadonlyMap<string, number> = new Map([
  ...iso4217.data.filter(({ code }) => !NOT_MONEY.has(code)).map(({ code, digits }) => [code, digits] as const),
  // The Caribbean guilder (2025) is newer than the package's table.
  ['XCG', 2],
]);

export const CURRENCIES: readonly string[] = [...EXPONENTS.keys()];

export function isCurrency(code: string): boolean {
  return EXPONENTS.has(code);
}

/** The number of decimals: 2 for EUR, 0 for JPY, 3 for KWD. */
export function exponentOf(currency: string): number {
  const exponent = EXPONENTS.get(currency);
  if (exponent === undefined) throw new RangeError(`${currency} is not an ISO 4217 currency`);
  return exponent;
}

const NUMERIC_CODES: ReadonlyMap<string, string> = new Map([
  ...iso4217.data.map(({ code, number }) => [code, number] as const),
  ['XCG', '532'],
]);

/** "978" for EUR. */
export function numericCodeOf(currency: string): string {
  const code = NUMERIC_CODES.get(currency);
  if (code === undefined) throw new RangeError(`${currency} is not an ISO 4217 currency`);
  return code;
}

/** The same amount counted with another number of decimals, or undefined where that would round. */
export function rescale(units: number, fromExponent: number, toExponent: number): number | undefined {
  const factor = 10 ** Math.abs(toExponent - fromExponent);
  const result = toExponent >= fromExponent ? units * factor : units / factor;
  return Number.isSafeInteger(result) ? result : undefined;
}

/** "100.00" for 10000 EUR. */
export function toDecimal({ minorUnits, currency }: Money): string {
  const exponent = exponentOf(currency);
  const digits = String(Math.abs(minorUnits)).padStart(exponent + 1, '0');
  const point = digits.length - exponent;
  return `${minorUnits < 0 ? '-' : ''}${digits.slice(0, point)}${exponent > 0 ? '.' : ''}${digits.slice(point)}`;
}

/** "100.00 EUR". */
export function formatMoney(money: Money): string {
  return `${toDecimal(money)} ${money.currency}`;
}

/** Reads "100", "-0.5" or "100.00". Undefined for anything else, or for a fraction of a minor unit. */
export function fromDecimal(text: string, currency: string): Money | undefined {
  const [, sign, whole, fraction = ''] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  const exponent = exponentOf(currency);
  if (whole === undefined || /[^0]/.test(fraction.slice(exponent))) return undefined;
  const size = Number(whole + fraction.slice(0, exponent).padEnd(exponent, '0'));
  if (!Number.isSafeInteger(size)) return undefined;
  return { minorUnits: sign && size > 0 ? -size : size, currency };
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

/** Splits `total` in proportion to `weights` by largest remainder, so the shares add up exactly. Ties go to the first. */
export function allocate(total: number, weights: readonly number[]): number[] {
  const whole = BigInt(sum(weights, (weight) => weight));
  const parts = weights.map((weight) => {
    const product = BigInt(total) * BigInt(weight);
    return { share: Number(product / whole), remainder: Number(product % whole) };
  });
  const leftOver = total - sum(parts, (part) => part.share);
  for (const part of parts.toSorted((a, b) => b.remainder - a.remainder).slice(0, leftOver)) part.share += 1;
  return parts.map((part) => part.share);
}
