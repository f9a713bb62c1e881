interface Waiting<Result> {
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

export interface BatchOptions {
  readonly maxSize?: number;
  /** Awaited after a batch of several items, so that a busy process makes fewer and larger ones. */
  readonly gather?: (() => Promise<void>) | undefined;
}

const NOW = Promise.resolve();

/**
 * Turns a function of many items into a function of one. Whatever arrives while a batch runs shares the next, so a
 * lone item waits for nothing and a crowd pays for one round trip. `run` returns one result for each item, in order.
 */
export function batched<Item, Result>(
  run: (items: Item[]) => Promise<readonly Result[]>,
  { maxSize = 256, gather }: BatchOptions = {},
): (item: Item) => Promise<Result> {
  const items: Item[] = [];
  const waiting: Waiting<Result>[] = [];
  let running = false;

  function next(): void {
    running = items.length > 0;
    if (!running) return;
    const batch = waiting.splice(0, maxSize);
    run(items.splice(0, maxSize)).then(
      (results) => {
        batch.forEach(({ resolve }, index) => resolve(results[index] as Result));
        if (gather && batch.length > 1) void gather().then(next);
        else next();
      },
      (error: unknown) => {
        for (const { reject } of batch) reject(error);
        next();
      },
    );
  }

  return (item) =>
    new Promise((resolve, reject) => {
      items.push(item);
      waiting.push({ resolve, reject });
      // Lets the rest of the caller's turn join the first batch.
      if (!running) void NOW.then(next);
      running = true;
    });
}
