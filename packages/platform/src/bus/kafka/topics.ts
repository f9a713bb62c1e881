import type { Admin, Kafka } from 'kafkajs';
import type { KafkaBusOptions } from './options.ts';

export interface PartitionRange {
  readonly partition: number;
  readonly start: number;
  /** The offset that the next record will get. */
  readonly end: number;
}

/** A broker lists only the topics that a client may describe. */
const noSuchTopic = (topic: string): string => `Kafka has no topic named ${topic} that this client has rights on`;

/** Creates the missing topics, and rejects until every partition serves. */
export async function ensureTopics(kafka: Kafka, options: KafkaBusOptions): Promise<void> {
  const { topics, partitions: numPartitions, replicationFactor } = options;
  const admin = kafka.admin();
  await admin.connect();
  // Listed first, so that a client with no right to create topics works once they exist.
  const existing = await admin.listTopics();
  const missing = topics.filter((topic) => !existing.includes(topic));
  if (missing.length > 0) {
    const wanted = missing.map((topic) => ({ topic, numPartitions, replicationFactor }));
    await admin.createTopics({ topics: wanted, waitForLeaders: false }).catch((cause: Error & { errors?: Error[] }) => {
      const reason = (cause.errors ?? [cause]).map(({ message }) => message).join('; ');
      throw new Error(`${noSuchTopic(missing.join(' or '))}, and it could not be created: ${reason}`, { cause });
    });
  }
  // A write that only some partitions of a new topic accept would be repeated on those that did.
  for (const topic of topics) await partitionRanges(admin, topic);
  await admin.disconnect();
}

export async function partitionRanges(admin: Admin, topic: string): Promise<PartitionRange[]> {
  // Asking for the offsets of a missing topic could make the broker create it.
  if (!(await admin.listTopics()).includes(topic)) throw new Error(noSuchTopic(topic));
  const offsets = await admin.fetchTopicOffsets(topic);
  return offsets.map(({ partition, low, high }) => ({ partition, start: Number(low), end: Number(high) }));
}
