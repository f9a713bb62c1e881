/** The tables of the merchant's own cards. */
import { migration, type Schema } from '@legato/machine/postgres';
import { BigIntType, EntitySchema } from '@mikro-orm/core';
import type { EntryKind, Status } from '../issuers/house/rules/card.ts';

const text = { type: 'text' } as const;
const optionalText = { type: 'text', nullable: true } as const;
const amount = { type: new BigIntType('number') } as const;
const time = { type: 'datetime' } as const;

export interface CardRow {
  id: string;
  merchantId: string;
  digest: string;
  sealed: Buffer;
  lastFour: string;
  status: Status;
  balance: number;
  currency: string;
  createdAt: Date;
  expiresAt: Date | null;
  replacedBy: string | null;
  version: number;
}

export const CardEntity = new EntitySchema<CardRow>({
  name: 'Card',
  properties: {
    id: { ...text, primary: true },
    merchantId: text,
    digest: text,
    sealed: { type: 'blob' },
    lastFour: text,
    status: text,
    balance: amount,
    currency: text,
    createdAt: time,
    expiresAt: { ...time, nullable: true },
    replacedBy: optionalText,
    version: { type: 'integer' },
  },
  uniques: [{ name: 'card_digest', properties: ['digest', 'merchantId'] }],
  indexes: [
    { name: 'card_merchant', properties: ['merchantId', 'id'] },
    { name: 'card_last_four', properties: ['lastFour'] },
    {
      name: 'card_expiring',
      expression: `create index card_expiring on card (expires_at) where expires_at is not null and status in ('ACTIVE', 'BLOCKED')`,
    },
  ],
});

export interface EntryRow {
  cardId: string;
  number: number;
  merchantId: string;
  kind: EntryKind;
  amount: number;
  currency: string;
  at: Date;
  key: string | null;
  fingerprint: string | null;
  actor: string | null;
  note: string | null;
  sessionId: string | null;
  legId: string | null;
}

export const EntryEntity = new EntitySchema<EntryRow>({
  name: 'CardEntry',
  properties: {
    cardId: { ...text, primary: true },
    number: { type: 'integer', primary: true, autoincrement: false },
    merchantId: text,
    kind: text,
    amount,
    currency: text,
    at: time,
    key: optionalText,
    fingerprint: optionalText,
    actor: optionalText,
    note: optionalText,
    sessionId: optionalText,
    legId: optionalText,
  },
  indexes: [
    { name: 'card_entry_at', properties: ['at'] },
    {
      name: 'card_entry_key',
      expression: 'create unique index card_entry_key on card_entry (key) where key is not null',
    },
    {
      name: 'card_entry_leg',
      expression: 'create index card_entry_leg on card_entry (leg_id) where leg_id is not null',
    },
  ],
});

export const ImportEntity = new EntitySchema<{ merchantId: string; key: string; fingerprint: string }>({
  name: 'CardImport',
  properties: { merchantId: { ...text, primary: true }, key: { ...text, primary: true }, fingerprint: text },
});

export const KeyEntity = new EntitySchema<{ name: string; keyId: string; sealed: Buffer }>({
  name: 'CardKey',
  properties: { name: { ...text, primary: true }, keyId: text, sealed: { type: 'blob' } },
});

export const CARD_SCHEMA: Schema = {
  entities: [CardEntity, EntryEntity, ImportEntity, KeyEntity],
  migrations: [
    migration(
      'gift-card-own-cards',
      `
      create table card (
        id text collate "C" primary key,
        merchant_id text not null,
        digest text collate "C" not null,
        sealed bytea not null,
        last_four text collate "C" not null,
        status text not null,
        balance bigint not null check (balance >= 0),
        currency text not null,
        created_at timestamptz not null,
        expires_at timestamptz,
        replaced_by text,
        version int not null,
        constraint card_digest unique (digest, merchant_id)
      );
      create index card_merchant on card (merchant_id, id);
      create index card_last_four on card (last_four);
      create index card_expiring on card (expires_at) where expires_at is not null and status in ('ACTIVE', 'BLOCKED');

      create table card_entry (
        card_id text collate "C" not null,
        number int not null,
        merchant_id text not null,
        kind text not null,
        amount bigint not null,
        currency text not null,
        at timestamptz not null,
        key text collate "C",
        fingerprint text,
        actor text,
        note text,
        session_id text,
        leg_id text collate "C",
        primary key (card_id, number)
      );
      create index card_entry_at on card_entry (at);
      create unique index card_entry_key on card_entry (key) where key is not null;
      create index card_entry_leg on card_entry (leg_id) where leg_id is not null;
      create trigger card_entry_never_changes before update or delete on card_entry execute function refuse_change();

      create table card_import (
        merchant_id text not null,
        key text not null,
        fingerprint text not null,
        primary key (merchant_id, key)
      );
      create table card_key (name text primary key, key_id text not null, sealed bytea not null);
      `,
    ),
  ],
};
