/** Consumes a topic so that no record can block another: one that fails is stored as a letter, and retried from there. */
import { sha256 } from '../access.ts';
import type { Bus, BusRecord, SubscribeOptions, Subscription } from '../bus/bus.ts';
import type { Inbox } from './inbox.ts';
import type { Delivery, Letter } from './letter.ts';

/** Must not mind repeats, or records out of order. */
export type RecordHandler = (record: BusRecord) => Promise<Delivery>;

export function consume(
  bus: Bus,
  inbox: Inbox,
  options: Omit<SubscribeOptions, 'handle'>,
  handler: RecordHandler,
): Subscription {
  const { topic } = options;

  async function take(record: BusRecord): Promise<void> {
    const delivery = await handler(record).catch(() => undefined);
    if (delivery?.result === 'done') return;
    const body = JSON.stringify({ ...record, value: Buffer.from(record.value).toString('base64') });
    // If the database is down this rejects too, and the bus delivers the batch again.
    await inbox.receive(`kafka:${topic}`, sha256(body).toString('hex'), body);
  }
  return bus.subscribe({
    ...options,
    handle: async (records) => {
      await Promise.all(records.map(take));
    },
  });
}

export function recordIn({ body }: Letter): BusRecord {
  const record = JSON.parse(body) as Omit<BusRecord, 'value'> & { value: string };
  return { ...record, value: Buffer.from(record.value, 'base64') };
}
