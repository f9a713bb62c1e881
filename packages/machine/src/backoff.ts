/**
 * Takes up to a quarter off a delay, so that work which failed together does not come back together.
 * The amount follows from the last characters of a random id, which keeps `next` pure.
 */
export function jitter(delayMs: number, id: string): number {
  const spread = (id.charCodeAt(id.length - 1) * 31 + id.charCodeAt(id.length - 2) * 7) % 64;
  return Math.ceil(delayMs * (1 - spread / 256));
}

/** The delay after the given number of failures: `firstMs`, doubled each time, up to `maxMs`. */
export function backoff(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1));
}
