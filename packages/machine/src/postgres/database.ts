/** Opens a service's own database, and keeps its schema current. */
import type { EntitySchema, MigrationObject } from '@mikro-orm/core';
import { Migrator } from '@mikro-orm/migrations';
import { type EntityManager, MikroORM } from '@mikro-orm/postgresql';
import { MACHINE_ENTITIES } from './entities.ts';
import { MACHINE_MIGRATIONS } from './migrations.ts';

/** What a service adds to the machine's own tables. */
export interface Schema {
  readonly entities: readonly EntitySchema[];
  readonly migrations: readonly MigrationObject[];
}

export interface DatabaseOptions {
  readonly url: string;
  /** 1 for the embedded database, so no code may need a second connection while it holds one. */
  readonly poolSize: number;
  readonly schema: Schema;
}

export type Query = <Row>(sql: string, bindings: readonly unknown[]) => Promise<Row[]>;

export interface Database {
  readonly orm: MikroORM;
  /** A manager with an identity map of its own. */
  readonly em: () => EntityManager;
  /** One statement, with `?` bound by the server: for the batches, whose values are too large to escape cheaply. */
  readonly query: Query;
  /** Runs one statement, which sees all that was done under the same name before it, on any replica. */
  readonly inTurn: (name: string) => Query;
  /** Returns the names of the migrations that it ran. */
  readonly migrate: () => Promise<string[]>;
  readonly pendingMigrations: () => Promise<string[]>;
  readonly close: () => Promise<void>;
}

const CONNECT_TIMEOUT_MS = 5000;
const MIGRATION_LOCK = 0x1e6a70;
const quiet = (): void => undefined;

export async function openDatabase({ url, poolSize, schema }: DatabaseOptions): Promise<Database> {
  const orm = await MikroORM.init({
    entities: [...MACHINE_ENTITIES, ...schema.entities],
    extensions: [Migrator],
    migrations: { migrationsList: [...MACHINE_MIGRATIONS, ...schema.migrations], snapshot: false, silent: true },
    dbName: decodeURIComponent(new URL(url).pathname.slice(1)),
    ensureDatabase: false,
    pool: { min: 0, max: poolSize, acquireTimeoutMillis: 2 * CONNECT_TIMEOUT_MS },
    driverOptions: {
      connection: { connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, keepAlive: true },
      // Knex would put the bound values into its errors, and print them.
      compileSqlOnError: false,
      log: { warn: quiet, error: quiet },
    },
  });
  const knex = orm.em.getKnex();
  const run = async (): Promise<string[]> => (await orm.migrator.up()).map(({ name }) => name);

  return {
    orm,
    em: () => orm.em.fork(),
    query: async <Row>(sql: string, bindings: readonly unknown[]) =>
      (await knex.raw<{ rows: Row[] }>(sql, bindings as string[])).rows,
    inTurn:
      (name) =>
      <Row>(sql: string, bindings: readonly unknown[]) =>
        knex.transaction(async (transaction) => {
          await transaction.raw('select pg_advisory_xact_lock(hashtext(?))', [name]);
          return (await transaction.raw<{ rows: Row[] }>(sql, bindings as string[])).rows;
        }),
    migrate: () =>
      poolSize === 1
        ? run()
        : orm.em.fork().transactional(async (lock) => {
            // MikroORM's migrators race, so they take turns.
            await lock.execute('select pg_advisory_xact_lock(?)', [MIGRATION_LOCK]);
            return run();
          }),
    pendingMigrations: async () => (await orm.migrator.getPendingMigrations()).map(({ name }) => name),
    close: () => orm.close(true),
  };
}
