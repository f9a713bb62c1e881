/** The queue of sessions that are to be erased or pruned: at someone's request, or because of their age. */
import { DAY, MINUTE, type Runtime, SECOND } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { type Config, count } from '@legato/platform/config';
import { Failure } from '@legato/platform/failure';
import type { Host } from '@legato/platform/host';
import type { Session, SessionShape } from '../rules/session.ts';
import type { Eraser, Job } from './eraser.ts';

export const RETENTION_SETTINGS = {
  LEGATO_PERSONAL_DATA_DAYS: count()
    .default(540)
    .describe('A session at rest sheds its personal data when it has not changed for this long.'),
  LEGATO_PRUNE_DAYS: count()
    .default(365)
    .describe('An erased session loses its timeline when it has not changed for this long. Its money is kept.'),
};

/** Erases at once. If that is cut off, the queue finishes it. */
export type Erase = (session: Session, actor: string) => Promise<Session>;

const FOUND_AT_ONCE = 500;
const TAKEN_AT_ONCE = 10;
const RETRY_MS = 5 * MINUTE;
const IDLE_MS = 10 * SECOND;

/** A session that changes moves ahead of the cursor, so one that is passed over now is met again. */
const FIND = `
  with cursor as (select * from retention_cursor where step = ? for update),
  due as (
    select id, updated_at from session
    where updated_at between (select updated_at from cursor) and ? and (updated_at, id) > (select updated_at, session_id from cursor)
    order by updated_at, id limit ${FOUND_AT_ONCE}
  ),
  moved as (
    update retention_cursor c set updated_at = last.updated_at, session_id = last.id
    from (select * from due order by updated_at desc, id desc limit 1) last where c.step = (select step from cursor)
  )
  insert into erasure select id, step, '', ? from due, cursor on conflict do nothing returning 1`;

const TAKE = `
  update erasure set due_at = ? where (session_id, step) in (
    select session_id, step from erasure where due_at <= ? order by due_at, session_id limit ${TAKEN_AT_ONCE} for update skip locked
  ) returning session_id as id, step, actor`;

const finish = ({ query }: Database, id: string, step: Job['step']): Promise<unknown> =>
  query('delete from erasure where session_id = ? and step = ?', [id, step]);

export function keepRetention(
  { database, every, telemetry }: Host,
  runtime: Runtime<SessionShape>,
  eraser: Eraser,
  config: Config<typeof RETENTION_SETTINGS>,
): Erase {
  const { query } = database;
  const periodsMs = { shed: config.LEGATO_PERSONAL_DATA_DAYS * DAY, prune: config.LEGATO_PRUNE_DAYS * DAY };

  async function work(id: string, job: Job): Promise<void> {
    const session = (await runtime.read(id))?.state;
    const isDue = (one: Session): boolean =>
      job.step === 'erase' ||
      (one.updatedAt <= Date.now() - periodsMs[job.step] && (job.step === 'shed' || !!one.erasedAt));
    try {
      // A job that failed halfway has itself made its session young again.
      if (session && (isDue(session) || (job.step === 'shed' && session.erasedAt))) await eraser.run(session, job);
    } catch (error) {
      // It will change before it comes to rest, and is then found again. What someone asked for stays in the queue.
      if (job.step === 'erase' || !(error instanceof Failure) || error.reason !== 'NOT_AT_REST') throw error;
    }
    await finish(database, id, job.step);
  }

  every(IDLE_MS, async () => {
    const now = Date.now();
    const jobs = await query<Job & { id: string }>(TAKE, [new Date(now + RETRY_MS), new Date(now)]);
    for (const { id, ...job } of jobs) {
      await work(id, job).catch((error) => telemetry.log.warn({ error, id }, 'An erasure will be tried again'));
    }
    // One session at a time, and half of the time none, so that payments hardly notice.
    if (jobs.length > 0) return Date.now() - now;
    let found = 0;
    for (const [step, periodMs] of Object.entries(periodsMs)) {
      found += (await query(FIND, [step, new Date(Math.max(0, now - periodMs)), new Date(now)])).length;
    }
    return found > 0 ? 0 : undefined;
  });

  return async (session, actor) => {
    await eraser.check(session);
    const retryAt = new Date(Date.now() + MINUTE);
    await query(`insert into erasure values (?, 'erase', ?, ?) on conflict do nothing`, [session.id, actor, retryAt]);
    const erased = await eraser.run(session, { step: 'erase', actor });
    await finish(database, session.id, 'erase');
    return erased;
  };
}
