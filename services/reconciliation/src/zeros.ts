/** Gives references back the leading zeros that a spreadsheet took, where only one of the account's can be meant. */
import type { Database } from '@legato/machine/postgres';
import { type Line, SettlementError } from './settlement/line.ts';

const NUMBER = /^[1-9]\d{0,14}$/;
const MAX_DIGITS = 32;

const ANY = `select from expectation where reference >= '0' and reference < '1' and account = ? limit 1`;

const PADDED = `
  select short, array_agg(distinct m.reference) as full
  from unnest(?::text[]) short
  cross join generate_series(length(short) + 1, ${MAX_DIGITS}) digits
  join expectation m on m.reference = lpad(short, digits, '0') collate "C" and m.account = ?
  where not exists (select from expectation e where e.reference = short collate "C" and e.account = m.account)
  group by short`;

export type RestoreZeros = (lines: readonly Line[]) => Promise<readonly Line[]>;

export async function zeroRestorer({ query }: Database, account: string): Promise<RestoreZeros> {
  if ((await query(ANY, [account])).length === 0) return async (lines) => lines;
  return async (lines) => {
    const numbers = lines.flatMap(({ reference, movement }) => [reference, movement]).filter((one) => NUMBER.test(one));
    const found = numbers.length > 0 ? await query<{ short: string; full: string[] }>(PADDED, [numbers, account]) : [];
    const unsure = found.find(({ full }) => full.length > 1);
    if (unsure) {
      throw new SettlementError(
        `The reference ${unsure.short} has lost its leading zeros, and may be ${unsure.full.join(' or ')}. Import the original file`,
      );
    }
    const padded = new Map(found.map(({ short, full: [one = short] }) => [short, one]));
    const pad = (text: string): string => padded.get(text) ?? text;
    return lines.map((line) => ({
      ...line,
      // An id that is made of several cells then equals that of the original file's line.
      id: line.id.includes(':') ? line.id.split(':').map(pad).join(':') : line.id,
      reference: pad(line.reference),
      movement: pad(line.movement),
    }));
  };
}
