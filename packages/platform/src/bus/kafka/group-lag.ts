import { createClient } from './client.ts';
import type { KafkaAddress } from './options.ts';
import { partitionRanges } from './topics.ts';

export interface GroupLagOptions extends KafkaAddress {
  readonly group: string;
  readonly topic: string;
}

/** How many of a topic's records a group has yet to commit, according to the broker. */
export async function groupLag({ group, topic, ...address }: GroupLagOptions): Promise<number> {
  const client = createClient(address);
  try {
    const admin = client.kafka.admin();
    await admin.connect();
    const ranges = await partitionRanges(admin, topic);
    const [offsets] = await admin.fetchOffsets({ groupId: group, topics: [topic] });
    const committed = new Map(offsets?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
    return ranges.reduce((lag, { partition, start, end }) => {
      const next = Math.max(start, committed.get(partition) ?? start);
      return lag + Math.max(0, end - next);
    }, 0);
  } finally {
    client.destroy();
  }
}
