import { DAY } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import type { Serial, Serials } from '../provider.ts';

/** The account's counter is a row of `tally`. A repeat skips a number, which does no harm. */
const DRAW = `
  with counter as (
    insert into tally values ('serial ' || ?, 1) on conflict (name) do update set count = tally.count + 1 returning count
  )
  insert into serial select ?, ?, count, ?, 1 from counter
  on conflict (key, account) do update set uses = serial.uses + 1
  returning number::float8, at::float8, uses > 1 as repeat`;

export function storedSerials({ query }: Database, account: string): Serials {
  return async (key) => (await query<Serial>(DRAW, [account, account, key, Date.now()]))[0] as Serial;
}

/** Long after any reversal or enquiry could need them. */
export async function purgeSerials({ query }: Database): Promise<void> {
  await query('delete from serial where at < ?', [Date.now() - 400 * DAY]);
}
