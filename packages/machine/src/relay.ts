/** Publishes the outbox, in order for each key and at least once. */
import { backoff } from './backoff.ts';
import { type Clock, SECOND } from './clock.ts';
import { startLoop } from './loop.ts';
import { type Envelope, type Outbox, PARKED_MS } from './store.ts';

/** From `publish`: the fault lies with a message of the batch, so sending the same batch again will not help. */
export class RefusedError extends Error {}

export interface RelayOptions<Message> {
  readonly outbox: Outbox<Message>;
  readonly publish: (batch: readonly Envelope<Message>[]) => Promise<void>;
  readonly clock: Clock;
  /** Unique to this process. */
  readonly holder: string;
  /** With an id, that message has been parked. */
  readonly onError: (error: unknown, id?: string) => void;
  /** How soon a message that another replica wrote is noticed. */
  readonly pollMs?: number;
}

export interface Relay {
  /** Says that this process has committed a message. */
  readonly nudge: () => void;
  /** Publishes one last batch if it can, then hands the shards over. */
  readonly stop: () => Promise<void>;
}

/** Of the messages that each hold the whole state of one thing, a batch needs only the last. */
export function withoutSuperseded<Item>(batch: readonly Item[], stateOf: (item: Item) => string | undefined): Item[] {
  const last = new Map(batch.map((item) => [stateOf(item), item]));
  return batch.filter((item) => stateOf(item) === undefined || last.get(stateOf(item)) === item);
}

const BATCH = 1000;
const LEASE_MS = 9 * SECOND;
/** No payment waits for its events, so they wait a moment for each other. */
const LINGER_MS = 100;

/**
 * A relay that stalls past its lease may publish a batch again after its successor. That only repeats messages:
 * the first copy of each is still in order, because nothing is deleted before it is acknowledged.
 */
export function startRelay<Message>(options: RelayOptions<Message>): Relay {
  const { outbox, publish, clock, holder, onError, pollMs = SECOND / 2 } = options;
  let shards: readonly number[] = [];
  let renewAt = 0;
  let failures = 0;
  let limit = BATCH;

  async function pass(): Promise<number> {
    const now = clock.now();
    if (now >= renewAt) {
      shards = await outbox.lease(holder, now, now + LEASE_MS);
      renewAt = now + LEASE_MS / 3;
    }
    const batch = shards.length > 0 ? await outbox.read(shards, limit, now) : [];
    if (batch.length > 0) {
      try {
        await publish(batch);
      } catch (error) {
        if (error instanceof RefusedError) return narrow(batch, error);
        throw error;
      }
      // By id, not up to a cursor: ids are drawn in another order than their transactions commit.
      await outbox.remove(batch.map(({ id }) => id));
    }
    failures = 0;
    const wasFull = batch.length === limit || batch.at(-1)?.fills;
    limit = Math.min(BATCH, 2 * limit);
    if (wasFull) return 0;
    // Holding every shard, it is the only replica until its next renewal says otherwise, and its own commits nudge it.
    return shards.length === outbox.shardCount ? Math.max(pollMs, renewAt - clock.now()) : pollMs;
  }

  /** Halves the batches until the refused message is alone in one, and then parks it. */
  async function narrow(batch: readonly Envelope<Message>[], error: RefusedError): Promise<number> {
    limit = Math.ceil(batch.length / 2);
    const [only, ...others] = batch;
    if (only && others.length === 0) {
      await outbox.park(only.id, clock.now() + PARKED_MS);
      onError(error, only.id);
    }
    return 0;
  }

  const loop = startLoop({
    clock,
    pass,
    onError(error) {
      onError(error);
      return backoff(++failures, 100, 2 * SECOND);
    },
  });

  return {
    nudge() {
      if (failures === 0) loop.wakeBy(clock.now() + LINGER_MS);
    },
    async stop() {
      await loop.stop();
      if (failures === 0) await pass().catch(onError);
      await outbox.release(holder).catch(onError);
    },
  };
}
