/** The tables that every service has. */
import { EntitySchema } from '@mikro-orm/core';
import type { Note } from '../journal.ts';
import type { Origin } from '../machine.ts';

export interface InstanceRow {
  id: string;
  kind: string;
  version: number;
  format: number;
  status: string;
  state: unknown;
  traceparent: string | null;
  idempotencyKey: string | null;
  firstTraceparent: string | null;
  wakeAt: Date | null;
}

const text = { type: 'text' } as const;
const optionalText = { type: 'text', nullable: true } as const;
const key = { type: 'text', primary: true } as const;
const integer = { type: 'integer' } as const;
const time = { type: 'datetime' } as const;
// Not jsonb: these are only ever read whole, and json is cheaper to write.
const json = { type: 'json', columnType: 'json' } as const;

export const InstanceEntity = new EntitySchema<InstanceRow>({
  name: 'Instance',
  properties: {
    id: key,
    kind: text,
    version: integer,
    format: integer,
    status: text,
    state: json,
    traceparent: optionalText,
    idempotencyKey: optionalText,
    firstTraceparent: optionalText,
    wakeAt: { ...time, nullable: true },
  },
  indexes: [
    {
      name: 'instance_due',
      expression: 'create index instance_due on instance (kind, wake_at) where wake_at is not null',
    },
  ],
});

export interface JournalRow {
  instanceId: string;
  version: number;
  at: Date;
  origin: Origin;
  actor: string | null;
  traceparent: string | null;
  idempotencyKey: string | null;
  notes: Note[];
}

export const JournalEntity = new EntitySchema<JournalRow>({
  name: 'Journal',
  properties: {
    instanceId: key,
    version: { ...integer, primary: true, autoincrement: false },
    at: time,
    origin: text,
    actor: optionalText,
    traceparent: optionalText,
    idempotencyKey: optionalText,
    notes: json,
  },
});

export interface OutboxRow {
  id: string;
  shard: number;
  at: Date;
  payload: Buffer;
}

export const OutboxEntity = new EntitySchema<OutboxRow>({
  name: 'Outbox',
  properties: {
    id: { type: 'bigint', primary: true },
    shard: { type: 'smallint' },
    at: time,
    payload: { type: 'blob' },
  },
});

export interface IdempotencyRecordRow {
  key: string;
  scope: string;
  instanceId: string;
  fingerprint: string;
  reply: Buffer;
  expiresAt: Date;
}

export const IdempotencyRecordEntity = new EntitySchema<IdempotencyRecordRow>({
  name: 'IdempotencyRecord',
  tableName: 'receipt',
  properties: {
    key,
    scope: key,
    instanceId: text,
    fingerprint: text,
    reply: { type: 'blob' },
    expiresAt: { ...time, index: 'receipt_expiry' },
  },
});

export const TagEntity = new EntitySchema<{ name: string; instanceId: string }>({
  name: 'Tag',
  properties: { name: key, instanceId: key },
});

export const ClaimEntity = new EntitySchema<{ name: string; instanceId: string }>({
  name: 'Claim',
  properties: { name: key, instanceId: text },
});

export const RelayEntity = new EntitySchema<{ holder: string; until: Date }>({
  name: 'Relay',
  properties: { holder: key, until: time },
});

export const ShardLeaseEntity = new EntitySchema<{ shard: number; holder: string; until: Date }>({
  name: 'ShardLease',
  properties: { shard: { type: 'smallint', primary: true, autoincrement: false }, holder: text, until: time },
});

export const MACHINE_ENTITIES: readonly EntitySchema[] = [
  InstanceEntity,
  JournalEntity,
  OutboxEntity,
  IdempotencyRecordEntity,
  TagEntity,
  ClaimEntity,
  RelayEntity,
  ShardLeaseEntity,
];
