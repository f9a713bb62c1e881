/** The tables that both leg services have. */
import { migration, type Schema, wakeToUpgrade } from '@legato/machine/postgres';
import { BigIntType, EntitySchema } from '@mikro-orm/core';

export interface VaultRow {
  token: string;
  keyId: string;
  sealed: Buffer;
  createdAt: Date;
}

export const VaultEntity = new EntitySchema<VaultRow>({
  name: 'Vault',
  properties: {
    token: { type: 'text', primary: true },
    keyId: { type: 'text' },
    sealed: { type: 'blob' },
    createdAt: { type: 'datetime' },
  },
  indexes: [{ name: 'vault_key', properties: ['keyId'] }],
});

export const PauseEntity = new EntitySchema<{ account: string; pausedBy: string; pausedAt: Date }>({
  name: 'Pause',
  properties: { account: { type: 'text', primary: true }, pausedBy: { type: 'text' }, pausedAt: { type: 'datetime' } },
});

const TallyEntity = new EntitySchema<{ name: string; count: bigint }>({
  name: 'Tally',
  properties: { name: { type: 'text', primary: true }, count: { type: 'bigint' } },
});

const text = { type: 'text' } as const;
const optionalText = { type: 'text', nullable: true } as const;
const amount = { type: new BigIntType('number') } as const;
const time = { type: 'datetime' } as const;

interface Owned {
  sessionId: string;
  merchantId: string;
  account: string;
  amount: number;
  currency: string;
}

const OWNED = { sessionId: text, merchantId: text, account: text, amount, currency: text };

export interface LegRow extends Owned {
  id: string;
  orderReference: string;
  status: string;
  createdAt: Date;
  updatedAt: Date;
}

const LegEntity = new EntitySchema<LegRow>({
  name: 'Leg',
  properties: {
    id: { ...text, primary: true },
    ...OWNED,
    orderReference: text,
    status: text,
    createdAt: time,
    updatedAt: time,
  },
  indexes: [
    { name: 'leg_merchant', properties: ['merchantId', 'createdAt'] },
    { name: 'leg_order', properties: ['orderReference'] },
  ],
});

export interface MovementRow extends Owned {
  legId: string;
  number: number;
  kind: string;
  source: string;
  destination: string;
  reference: string | null;
  operationId: string | null;
  reverses: number | null;
  providerAt: Date | null;
  bookedAt: Date;
  origin: string;
}

const MovementEntity = new EntitySchema<MovementRow>({
  name: 'Movement',
  properties: {
    legId: { ...text, primary: true },
    number: { type: 'integer', primary: true, autoincrement: false },
    ...OWNED,
    kind: text,
    source: text,
    destination: text,
    reference: optionalText,
    operationId: optionalText,
    reverses: { type: 'integer', nullable: true },
    providerAt: { ...time, nullable: true },
    bookedAt: time,
    origin: text,
  },
  indexes: [{ name: 'movement_merchant', properties: ['merchantId', 'bookedAt'] }],
});

export const LEG_SCHEMA: Schema = {
  entities: [VaultEntity, PauseEntity, TallyEntity, LegEntity, MovementEntity],
  migrations: [
    migration(
      'legs-0001',
      `
      create table vault (
        token text collate "C" primary key,
        key_id text not null,
        sealed bytea not null,
        created_at timestamptz not null
      );
      create index vault_key on vault (key_id);
      create table pause (account text primary key, paused_by text not null, paused_at timestamptz not null);
      create table tally (name text primary key, count bigint not null);
      create table serial (
        account text not null,
        key text collate "C" not null,
        number bigint not null,
        at bigint not null,
        uses int not null,
        primary key (key, account)
      );
      `,
    ),
    migration(
      'legs-0002',
      `
      create table leg (
        id text collate "C" primary key,
        session_id text collate "C" not null,
        merchant_id text not null,
        order_reference text collate "C" not null,
        account text not null,
        status text not null,
        amount bigint not null,
        currency text not null,
        created_at timestamptz not null,
        updated_at timestamptz not null
      ) with (fillfactor = 90);
      create index leg_merchant on leg (merchant_id, created_at);
      create index leg_order on leg (order_reference);

      create table movement (
        leg_id text collate "C" not null,
        number int not null,
        session_id text collate "C" not null,
        merchant_id text not null,
        account text not null,
        kind text not null,
        source text not null,
        destination text not null,
        amount bigint not null check (amount > 0),
        currency text not null,
        reference text,
        operation_id text,
        reverses int,
        provider_at timestamptz,
        booked_at timestamptz not null,
        origin text not null,
        primary key (leg_id, number)
      );
      create index movement_merchant on movement (merchant_id, booked_at);
      create function refuse_change() returns trigger language plpgsql
      as $$ begin raise exception 'A movement never changes'; end $$;
      create trigger movement_never_changes before update or delete on movement execute function refuse_change();

      create function store_legs(committed text[], changes json) returns text[] language plpgsql as $$
      begin
        with changed as (
          select * from json_to_recordset(changes) as c(
            id text, "sessionId" text, "merchantId" text, "orderReference" text, account text, status text,
            amount bigint, currency text, "createdAt" float8, "updatedAt" float8, movements json)
          where id = any(committed)
        ), legs as (
          insert into leg
          select id, "sessionId", "merchantId", "orderReference", account, status, amount, currency,
            to_timestamp("createdAt" / 1000), to_timestamp("updatedAt" / 1000)
          from changed
          on conflict (id) do update set status = excluded.status, amount = excluded.amount, updated_at = excluded.updated_at
        )
        insert into movement
        select id, number, "sessionId", "merchantId", account, kind, "from", "to", m.amount, currency, reference,
          "operationId", reverses, to_timestamp("providerAt" / 1000), to_timestamp(at / 1000), origin
        from changed, json_to_recordset(movements) as m(
          number int, kind text, "from" text, "to" text, amount bigint, reference text, "operationId" text,
          reverses int, "providerAt" float8, at float8, origin text);
        return committed;
      end $$;
      ${wakeToUpgrade('leg', 2)}
      `,
    ),
  ],
};
