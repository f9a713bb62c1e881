import { text } from '@legato/platform/failure';
import { DateTime } from 'luxon';
import { z } from 'zod';
import { type BusinessCalendar, lastDayBefore } from '../calendar.ts';

export interface Period {
  readonly from: string;
  readonly to: string;
  /** Empty for all. */
  readonly merchantIds: string[];
}

/** SQL that takes `merchantIds` as its binding. */
export const OF_MERCHANTS = `coalesce(merchant = any(nullif(?::text[], '{}')), true)`;

const shifted = (day: string, days: number): string =>
  DateTime.fromISO(day, { zone: 'utc' }).plus({ days }).toISODate() ?? '';

export function daysIn({ from, to }: Period): number {
  return DateTime.fromISO(to, { zone: 'utc' }).diff(DateTime.fromISO(from, { zone: 'utc' }), 'days').days + 1;
}

/** A business day: a date, `today` or `yesterday`. An empty value stays empty. */
export function dayField(calendar: BusinessCalendar): z.ZodType<string, string> {
  return z
    .string()
    .transform((written) => {
      const ago = ['yesterday', 'today'].indexOf(written.trim().toLowerCase());
      return ago < 0 ? written.trim() : shifted(lastDayBefore(Date.now(), calendar).name, ago);
    })
    .refine(
      (day) => day === '' || (/^\d{4}-\d\d-\d\d$/.test(day) && shifted(day, 0) === day),
      'must be a day such as 2026-03-31, or today or yesterday',
    );
}

export function periodField(calendar: BusinessCalendar): z.ZodType<Period> {
  const day = dayField(calendar);
  return z
    .object({ from: day, to: day, merchantIds: z.array(text(1, 255)).max(100, 'must be at most 100') })
    .prefault({ from: '', to: '', merchantIds: [] })
    .transform(({ from, to, merchantIds }) => {
      const last = to || day.parse('today');
      return { from: from || `${last.slice(0, 8)}01`, to: last, merchantIds };
    })
    .refine(({ from, to }) => from <= to, 'must not begin after its last day');
}
