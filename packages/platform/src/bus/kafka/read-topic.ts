import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import type { Consumer, EachBatchPayload, Kafka } from 'kafkajs';
import type { BusRecord } from '../bus.ts';
import { createClient } from './client.ts';
import { createConsumer } from './consumer.ts';
import type { KafkaAddress } from './options.ts';
import { fromMessage } from './records.ts';
import { partitionRanges, type PartitionRange } from './topics.ts';

/** Long enough for a restarted broker to load its groups. */
const PATIENCE_MS = 15_000;

export interface ReadTopicOptions extends KafkaAddress {
  readonly topic: string;
  /** Whether to wait for new records rather than end with those that were there at the start. */
  readonly follow: boolean;
  /** Ends the reading, without an error. */
  readonly signal?: AbortSignal;
}

/** Reads a topic from its beginning, in order within each partition, and commits nothing. */
export async function* readTopic({ topic, follow, signal, ...address }: ReadTopicOptions): AsyncIterable<BusRecord> {
  if (signal?.aborted) return;
  const client = createClient(address);
  const batches = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const consumer = createReader(client.kafka, batches);
  const abort = (): void => void batches.destroy();
  signal?.addEventListener('abort', abort);

  async function start(): Promise<void> {
    const admin = client.kafka.admin();
    await admin.connect();
    const ranges = await partitionRanges(admin, topic);
    await admin.disconnect();
    const wanted = follow ? ranges.map((range) => ({ ...range, end: Infinity })) : ranges;
    await pump(consumer, topic, wanted, batches);
  }
  start().catch((error: Error) => batches.destroy(error));

  try {
    for await (const records of batches) {
      for (const record of records) {
        if (signal?.aborted) return;
        yield record;
      }
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
    consumer.disconnect().catch(() => {});
    client.destroy();
  }
}

/** A consumer that rides out a short outage, and fails `batches` after a long one. */
function createReader(kafka: Kafka, batches: PassThrough): Consumer {
  let failingSince: number | undefined;
  // kafkajs reads only as a member of a group. One that commits nothing leaves nothing behind.
  const consumer = createConsumer(kafka, `legato-reader-${randomUUID()}`, () => {
    failingSince ??= performance.now();
    return !batches.destroyed && performance.now() - failingSince < PATIENCE_MS;
  });
  consumer.on(consumer.events.FETCH, () => {
    failingSince = undefined;
  });
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    if (!payload.restart) batches.destroy(payload.error);
  });
  return consumer;
}

/** Writes the records of the ranges to `batches`, no faster than they are read, and then ends it. */
async function pump(
  consumer: Consumer,
  topic: string,
  ranges: readonly PartitionRange[],
  batches: PassThrough,
): Promise<void> {
  const unread = new Map(ranges.filter(({ start, end }) => start < end).map((range) => [range.partition, range]));
  if (unread.size === 0) return void batches.end();

  async function eachBatch({ batch }: EachBatchPayload): Promise<void> {
    const range = unread.get(batch.partition);
    if (!range) return;
    // A slow reader drops out of its group and rejoins at the beginning, so offsets can come twice.
    const fresh = batch.messages.filter(({ offset }) => Number(offset) >= range.start && Number(offset) < range.end);
    const records = fresh.map((message) => fromMessage(topic, message));
    await new Promise((resolve) => batches.write(records, resolve));
  }

  // Unlike `eachBatch`, this also fires for batches that hold only transaction markers.
  consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { partition, lastOffset } }) => {
    const range = unread.get(partition);
    if (!range) return;
    const start = Math.max(range.start, Number(lastOffset) + 1);
    if (start < range.end) unread.set(partition, { ...range, start });
    else unread.delete(partition);
    if (unread.size === 0) batches.end();
  });

  await consumer.connect();
  await consumer.subscribe({ topics: [topic], fromBeginning: true });
  await consumer.run({ eachBatch, autoCommit: false });
}
