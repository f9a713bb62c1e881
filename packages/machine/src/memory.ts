/** The store and the outbox in memory, for tests and simulations. Every method takes effect at once. */
import {
  type Due,
  type Envelope,
  type Instance,
  type JournalEntry,
  type Outbox,
  type IdempotencyRecord,
  type IdempotencyRecordId,
  MAX_FRUITLESS_WAKES,
  PARKED_MS,
  type Store,
  type Write,
  type WriteResult,
} from './store.ts';

export const MEMORY_SHARDS = 4;

export class MemoryStore<State, Message> {
  readonly instances = new Map<string, Instance<State>>();
  readonly journals = new Map<string, JournalEntry[]>();
  /** Called for each write that is committed. */
  readonly listeners: ((write: Write<State, Message>) => void)[] = [];
  readonly #wakeUps = new Map<string, number>();
  readonly #fruitlessWakes = new Map<string, number>();
  readonly #parkedKeys = new Map<string, number>();
  readonly #idempotencyRecords = new Map<string, IdempotencyRecord>();
  readonly #claims = new Map<string, string>();
  readonly #tags = new Map<string, Set<string>>();
  readonly #relays = new Map<string, number>();
  readonly #leases = Array.from({ length: MEMORY_SHARDS }, () => ({ holder: '', until: 0 }));
  #outbox: (Envelope<Message> & { readonly shard: number })[] = [];
  #posted = 0;
  readonly #keyOf: (message: Message) => string;

  constructor(keyOf: (message: Message) => string) {
    this.#keyOf = keyOf;
  }

  get unpublished(): number {
    return this.#outbox.length;
  }

  load(ids: readonly string[]): (Instance<State> | undefined)[] {
    return ids.map((id) => this.instances.get(id));
  }

  commit(writes: readonly Write<State, Message>[]): WriteResult[] {
    return writes.map((write) => this.#write(write));
  }

  #write(write: Write<State, Message>): WriteResult {
    const { instance, idempotencyRecord, claims, tags, journal, wakeAt } = write;
    const { id } = instance;
    const before = this.instances.get(id);
    if ((before?.version ?? 0) !== instance.version - 1 || before?.stamp !== write.follows) return 'stale';
    if (idempotencyRecord && this.#idempotencyRecords.has(nameOf(idempotencyRecord))) return 'key_taken';
    if (claims.added.some((claim) => this.#claims.has(claim))) return 'claim_taken';

    this.instances.set(id, instance);
    this.#fruitlessWakes.delete(id);
    if (wakeAt === undefined) this.#wakeUps.delete(id);
    else this.#wakeUps.set(id, wakeAt);
    if (!before) this.journals.set(id, []);
    if (journal) this.journals.get(id)?.push(journal);
    if (idempotencyRecord) this.#idempotencyRecords.set(nameOf(idempotencyRecord), idempotencyRecord);
    for (const claim of claims.removed) this.#claims.delete(claim);
    for (const claim of claims.added) this.#claims.set(claim, id);
    for (const tag of tags.removed) this.#tags.get(tag)?.delete(id);
    for (const tag of tags.added) this.#tags.set(tag, (this.#tags.get(tag) ?? new Set<string>()).add(id));
    for (const message of write.messages) {
      const key = this.#keyOf(message);
      this.#outbox.push({ id: String(++this.#posted), shard: key.charCodeAt(key.length - 1) % MEMORY_SHARDS, message });
    }
    for (const listener of this.listeners) listener(write);
    return 'committed';
  }

  claimDue(now: number, leaseUntil: number, limit: number): Due<State> {
    const due: [string, number][] = [];
    let nextAt = Infinity;
    for (const wakeUp of this.#wakeUps) {
      if (wakeUp[1] <= now) due.push(wakeUp);
      else nextAt = Math.min(nextAt, wakeUp[1]);
    }
    if (due.length > 1) due.sort((a, b) => a[1] - b[1]).splice(limit);
    const instances = due.map(([id]) => {
      const wakes = this.#fruitlessWakes.get(id) ?? 0;
      this.#fruitlessWakes.set(id, wakes + 1);
      this.#wakeUps.set(id, wakes < MAX_FRUITLESS_WAKES ? leaseUntil : now + PARKED_MS);
      return this.instances.get(id) as Instance<State>;
    });
    return { instances, nextAt: nextAt === Infinity ? undefined : nextAt };
  }

  idempotencyRecords(ids: readonly IdempotencyRecordId[], now: number): (IdempotencyRecord | undefined)[] {
    return ids.map(nameOf).map((name) => {
      const idempotencyRecord = this.#idempotencyRecords.get(name);
      if (idempotencyRecord && idempotencyRecord.expiresAt > now) return idempotencyRecord;
      this.#idempotencyRecords.delete(name);
      return undefined;
    });
  }

  claimant(claim: string): string | undefined {
    return this.#claims.get(claim);
  }

  tagged(tag: string, limit: number): string[] {
    return [...(this.#tags.get(tag) ?? [])].sort().reverse().slice(0, limit);
  }

  lease(holder: string, now: number, until: number): number[] {
    this.#relays.set(holder, until);
    this.#relays.forEach((presentUntil, relay) => presentUntil <= now && this.#relays.delete(relay));
    const share = Math.ceil(MEMORY_SHARDS / this.#relays.size);
    const shardsWhere = (test: (lease: { holder: string; until: number }) => boolean): number[] =>
      this.#leases.flatMap((lease, shard) => (test(lease) ? [shard] : []));
    const own = shardsWhere((lease) => lease.holder === holder);
    const chosen = [...own, ...shardsWhere((lease) => lease.holder !== holder && lease.until <= now)].slice(0, share);
    for (const shard of own) this.#leases[shard] = { holder: '', until: 0 };
    for (const shard of chosen) this.#leases[shard] = { holder, until };
    return chosen;
  }

  release(holder: string): void {
    this.#relays.delete(holder);
    for (const lease of this.#leases) if (lease.holder === holder) lease.until = 0;
  }

  read(shards: readonly number[], limit: number, now: number): Envelope<Message>[] {
    const isParked = (message: Message): boolean => (this.#parkedKeys.get(this.#keyOf(message)) ?? 0) > now;
    return this.#outbox.filter(({ shard, message }) => shards.includes(shard) && !isParked(message)).slice(0, limit);
  }

  park(id: string, until: number): void {
    const envelope = this.#outbox.find((one) => one.id === id);
    if (envelope) this.#parkedKeys.set(this.#keyOf(envelope.message), until);
  }

  remove(ids: readonly string[]): void {
    const gone = new Set(ids);
    this.#outbox = this.#outbox.filter(({ id }) => !gone.has(id));
  }

  /** The ports. `via` carries each call, so it can delay one, or fail it before or after it has taken effect. */
  connect(via: Via = async (call) => call()): Store<State, Message> & Outbox<Message> {
    return {
      load: (ids) => via(() => this.load(ids), false),
      commit: (writes) => via(() => this.commit(writes), true),
      claimDue: (now, until, limit) => via(() => this.claimDue(now, until, limit), false),
      idempotencyRecords: (ids, now) => via(() => this.idempotencyRecords(ids, now), false),
      claimant: (claim) => via(() => this.claimant(claim), false),
      tagged: (tag, limit) => via(() => this.tagged(tag, limit), false),
      shardCount: MEMORY_SHARDS,
      lease: (holder, now, until) => via(() => this.lease(holder, now, until), false),
      release: (holder) => via(() => this.release(holder), false),
      read: (shards, limit, now) => via(() => this.read(shards, limit, now), false),
      park: (id, until) => via(() => this.park(id, until), false),
      remove: (ids) => via(() => this.remove(ids), true),
    };
  }
}

export type Via = <Result>(call: () => Result, commits: boolean) => Promise<Result>;

function nameOf({ scope, key }: IdempotencyRecordId): string {
  return `${scope}\n${key}`;
}
