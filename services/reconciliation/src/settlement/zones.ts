/** Offsets from UTC, in minutes. */
import { IANAZone } from 'luxon';
import { SettlementError } from './line.ts';

export const MINUTE_MS = 60_000;
const QUARTER_MS = 15 * MINUTE_MS;
const DAY_MS = 86_400_000;

/** Hours, by abbreviation. Some abbreviations are used in several parts of the world. */
// prettier-ignore
const HOURS: ReadonlyMap<string, readonly number[]> = new Map(Object.entries({
  Z: [0], UTC: [0], GMT: [0], WET: [0], WEST: [1], BST: [1], CET: [1], CEST: [2], MEZ: [1], MESZ: [2],
  EET: [2], EEST: [3], MSK: [3],
  TRT: [3], SAST: [2], GST: [4], ICT: [7], WIB: [7], SGT: [8], HKT: [8], MYT: [8], PHT: [8], JST: [9], KST: [9],
  AWST: [8], ACST: [9.5], ACDT: [10.5], AEST: [10], AEDT: [11], NZST: [12], NZDT: [13], BRT: [-3], BRST: [-2],
  ART: [-3], ADT: [-3], EST: [-5], EDT: [-4], CDT: [-5], MST: [-7], MDT: [-6], PST: [-8], PDT: [-7], AKST: [-9],
  AKDT: [-8], HST: [-10], AST: [-4, 3], CST: [-6, 8, -5], IST: [5.5, 1, 2],
}));

/** What "CEST" or "-0800" can mean. Empty if it is not known. */
export function offsetsNamed(name: string): readonly number[] {
  const [, sign, hours, minutes = '0'] = /^(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$/.exec(name) ?? [];
  if (hours === undefined) return (HOURS.get(name) ?? []).map((each) => each * 60);
  return [(sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes))];
}

/** The offsets at which a zone's clocks show a time: none in a skipped hour, and two in a repeated one, earlier first. */
export function offsetsIn(timeZone: string): (wallMs: number) => readonly number[] {
  const zone = new IANAZone(timeZone);
  if (!zone.isValid) throw new SettlementError(`${JSON.stringify(timeZone)} is not a time zone such as Europe/Paris`);

  // Asking the zone costs more than reading a row. Clocks change on the quarter hour.
  const known = new Map<number, number>();
  function offsetAt(ms: number): number {
    const quarter = Math.floor(ms / QUARTER_MS);
    const offset = known.get(quarter) ?? zone.offset(quarter * QUARTER_MS);
    known.set(quarter, offset);
    return offset;
  }

  return (wallMs) => {
    const midnight = wallMs - (wallMs % DAY_MS);
    const before = offsetAt(midnight - DAY_MS);
    const after = offsetAt(midnight + 2 * DAY_MS);
    if (before === after) return [before];
    return [before, after].filter((offset) => offsetAt(wallMs - offset * MINUTE_MS) === offset);
  };
}
