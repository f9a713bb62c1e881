/** Brings a schema up to date while older replicas go on using it. */
import type { MigrationObject } from '@mikro-orm/core';
import type { Migration } from '@mikro-orm/migrations';
import type { MikroORM } from '@mikro-orm/postgresql';
import { MINUTE, SECOND, sleep, systemClock } from '../clock.ts';
import type { Step } from './migrations.ts';

const MIGRATION_LOCK = 0x1e6a70;
/** A statement that waits for a lock holds up all that come after it, so it soon gives way. */
const LOCK_TIMEOUT_MS = SECOND / 2;
const RETRY_MS = 2 * SECOND;
const PATIENCE_MS = 30 * MINUTE;
const LOCK_NOT_AVAILABLE = '55P03';
const DEADLOCK_DETECTED = '40P01';

export function givingWay({ name, class: Own }: Step): MigrationObject {
  const Base = Own as new (...args: unknown[]) => Migration & { up(): Promise<void> };
  return {
    name,
    class: class extends Base {
      override async up(): Promise<void> {
        this.addSql(`set local lock_timeout = ${LOCK_TIMEOUT_MS}`);
        await super.up();
      }
    },
  };
}

/** Each migration has a transaction of its own. Returns the names of those that it ran. */
export async function migrate(orm: MikroORM, steps: readonly Step[]): Promise<string[]> {
  const pending = (await orm.migrator.getPendingMigrations()).map(({ name }) => name);
  for (const { name, beforehand = [] } of steps.filter((step) => pending.includes(step.name))) {
    for (const sql of beforehand) await orm.em.getKnex().raw(sql);
    await insist(`${name} found its tables in use`, () => attempt(orm, name));
  }
  return pending;
}

async function attempt({ migrator }: MikroORM, name: string): Promise<boolean> {
  try {
    await migrator.up({ migrations: [name] });
    return true;
  } catch (error) {
    // MikroORM would go on using the transaction that failed.
    migrator.getStorage().unsetMasterMigration();
    const { code } = ((error as Error).cause ?? error) as { code?: string };
    if (code === LOCK_NOT_AVAILABLE || code === DEADLOCK_DETECTED) return false;
    throw error;
  }
}

/** MikroORM's migrators race, so they take turns. It needs a connection beside the one that `work` uses. */
export function alone<Result>(orm: MikroORM, work: () => Promise<Result>): Promise<Result> {
  return orm.em.getKnex().transaction(async (lock) => {
    // Polled: a concurrent index build waits for every statement under way, so also for one that waits for this lock.
    const sql = `select where pg_try_advisory_xact_lock(${MIGRATION_LOCK})`;
    await insist('Another migration was running', async () => (await lock.raw<{ rows: [] }>(sql)).rows.length > 0);
    return work();
  });
}

async function insist(obstacle: string, succeeds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await succeeds())) {
    if (Date.now() > deadline)
      throw new Error(`${obstacle} for ${PATIENCE_MS / MINUTE} minutes. See pg_stat_activity.`);
    await sleep(systemClock, RETRY_MS);
  }
}
