import { crc32 } from 'node:zlib';
import type { Outbox } from '../store.ts';
import type { Database } from './database.ts';
import { RelayEntity, ShardLeaseEntity } from './entities.ts';

/** Fixed by the rows of `shard_lease`. It bounds how many replicas relay at once, not how many run. */
const SHARDS = 16;

export function shardOf(key: string): number {
  return crc32(key) % SHARDS;
}

const LEASE = `
  with arg as not materialized (select ?::text as holder, ?::timestamptz as now, ?::timestamptz as until),
  present as (
    insert into relay select holder, until from arg on conflict (holder) do update set until = excluded.until
  ),
  departed as (delete from relay r using arg where r.until <= arg.now and r.holder <> arg.holder),
  share as (
    select ceil(${SHARDS}.0 / (count(*) + 1)) as size
    from relay r, arg where r.until > arg.now and r.holder <> arg.holder
  ),
  chosen as (
    select l.shard from shard_lease l, arg where l.holder = arg.holder or l.until <= arg.now
    order by l.holder <> arg.holder, l.shard limit (select size from share)
    for update of l skip locked
  ),
  given_up as (
    update shard_lease l set holder = '', until = 'epoch'
    from arg where l.holder = arg.holder and l.shard not in (select shard from chosen)
  )
  update shard_lease l set holder = arg.holder, until = arg.until
  from arg where l.shard in (select shard from chosen)
  returning l.shard`;

/** A batch ends with the message that takes it past this, so that a slow broker still takes it in time. */
const BATCH_BYTES = 1024 * 1024;

const READ = `
  with oldest as (
    select id, octet_length(payload) as size from outbox o
    where shard = any(?::smallint[]) and (key in (select key from outbox where parked_until > ?)) is not true
    order by id limit ?
  ),
  sized as (select id, size, sum(size) over (order by id) as total from oldest)
  select id, (select payload from outbox o where o.id = sized.id) as message, total >= ${BATCH_BYTES} as fills
  from sized where total - size < ${BATCH_BYTES} order by id`;

export function postgresOutbox({ promptQuery: query, em }: Database): Outbox<Uint8Array> {
  return {
    shardCount: SHARDS,
    async lease(holder, now, until) {
      const rows = await query<{ shard: number }>(LEASE, [holder, new Date(now), new Date(until)]);
      return rows.map(({ shard }) => shard);
    },
    async release(holder) {
      await em().nativeDelete(RelayEntity, { holder });
      await em().nativeUpdate(ShardLeaseEntity, { holder }, { holder: '', until: new Date(0) });
    },
    read: (shards, limit, now) => query(READ, [shards, new Date(now), limit]),
    async park(id, until) {
      await query('update outbox set parked_until = ? where id = ?', [new Date(until), id]);
    },
    async remove(ids) {
      await query('delete from outbox where id = any(?::bigint[])', [ids]);
    },
  };
}
