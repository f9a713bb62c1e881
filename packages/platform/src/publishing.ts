/** From a commit to Kafka: records wait in the outbox with their trace, and each gets a span when it is published. */
import { randomUUID } from 'node:crypto';
import { RefusedError, type Relay, startRelay, systemClock } from '@legato/machine';
import { type Database, type OutboxMessage, postgresOutbox } from '@legato/machine/postgres';
import type { Bus, BusRecord } from './bus/bus.ts';
import type { ActivityOptions, Telemetry } from './telemetry.ts';

export type Trace = Omit<ActivityOptions, 'kind'>;

type Label = Omit<BusRecord, 'value'> & Trace;

/** A length, that much JSON, then the value. */
export function toOutboxMessage(
  { topic, key, headers }: Omit<BusRecord, 'value'>,
  trace: Trace,
  ...value: Uint8Array[]
): OutboxMessage {
  const label = Buffer.from(JSON.stringify({ topic, key, headers, ...trace } satisfies Label));
  const length = Buffer.allocUnsafe(4);
  length.writeUInt32BE(label.length);
  return { key, payload: Buffer.concat([length, label, ...value]) };
}

function open(payload: Uint8Array): [label: Label, value: Uint8Array] {
  const bytes = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  try {
    const end = 4 + bytes.readUInt32BE();
    return [JSON.parse(bytes.toString('utf8', 4, end)) as Label, bytes.subarray(end)];
  } catch {
    throw new RefusedError('The row of the outbox cannot be read');
  }
}

export function startPublishing(database: Database, bus: Bus, telemetry: Telemetry): Relay {
  /** While the bus is down a batch is tried again and again. Its spans stay open, so each record gets one. */
  let pending = new Map<string, ReturnType<Telemetry['begin']>>();

  async function publish(envelopes: readonly { id: string; message: Uint8Array }[]): Promise<void> {
    const earlier = pending;
    pending = new Map();
    const records = envelopes.map(({ id, message }): BusRecord => {
      const [{ topic, key, headers, parent, link, attributes }, value] = open(message);
      const activity =
        earlier.get(id) ??
        telemetry.begin(`publish ${topic}`, {
          kind: 'PRODUCER',
          parent,
          link,
          attributes: {
            'messaging.system': 'kafka',
            'messaging.operation.name': 'publish',
            'messaging.destination.name': topic,
            ...attributes,
          },
        });
      pending.set(id, activity);
      const { traceparent } = activity;
      return { topic, key, value, headers: traceparent ? { traceparent, ...headers } : headers };
    });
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
