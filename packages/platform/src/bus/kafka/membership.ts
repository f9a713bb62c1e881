import type { EachBatchPayload } from 'kafkajs';
import { MAX_BATCH_RECORDS, type BusRecord, type SubscribeOptions } from '../bus.ts';
import { createClient } from './client.ts';
import { createConsumer } from './consumer.ts';
import type { GroupWatch } from './group-lag.ts';
import type { KafkaBusOptions } from './options.ts';
import { fromMessage } from './records.ts';
import { ensureTopics } from './topics.ts';
import { allow, backoffMs, pause } from './waiting.ts';

const PULSE_MS = 1000;
const LEAVE_TIMEOUT_MS = 3000;

/** What outlives a membership: the subscription reports it. */
export interface Progress {
  joined: boolean;
  /** Memberships that have failed since the last one fetched. */
  failures: number;
  /** Deliveries that have failed and are being tried again. */
  retrying: number;
  readonly watch: GroupWatch;
}

/** One stay in a consumer group. Resolves after `stopping` aborts, and rejects if the consumer fails. */
export async function runMembership(
  options: KafkaBusOptions,
  { topic, group, handle }: SubscribeOptions,
  progress: Progress,
  stopping: AbortSignal,
): Promise<void> {
  const client = createClient(options, progress.watch.suspect);
  const consumer = createConsumer(client.kafka, group);
  const ending = new AbortController();
  const inFlight = new Set<Promise<void>>();
  /** kafkajs lends its heartbeat and commit only with a batch, but they act for the whole member. */
  let controls: EachBatchPayload | undefined;

  /** False if the membership ended first. */
  async function deliver(records: readonly BusRecord[], payload: EachBatchPayload): Promise<boolean> {
    let failures = 0;
    try {
      while (!ending.signal.aborted) {
        try {
          await handle(records);
          return true;
        } catch (err) {
          if (failures++ === 0) progress.retrying++;
          const { partition } = payload.batch;
          options.log.warn({ err, topic, group, partition, failures }, 'A batch failed and will be delivered again');
        }
        await pause(backoffMs(failures), ending.signal);
        // Throws during a rebalance, which hands the batch to the partition's next owner.
        await payload.heartbeat();
      }
      return false;
    } finally {
      if (failures > 0) progress.retrying--;
    }
  }

  async function consume(payload: EachBatchPayload): Promise<void> {
    const { messages } = payload.batch;
    for (let start = 0; start < messages.length; start += MAX_BATCH_RECORDS) {
      const slice = messages.slice(start, start + MAX_BATCH_RECORDS);
      const records = slice.map((message) => fromMessage(topic, message));
      if (!(await deliver(records, payload))) return;
      const lastOffset = Number(slice.at(-1)?.offset);
      payload.resolveOffset(String(lastOffset));
      await payload.heartbeat();
    }
  }

  function eachBatch(payload: EachBatchPayload): Promise<void> {
    controls = payload;
    const work = consume(payload).finally(() => inFlight.delete(work));
    inFlight.add(work);
    return work;
  }

  async function commit(): Promise<void> {
    await controls?.commitOffsetsIfNecessary(controls.uncommittedOffsets());
  }

  /** Keeps a slow handler's place in the group, and commits for many batches with one request. */
  async function pulse(): Promise<void> {
    while (!ending.signal.aborted) {
      // Errors can be dropped: the fetch loop meets the same ones, and a lost commit only causes repeats.
      await Promise.allSettled([commit(), inFlight.size > 0 ? controls?.heartbeat() : undefined]);
      await pause(PULSE_MS, ending.signal);
    }
  }

  async function join(): Promise<void> {
    await ensureTopics(client.kafka, options);
    // Joining moves the group past a gap, and so hides it.
    await progress.watch.look();
    await consumer.connect();
    await consumer.subscribe({ topics: [topic], fromBeginning: true });
    await consumer.run({
      eachBatch,
      autoCommit: false,
      eachBatchAutoResolve: false,
      // Partitions are handled side by side, so that their writes can share a commit.
      partitionsConsumedConcurrently: options.partitions,
    });
    await pulse();
  }

  async function leave(): Promise<void> {
    await Promise.allSettled(inFlight);
    await commit().finally(() => consumer.disconnect());
  }

  let onStop = (): void => {};
  try {
    await new Promise<void>((resolve, reject) => {
      onStop = resolve;
      stopping.addEventListener('abort', onStop);
      consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
      consumer.on(consumer.events.GROUP_JOIN, () => {
        if (ending.signal.aborted) return;
        progress.joined = true;
      });
      consumer.on(consumer.events.FETCH, () => void (progress.failures = 0));
      join().catch(reject);
    });
  } finally {
    stopping.removeEventListener('abort', onStop);
    ending.abort();
    progress.joined = false;
    await allow(LEAVE_TIMEOUT_MS, leave());
    client.destroy();
    // Stops a consumer whose join ended only after the first attempt to leave.
    consumer.disconnect().catch(() => {});
  }
}
