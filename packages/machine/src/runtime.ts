/** Runs one kind of machine: the only write path, the calls that follow a commit, and the wake-ups. */
import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { backoff } from './backoff.ts';
import { batched } from './batcher.ts';
import { type Clock, SECOND, sleep } from './clock.ts';
import { startLoop } from './loop.ts';
import { type Context, type Decision, type Machine, NOTHING, type Shape } from './machine.ts';
import { type ApplyOptions, type Cause, type Committed, committedOf, followUp, writeOf } from './step.ts';
import type { Instance, Store, Write, WriteResult } from './store.ts';
import { createWatchers, type Watchers } from './watchers.ts';

export type Result<T extends Shape> =
  | { readonly type: 'changed'; readonly instance: Instance<T['state']> }
  | { readonly type: 'nothing'; readonly instance: Instance<T['state']> | undefined }
  | { readonly type: 'refusal'; readonly refusal: T['refusal'] }
  | { readonly type: 'key_taken' }
  | { readonly type: 'claim_taken'; readonly claim: string };

export interface Reply<Input> extends Cause, Pick<ApplyOptions<never>, 'monotonic'> {
  readonly input: Input;
}

export interface RuntimeOptions<T extends Shape, Message> {
  readonly machine: Machine<T>;
  readonly store: Store<T['state'], Message>;
  readonly clock: Clock;
  readonly newId: () => string;
  /** Makes a call, and returns its result as an input. If it throws, the machine's own time-out takes over. */
  readonly perform: (call: T['call'], commit: Committed<T['state']>) => Promise<Reply<T['input']>>;
  readonly toMessages: (events: readonly T['event'][], commit: Committed<T['state']>) => readonly Message[];
  readonly onCommit?: (write: Write<T['state'], Message>) => void;
  readonly onError: (error: unknown, id?: string) => void;
  /** How soon a wake-up that another replica wrote is noticed. */
  readonly pollMs?: number;
  /** How long writes gather after a commit of several. A lone write never waits. */
  readonly gatherMs?: number;
  readonly cacheSize?: number;
  /** For how many ordinary states this one counts in the cache. */
  readonly weigh?: (state: T['state']) => number;
}

export interface Runtime<T extends Shape> {
  /** If this rejects, the input may or may not have been applied. */
  readonly apply: (id: string, input: T['input'], options: ApplyOptions<T['state']>) => Promise<Result<T>>;
  /** From the store. */
  readonly read: (id: string) => Promise<Instance<T['state']> | undefined>;
  /** What this process saw last, which may be out of date. */
  readonly peek: (id: string) => Instance<T['state']> | undefined;
  readonly watch: Watchers<T['state']>['watch'];
  /** How many calls are under way. */
  readonly calls: () => number;
  /** Starts no more calls, and resolves once those under way are recorded. Other replicas take over from there. */
  readonly stop: () => Promise<void>;
}

export class OverloadError extends Error {}

const MAX_CONFLICTS = 20;
const MAX_INPUTS = 20_000;
const MAX_INPUTS_PER_INSTANCE = 500;
/** With this many calls under way, due instances are left to wait, or to other replicas. */
const MAX_CALLS_WHEN_WAKING = 2000;
const WAKE_BATCH = 100;
const WAKE_LEASE_MS = 5 * SECOND;
const MIN_WAKE_GAP_MS = 5;
const TIMER: Cause = { origin: 'TIMER' };
/** A call's result may be the only word on what happened, so it outwaits a restart of the database. */
const MAX_REPLY_TRIES = 12;

interface Job<T extends Shape> {
  /** An input, or the instance as it was claimed for a wake-up. */
  readonly work: { readonly input: T['input'] } | { readonly claimed: Instance<T['state']> };
  readonly options: ApplyOptions<T['state']>;
  readonly resolve: (result: Result<T>) => void;
  readonly reject: (error: unknown) => void;
}

export function startRuntime<T extends Shape, Message>(options: RuntimeOptions<T, Message>): Runtime<T> {
  type Stored = Instance<T['state']>;
  const { machine, store, clock, newId, onError, gatherMs, pollMs = SECOND } = options;
  const cache = new LRUCache<string, Stored>({
    maxSize: options.cacheSize ?? 1000,
    sizeCalculation: ({ state }) => options.weigh?.(state) ?? 1,
  });
  const lanes = new Map<string, Job<T>[]>();
  const load = batched(store.load);
  const commit = batched(store.commit, { gather: gatherMs ? () => sleep(clock, gatherMs) : undefined });
  const watchers = createWatchers<T['state']>(clock, (id) => void read(id).catch((error) => onError(error, id)));
  const waker = startLoop({ clock, pass: wakeDue, onError: (error) => (onError(error), SECOND) });
  let inputs = 0;
  let calls = 0;
  let onIdle: (() => void) | undefined;
  let stopping: Promise<void> | undefined;

  /** Even over a higher version, which a failover may have lost. */
  function remember(instance: Stored): void {
    cache.set(instance.id, instance);
    watchers.notify(instance);
  }

  function loaded(instance: Stored | Error | undefined): Stored | undefined {
    if (instance instanceof Error) throw instance;
    if (instance) remember(instance);
    return instance;
  }

  function read(id: string): Promise<Stored | undefined> {
    return load(id).then(loaded);
  }

  /** The inputs of one instance take turns within a process; the stored version referees between processes. */
  function enqueue(id: string, work: Job<T>['work'], jobOptions: Job<T>['options']): Promise<Result<T>> {
    return new Promise((resolve, reject) => {
      const lane = lanes.get(id);
      if (inputs >= MAX_INPUTS || (lane && lane.length >= MAX_INPUTS_PER_INSTANCE)) {
        return reject(new OverloadError('Too many inputs are waiting.'));
      }
      inputs++;
      const job = { work, options: jobOptions, resolve, reject };
      if (lane) lane.push(job);
      else void drain(id, [job]);
    });
  }

  async function drain(id: string, lane: Job<T>[]): Promise<void> {
    lanes.set(id, lane);
    for (let job = lane.shift(); job; job = lane.shift()) {
      try {
        job.resolve(await run(id, job));
      } catch (error) {
        job.reject(error);
      }
      inputs--;
    }
    lanes.delete(id);
    if (inputs + calls === 0) onIdle?.();
  }

  async function run(id: string, { work, options: cause }: Job<T>): Promise<Result<T>> {
    const claimed = 'claimed' in work ? work.claimed : undefined;
    let before = claimed ?? cache.get(id);
    let fresh = claimed !== undefined;
    let mustRead = before === undefined && !cause.probablyNew;

    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++, mustRead = true) {
      if (mustRead) {
        before = loaded(await load(id));
        fresh = true;
      }
      const context: Context = { id, now: clock.now(), origin: cause.origin, newId };
      const decision = decide(before, work, context);
      if (decision.type === 'refusal') {
        if (fresh) return decision;
        continue;
      }
      if (decision.type === 'nothing') {
        if (fresh || (cause.monotonic && before)) return { type: 'nothing', instance: before };
        continue;
      }

      const committed = committedOf(before, decision, context, cause);
      const write = writeOf(options, before, decision, committed, cause, randomInt(2 ** 31));
      let result: WriteResult;
      try {
        result = await commit(write);
      } finally {
        // Also after an error, which may hide a commit.
        waker.wakeBy(write.wakeAt ?? Infinity);
      }
      if (result === 'stale') continue;
      if (result === 'key_taken') return { type: result };
      if (result === 'claim_taken') return { type: result, claim: write.claims.added[0] ?? '' };
      if (result !== 'committed') throw result;

      remember(write.instance);
      options.onCommit?.(write);
      for (const call of decision.calls) void perform(id, call, committed);
      return { type: 'changed', instance: write.instance };
    }
    throw new OverloadError('Too many writers are changing this at once.');
  }

  function decide(before: Stored | undefined, work: Job<T>['work'], context: Context): Decision<T> {
    const state = before?.state;
    if ('input' in work) {
      const decision = machine.decide(state, work.input, context);
      return decision.type === 'change' && !stopping ? followUp(machine, state, decision, context) : decision;
    }
    const decision = stopping ? NOTHING : followUp(machine, state, NOTHING, context);
    if (decision.type === 'change' || before !== work.claimed) return decision;
    // The claim moved the stored wake-up time, so it is put right even when nothing was due.
    return { type: 'change', state: before.state, notes: [], events: [], calls: [] };
  }

  async function perform(id: string, call: T['call'], committed: Committed<T['state']>): Promise<void> {
    calls++;
    try {
      const reply = await options.perform(call, committed);
      for (let tries = 1; ; tries++) {
        try {
          await enqueue(id, reply, reply);
          break;
        } catch (error) {
          if (tries === MAX_REPLY_TRIES) throw error;
          await sleep(clock, backoff(tries, 100, 5 * SECOND));
        }
      }
    } catch (error) {
      onError(error, id);
    }
    if (--calls + inputs === 0) onIdle?.();
  }

  async function wakeDue(): Promise<number> {
    if (calls >= MAX_CALLS_WHEN_WAKING) return 100;
    const now = clock.now();
    const due = await store.claimDue(now, now + WAKE_LEASE_MS, WAKE_BATCH);
    const { instances, unreadable = [], nextAt = Infinity } = due;
    for (const error of unreadable) onError(error);
    let dueAt = instances.length + unreadable.length === WAKE_BATCH ? now : nextAt;
    const wake = (claimed: Stored): Promise<unknown> =>
      enqueue(claimed.id, { claimed }, TIMER).catch((error) => {
        dueAt = Math.min(dueAt, now + WAKE_LEASE_MS);
        onError(error, claimed.id);
      });
    for (const woken of instances.map(wake)) await woken;
    return Math.max(MIN_WAKE_GAP_MS, Math.min(pollMs, dueAt - clock.now()));
  }

  async function stop(): Promise<void> {
    await waker.stop();
    if (inputs + calls > 0) await new Promise<void>((resolve) => (onIdle = resolve));
    watchers.close();
  }

  return {
    apply: (id, input, applyOptions) => enqueue(id, { input }, applyOptions),
    read,
    peek: (id) => cache.get(id),
    watch: watchers.watch,
    calls: () => calls,
    stop: () => (stopping ??= stop()),
  };
}
