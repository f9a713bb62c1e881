/** The fields that several requests share. */
import { toMs } from '@legato/contracts/time';
import { SECOND } from '@legato/machine';
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import { text } from '@legato/platform/failure';
import { z } from 'zod';

export const currency = z.string().trim().toUpperCase().refine(isCurrency, 'must be an ISO 4217 currency code');

export const money = z.object(
  {
    minorUnits: z
      .bigint()
      .positive('must be more than zero')
      .max(BigInt(MAX_MINOR_UNITS), `must be at most ${MAX_MINOR_UNITS}`)
      .transform(Number),
    currency,
  },
  'is required',
);

export const url = text(0, 2048).refine((value) => value === '' || URL.canParse(value), 'must be an absolute URL');

/** An empty field is left out, so that adding one to a request does not change the fingerprints that are stored. */
export function omittedIfEmpty<Value>(field: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return field.transform((value) => (value && (!Array.isArray(value) || value.length > 0) ? value : undefined));
}

export const time = z
  .object({
    seconds: z
      .bigint()
      .min(0n, 'must not be before 1970')
      .max(10n ** 11n, 'is too far ahead'),
    nanos: z.number(),
  })
  .transform(toMs);

export function duration(minMs: number, maxMs: number, defaultMs: number): z.ZodType<number> {
  const range = `must be from ${minMs / SECOND} to ${maxMs / SECOND} seconds`;
  return z
    .object({ seconds: z.bigint(), nanos: z.number() })
    .optional()
    .transform((value) => (value ? toMs(value) : defaultMs))
    .pipe(z.number().min(minMs, range).max(maxMs, range));
}

/** Maps each enum value that is allowed to what it means. */
export function choice<const Meaning>(meanings: Readonly<Record<string, Meaning>>): z.ZodType<Meaning> {
  return z
    .string()
    .refine((value) => value in meanings, 'is not a value that this field takes')
    .transform((value) => meanings[value] as Meaning);
}

/** Sorted, because a protobuf map has no order. */
export function pairs(maxPairs: number, maxKey: number, maxValue: number): z.ZodType<Record<string, string>> {
  const [key, value] = [text(1, maxKey), text(0, maxValue, { multiline: true })];
  return z.custom<Record<string, string>>().transform((map, context) => {
    const entries = Object.entries(map);
    const [badKey] = entries.flatMap(([name]) => key.safeParse(name).error?.issues ?? []);
    const [badValue] = entries.flatMap(([, content]) => value.safeParse(content).error?.issues ?? []);
    if (entries.length > maxPairs) context.addIssue(`must have at most ${maxPairs} entries`);
    if (badKey) context.addIssue(`has a key that ${badKey.message}`);
    if (badValue) context.addIssue(`has a value that ${badValue.message}`);
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}
