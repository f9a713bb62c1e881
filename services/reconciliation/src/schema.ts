import { migration, type Schema } from '@legato/machine/postgres';
import { EntitySchema } from '@mikro-orm/core';
import { FINANCE_MIGRATION } from './finance/schema.ts';

export interface ImportRow {
  id: string;
  account: string;
  digest: string;
  fileName: string;
  timeZone: string;
  format: string;
  importedBy: string;
  importedAt: Date;
  /** How many batches of lines are stored. */
  cursor: number;
  done: boolean;
  /** The first and last time at which it books a capture or a refund. */
  coversFrom: Date | null;
  coversTo: Date | null;
  withdrawnAt: Date | null;
  withdrawnBy: string;
  note: string;
}

const text = { type: 'text' } as const;
const key = { type: 'text', primary: true } as const;
const time = { type: 'datetime' } as const;

export const ImportEntity = new EntitySchema<ImportRow>({
  name: 'Import',
  properties: {
    id: key,
    account: text,
    digest: text,
    fileName: text,
    timeZone: text,
    format: text,
    importedBy: text,
    importedAt: time,
    cursor: { type: 'integer' },
    done: { type: 'boolean' },
    coversFrom: { ...time, nullable: true },
    coversTo: { ...time, nullable: true },
    withdrawnAt: { ...time, nullable: true },
    withdrawnBy: text,
    note: text,
  },
});

export const RunEntity = new EntitySchema<{ name: string; leaseUntil: Date; finishedAt: Date | null }>({
  name: 'Run',
  properties: { name: key, leaseUntil: time, finishedAt: { ...time, nullable: true } },
});

export const SampleEntity = new EntitySchema<{ at: Date; readings: unknown }>({
  name: 'Sample',
  properties: { at: { ...time, primary: true }, readings: { type: 'json', columnType: 'json' } },
});

/** The other tables are only ever read and written in batches, so they have no entity. Their times are epoch milliseconds. */
export const SCHEMA: Schema = {
  entities: [ImportEntity, RunEntity, SampleEntity],
  migrations: [
    migration(
      'reconciliation-0001',
      `
      create table leg (
        id text collate "C" primary key,
        version int not null,
        session_id text not null,
        order_reference text not null,
        account text not null,
        currency text not null,
        status text not null,
        concern text,
        amount bigint,
        since bigint,
        overdue_at bigint,
        capture_id text collate "C"
      );
      create index leg_concern on leg (concern, overdue_at) where concern is not null;

      create table movement (
        id text collate "C" primary key,
        leg_id text collate "C" not null,
        account text collate "C" not null,
        kind text not null,
        reference text collate "C" not null,
        currency text not null,
        expected bigint not null,
        settled bigint not null default 0,
        listed boolean not null,
        started_at bigint not null,
        at bigint not null
      );
      create index movement_reference on movement (reference);
      create index movement_unlisted on movement (account, at) where not listed;
      create index movement_unsettled on movement (account, at) where settled <> expected;

      create table line (
        account text collate "C" not null,
        id text collate "C" not null,
        kind text not null,
        type text not null,
        reference text not null,
        movement text not null,
        currency text not null,
        gross bigint not null,
        fee bigint not null,
        net bigint not null,
        paid bigint not null,
        paid_currency text not null,
        booked_at bigint not null,
        payout text collate "C" not null,
        movement_id text,
        primary key (id, account)
      );
      create index line_payout on line (payout) where payout <> '';
      create index line_unmatched on line (account, booked_at) where movement_id is null;

      create table import (
        account text not null,
        digest text not null,
        file_name text not null,
        imported_by text not null,
        imported_at timestamptz not null,
        cursor int not null,
        done boolean not null,
        covers_from timestamptz,
        covers_to timestamptz,
        primary key (account, digest)
      );
      create table run (name text primary key, lease_until timestamptz not null, finished_at timestamptz);
      create table sample (at timestamptz primary key, readings json not null);
      `,
    ),
    migration('reconciliation-0002', 'alter table movement add mark int'),
    migration(
      'reconciliation-0003',
      `
      alter table movement rename to expectation;
      alter table line rename movement_id to expectation_id;
      create index line_refund on line (expectation_id) where kind ~ '^refund';

      create table concern (
        leg_id text collate "C" not null references leg on delete cascade,
        kind text not null,
        amount bigint not null,
        since bigint not null,
        overdue_at bigint not null,
        primary key (leg_id, kind)
      );
      create index concern_overdue on concern (kind, overdue_at);
      -- Format 1 called doubt and holds owed too. Until such a leg has been read again, it advises paying nothing.
      insert into concern
      select id, case concern when 'MONEY_OWED' then 'OUTCOME_UNKNOWN' else concern end, amount, since, overdue_at
      from leg where concern is not null;
      update leg set version = 0 where concern = 'MONEY_OWED';
      alter table leg drop concern, drop amount, drop since, drop overdue_at, add merchant_id text not null default '';
      create index leg_outdated on leg (id) where version = 0;
      `,
    ),
    migration(
      'reconciliation-withdrawals',
      `
      alter table import drop constraint import_pkey, add id text collate "C", add time_zone text not null default '',
        add withdrawn_at timestamptz, add withdrawn_by text not null default '', add note text not null default '';
      update import set id = 'imp_' || md5(account || digest);
      alter table import add primary key (id);
      create unique index import_standing on import (account, digest) where withdrawn_at is null;

      -- 0.1.0 did not note which file a line came from, so that is known only where an account has had one.
      alter table line add import_id text collate "C" not null default '';
      update line set import_id = one.id
      from (select account, min(id) as id from import group by account having count(*) = 1) one
      where line.account = one.account;
      create index line_import on line (import_id);

      -- A line as an import gave it, once a later one has given it again or the import is withdrawn.
      create table former_line (like line, primary key (id, account, import_id));
      alter table former_line drop expectation_id;
      create index former_line_import on former_line (import_id);
      `,
    ),
    migration(
      'reconciliation-0004-operators',
      `
      -- An id is only ever looked up whole, so its digest will do. A refund's id names any one of its legs.
      create table alias (digest uuid primary key, leg_id text collate "C" not null);
      -- These are on an operator's lists, and are read again to learn their merchant.
      update leg set version = 0 where merchant_id = '' and id in (
        select leg_id from concern union select state ->> 'legId' from instance where kind = 'case');
      `,
    ),
    migration(
      'reconciliation-downloads',
      `
      alter table import add format text not null default '';
      alter table expectation add alias text collate "C";
      create index expectation_alias on expectation (alias) where alias is not null;
      `,
    ),
    FINANCE_MIGRATION,
  ],
};
