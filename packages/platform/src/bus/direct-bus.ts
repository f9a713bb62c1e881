import { MAX_BATCH_RECORDS, type Bus, type BusRecord, type SubscribeOptions } from './bus.ts';

/**
 * The bus of the one-process mode. It stores nothing: a record is acknowledged once every group has
 * handled it, so the publisher's outbox does the retrying, and a topic with no subscriber drops its records.
 */
export function createDirectBus(): Bus {
  const members = new Set<SubscribeOptions>();
  let closed = false;

  /** One member speaks for each group, which keeps every key in order. */
  function receivers(): SubscribeOptions[] {
    const byGroup = new Map([...members].map((member) => [JSON.stringify([member.topic, member.group]), member]));
    return [...byGroup.values()];
  }

  return {
    async publish(records) {
      if (closed) throw new Error('The bus is closed');
      // Every delivery ends before a failure is reported, or the retry could overtake it.
      const results = await Promise.allSettled(receivers().map((member) => deliver(member, records)));
      const failed = results.find((result) => result.status === 'rejected');
      if (failed) throw failed.reason;
    },
    subscribe(options) {
      const member = { ...options };
      if (!closed) members.add(member);
      return {
        healthy: () => members.has(member),
        lag: () => 0,
        stalledMs: () => 0,
        async stop() {
          members.delete(member);
        },
      };
    },
    async close() {
      closed = true;
      members.clear();
    },
  };
}

async function deliver({ topic, handle }: SubscribeOptions, records: readonly BusRecord[]): Promise<void> {
  const own = records.filter((record) => record.topic === topic);
  for (let start = 0; start < own.length; start += MAX_BATCH_RECORDS) {
    await handle(own.slice(start, start + MAX_BATCH_RECORDS));
  }
}
