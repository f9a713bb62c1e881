/** Dates and times, as providers and spreadsheets spell them. */
import { IANAZone } from 'luxon';
import { type Column, refusal, text } from './columns.ts';
import { type Convention, convention, type Evidence } from './convention.ts';
import type { Findings } from './findings.ts';
import type { DateOrder, ReadOptions } from './line.ts';
import type { Row } from './rows.ts';
import { MINUTE_MS, offsetsIn, offsetsNamed } from './zones.ts';

export interface Time {
  readonly epochMs: number;
  /** The time as written, counted as if it were UTC. It does not depend on the zone of the import. */
  readonly wallMs: number;
}

/** The zone is the one in the cell, else `zone` (a column, or UTC), else that of the import. */
export type ReadTime = (row: Row, column: Column, zone?: Column | 'UTC') => Time;

/** ISO 8601 without separators: 20260131T140500Z. */
const BASIC = /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(.*))?$/;
const DATE = /^(\d{1,4}|[A-Z]{3,9})([-/. ])(\d{1,2}|[A-Z]{3,9}),?\2(\d{1,4})(?:(?:T|,?\s+)(.+))?$/;
const CLOCK = /^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?\s*(?:([AP])M\b)?\s*(\S*)$/;
const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' ');
const NOT_A_TIME = 'is not a time such as 2026-01-31 23:59:00, in the years 1990 to 2099';

export function timeReader(
  { timeZone, dateOrder }: ReadOptions,
  orders: Evidence<DateOrder>,
  findings: Findings,
): ReadTime {
  const localOffsets = offsetsIn(timeZone);
  const zones = new Map([[timeZone, localOffsets]]);
  const order = dateOrder
    ? givenOrder(dateOrder)
    : convention(
        orders,
        (line) => `has day and month in the other order than line ${line} was read in. Write dates as 2026-01-31`,
      );
  let toldOfRepeatedHour = false;

  function namedOffset(name: string, wallMs: number, row: Row, column: Column): number {
    if (name.includes('/') && (zones.has(name) || IANAZone.isValidZone(name)))
      return offsetIn(name, wallMs, row, column);
    const named = offsetsNamed(name);
    const offset = named.length > 1 ? named.find((each) => localOffsets(wallMs).includes(each)) : named[0];
    if (offset !== undefined) return offset;
    if (named.length === 0) throw refusal(row, column, 'names no known time zone. Write an offset such as +01:00');
    throw refusal(row, column, `is ambiguous: several zones are called ${name}. Import with the account's time zone`);
  }

  function offsetIn(zone: string, wallMs: number, row: Row, column: Column): number {
    const offsets = zones.get(zone) ?? offsetsIn(zone);
    zones.set(zone, offsets);
    const [first, second] = offsets(wallMs);
    if (first === undefined) throw refusal(row, column, `is skipped by the clocks of ${zone}. Is that the zone?`);
    if (second !== undefined && !toldOfRepeatedHour) {
      toldOfRepeatedHour = true;
      findings.add(row, `${text(row, column)} occurs twice in ${zone}. Such times were read as the earlier one`);
    }
    return first;
  }

  return (row, column, zone) => {
    const { wallMs, zoneName } = parse(row, column, order);
    const zoneColumn = zoneName === '' && typeof zone === 'object' ? zone : undefined;
    const name = zoneColumn ? text(row, zoneColumn).toUpperCase() : zoneName || (zone === 'UTC' ? zone : '');
    const offset = name
      ? namedOffset(name, wallMs, row, zoneColumn ?? column)
      : offsetIn(timeZone, wallMs, row, column);
    return { wallMs, epochMs: wallMs - offset * MINUTE_MS };
  };
}

function givenOrder(order: DateOrder): Convention<DateOrder> {
  return {
    shown(choice, row, column) {
      if (choice !== order) throw refusal(row, column, `is ${choice}, but the import's date order is ${order}`);
    },
    assume: () => order,
  };
}

function parse(row: Row, column: Column, order: Convention<DateOrder>): { wallMs: number; zoneName: string } {
  const cell = withSeparators(text(row, column).toUpperCase());
  if (/^\d{5}(?:[.,]\d+)?$/.test(cell)) {
    throw refusal(row, column, "is a spreadsheet's serial number. Format the column as 2026-01-31 23:59:00");
  }
  const [, a = '', mark, b = '', c = '', time = '0:00'] = DATE.exec(cell) ?? [];
  const [, hours, minutes, seconds = '0', fraction = '', half, zoneName = ''] = CLOCK.exec(time) ?? [];

  const yearFirst = /^\d{4}$/.test(a);
  if (!yearFirst && c.length === 2)
    throw refusal(row, column, 'is ambiguous with a two-digit year. Write it as 2026-01-31');

  function isMonthFirst(): boolean {
    const [first, second] = [Number(a), Number(b)];
    if (Number.isNaN(first) || Number.isNaN(second) || first === second) return Number.isNaN(first);
    if (first > 12 || second > 12) {
      order.shown(first > 12 ? 'day-first' : 'month-first', row, column);
      return first <= 12;
    }
    const assumed = order.assume(row, mark === '.' ? 'day-first' : undefined);
    if (!assumed)
      throw refusal(
        row,
        column,
        'is ambiguous: day or month first? Give the date order (--date-order), or write it as 2026-01-31',
      );
    return assumed === 'month-first';
  }

  const monthFirst = !yearFirst && isMonthFirst();
  const year = Number(yearFirst ? a : c);
  const month = monthNumber(monthFirst ? a : b);
  const day = Number(yearFirst ? c : monthFirst ? b : a);
  const hour = half ? (Number(hours) % 12) + (half === 'P' ? 12 : 0) : Number(hours);
  const ms = Number(fraction.slice(0, 3).padEnd(3, '0'));

  const wallMs = Date.UTC(year, month - 1, day, hour, Number(minutes), Number(seconds), ms);
  const inRange = year >= 1990 && year <= 2099 && month >= 1 && month <= 12 && Number(hours) <= (half ? 12 : 23);
  if (!inRange || new Date(wallMs).getUTCDate() !== day) throw refusal(row, column, NOT_A_TIME);
  return { wallMs, zoneName };
}

function withSeparators(cell: string): string {
  const [, year, month, day, hours = '0', minutes = '00', seconds = '00', rest = ''] = BASIC.exec(cell) ?? [];
  return year ? `${year}-${month}-${day}T${hours}:${minutes}:${seconds}${rest}` : cell;
}

function monthNumber(month: string): number {
  return month.length < 3 ? Number(month) : MONTHS.findIndex((name) => name.startsWith(month)) + 1;
}
