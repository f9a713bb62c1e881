export interface BusRecord {
  readonly topic: string;
  /** Records that share a key are delivered in the order they were published. */
  readonly key: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly value: Uint8Array;
}

export interface SubscribeOptions {
  readonly topic: string;
  /** Every group gets every record; the members of one group share them. */
  readonly group: string;
  /** A batch is delivered again, after a backoff, until this resolves. */
  readonly handle: (records: readonly BusRecord[]) => Promise<void>;
  /** Records were deleted before the group had read them. One loss has one name, and may be told more than once. */
  readonly onGap?: (name: string) => Promise<void>;
}

export interface Subscription {
  readonly healthy: () => boolean;
  /** Records that the whole group has yet to commit, as the broker last said. */
  readonly lag: () => number;
  /** For how long some partition has had records waiting and no progress, or the broker has not said. */
  readonly stalledMs: () => number;
  readonly stop: () => Promise<void>;
}

/** Carries facts between services, at least once. */
export interface Bus {
  /**
   * Resolves once every record is durably acknowledged. It rejects after about ten seconds without progress, or with a
   * RefusedError when one of the records is to blame.
   */
  publish(records: readonly BusRecord[]): Promise<void>;
  /**
   * Returns at once and keeps connecting in the background, because services must start and take
   * payments while the broker is down. A new group starts from the beginning.
   */
  subscribe(options: SubscribeOptions): Subscription;
  close(): Promise<void>;
}

/** The most records that a handler is given at once. */
export const MAX_BATCH_RECORDS = 500;
