/** A message travels behind its length, which does not count itself. */
import { Malformed } from './codec.ts';
import type { Layout } from './layout.ts';

function checked(length: number, { maxFrameBytes }: Layout): number {
  if (length > maxFrameBytes) throw new Malformed(`A frame of ${length} bytes is over the limit of ${maxFrameBytes}`);
  return length;
}

export function frame(body: Buffer, layout: Layout): Buffer {
  const length = checked(body.length, layout);
  const prefix = layout.frameLength === 'ascii4' ? String(length).padStart(4, '0') : [length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from(prefix), body]);
}

/** Gives the frames that each chunk completes. An oversized one is refused by its length, before its body is kept. */
export function frameReader(layout: Layout): (chunk: Buffer) => Generator<Buffer> {
  const prefixBytes = layout.frameLength === 'ascii4' ? 4 : 2;
  let rest = Buffer.alloc(0);

  function nextLength(): number {
    if (layout.frameLength === 'binary2') return rest.readUInt16BE();
    const digits = rest.toString('latin1', 0, prefixBytes);
    if (!/^\d+$/.test(digits)) throw new Malformed('The length of a frame is not a number');
    return Number(digits);
  }

  return function* (chunk) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= prefixBytes) {
      const end = prefixBytes + checked(nextLength(), layout);
      if (rest.length < end) return;
      const body = rest.subarray(prefixBytes, end);
      rest = rest.subarray(end);
      // Some hosts keep a line alive with empty frames.
      if (body.length > 0) yield body;
    }
  };
}
