/** Reads the records of `legato.payments.v1`, from whichever Kafka client you use. */
import { PaymentEvent } from '@legato/contracts/payment-event';
import type { Session } from '@legato/contracts/session';

export interface KafkaRecord {
  readonly headers?: Readonly<Record<string, { toString(): string } | undefined>> | undefined;
  readonly value: Uint8Array | null;
}

export interface LegatoEvent extends PaymentEvent {
  readonly session: Session;
  /** The same for a redelivery. */
  readonly id: string;
  /** Such as `legato.session.completed`. Ignore a type that you do not know. */
  readonly type: string;
  readonly time: string;
  readonly traceparent: string | undefined;
}

export function decodeEvent({ headers = {}, value }: KafkaRecord): LegatoEvent {
  const header = (name: string): string | undefined => headers[name]?.toString();
  const { session, ...event } = PaymentEvent.decode(value ?? new Uint8Array());
  const [id, type, time = ''] = [header('ce_id'), header('ce_type'), header('ce_time')];
  if (!session || !id || !type) throw new TypeError('The record is not a Legato payment event');
  return { ...event, session, id, type, time, traceparent: header('traceparent') };
}

/** The last sequence handled for each session. A Map will do; your own database also survives a restart. */
export interface Sequences {
  get(sessionId: string): bigint | undefined | Promise<bigint | undefined>;
  set(sessionId: string, sequence: bigint): unknown;
}

/** Makes a record handler that drops repeats. An event whose `handle` throws is not marked as seen. */
export function onEvent(
  sequences: Sequences,
  handle: (event: LegatoEvent) => unknown,
): (record: KafkaRecord) => Promise<void> {
  return async (record) => {
    const event = decodeEvent(record);
    if (event.sequence <= ((await sequences.get(event.session.id)) ?? 0n)) return;
    await handle(event);
    await sequences.set(event.session.id, event.sequence);
  };
}
