/** Group commit: any number of writes in one statement, so in one round trip and one flush of the log. */
import type { Write, WriteResult } from '../store.ts';
import type { Database } from './database.ts';
import { shardOf } from './outbox.ts';

/** An outbox message. Those with one key are published in order. */
export interface Parcel {
  readonly key: string;
  readonly payload: Uint8Array;
}

/** Which machine a store keeps, and the format of its state. */
export interface Kind {
  readonly kind: string;
  readonly format: number;
}

/**
 * Rows arrive as JSON, and their large values as slices of one further parameter. That spares escaping them, and lets
 * a state hold any text: `json_to_recordset` would refuse a NUL or half a surrogate pair.
 */
const COMMIT = `
  with arg as not materialized (select ?::text as kind, ?::int as format, ?::bytea as bytes),
  w as (
    select w.*, convert_from(substring(bytes from start for size), 'UTF8')::json as state
    from json_to_recordset(?::json) as w(
      id text, version int, status text, start int, size int, traceparent text, key text, first text, wake float8), arg
  ),
  updated as (
    update instance i
    set version = w.version, format = arg.format, status = w.status, state = w.state, traceparent = w.traceparent,
      idempotency_key = w.key, wake_at = to_timestamp(w.wake / 1000)
    from w, arg where i.id = w.id and i.version = w.version - 1 and w.version > 1
    returning i.id
  ),
  inserted as (
    insert into instance
    select id, kind, 1, format, status, state, traceparent, key, first, to_timestamp(wake / 1000)
    from w, arg where version = 1
    on conflict (id) do nothing
    returning id
  ),
  ok as (select id from updated union all select id from inserted),
  journaled as (
    insert into journal
    select id, version, to_timestamp(at / 1000), origin, actor, traceparent, key,
      convert_from(substring(bytes from start for size), 'UTF8')::json
    from json_to_recordset(?::json) as j(
      id text, version int, at float8, origin text, actor text, traceparent text, key text, start int, size int), arg
    where id in (select id from ok)
  ),
  posted as (
    insert into outbox (shard, at, payload)
    select shard, now(), substring(bytes from start for size)
    from json_to_recordset(?::json) as m(id text, shard smallint, start int, size int), arg
    where id in (select id from ok) order by start
  ),
  receipted as (
    insert into receipt
    select key, scope, id, fingerprint, substring(bytes from start for size), to_timestamp(expires / 1000)
    from json_to_recordset(?::json) as r(
      id text, key text, scope text, fingerprint text, start int, size int, expires float8), arg
    where id in (select id from ok)
  ),
  names as (
    select * from json_to_recordset(?::json) as n(id text, name text, change text) where id in (select id from ok)
  ),
  tagged as (insert into tag select name, id from names where change = '+tag' on conflict do nothing),
  untagged as (delete from tag t using names n where change = '-tag' and t.name = n.name and t.instance_id = n.id),
  claimed as (insert into claim select name, id from names where change = '+claim'),
  freed as (delete from claim c using names n where change = '-claim' and c.name = n.name and c.instance_id = n.id)
  select id from ok`;

const TAKEN: Readonly<Record<string, WriteResult>> = { receipt_pkey: 'key_taken', claim_pkey: 'claim_taken' };
/** SQLSTATE classes for which the statement certainly rolled back and one write may be to blame. */
const ONE_WRITES_FAULT = /^(22|23|40|54)/;

export async function commit<State extends { status: string }>(
  database: Database,
  kind: Kind,
  writes: readonly Write<State, Parcel>[],
): Promise<WriteResult[]> {
  let values: unknown[] | undefined;
  try {
    values = bindings(kind, writes);
    const rows = await database.query<{ id: string }>(COMMIT, values);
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
  { kind, format }: Kind,
  writes: readonly Write<State, Parcel>[],
): unknown[] {
  const [instances, entries, parcels, receipts, names]: [object[], object[], object[], object[], object[]] = [
    [],
    [],
    [],
    [],
    [],
  ];
  const chunks: Uint8Array[] = [];
  let end = 1;
  const slice = (bytes: Uint8Array): { start: number; size: number } => {
    chunks.push(bytes);
    end += bytes.length;
    return { start: end - bytes.length, size: bytes.length };
  };

  // In one order on every replica, so that their row locks do not cross.
  for (const write of writes.toSorted((a, b) => (a.instance.id < b.instance.id ? -1 : 1))) {
    const { id, version, state, thread, firstTraceparent } = write.instance;
    const { journal, receipt } = write;
    instances.push({
      id,
      version,
      status: state.status,
      ...slice(asJson(state)),
      traceparent: thread.traceparent,
      key: thread.idempotencyKey,
      first: firstTraceparent,
      wake: write.wakeAt,
    });
    if (journal) {
      const { at, origin, actor, notes } = journal;
      const { traceparent, idempotencyKey: key } = journal.thread;
      entries.push({ id, version, at, origin, actor, traceparent, key, ...slice(asJson(notes)) });
    }
    for (const { key, payload } of write.messages) parcels.push({ id, shard: shardOf(key), ...slice(payload) });
    if (receipt) {
      const { key, scope, fingerprint, expiresAt: expires } = receipt;
      receipts.push({ id, key, scope, fingerprint, expires, ...slice(receipt.reply()) });
    }
    for (const name of write.tags.added) names.push({ id, name, change: '+tag' });
    for (const name of write.tags.removed) names.push({ id, name, change: '-tag' });
    for (const name of write.claims.added) names.push({ id, name, change: '+claim' });
    for (const name of write.claims.removed) names.push({ id, name, change: '-claim' });
  }
  const tables = [instances, entries, parcels, receipts, names].map((rows) => JSON.stringify(rows));
  return [kind, format, Buffer.concat(chunks), ...tables];
}
