/**
 * The `body` column: what an instance has beside the columns that SQL asks about. It is JSON, and is compressed once
 * the instance is at rest. Until then each write soon replaces it, and compressing would only cost time.
 */
import { deflateSync, inflateSync } from 'node:zlib';
import type { Instance } from '../store.ts';

export type Body = Partial<Pick<Instance<unknown>, 'state' | 'traceContext' | 'firstTraceparent' | 'recent'>>;

/** The first byte of zlib's format, with which no JSON begins. */
const COMPRESSED = 0x78;

/** A body is a few kilobytes, and zlib's default tables take longer to clear than to use. */
const SMALL = { chunkSize: 2048, memLevel: 5 };

export function pack(body: Body, dictionary?: Uint8Array): Buffer {
  const json = Buffer.from(JSON.stringify(body));
  return dictionary ? deflateSync(json, { dictionary, ...SMALL }) : json;
}

export function unpack(bytes: Uint8Array, dictionary: Uint8Array | undefined): Body {
  const json = bytes[0] === COMPRESSED ? inflateSync(bytes, { dictionary }) : Buffer.from(bytes);
  return JSON.parse(json.toString()) as Body;
}
