/** The port through which the runtime keeps its machines. */
import type { Note } from './journal.ts';
import type { Origin } from './machine.ts';

/** The caller's request that set some work going. It is stored with the work, so it survives a restart. */
export interface TraceContext {
  readonly traceparent?: string | undefined;
  readonly idempotencyKey?: string | undefined;
}

export interface Instance<State> {
  readonly id: string;
  /** From 1; it guards every write. */
  readonly version: number;
  /** Random for each write. A failover can lose a version, whose number another state then gets. */
  readonly stamp?: number | undefined;
  readonly state: State;
  /** Of the latest request. */
  readonly traceContext: TraceContext;
  /** Of the request that created the instance. Later traces link back to it. */
  readonly firstTraceparent: string | undefined;
  /** The journal's latest entries. They are stored with the state, which takes a fraction of the room of a row each. */
  readonly recent?: readonly JournalEntry[] | undefined;
  /** It is stored in an older format, so its next write gives all of its tags and rows afresh. */
  readonly upgraded?: true;
}

export interface JournalEntry {
  /** The instance's, once this was written. */
  readonly version: number;
  readonly at: number;
  readonly origin: Origin;
  readonly actor: string | undefined;
  readonly traceContext: TraceContext;
  readonly notes: readonly Note[];
}

export interface IdempotencyRecordId {
  readonly scope: string;
  readonly key: string;
}

/** The record of a request made under an idempotency key. */
export interface IdempotencyRecord extends IdempotencyRecordId {
  readonly fingerprint: string;
  readonly expiresAt: number;
  readonly reply: () => Uint8Array;
}

export interface Difference {
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

/** All of this commits together, or none of it. */
export interface Write<State, Message> {
  /** The stored version must be one less than this one's. */
  readonly instance: Instance<State>;
  /** The stamp that the stored version must have. */
  readonly follows?: number | undefined;
  /** The state that the stored tags and rows are of. */
  readonly before?: State | undefined;
  readonly wakeAt: number | undefined;
  /** Left out when there is nothing to tell. */
  readonly journal: JournalEntry | undefined;
  /** The entries that are no longer among the instance's recent ones. */
  readonly filed?: readonly JournalEntry[] | undefined;
  readonly messages: readonly Message[];
  readonly idempotencyRecord: IdempotencyRecord | undefined;
  readonly tags: Difference;
  readonly claims: Difference;
}

/** An Error is a write that the store cannot take. It fails alone. */
export type WriteResult = 'committed' | 'stale' | 'key_taken' | 'claim_taken' | Error;

/** An instance that has been woken this often with no commit to show for it is parked, until a write succeeds. */
export const MAX_FRUITLESS_WAKES = 3;
/** What is parked is tried this often, so it goes on by itself once the cause is put right. */
export const PARKED_MS = 60_000;

export interface Due<State> {
  readonly instances: readonly Instance<State>[];
  /** For those that were taken too, but cannot be read. */
  readonly unreadable?: readonly Error[] | undefined;
  /** The earliest wake-up time that is still to come. */
  readonly nextAt: number | undefined;
}

export interface Store<State, Message> {
  /** An Error is an instance that cannot be read. It fails alone. */
  readonly load: (ids: readonly string[]) => Promise<readonly (Instance<State> | Error | undefined)[]>;
  /** No two writes name one instance. If this rejects, the writes may or may not have been committed. */
  readonly commit: (writes: readonly Write<State, Message>[]) => Promise<readonly WriteResult[]>;
  /**
   * Takes the instances whose time has come, oldest first, and hides them from other replicas until `leaseUntil`.
   * One that is parked is hidden for `PARKED_MS`.
   */
  readonly claimDue: (now: number, leaseUntil: number, limit: number) => Promise<Due<State>>;
  /** An idempotency record that has expired is deleted, and not returned. */
  readonly idempotencyRecords: (
    ids: readonly IdempotencyRecordId[],
    now: number,
  ) => Promise<readonly (IdempotencyRecord | undefined)[]>;
  readonly claimant: (claim: string) => Promise<string | undefined>;
  /** The ids that carry a tag, highest first. */
  readonly tagged: (tag: string, limit: number) => Promise<readonly string[]>;
}

export interface Envelope<Message> {
  readonly id: string;
  readonly message: Message;
  /** The batch is full with this one, by its bytes. */
  readonly fills?: boolean;
}

/** Messages are spread over shards by key, and one relay at a time holds each shard. */
export interface Outbox<Message> {
  readonly shardCount: number;
  /** Renews the holder's leases, takes free shards up to its fair share, gives up any beyond, and returns its own. */
  readonly lease: (holder: string, now: number, until: number) => Promise<readonly number[]>;
  readonly release: (holder: string) => Promise<void>;
  /** The oldest messages, in commit order for each key. */
  readonly read: (shards: readonly number[], limit: number, now: number) => Promise<readonly Envelope<Message>[]>;
  /** Leaves a message, and all those of its key, out of `read` until then. */
  readonly park: (id: string, until: number) => Promise<void>;
  readonly remove: (ids: readonly string[]) => Promise<void>;
}
