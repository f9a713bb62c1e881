import type { KafkaMessage, TopicMessages } from 'kafkajs';
import type { BusRecord } from '../bus.ts';

/** Half of a broker's default `message.max.bytes`. */
const MAX_REQUEST_BYTES = 512 * 1024;
/** More than the lengths and offsets that frame a record or a header. */
const FRAMING_BYTES = 32;

/** Other producers may write null keys, null values and repeated headers. */
export function fromMessage(topic: string, { key, value, headers = {} }: KafkaMessage): BusRecord {
  const lastValues = Object.entries(headers).map(([name, values]) => [name, [values].flat().at(-1)?.toString() ?? '']);
  return {
    topic,
    key: key?.toString() ?? '',
    headers: Object.fromEntries(lastValues),
    value: value ?? Buffer.alloc(0),
  };
}

/** Cuts records, in order, into requests that a broker will accept. */
export function* toRequests(records: readonly BusRecord[]): Generator<TopicMessages[]> {
  let request = new Map<string, TopicMessages>();
  let requestBytes = 0;
  for (const record of records) {
    const bytes = sizeOf(record);
    if (request.size > 0 && requestBytes + bytes > MAX_REQUEST_BYTES) {
      yield [...request.values()];
      request = new Map();
      requestBytes = 0;
    }
    const { topic, key, headers, value } = record;
    const entry = request.get(topic) ?? { topic, messages: [] };
    entry.messages.push({ key, headers, value: Buffer.from(value.buffer, value.byteOffset, value.byteLength) });
    request.set(topic, entry);
    requestBytes += bytes;
  }
  if (request.size > 0) yield [...request.values()];
}

function sizeOf({ key, headers, value }: BusRecord): number {
  return Object.entries(headers).reduce(
    (bytes, [name, text]) => bytes + FRAMING_BYTES + Buffer.byteLength(name) + Buffer.byteLength(text),
    FRAMING_BYTES + Buffer.byteLength(key) + value.byteLength,
  );
}
