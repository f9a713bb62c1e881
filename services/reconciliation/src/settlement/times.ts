/** Dates and times, as providers and spreadsheets spell them. */
import { type Column, refusal, text } from './columns.ts';
import type { Findings } from './findings.ts';
import type { Row } from './rows.ts';
import { MINUTE_MS, offsetsIn, offsetsNamed } from './zones.ts';

export interface Time {
  readonly epochMs: number;
  /** The time as written, counted as if it were UTC. It does not depend on the zone of the import. */
  readonly wallMs: number;
}

/** The zone is the one in the cell, else `zone` (a column, or UTC), else that of the import. */
export type ReadTime = (row: Row, column: Column, zone?: Column | 'UTC') => Time;

const DATE = /^(\d{1,4}|[A-Z]{3,9})([-/. ])(\d{1,2}|[A-Z]{3,9}),?\2(\d{1,4})(?:(?:T|,?\s+)(.+))?$/;
const CLOCK = /^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?\s*(?:([AP])M\b)?\s*(\S*)$/;
const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' ');
const NOT_A_TIME = 'is not a time such as 2026-01-31 23:59:00, in the years 1990 to 2099';

export function timeReader(timeZone: string, findings: Findings): ReadTime {
  const localOffsets = offsetsIn(timeZone);
  let toldOfRepeatedHour = false;

  function namedOffset(name: string, wallMs: number, row: Row, column: Column): number {
    const named = offsetsNamed(name);
    const offset = named.length > 1 ? named.find((each) => localOffsets(wallMs).includes(each)) : named[0];
    if (offset !== undefined) return offset;
    if (named.length === 0) throw refusal(row, column, 'names no known time zone. Write an offset such as +01:00');
    throw refusal(row, column, `is ambiguous: several zones are called ${name}. Import with the account's time zone`);
  }

  function localOffset(wallMs: number, row: Row, column: Column): number {
    const [first, second] = localOffsets(wallMs);
    if (first === undefined) throw refusal(row, column, `is skipped by the clocks of ${timeZone}. Is that the zone?`);
    if (second !== undefined && !toldOfRepeatedHour) {
      toldOfRepeatedHour = true;
      findings.add(row, `${text(row, column)} occurs twice in ${timeZone}. Such times were read as the earlier one`);
    }
    return first;
  }

  return (row, column, zone) => {
    const { wallMs, zoneName } = parse(row, column);
    const zoneColumn = zoneName === '' && typeof zone === 'object' ? zone : undefined;
    const name = zoneColumn ? text(row, zoneColumn).toUpperCase() : zoneName || (zone === 'UTC' ? zone : '');
    const offset = name ? namedOffset(name, wallMs, row, zoneColumn ?? column) : localOffset(wallMs, row, column);
    return { wallMs, epochMs: wallMs - offset * MINUTE_MS };
  };
}

function parse(row: Row, column: Column): { wallMs: number; zoneName: string } {
  const [, a = '', mark, b = '', c = '', time = '0:00'] = DATE.exec(text(row, column).toUpperCase()) ?? [];
  const [, hours, minutes, seconds = '0', fraction = '', half, zoneName = ''] = CLOCK.exec(time) ?? [];

  const yearFirst = /^\d{4}$/.test(a);
  const eitherOrder = !yearFirst && mark !== '.' && Number(a) <= 12 && Number(b) <= 12 && Number(a) !== Number(b);
  if (mark && eitherOrder) throw refusal(row, column, 'is ambiguous: day or month first? Write it as 2026-01-31');
  const monthFirst = !yearFirst && (Number.isNaN(Number(a)) || Number(b) > 12);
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

function monthNumber(month: string): number {
  return month.length < 3 ? Number(month) : MONTHS.findIndex((name) => name.startsWith(month)) + 1;
}
