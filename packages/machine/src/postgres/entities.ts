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
  /** Null where it is in `body`. */
  state: unknown;
  body: Buffer | null;
  /** These three are in `body`, unless 0.1.0 wrote the row. */
  traceparent: string | null;
  idempotencyKey: string | null;
  firstTraceparent: string | null;
  wakeAt: Date | null;
  stamp: number | null;
  fruitlessWakes: number;
}

const text = { type: 'text' } as const;
const optionalText = { type: 'text', nullable: true } as const;
const key = { type: 'text', primary: true } as const;
const integer = { type: 'integer' } as const;
const time = { type: 'datetime' } as const;
const optionalTime = { ...time, nullable: true } as const;
// Not jsonb: these are only ever read whole, and json is cheaper to write.
const json = { type: 'json', columnType: 'json' } as const;

const InstanceEntity = new EntitySchema<InstanceRow>({
  name: 'Instance',
  properties: {
    id: key,
    kind: text,
    version: integer,
    format: integer,
    status: text,
    state: { ...json, nullable: true },
    body: { type: 'blob', nullable: true },
    traceparent: optionalText,
    idempotencyKey: optionalText,
    firstTraceparent: optionalText,
    wakeAt: optionalTime,
    stamp: { ...integer, nullable: true },
    fruitlessWakes: { ...integer, default: 0 },
  },
  indexes: [
    {
      name: 'instance_due',
      expression: 'create index instance_due on instance (kind, wake_at) where wake_at is not null',
    },
    {
      name: 'instance_parked',
      expression: 'create index instance_parked on instance (kind) where fruitless_wakes > 3',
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
  key: string | null;
  parkedUntil: Date | null;
}

const OutboxEntity = new EntitySchema<OutboxRow>({
  name: 'Outbox',
  properties: {
    id: { type: 'bigint', primary: true },
    shard: { type: 'smallint' },
    at: time,
    payload: { type: 'blob' },
    key: optionalText,
    parkedUntil: optionalTime,
  },
  indexes: [
    {
      name: 'outbox_parked',
      expression: 'create index outbox_parked on outbox (parked_until) where parked_until is not null',
    },
  ],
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

/** When something last happened to this database. */
export const MomentEntity = new EntitySchema<{ name: 'probed' | 'restored'; at: Date }>({
  name: 'Moment',
  properties: { name: key, at: time },
});

export interface GapRow {
  name: string;
  foundAt: Date;
  leaseUntil: Date | null;
  repairedAt: Date | null;
}

/** Records that the bus deleted before this service had read them. */
export const GapEntity = new EntitySchema<GapRow>({
  name: 'Gap',
  properties: { name: key, foundAt: time, leaseUntil: optionalTime, repairedAt: optionalTime },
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
  MomentEntity,
  GapEntity,
];
