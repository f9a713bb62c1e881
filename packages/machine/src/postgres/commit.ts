/** Group commit: any number of writes in one statement, so in one round trip and one flush of the log. */
import type { Write, WriteResult } from '../store.ts';
import { pack } from './body.ts';
import type { Database } from './database.ts';
import { shardOf } from './outbox.ts';

/** An outbox message. Those with one key are published in order. */
export interface OutboxMessage {
  readonly key: string;
  readonly payload: Uint8Array;
}

/** Which machine a store keeps, and how. */
export interface Kind<State> {
  readonly kind: string;
  /**
   * Text that its states have in common. It never changes. With one, a state is kept in the row's body and compressed
   * at rest. Without, it is a `json` column that SQL can query.
   */
  readonly dictionary?: Uint8Array;
  /** Each takes a stored state to the next format. The first takes format 1. */
  readonly upgrades?: readonly ((state: never) => unknown)[];
  /** Throws unless a state that was read is one that the machine can work on. */
  readonly check?: (state: unknown) => void;
  /**
   * Typed rows that commit with the state. `of` gives what changed, with the instance's `id`. The database function
   * `storedBy` takes the ids that were committed and those rows as JSON, and returns the ids.
   */
  readonly rows?: {
    readonly storedBy: string;
    readonly of: (state: State, before: State | undefined) => object | undefined;
  };
}

export const formatOf = ({ upgrades = [] }: Pick<Kind<never>, 'upgrades'>): number => upgrades.length + 1;

const WRITE = 'commit_batch(?, ?, ?, ?, ?, ?, ?, ?)';

const TAKEN: Readonly<Record<string, WriteResult>> = { receipt_pkey: 'key_taken', claim_pkey: 'claim_taken' };
/** SQLSTATE classes for which the statement certainly rolled back and one write may be to blame. */
const ONE_WRITES_FAULT = /^(22|23|40|54)/;

export async function commit<State extends { status: string }>(
  database: Database,
  kind: Kind<State>,
  writes: readonly Write<State, OutboxMessage>[],
): Promise<WriteResult[]> {
  let values: unknown[] | undefined;
  try {
    values = bindings(kind, writes);
    const changed = writes.flatMap(({ instance, before }) => kind.rows?.of(instance.state, before) ?? []);
    const [sql, more] =
      changed.length > 0 ? [`${kind.rows?.storedBy}(${WRITE}, ?)`, [JSON.stringify(changed)]] : [WRITE, []];
    const rows = await database.promptQuery<{ id: string }>(`select unnest(${sql}) as id`, [...values, ...more]);
    const committed = new Set(rows.map(({ id }) => id));
    return writes.map(({ instance }) => (committed.has(instance.id) ? 'committed' : 'stale'));
  } catch (error) {
    const { code = '', constraint = '' } = error as { code?: string; constraint?: string };
    if (values && !ONE_WRITES_FAULT.test(code)) throw error;
    if (writes.length === 1) return [TAKEN[constraint] ?? (error as Error)];
    const results: WriteResult[] = [];
    for (const half of [writes.slice(0, writes.length >> 1), writes.slice(writes.length >> 1)]) {
      results.push(...(await commit(database, kind, half).catch((failure: Error) => half.map(() => failure))));
    }
    return results;
  }
}

const asJson = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

function bindings<State extends { status: string }>(
  kind: Kind<State>,
  writes: readonly Write<State, OutboxMessage>[],
): unknown[] {
  const [instances, entries, messages, idempotencyRecords, names]: [object[], object[], object[], object[], object[]] =
    [[], [], [], [], []];
  const chunks: Uint8Array[] = [];
  let end = 1;
  const slice = (bytes: Uint8Array): { start: number; size: number } => {
    chunks.push(bytes);
    end += bytes.length;
    return { start: end - bytes.length, size: bytes.length };
  };

  // In one order on every replica, so that their row locks do not cross.
  for (const write of writes.toSorted((a, b) => (a.instance.id < b.instance.id ? -1 : 1))) {
    const { id, version, stamp, state, traceContext, firstTraceparent, recent } = write.instance;
    const { follows, wakeAt: wake, filed = [], idempotencyRecord } = write;
    const body = { state: kind.dictionary && state, traceContext, firstTraceparent, recent };
    const { start, size } = slice(pack(body, wake === undefined ? kind.dictionary : undefined));
    const queried = kind.dictionary ? undefined : slice(asJson(state));
    instances.push({ id, version, stamp, follows, status: state.status, wake, start, size, state: queried });
    for (const { notes, traceContext: context, ...entry } of filed)
      entries.push({
        id,
        ...entry,
        traceparent: context.traceparent,
        key: context.idempotencyKey,
        ...slice(asJson(notes)),
      });
    for (const { key, payload } of write.messages) messages.push({ id, key, shard: shardOf(key), ...slice(payload) });
    if (idempotencyRecord) {
      const { key, scope, fingerprint, expiresAt: expires } = idempotencyRecord;
      idempotencyRecords.push({ id, key, scope, fingerprint, expires, ...slice(idempotencyRecord.reply()) });
    }
    for (const name of write.tags.added) names.push({ id, name, change: '+tag' });
    for (const name of write.tags.removed) names.push({ id, name, change: '-tag' });
    for (const name of write.claims.added) names.push({ id, name, change: '+claim' });
    for (const name of write.claims.removed) names.push({ id, name, change: '-claim' });
  }
  const tables = [instances, entries, messages, idempotencyRecords, names].map((rows) =>
    rows.length > 0 ? JSON.stringify(rows) : null,
  );
  return [kind.kind, formatOf(kind), Buffer.concat(chunks), ...tables];
}
