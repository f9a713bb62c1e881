import type { IncomingMessage } from 'node:http';

export const MAX_BODY_BYTES = 64 * 1024;
/** A call to a provider may carry all the lines of an order. */
export const MAX_CALL_BYTES = 4 * 1024 * 1024;

/** Undefined for a body over the limit. It is still read to its end, so that the sender hears the answer. */
export function readBody(incoming: IncomingMessage, maxBytes: number = MAX_BODY_BYTES): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= maxBytes) chunks.push(chunk);
      })
      .on('end', () => resolve(size <= maxBytes ? Buffer.concat(chunks).toString() : undefined))
      .on('error', reject);
  });
}
