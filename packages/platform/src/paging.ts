/** Pages are cut by bytes as well as by count, since one item may be a thousand times the size of another. */
import { createTurns } from '@legato/machine';

/** A quarter of what gRPC clients accept by default. */
const MAX_PAGE_BYTES = 1024 * 1024;
const LOAD_BATCH = 20;
const inTurn = createTurns(2, 200);

export interface Page<Item> {
  readonly items: Item[];
  /** The id of the last item, if the page was full before the ids ran out. */
  readonly cutAfter: string | undefined;
}

/** Loads a few items at a time, and few pages at once. A page takes its first item whatever the size. */
export function fillPage<Item>(
  ids: readonly string[],
  load: (ids: string[]) => Promise<(Item | undefined)[]>,
  bytesOf: (item: Item) => number,
  signal: AbortSignal,
): Promise<Page<Item>> {
  async function fill(): Promise<Page<Item>> {
    const items: Item[] = [];
    let bytes = 0;
    for (let start = 0; start < ids.length; start += LOAD_BATCH) {
      for (const [index, item] of (await load(ids.slice(start, start + LOAD_BATCH))).entries()) {
        if (item === undefined) continue;
        bytes += bytesOf(item);
        if (bytes > MAX_PAGE_BYTES && items.length > 0) return { items, cutAfter: ids[start + index - 1] };
        items.push(item);
      }
    }
    return { items, cutAfter: undefined };
  }
  return inTurn('', fill, signal);
}
