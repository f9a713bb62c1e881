/** Records that Kafka deleted unread. Each loss is stored until the service has caught up from their source. */
import { type Database, GapEntity } from '@legato/machine/postgres';
import { HOUR } from '@legato/machine';
import type { Log } from '../log.ts';

export interface Gaps {
  readonly note: (name: string) => Promise<void>;
  /** Catches up if there is a gap, unless another replica is doing so. */
  readonly repair: () => Promise<void>;
  /** Those not yet repaired, and those of the last hour: a quick repair must not hide that retention is too short. */
  readonly count: () => Promise<number>;
}

const NOTE = 'insert into gap values (?, now()) on conflict do nothing returning name';

const CLAIM = `
  update gap set lease_until = now() + interval '10 minutes'
  where repaired_at is null and (lease_until > now()) is not true returning name`;

export function storedGaps({ promptQuery, em }: Database, log: Log, catchUp: () => Promise<unknown>): Gaps {
  return {
    async note(gap) {
      if ((await promptQuery(NOTE, [gap])).length > 0) log.error({ gap }, 'Kafka has deleted records that were unread');
    },
    async repair() {
      const names = (await promptQuery<{ name: string }>(CLAIM, [])).map(({ name }) => name);
      if (names.length === 0) return;
      try {
        await catchUp();
        await em().nativeUpdate(GapEntity, { name: names }, { repairedAt: new Date() });
        log.info({ gaps: names }, 'Caught up with what the deleted records held');
      } finally {
        await em().nativeUpdate(GapEntity, { name: names }, { leaseUntil: null });
      }
    },
    count: () =>
      em().count(GapEntity, { $or: [{ repairedAt: null }, { foundAt: { $gt: new Date(Date.now() - HOUR) } }] }),
  };
}
