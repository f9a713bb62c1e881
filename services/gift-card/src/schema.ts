import { migration, type Schema } from '@legato/machine/postgres';
import { ACCOUNTS_SCHEMA } from '@legato/operations/service/accounts';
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
});

export const MissEntity = new EntitySchema<{ subject: string; count: number; until: Date }>({
  name: 'Miss',
  properties: { subject: { type: 'text', primary: true }, count: { type: 'integer' }, until: { type: 'datetime' } },
});

export const SCHEMA: Schema = {
  entities: [...ACCOUNTS_SCHEMA.entities, VaultEntity, MissEntity],
  migrations: [
    ...ACCOUNTS_SCHEMA.migrations,
    migration(
      'gift-card-0001',
      `
      create table vault (
        token text collate "C" primary key,
        key_id text not null,
        sealed bytea not null,
        created_at timestamptz not null
      );
      create table miss (subject text primary key, count int not null, until timestamptz not null);
      `,
    ),
  ],
};
