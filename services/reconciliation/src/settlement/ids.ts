/** Keeps the ids of one file distinct, by their 64-bit hashes: a million take 24 MB. */
import { createHash } from 'node:crypto';
import { type Column, filled, identifier, MAX_CELL_CHARS, refusal } from './columns.ts';
import type { Row } from './rows.ts';

export interface Ids {
  /** The file's own id for the row. A repeated one is refused. */
  given(row: Row, column: Column): string;
  /** An id made of cells that a correction leaves alone. Repeats are numbered. */
  derived(...parts: string[]): string;
}

/** A slot holds the two halves of a hash, and how often it was seen. */
const SLOT = 3;

export function trackIds(): Ids {
  let table: Uint32Array = new Uint32Array(SLOT * 1024);
  let size = 0;

  function occurrence(id: string): number {
    if (size > 0.7 * (table.length / SLOT)) table = doubled(table);
    let high = 0x811c9dc5;
    let low = id.length;
    for (let at = 0; at < id.length; at++) {
      high = Math.imul(high ^ id.charCodeAt(at), 0x85ebca6b);
      high ^= high >>> 13;
      low = Math.imul(low ^ high, 0xc2b2ae35);
      low ^= low >>> 16;
    }
    const count = add(table, high >>> 0, low >>> 0, 1);
    if (count === 1) size++;
    return count;
  }

  return {
    given(row, column) {
      const id = identifier(row, column) || filled(row, column);
      if (occurrence(id) > 1) throw refusal(row, column, 'is also the id of an earlier row');
      return id;
    },
    derived(...parts) {
      const joined = parts.map((part) => part.replace(/[%:#]/g, encodeURIComponent)).join(':');
      const id = joined.length > MAX_CELL_CHARS ? createHash('sha256').update(joined).digest('hex') : joined;
      const count = occurrence(id);
      return count === 1 ? id : `${id}#${count}`;
    },
  };
}

function add(table: Uint32Array, high: number, low: number, times: number): number {
  let at = (low % (table.length / SLOT)) * SLOT;
  while (table[at + 2] !== 0 && (table[at] !== high || table[at + 1] !== low)) at = (at + SLOT) % table.length;
  const count = (table[at + 2] ?? 0) + times;
  table[at] = high;
  table[at + 1] = low;
  table[at + 2] = count;
  return count;
}

function doubled(table: Uint32Array): Uint32Array {
  const larger = new Uint32Array(table.length * 2);
  for (let at = 0; at < table.length; at += SLOT) {
    const count = table[at + 2];
    if (count) add(larger, table[at] ?? 0, table[at + 1] ?? 0, count);
  }
  return larger;
}
