import type { JournalEntry as WireEntry } from '@legato/contracts/audit-service';
import { Origin } from '@legato/contracts/session';
import type { JournalEntry } from '@legato/machine';
import { traceIdOf } from './trace-id.ts';

export function entryToWire({ at, origin, actor = '', traceContext, notes }: JournalEntry): WireEntry {
  return { at, origin: Origin[origin], actor, traceId: traceIdOf(traceContext.traceparent) ?? '', notes: [...notes] };
}
