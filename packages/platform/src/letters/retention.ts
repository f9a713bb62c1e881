import type { Database } from '@legato/machine/postgres';
import { DISMISSED_TAG } from './letter.ts';

const BATCH = 5000;

/** One batch of letters in the order of their ids, which say nothing of their age. */
const PURGE = `
  with page as (select id, status, state from instance where id > ? and id < 'ltr_g' order by id limit ${BATCH}),
  gone as (
    delete from instance where id in (
      select id from page where status in ('DONE', 'DISMISSED') and (state ->> 'receivedAt')::float8 < ?
    ) returning id
  ),
  journals as (delete from journal where instance_id in (select id from gone)),
  tags as (delete from tag where name = '${DISMISSED_TAG}' and instance_id in (select id from gone))
  select max(id) as last from page`;

/** Deletes the letters that were received before then, unless they are dead or still being tried. */
export async function purgeLetters({ query }: Database, before: number): Promise<void> {
  for (let after: string | null | undefined = 'ltr_'; after;) {
    const rows: { last: string | null }[] = await query(PURGE, [after, before]);
    after = rows[0]?.last;
  }
}
