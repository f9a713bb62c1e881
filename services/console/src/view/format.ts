import { type Money, toMs } from '@legato/client';
import type { Case } from '@legato/contracts/reconciliation';
import { formatMoney, toDecimal } from '@legato/money';

export type Time = Case['openedAt'];
export type Tone = 'plain' | 'info' | 'good' | 'warn' | 'bad';

const PREFIX = /^(\w+?_(KIND|STATUS|STRATEGY|DESTINATION)|FAMILY|SEVERITY|PLACE|CUSTODY|ORIGIN|PARTY)_/;
const TONES: readonly (readonly [RegExp, Tone])[] = [
  [/FAILED|OWED|DEAD$|CRITICAL|INCIDENT|REFUSED|CLAWED/, 'bad'],
  [/UNKNOWN|DOUBT|HIGH|STUCK|ROLLING|HELD|OPEN/, 'warn'],
  [/COMPLETED|CAPTURED|SUCCEEDED|MERCHANT|DONE|AGREED|RESOLVED/, 'good'],
  [/ING$|REFUNDED|RETURNED|MEDIUM/, 'info'],
];

/** "Refund failed" for LEG_STATUS_REFUND_FAILED. */
export function words(value: string): string {
  const text = value.replace(PREFIX, '').replaceAll('_', ' ').toLowerCase();
  return (text.charAt(0).toUpperCase() + text.slice(1)).replace(/\b(api|psp)\b/i, (short) => short.toUpperCase());
}

export const toneOf = (value: string): Tone => TONES.find(([pattern]) => pattern.test(value))?.[1] ?? 'plain';

export const units = (amount: Money | undefined): number => Number(amount?.minorUnits ?? 0);

/** "12,345.00 EUR" for each "12345.00 EUR" in a text. */
export const grouped = (text: string): string =>
  text.replace(/(?<![\w.])\d{4,}(?=(\.\d+)? [A-Z]{3}\b)/g, (digits) => BigInt(digits).toLocaleString('en'));

export const money = (amount: Money | undefined): string =>
  amount?.currency ? grouped(formatMoney({ minorUnits: units(amount), currency: amount.currency })) : '';

export const decimal = (amount: Money | undefined): string =>
  amount ? toDecimal({ minorUnits: units(amount), currency: amount.currency }) : '';

export const iso = (time: Time): string => (time ? new Date(toMs(time)).toISOString() : '');

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} d`;
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
