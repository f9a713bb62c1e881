import { HOUR } from '@legato/machine';
import { DateTime } from 'luxon';
import type { Window } from './view.ts';

export interface BusinessCalendar {
  readonly timeZone: string;
  /** The local hour at which one business day ends and the next begins. */
  readonly cutoffHour: number;
}

export interface BusinessDay extends Window {
  /** YYYY-MM-DD. */
  readonly name: string;
  readonly isSunday: boolean;
}

/** The latest business day that had ended by then. On a clock-change night it has 23 or 25 hours. */
export function lastDayBefore(at: number, { timeZone: zone, cutoffHour: hour }: BusinessCalendar): BusinessDay {
  const today = DateTime.fromMillis(at, { zone }).startOf('day');
  const startOf = (day: DateTime): number => day.set({ hour }).toMillis();
  const day = today.minus({ days: startOf(today) <= at ? 1 : 2 });
  return {
    name: day.toISODate() ?? '',
    isSunday: day.weekday === 7,
    from: startOf(day),
    to: startOf(day.plus({ days: 1 })),
  };
}

/** The business day that a time falls in. */
export function businessDayOf(at: number, calendar: BusinessCalendar): BusinessDay {
  const { to: began } = lastDayBefore(at, calendar);
  // Any day has ended a day and a half after it began, and the next has not.
  return lastDayBefore(began + 36 * HOUR, calendar);
}
