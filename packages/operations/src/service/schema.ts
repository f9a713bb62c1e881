/** The tables that both leg services have. */
import { migration, type Schema } from '@legato/machine/postgres';
import { EntitySchema } from '@mikro-orm/core';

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

export const LEG_SCHEMA: Schema = {
  entities: [VaultEntity, PauseEntity, TallyEntity],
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
  ],
};
