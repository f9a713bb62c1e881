/** Stands in for the public topic where there is no broker: one line of JSON for each record. */
import { createReadStream, existsSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { BusRecord } from '@legato/platform/bus/bus';

const POLL_MS = 200;
const COMPLETE = /"value":"[^"]*"}$/;
const fileIn = (dir: string): string => join(dir, 'events.jsonl');

export function appendEvents(dir: string, records: readonly BusRecord[]): Promise<void> {
  const lines = records.map(({ value, ...rest }) =>
    JSON.stringify({ ...rest, value: Buffer.from(value).toString('base64') }),
  );
  // The leading line break closes any line that a crash cut short. Its record is still in the outbox.
  return appendFile(fileIn(dir), `\n${lines.join('\n')}`, { mode: 0o600 });
}

export async function* readEventFile(dir: string, follow: boolean, signal?: AbortSignal): AsyncIterable<BusRecord> {
  let start = 0;
  do {
    let offset = start;
    const lines = existsSync(fileIn(dir)) ? createInterface(createReadStream(fileIn(dir), { start })) : [];
    for await (const line of lines) {
      offset += Buffer.byteLength(line);
      if (COMPLETE.test(line)) {
        start = offset;
        const record = JSON.parse(line) as Omit<BusRecord, 'value'> & { value: string };
        yield { ...record, value: Buffer.from(record.value, 'base64') };
      }
      offset++;
    }
    if (follow) await delay(POLL_MS);
  } while (follow && !signal?.aborted);
}
