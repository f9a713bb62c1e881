import type { JournalEntry as WireEntry } from '@legato/contracts/audit-service';
import { Origin } from '@legato/contracts/session';
import { type JournalEntry, type Phrases, toProse } from '@legato/machine';
import { traceIdOf } from './trace-id.ts';

export function entryToWire(
  { at, origin, actor = '', traceContext, notes }: JournalEntry,
  phrases: Phrases,
): WireEntry {
  return {
    at,
    origin: Origin[origin],
    actor,
    traceId: traceIdOf(traceContext.traceparent) ?? '',
    notes: notes.map((note) => toProse(note, phrases)),
  };
}
