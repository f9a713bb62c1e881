/** Where a group stands, according to the broker. A consumer that has died cannot say so itself. */
import type { Admin } from 'kafkajs';
import type { SubscribeOptions, Subscription } from '../bus.ts';
import { type Client, createClient } from './client.ts';
import type { KafkaAddress } from './options.ts';
import { type PartitionRange, partitionRanges } from './topics.ts';

interface Position extends PartitionRange {
  /** The offset of the next record that the group wants. */
  readonly next: number;
}

const lagAt = ({ start, end, next }: Position): number => Math.max(0, end - Math.max(start, next));
const lagOf = (positions: readonly Position[]): number => positions.reduce((lag, one) => lag + lagAt(one), 0);

async function positionsOf(admin: Admin, groupId: string, topic: string): Promise<Position[]> {
  await admin.connect();
  // The commits first, so that none is past the end unless the topic has lost its end.
  const [offsets] = await admin.fetchOffsets({ groupId, topics: [topic] });
  const committed = new Map(offsets?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
  const ranges = await partitionRanges(admin, topic);
  return ranges.map((range) => ({ ...range, next: Math.max(0, committed.get(range.partition) ?? 0) }));
}

export interface GroupLagOptions extends KafkaAddress {
  readonly group: string;
  readonly topic: string;
}

/** How many of a topic's records a group has yet to commit. */
export async function groupLag({ group, topic, ...address }: GroupLagOptions): Promise<number> {
  const client = createClient(address);
  try {
    return lagOf(await positionsOf(client.kafka.admin(), group, topic));
  } finally {
    client.destroy();
  }
}

export interface GroupWatch extends Pick<Subscription, 'lag' | 'stalledMs'> {
  /** Asks the broker, and resolves once every gap has been told. */
  readonly look: () => Promise<void>;
  /** A running consumer has skipped records, so its commits may no longer show it. */
  readonly suspect: (partition: number) => void;
  readonly close: () => void;
}

export function watchGroup(address: KafkaAddress, { group, topic, onGap }: SubscribeOptions): GroupWatch {
  const suspects = new Set<number>();
  const told = new Map<number, string>();
  let link: { readonly client: Client; readonly admin: Admin } | undefined;
  let positions: readonly (Position & { readonly movedAt: number })[] = [];
  const createdAt = performance.now();
  let looking: Promise<void> | undefined;

  function open(): NonNullable<typeof link> {
    const client = createClient(address);
    return { client, admin: client.kafka.admin() };
  }

  function close(): void {
    link?.client.destroy();
    link = undefined;
  }

  async function look(): Promise<void> {
    const { client, admin } = (link ??= open());
    const suspected = [...suspects];
    const current = await client.guard(positionsOf(admin, group, topic)).catch((error: unknown) => {
      close();
      throw error;
    });
    positions = current.map((position) => {
      const last = positions.find(({ partition }) => partition === position.partition);
      const isStill = last && lagAt(last) > 0 && last.next === position.next;
      return { ...position, movedAt: isStill ? last.movedAt : performance.now() };
    });
    for (const { partition, start, end, next } of current) {
      const name = `${topic} partition ${partition} ${next > end ? `lost offset ${next}` : `before offset ${start}`}`;
      const isGap = next < start || next > end || suspected.includes(partition);
      if (!isGap || told.get(partition) === name) continue;
      await onGap?.(name);
      told.set(partition, name);
    }
    for (const partition of suspected) suspects.delete(partition);
  }

  return {
    look: () => (looking ??= look().finally(() => (looking = undefined))),
    suspect: (partition) => void suspects.add(partition),
    lag: () => lagOf(positions),
    stalledMs: () =>
      performance.now() - (positions.length > 0 ? Math.min(...positions.map(({ movedAt }) => movedAt)) : createdAt),
    close,
  };
}
