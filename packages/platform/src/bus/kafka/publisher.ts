import { RefusedError } from '@legato/machine';
import kafkajs, {
  type ICustomPartitioner,
  type KafkaJSProtocolError,
  type PartitionerArgs,
  type Producer,
  type TopicMessages,
} from 'kafkajs';
import type { BusRecord } from '../bus.ts';
import { createClient, type Client } from './client.ts';
import type { KafkaBusOptions } from './options.ts';
import { toRequests } from './records.ts';
import { ensureTopics } from './topics.ts';
import { backoffMs, pause } from './waiting.ts';

const PUBLISH_TIMEOUT_MS = 10_000;
/** Other refusals, such as a missing right, are the same for every record. */
const RECORDS_FAULT = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD'];
const LARGE_RECORD_BYTES = 2000;

export interface Publisher {
  readonly publish: (records: readonly BusRecord[]) => Promise<void>;
  readonly close: () => void;
}

interface Link {
  readonly client: Client;
  readonly producer: Promise<Producer>;
}

/** Sends one request at a time, and none before the last is acknowledged: that is what keeps each key in order. */
export function createPublisher(options: KafkaBusOptions): Publisher {
  const closing = new AbortController();
  let link: Link | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  async function sendOnce(topicMessages: TopicMessages[], timeoutMs: number): Promise<void> {
    const { client, producer } = (link ??= openLink(options));
    const timer = setTimeout(() => client.destroy(new Error('no answer in time')), timeoutMs);
    try {
      await client.guard(
        (await producer).sendBatch({
          topicMessages,
          compression: compressionFor(topicMessages),
          acks: -1,
          timeout: PUBLISH_TIMEOUT_MS,
        }),
      );
    } catch (error) {
      client.destroy();
      link = undefined;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async function send(request: TopicMessages[], deadline: number): Promise<void> {
    for (let failures = 1; ; failures++) {
      closing.signal.throwIfAborted();
      try {
        return await sendOnce(request, deadline - performance.now());
      } catch (cause) {
        const waitMs = backoffMs(failures);
        if (isFinal(cause) || performance.now() + waitMs >= deadline) {
          const Failed = isFinal(cause) && RECORDS_FAULT.includes(cause.type) ? RefusedError : Error;
          throw new Failed(`Could not publish to Kafka at ${options.brokers.join(', ')}: ${String(cause)}`, { cause });
        }
        await pause(waitMs, closing.signal);
      }
    }
  }

  return {
    publish(records) {
      // Time spent in the queue counts, so callers behind a dead broker fail together and not in turn.
      let deadline = performance.now() + PUBLISH_TIMEOUT_MS;
      const published = queue.then(async () => {
        for (const request of toRequests(records)) {
          await send(request, deadline);
          deadline = performance.now() + PUBLISH_TIMEOUT_MS;
        }
      });
      queue = published.catch(() => {});
      return published;
    },
    close() {
      closing.abort(new Error('The bus is closed'));
      link?.client.destroy();
    },
  };
}

/** Gzip, which every Kafka client reads. Ordinary records are too small to repay its processor time. */
function compressionFor(request: readonly TopicMessages[]): kafkajs.CompressionTypes {
  const isLarge = request.some(({ messages }) =>
    messages.some(({ value }) => (value?.length ?? 0) > LARGE_RECORD_BYTES),
  );
  return isLarge ? kafkajs.CompressionTypes.GZIP : kafkajs.CompressionTypes.None;
}

/** Records come in runs of one key, which is hashed once. */
function createPartitioner(): ReturnType<ICustomPartitioner> {
  // Despite the name, this is the partitioner that agrees with Java's murmur2.
  const partitionOf = kafkajs.Partitioners.DefaultPartitioner();
  let last: { readonly of: PartitionerArgs; readonly partition: number } | undefined;
  return (of) => {
    const isSame = last?.of.message.key === of.message.key && last?.of.partitionMetadata === of.partitionMetadata;
    if (!last || !isSame) last = { of, partition: partitionOf(of) };
    return last.partition;
  };
}

function openLink(options: KafkaBusOptions): Link {
  const client = createClient(options);
  // Not idempotent: kafkajs corrupts its sequence numbers on errors, and consumers drop repeats anyway.
  const producer = client.kafka.producer({
    createPartitioner,
    allowAutoTopicCreation: false,
    retry: { retries: 0 },
  });
  const connected = ensureTopics(client.kafka, options).then(() => producer.connect());
  return { client, producer: client.guard(connected).then(() => producer) };
}

/** A refusal that waiting will not change, such as a record that is too large. */
function isFinal(error: unknown): error is KafkaJSProtocolError {
  return error instanceof kafkajs.KafkaJSProtocolError && !error.retriable;
}
