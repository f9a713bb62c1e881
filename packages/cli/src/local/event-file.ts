/** Stands in for the public topic where there is no broker: one line of JSON for each record. */
import { createReadStream, existsSync } from 'node:fs';
import { appendFile, open } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { PaymentEvent } from '@legato/contracts/payment-event';
import { withoutPersonalData } from '@legato/contracts/personal-data';
import type { BusRecord } from '@legato/platform/bus/bus';

const ERASED = 'legato.session.erased';
const POLL_MS = 200;
const COMPLETE = /"value":"[^"]*"}$/;
const fileIn = (dir: string): string => join(dir, 'events.jsonl');

function toLine({ value, ...rest }: BusRecord): string {
  return JSON.stringify({ ...rest, value: Buffer.from(value).toString('base64') });
}

export async function appendEvents(dir: string, records: readonly BusRecord[]): Promise<void> {
  const erased = new Set(records.flatMap(({ key, headers }) => (headers.ce_type === ERASED ? key : [])));
  if (erased.size > 0) await redact(dir, erased);
  const lines = records.map((record) => toLine(erased.has(record.key) ? blank(record) : record));
  // The leading line break closes any line that a crash cut short. Its record is still in the outbox.
  await appendFile(fileIn(dir), `\n${lines.join('\n')}`, { mode: 0o600 });
}

function blank(record: BusRecord): BusRecord {
  const { session, ...event } = PaymentEvent.decode(record.value);
  return {
    ...record,
    value: PaymentEvent.encode({ ...event, session: session && withoutPersonalData(session) }).finish(),
  };
}

/** In place, and padded to the same length, because those who follow the file count its bytes. */
async function redact(dir: string, sessionIds: ReadonlySet<string>): Promise<void> {
  if (!existsSync(fileIn(dir))) return;
  const file = await open(fileIn(dir), 'r+');
  try {
    for await (const { record, from, to } of linesFrom(dir, 0)) {
      if (!sessionIds.has(record.key)) continue;
      const line = toLine(blank(record));
      const spare = to - from - Buffer.byteLength(line);
      if (spare >= 0) await file.write(' '.repeat(spare) + line, from);
    }
  } finally {
    await file.close();
  }
}

async function* linesFrom(dir: string, start: number): AsyncIterable<{ record: BusRecord; from: number; to: number }> {
  let from = start;
  const lines = existsSync(fileIn(dir)) ? createInterface(createReadStream(fileIn(dir), { start })) : [];
  for await (const line of lines) {
    const to = from + Buffer.byteLength(line);
    if (COMPLETE.test(line)) {
      const record = JSON.parse(line) as Omit<BusRecord, 'value'> & { value: string };
      yield { record: { ...record, value: Buffer.from(record.value, 'base64') }, from, to };
    }
    from = to + 1;
  }
}

export async function* readEventFile(dir: string, follow: boolean, signal?: AbortSignal): AsyncIterable<BusRecord> {
  let start = 0;
  do {
    for await (const { record, to } of linesFrom(dir, start)) {
      start = to;
      yield record;
    }
    if (follow) await delay(POLL_MS);
  } while (follow && !signal?.aborted);
}
