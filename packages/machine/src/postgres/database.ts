/** Opens a service's own database, and keeps its schema current. */
import type { EntitySchema } from '@mikro-orm/core';
import { Migrator } from '@mikro-orm/migrations';
import { type EntityManager, MikroORM } from '@mikro-orm/postgresql';
import { guardConnections } from './connections.ts';
import { MACHINE_ENTITIES } from './entities.ts';
import { alone, givingWay, migrate } from './migrating.ts';
import { MACHINE_MIGRATIONS, type Step } from './migrations.ts';

/** What a service adds to the machine's own tables. */
export interface Schema {
  readonly entities: readonly EntitySchema[];
  readonly migrations: readonly Step[];
}

export interface DatabaseOptions {
  readonly url: string;
  /** 1 for the embedded database, so no code may need a second connection while it holds one. */
  readonly poolSize: number;
  readonly schema: Schema;
  /** A connection that takes longer over a `promptQuery`, or over any other statement, is dropped. */
  readonly timeouts?: { readonly promptMs: number; readonly otherMs: number } | undefined;
}

export type Query = <Row>(sql: string, bindings: readonly unknown[]) => Promise<Row[]>;

export interface Database {
  readonly orm: MikroORM;
  /** A manager with an identity map of its own. */
  readonly em: () => EntityManager;
  /** One statement, with `?` bound by the server: for the batches, whose values are too large to escape cheaply. */
  readonly query: Query;
  /** The same, for a statement that is always quick. A silent connection is then noticed soon. */
  readonly promptQuery: Query;
  /** Runs one statement, which sees all that was done under the same name before it, on any replica. */
  readonly inTurn: (name: string) => Query;
  /** Returns the names of the migrations that it ran. */
  readonly migrate: () => Promise<string[]>;
  readonly pendingMigrations: () => Promise<string[]>;
  readonly close: () => Promise<void>;
}

const CONNECT_TIMEOUT_MS = 5000;
const KEEPALIVE_MS = 5000;
const quiet = (): void => undefined;

export async function openDatabase({ url, poolSize, schema, timeouts }: DatabaseOptions): Promise<Database> {
  const steps = [...MACHINE_MIGRATIONS, ...schema.migrations];
  const afterCreate = guardConnections(timeouts?.otherMs, CONNECT_TIMEOUT_MS);
  const orm = await MikroORM.init({
    entities: [...MACHINE_ENTITIES, ...schema.entities],
    extensions: [Migrator],
    migrations: { migrationsList: steps.map(givingWay), snapshot: false, silent: true },
    dbName: decodeURIComponent(new URL(url).pathname.slice(1)),
    ensureDatabase: false,
    pool: { min: 0, max: poolSize, acquireTimeoutMillis: 2 * CONNECT_TIMEOUT_MS, afterCreate },
    driverOptions: {
      connection: {
        connectionString: url,
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        keepAlive: true,
        keepAliveInitialDelayMillis: KEEPALIVE_MS,
      },
      // Knex would put the bound values into its errors, and print them.
      compileSqlOnError: false,
      log: { warn: quiet, error: quiet },
    },
  });
  const knex = orm.em.getKnex();
  const queryWithin =
    (timeoutMs?: number): Query =>
    async <Row>(sql: string, bindings: readonly unknown[]) =>
      (await knex.raw<{ rows: Row[] }>(sql, bindings as string[]).options({ timeoutMs })).rows;

  return {
    orm,
    em: () => orm.em.fork(),
    query: queryWithin(),
    promptQuery: queryWithin(timeouts?.promptMs),
    inTurn:
      (name) =>
      <Row>(sql: string, bindings: readonly unknown[]) =>
        knex.transaction(async (transaction) => {
          await transaction.raw('select pg_advisory_xact_lock(hashtext(?))', [name]);
          return (await transaction.raw<{ rows: Row[] }>(sql, bindings as string[])).rows;
        }),
    migrate: () => (poolSize === 1 ? migrate(orm, steps) : alone(orm, () => migrate(orm, steps))),
    pendingMigrations: async () => (await orm.migrator.getPendingMigrations()).map(({ name }) => name),
    close: () => orm.close(true),
  };
}
