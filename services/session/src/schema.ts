import { migration, type Schema } from '@legato/machine/postgres';
import { EntitySchema } from '@mikro-orm/core';

export interface KeyRow {
  id: string;
  /** SHA-256 of the secret. The secret is random and long, so it needs no slow hash. */
  digest: string;
  name: string;
  role: 'MERCHANT' | 'OPERATOR' | 'VIEWER';
  merchantId: string | null;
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
    createdAt: { type: 'datetime' },
    createdBy: { type: 'text' },
    revokedAt: { type: 'datetime', nullable: true },
  },
});

export const SCHEMA: Schema = {
  entities: [KeyEntity],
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
  ],
};
