/** PayPal's currencies, and its decimal strings. */
import { exponentOf, fromDecimal, toDecimal, type Money } from '@legato/money';
import type { AmountLimits } from '@legato/operations/provider';
import { z } from 'zod';

const CURRENCIES = new Set(
  'AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF ILS JPY MXN MYR NOK NZD PHP PLN SEK SGD THB TWD USD'.split(' '),
);
/** ISO 4217 gives these two decimals, and PayPal none. */
const WHOLE = new Set(['HUF', 'TWD']);
const MAJOR_UNITS_BELOW = 10_000_000;

export function limits(currency: string): AmountLimits | undefined {
  if (!CURRENCIES.has(currency)) return undefined;
  const major = 10 ** exponentOf(currency);
  const multiple = WHOLE.has(currency) ? major : 1;
  return { minimum: multiple, maximum: MAJOR_UNITS_BELOW * major - multiple, multiple };
}

/** Undefined where PayPal has no exact equivalent. */
export function toPayPal(amount: Money): { currencyCode: string; value: string } | undefined {
  const { minorUnits, currency } = amount;
  const multiple = limits(currency)?.multiple;
  if (multiple === undefined || minorUnits % multiple !== 0) return undefined;
  return { currencyCode: currency, value: WHOLE.has(currency) ? String(minorUnits / multiple) : toDecimal(amount) };
}

/** Without its sign, which reports and reversals put on what leaves the balance. */
export const money = z.object({ currency_code: z.string(), value: z.string() }).transform((wire, context): Money => {
  const amount = fromDecimal(wire.value.replace(/^-/, ''), wire.currency_code);
  if (!amount) context.addIssue('is not an amount of its currency');
  return amount ?? z.NEVER;
});
