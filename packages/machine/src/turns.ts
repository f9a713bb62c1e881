import { OverloadError } from './runtime.ts';

/** Rejects with an OverloadError if too many are waiting, and with the signal's reason if it aborts before the turn comes. */
export type Turns = <Result>(key: string, work: () => Promise<Result>, signal?: AbortSignal) => Promise<Result>;

interface Waiter {
  readonly signal: AbortSignal | undefined;
  readonly start: () => void;
  readonly drop: (reason: unknown) => void;
}

/** Runs at most `width` pieces of work at once for each key. The others wait, in order. */
export function createTurns(width: number, maxWaiting: number): Turns {
  const queues = new Map<string, { running: number; waiting: Waiter[] }>();

  function stillWanted({ signal, drop }: Waiter): boolean {
    if (signal?.aborted) drop(signal.reason);
    return !signal?.aborted;
  }

  return async (key, work, signal) => {
    const queue = queues.get(key) ?? { running: 0, waiting: [] };
    queues.set(key, queue);
    if (queue.running < width) queue.running++;
    else {
      if (queue.waiting.length >= maxWaiting) queue.waiting = queue.waiting.filter(stillWanted);
      if (queue.waiting.length >= maxWaiting) throw new OverloadError('Too many are waiting for their turn.');
      await new Promise<void>((start, drop) => queue.waiting.push({ signal, start, drop }));
    }
    try {
      signal?.throwIfAborted();
      return await work();
    } finally {
      const next = queue.waiting.shift();
      if (next) next.start();
      else if (--queue.running === 0) queues.delete(key);
    }
  };
}
