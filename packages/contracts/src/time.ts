/** Protobuf's times, to and from milliseconds. */
import type { Duration } from './generated/google/protobuf/duration.ts';
import type { Timestamp } from './generated/google/protobuf/timestamp.ts';

export function fromMs(ms: number): Timestamp & Duration {
  return { seconds: BigInt(Math.floor(ms / 1000)), nanos: Math.floor(ms % 1000) * 1e6 };
}

export function toMs({ seconds, nanos }: Timestamp | Duration): number {
  return Number(seconds) * 1000 + Math.floor(nanos / 1e6);
}
