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

/** It rejects rather than answer late: the call that wanted the number may have been given up, and must not go out. */
export function storedSerials({ query }: Pick<Database, 'query'>, account: string, timeoutMs: number): Serials {
  return async (key) => {
    const now = Date.now();
    const [serial] = await query<Serial>(DRAW, [account, account, key, now]);
    if (!serial || Date.now() - now > timeoutMs) throw new Error('The serial number came too late');
    return serial;
  };
}

/** Long after any reversal or enquiry could need them. */
export async function purgeSerials({ query }: Database): Promise<void> {
  await query('delete from serial where at < ?', [Date.now() - 400 * DAY]);
}
