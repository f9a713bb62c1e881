import { setTimeout as delay } from 'node:timers/promises';

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 3000;

/** Doubles up to a cap, with jitter so that replicas do not return together. */
export function backoffMs(failures: number): number {
  return Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

/** Ends early, and quietly, when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await delay(ms, undefined, { signal }).catch(() => {});
}

/** Gives work that may fail or hang a limited time to end. */
export async function allow(ms: number, work: Promise<unknown>): Promise<void> {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  work.then(end, end);
  await pause(ms, ended.signal);
}
