import { migration, type Schema, wakeToUpgrade } from '@legato/machine/postgres';
import { BigIntType, EntitySchema } from '@mikro-orm/core';

export interface KeyRow {
  id: string;
  /** SHA-256 of the secret. The secret is random and long, so it needs no slow hash. */
  digest: string;
  name: string;
  role: 'MERCHANT' | 'OPERATOR' | 'VIEWER' | 'SUPPORT';
  merchantId: string | null;
  /** Empty for a key that is not limited to some. */
  merchantIds: string[];
  /** Minor units by currency. */
  refundLimits: Record<string, number>;
  revealsCards: boolean;
  createdAt: Date;
  createdBy: string;
  revokedAt: Date | null;
}

export const KeyEntity = new EntitySchema<KeyRow>({
  name: 'ApiKey',
  properties: {
    id: { type: 'text', primary: true },
    digest: { type: 'text', unique: 'api_key_digest' },
    name: { type: 'text' },
    role: { type: 'text' },
    merchantId: { type: 'text', nullable: true },
    merchantIds: { type: 'string[]' },
    refundLimits: { type: 'json', columnType: 'json' },
    revealsCards: { type: 'boolean' },
    createdAt: { type: 'datetime' },
    createdBy: { type: 'text' },
    revokedAt: { type: 'datetime', nullable: true },
  },
});

export interface SessionRow {
  id: string;
  merchantId: string;
  orderReference: string;
  status: string;
  amount: number;
  currency: string;
  /** The accounts of its legs. */
  providers: string[];
  createdAt: Date;
  updatedAt: Date;
}

export const SessionEntity = new EntitySchema<SessionRow>({
  name: 'Session',
  properties: {
    id: { type: 'text', primary: true },
    merchantId: { type: 'text' },
    orderReference: { type: 'text' },
    status: { type: 'text' },
    amount: { type: new BigIntType('number') },
    currency: { type: 'text' },
    providers: { type: 'string[]' },
    createdAt: { type: 'datetime' },
    updatedAt: { type: 'datetime' },
  },
});

export const SCHEMA: Schema = {
  entities: [KeyEntity, SessionEntity],
  migrations: [
    migration(
      'session-0001',
      `
      create table api_key (
        id text primary key,
        digest text not null constraint api_key_digest unique,
        name text not null,
        role text not null,
        merchant_id text,
        created_at timestamptz not null,
        created_by text not null,
        revoked_at timestamptz
      );
      `,
    ),
    migration(
      'session-0002',
      `
      create table session (
        id text collate "C" primary key,
        merchant_id text collate "C" not null,
        order_reference text collate "C" not null,
        status text collate "C" not null,
        amount bigint not null,
        currency text not null,
        providers text[] not null,
        created_at timestamptz not null,
        updated_at timestamptz not null
      ) with (fillfactor = 90);
      insert into session
      select id, state ->> 'merchantId', state ->> 'orderReference', status, (state ->> 'amount')::bigint, state ->> 'currency',
        array(select distinct leg #>> '{tender,account}' from json_array_elements(state -> 'legs') as leg),
        to_timestamp((state ->> 'createdAt')::float8 / 1000), to_timestamp((state ->> 'createdAt')::float8 / 1000)
      from instance where kind = 'session';
      create index session_merchant on session (merchant_id, id);
      create index session_order on session (order_reference);
      create index session_status on session (status, id);
      create index session_created on session (created_at);
      create index session_updated on session (updated_at);
      delete from tag where name like 'merchant:%' or name like 'order:%';

      create function store_sessions(committed text[], changes json) returns text[] language plpgsql as $$
      begin
        insert into session
        select id, "merchantId", "orderReference", status, amount, currency, providers,
          to_timestamp("createdAt" / 1000), to_timestamp("updatedAt" / 1000)
        from json_to_recordset(changes) as c(
          id text, "merchantId" text, "orderReference" text, status text, amount bigint, currency text,
          providers text[], "createdAt" float8, "updatedAt" float8)
        where id = any(committed)
        on conflict (id) do update set
          status = excluded.status, amount = excluded.amount, providers = excluded.providers, updated_at = excluded.updated_at;
        return committed;
      end $$;
      ${wakeToUpgrade('session', 2)}
      `,
    ),
    migration(
      'session-0003-operators',
      `
      alter table api_key add merchant_ids text[] not null default '{}', add refund_limits json not null default '{}';
      create index session_amount on session (currency, amount);
      create index session_provider on session using gin (providers);
      `,
    ),
    migration(
      'session-reveals-cards',
      `
      alter table api_key add reveals_cards boolean not null default false;
      update api_key set reveals_cards = true where created_by = 'legato up';
      `,
    ),
    migration(
      'session-erasure',
      `
      create table erasure (
        session_id text collate "C" not null,
        step text not null,
        actor text not null,
        due_at timestamptz not null,
        primary key (session_id, step)
      );
      create index erasure_due on erasure (due_at, session_id);
      create table retention_cursor (step text primary key, updated_at timestamptz not null, session_id text collate "C" not null);
      insert into retention_cursor values ('shed', 'epoch', ''), ('prune', 'epoch', '');
      `,
    ),
  ],
};
