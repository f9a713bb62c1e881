/** The largest orders that Legato takes: what they cost Kafka's disk, and a pod's memory. */
import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, connect, type Money, RefundStrategy } from '@legato/client';
import { LEGS_TOPIC, PAYMENTS_TOPIC } from '@legato/contracts/topics';
import { sum } from '@legato/money';
import { Arena } from './arena.ts';
import { peakRssMbOf } from './machine.ts';
import { PAYMENT_METHOD } from './terms.ts';

const PSP = { provider: 'stripe', paymentMethod: PAYMENT_METHOD };
const euros = (amount: number): Money => ({ minorUnits: BigInt(100 * amount), currency: 'EUR' });
const order = (): object => ({ idempotencyKey: randomUUID(), orderReference: randomUUID(), amount: euros(2100) });
const times = <Item>(length: number, make: (index: number) => Promise<Item>): Promise<Item[]> =>
  Promise.all(Array.from({ length }, (_, index) => make(index)));

export async function largest({ refunds, orders }: { refunds: number; orders: number }): Promise<object> {
  // The heap that deploy/ gives a pod.
  const arena = await Arena.open({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
  const { grpc: address, merchantKey: apiKey, pids } = arena.stack.endpoints;
  const client = connect({ address, apiKey, timeoutMs: 300_000 });
  try {
    const kafkaMbAfterRefunds = await refundOften(arena, client, refunds);
    await payAndList(client, orders);
    await arena.caughtUp();
    const peakRssMb = Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, peakRssMbOf(pid)]));
    return { kafkaMbAfterRefunds, peakRssMb };
  } finally {
    client.close();
    await arena.close();
  }
}

/** Twenty gift cards and a card, refunded pro rata. */
async function refundOften(arena: Arena, client: Client, refunds: number): Promise<object> {
  const giftCards = await times(20, () => arena.sandbox.issue('square', 10_000));
  const sessionId = (await client.pay({ ...order(), giftCards, psp: PSP })).session?.id;
  await client.awaitSession({ sessionId });
  const sizes: Record<number, object> = {};
  for (let count = 1; count <= refunds; count++) {
    const strategy = RefundStrategy.PRO_RATA;
    await client.refundSession({ idempotencyKey: randomUUID(), sessionId, amount: euros(21), strategy });
    await client.awaitSession({ sessionId });
    if (count % 20 !== 0 && count < refunds) continue;
    await arena.caughtUp();
    sizes[count] = { payments: topicMb(arena, PAYMENTS_TOPIC), legs: topicMb(arena, LEGS_TOPIC) };
  }
  const { refunded } = await arena.sandbox.books('square');
  if (refunded !== 2000 * refunds) throw new Error(`After ${refunds} refunds the cards have ${refunded} back`);
  return sizes;
}

function topicMb({ stack }: Arena, topic: string): number {
  const data = join(stack.dir, 'kafka-0');
  const segments = readdirSync(data, { recursive: true, encoding: 'utf8' }).filter(
    (path) => path.startsWith(topic) && path.endsWith('.log'),
  );
  return sum(segments, (path) => statSync(join(data, path)).size) / 1e6;
}

/** Every order at once, each with the largest metadata, and then forty of the largest pages at once. */
async function payAndList(client: Client, orders: number): Promise<void> {
  const text = (): string => String.fromCharCode(...Array.from({ length: 500 }, () => 0x4e00 + Math.random() * 20_000));
  const metadata = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`${index}`.padEnd(40, 'k'), text()]));
  await times(orders, async () => {
    const { session } = await client.pay({ ...order(), metadata, psp: PSP });
    await client.awaitSession({ sessionId: session?.id });
  });
  await times(40, () => client.listSessions({ pageSize: 200 }));
}
