import { migration, type Schema } from '@legato/machine/postgres';
import { LEG_SCHEMA } from '@legato/operations/service/schema';
import { EntitySchema } from '@mikro-orm/core';
import { CARD_SCHEMA } from './cards/schema.ts';

export const MissEntity = new EntitySchema<{ subject: string; count: number; until: Date }>({
  name: 'Miss',
  properties: { subject: { type: 'text', primary: true }, count: { type: 'integer' }, until: { type: 'datetime' } },
});

export const SCHEMA: Schema = {
  entities: [...LEG_SCHEMA.entities, MissEntity, ...CARD_SCHEMA.entities],
  migrations: [
    ...LEG_SCHEMA.migrations,
    migration(
      'gift-card-0001',
      `
      create table miss (subject text primary key, count int not null, until timestamptz not null);
      `,
    ),
    ...CARD_SCHEMA.migrations,
  ],
};
