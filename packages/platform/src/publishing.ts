/** From a commit to Kafka: records wait in the outbox with their trace, and each gets a span when it is published. */
import { randomUUID } from 'node:crypto';
import { RefusedError, type Relay, startRelay, systemClock, withoutSuperseded } from '@legato/machine';
import { type Database, type OutboxMessage, postgresOutbox } from '@legato/machine/postgres';
import type { Bus, BusRecord } from './bus/bus.ts';
import type { Activity, ActivityOptions, Telemetry } from './telemetry.ts';

export type Trace = Omit<ActivityOptions, 'kind'>;

/** What sets one of a commit's records apart. Its value is added to the one that they share. */
export interface Variant extends Pick<BusRecord, 'headers' | 'value'> {
  readonly legId?: string | undefined;
}

export interface OutgoingRecord extends BusRecord {
  /** Names what the record holds the whole state of. A later record with the same name supersedes it. */
  readonly stateOf?: string;
}

interface Label extends Omit<OutgoingRecord, 'value'>, Trace {
  readonly variants?: readonly (Omit<Variant, 'value'> & { readonly size: number })[];
}

/** The relay bounds a batch by the bytes of its rows, so a row must not stand for many times its size. */
const MAX_RECORDS_IN_ROW = 4;

/**
 * One record, or one for each variant, in as few rows as will do. A row is a length, that much JSON, the variants'
 * values, and then the shared one.
 */
export function toOutboxMessages(record: OutgoingRecord, trace: Trace, all?: readonly Variant[]): OutboxMessage[] {
  const { topic, key, headers, value, stateOf } = record;
  const rows: OutboxMessage[] = [];
  for (let start = 0; start < (all?.length ?? 1); start += MAX_RECORDS_IN_ROW) {
    const own = all?.slice(start, start + MAX_RECORDS_IN_ROW);
    const variants = own?.map((one) => ({ headers: one.headers, legId: one.legId, size: one.value.length }));
    const label = Buffer.from(JSON.stringify({ topic, key, headers, stateOf, variants, ...trace } satisfies Label));
    const length = Buffer.allocUnsafe(4);
    length.writeUInt32BE(label.length);
    rows.push({ key, payload: Buffer.concat([length, label, ...(own ?? []).map((one) => one.value), value]) });
  }
  return rows;
}

function open(payload: Uint8Array): [label: Label, values: Buffer] {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  try {
    const end = 4 + bytes.readUInt32BE();
    return [JSON.parse(bytes.toString('utf8', 4, end)) as Label, bytes.subarray(end)];
  } catch {
    throw new RefusedError('The row of the outbox cannot be read');
  }
}

function recordsIn(label: Label, values: Buffer): [BusRecord, Trace][] {
  const { topic, key, headers, variants, parent, link, attributes } = label;
  if (!variants)
    return [
      [
        { topic, key, headers, value: values },
        { parent, link, attributes },
      ],
    ];
  const shared = values.subarray(variants.reduce((total, { size }) => total + size, 0));
  let end = 0;
  return variants.map(({ headers: own, legId, size }) => [
    {
      topic,
      key,
      headers: { ...own, ...headers },
      value: Buffer.concat([shared, values.subarray(end, (end += size))]),
    },
    { parent, link, attributes: { 'legato.leg_id': legId, ...attributes } },
  ]);
}

export function startPublishing(database: Database, bus: Bus, telemetry: Telemetry): Relay {
  /** While the bus is down a batch is tried again and again. Its spans stay open, so each record gets one. */
  let pending = new Map<string, Activity>();

  function begin(topic: string, { parent, link, attributes }: Trace): Activity {
    const about = {
      'messaging.system': 'kafka',
      'messaging.operation.name': 'publish',
      'messaging.destination.name': topic,
      ...attributes,
    };
    return telemetry.begin(`publish ${topic}`, { kind: 'PRODUCER', parent, link, attributes: about });
  }

  async function publish(envelopes: readonly { id: string; message: Uint8Array }[]): Promise<void> {
    const earlier = pending;
    pending = new Map();
    const rows = envelopes.map(({ id, message }) => [id, ...open(message)] as const);
    const records = withoutSuperseded(rows, ([, label]) => label.stateOf).flatMap(([id, label, values]) =>
      recordsIn(label, values).map(([{ topic, key, headers, value }, trace], index): BusRecord => {
        const activity = earlier.get(`${id} ${index}`) ?? begin(topic, trace);
        pending.set(`${id} ${index}`, activity);
        return { topic, key, value, headers: { traceparent: activity.traceparent, ...headers } };
      }),
    );
    for (const [key, activity] of earlier) if (!pending.has(key)) activity.end({ status: 'SKIPPED' });
    await bus.publish(records);
    for (const activity of pending.values()) activity.end({ status: 'OK' });
    pending.clear();
  }

  return startRelay({
    outbox: postgresOutbox(database),
    publish,
    clock: systemClock,
    holder: randomUUID(),
    onError: (error, outboxId) =>
      outboxId === undefined
        ? telemetry.log.warn({ error }, 'The outbox was not published; it will be tried again')
        : telemetry.log.error({ error, outboxId }, 'A record was refused, and is parked with the rest of its session'),
  });
}

/** In seconds. What waits behind a parked record has an alert of its own. */
export async function outboxAge({ promptQuery: query }: Database): Promise<number> {
  const sql = `
    select extract(epoch from now() - at)::float8 as age from outbox
    where (key in (select key from outbox where parked_until is not null)) is not true order by id limit 1`;
  return (await query<{ age: number }>(sql, []))[0]?.age ?? 0;
}
