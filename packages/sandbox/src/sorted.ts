/** How many items pass `test`, in a list where all that pass come first. A binary search, so paging never scans. */
export function countLeading<T>(items: readonly T[], test: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const item = items[middle];
    if (item !== undefined && test(item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Takes an item out of a list that is sorted by serial, if it is there. */
export function unlist<T extends { readonly serial: number }>(items: T[], item: T): void {
  const index = countLeading(items, ({ serial }) => serial < item.serial);
  if (items[index] === item) items.splice(index, 1);
}
