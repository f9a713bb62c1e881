import type { MigrationObject } from '@mikro-orm/core';
import { Migration } from '@mikro-orm/migrations';
import { COMMIT_BATCH } from './commit-function.ts';

/** A forward-only migration. Once released, its name and what it leaves behind never change. */
export function migration(name: string, sql: string): MigrationObject {
  return {
    name,
    class: class extends Migration {
      override up(): void {
        this.addSql(sql);
      }
    },
  };
}

export interface Step extends MigrationObject {
  /** Statements that cannot run in a transaction. They come first, and are run again after an interruption. */
  readonly beforehand?: readonly string[];
}

/** Indexes a table that is in use, without holding up its writes. `definition` starts with `on`. */
export function concurrentIndex(name: string, index: string, definition: string): Step {
  return {
    ...migration(name, `create index if not exists ${index} ${definition}`),
    // An interrupted build leaves an invalid index behind.
    beforehand: [`drop index concurrently if exists ${index}`, `create index concurrently ${index} ${definition}`],
  };
}

/** SQL that has every instance of an older format woken, a few hundred a second. Waking writes it in the new one. */
export function wakeToUpgrade(kind: string, format: number): string {
  return `
    update instance i set wake_at = least(wake_at, now() + old.place * interval '4 ms')
    from (select id, row_number() over (order by id desc) as place from instance where kind = '${kind}' and format < ${format}) old
    where i.id = old.id;`;
}

export const MACHINE_MIGRATIONS: readonly Step[] = [
  migration(
    'machine-0001',
    `
    -- A state that fits in a page is stored as it is: compressing it on every write costs more than it saves.
    create table instance (
      id text collate "C" primary key,
      kind text not null,
      version int not null,
      format int not null,
      status text not null,
      state json not null,
      traceparent text,
      idempotency_key text,
      first_traceparent text,
      wake_at timestamptz
    ) with (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);
    create index instance_due on instance (kind, wake_at) where wake_at is not null;

    create table journal (
      instance_id text collate "C" not null,
      version int not null,
      at timestamptz not null,
      origin text not null,
      actor text,
      traceparent text,
      idempotency_key text,
      notes json not null,
      primary key (instance_id, version)
    );

    create table outbox (
      id bigserial primary key,
      shard smallint not null,
      at timestamptz not null,
      payload bytea not null
    ) with (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

    create table receipt (
      key text collate "C" not null,
      scope text collate "C" not null,
      instance_id text not null,
      fingerprint text not null,
      reply bytea not null,
      expires_at timestamptz not null,
      primary key (key, scope)
    );
    create index receipt_expiry on receipt (expires_at);

    create table tag (
      name text collate "C" not null,
      instance_id text collate "C" not null,
      primary key (name, instance_id)
    );
    create table claim (name text collate "C" primary key, instance_id text not null);

    create table relay (holder text primary key, until timestamptz not null);
    create table shard_lease (shard smallint primary key, holder text not null, until timestamptz not null);
    insert into shard_lease select shard, '', 'epoch' from generate_series(0, 15) as shard;
    `,
  ),
  // Empty, since databases of 0.1.0 have this name on record.
  migration('machine-0002', 'select'),
  migration(
    'machine-failover',
    `
    alter table instance add stamp int, add fruitless_wakes int not null default 0;
    alter table outbox add key text collate "C", add parked_until timestamptz;
    update outbox set key = substring(encode(substring(payload from 5 for 200), 'escape') from '"key":"([^"]*)"');
    create index outbox_parked on outbox (parked_until) where parked_until is not null;
    create table moment (name text primary key, at timestamptz not null);
    create table gap (name text primary key, found_at timestamptz not null, lease_until timestamptz, repaired_at timestamptz);
    `,
  ),
  migration(
    'machine-bodies',
    `
    alter table instance add body bytea, alter state drop not null;
    drop function if exists commit_writes;
    ${COMMIT_BATCH};
    `,
  ),
  concurrentIndex('machine-parked', 'instance_parked', 'on instance (kind) where fruitless_wakes > 3'),
];
