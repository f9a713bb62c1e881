/** The three places where a store can live, and the writes that the tests give it. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPglite } from '@legato/cli/local/pglite';
import { removePostgres, startPostgres } from '@legato/cli/local/postgres';
import type { JournalEntry, Outbox, IdempotencyRecord, Store, Write } from '@legato/machine';
import { MEMORY_SHARDS, MemoryStore } from '@legato/machine/memory';
import {
  type Database,
  openDatabase,
  type OutboxMessage,
  postgresOutbox,
  postgresStore,
} from '@legato/machine/postgres';
import { freePort } from '@legato/cli/local/ports';
import { emptyDatabase } from '../empty-database.ts';

export interface State {
  readonly status: string;
  readonly detail?: unknown;
}

export interface Subject {
  readonly store: Store<State, OutboxMessage>;
  readonly outbox: Outbox<Uint8Array>;
  readonly shards: number[];
  readonly journal: (id: string) => Promise<JournalEntry[]>;
}

export interface Server {
  readonly database: Database;
  readonly stop: () => Promise<void>;
}

export const NOW = Date.UTC(2030, 0, 1, 0, 0, 0, 123);
export const KIND = { kind: 'toy' };
export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export function write(
  id: string,
  version: number,
  { state = { status: `v${version}` }, ...rest }: Partial<Write<State, OutboxMessage>> & { state?: State } = {},
): Write<State, OutboxMessage> {
  return {
    instance: { id, version, state, traceContext: {}, firstTraceparent: undefined },
    wakeAt: undefined,
    journal: undefined,
    messages: [],
    idempotencyRecord: undefined,
    tags: { added: [], removed: [] },
    claims: { added: [], removed: [] },
    ...rest,
  };
}

export const message = (key: string, text: string): OutboxMessage => ({ key, payload: Buffer.from(text) });

export function idempotencyRecord(key: string, more: Partial<IdempotencyRecord> = {}): IdempotencyRecord {
  return { scope: 'shop', key, fingerprint: 'print', expiresAt: NOW + 1000, reply: () => Buffer.from(key), ...more };
}

export function memorySubject(): Subject {
  const memory = new MemoryStore<State, OutboxMessage>(({ key }) => key);
  const ports = memory.connect();
  const read: Outbox<Uint8Array>['read'] = async (shards, limit, now) =>
    (await ports.read(shards, limit, now)).map(({ id, message }) => ({ id, message: message.payload }));
  return {
    store: ports,
    outbox: { ...ports, read },
    shards: range(MEMORY_SHARDS),
    journal: async (id) => memory.journals.get(id) ?? [],
  };
}

/** Empties the database first. */
export async function sqlSubject(database: Database): Promise<Subject> {
  for (const table of ['instance', 'journal', 'outbox', 'receipt', 'tag', 'claim', 'relay']) {
    await database.query(`delete from ${table}`, []);
  }
  const leases = await database.query("update shard_lease set holder = '', until = 'epoch' returning 1", []);
  const store = postgresStore<State>(database, KIND);
  return {
    store,
    outbox: postgresOutbox(database),
    shards: range(leases.length),
    journal: store.journal,
  };
}

export async function startServer(engine: 'PGlite' | 'PostgreSQL'): Promise<Server> {
  const dir = await mkdtemp(join(tmpdir(), 'legato-store-'));
  const options = { dir, databases: ['toy'] };
  const embedded = engine === 'PGlite';
  const server = await (embedded
    ? startPglite({ ...options, template: await emptyDatabase() })
    : startPostgres({ ...options, port: await freePort() }));
  let database: Database | undefined;
  async function stop(): Promise<void> {
    await database?.close();
    await server.stop();
    await removePostgres(dir);
    await rm(dir, { recursive: true });
  }
  try {
    const schema = { entities: [], migrations: [] };
    database = await openDatabase({ url: server.url('toy'), poolSize: embedded ? 1 : 4, schema });
    await database.migrate();
    return { database, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
