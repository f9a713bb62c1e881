/** What the session service does once it has lost track: of the legs' records, or of its own past. */
import type { LegSnapshot } from '@legato/contracts/leg';
import type { Machine, Runtime } from '@legato/machine';
import type { Peer } from '@legato/platform/grpc/peer';
import { everyLeg } from '@legato/platform/leg-records';
import type { SessionShape } from './rules/session.ts';

/** A session asks only about a leg that it waits on, so it would never hear of a dispute whose record was lost. */
export async function hearEveryLeg(runtime: Runtime<SessionShape>, owners: readonly Peer[]): Promise<void> {
  const hear = (snapshot: LegSnapshot): Promise<unknown> =>
    runtime.apply(snapshot.sessionId, { type: 'snapshot', snapshot }, { origin: 'POLL', monotonic: true });
  for await (const legs of everyLeg(owners)) await Promise.all(legs.map(hear));
}

/**
 * A restored session may have published events that it no longer knows of. Its sequence goes on from the time of the
 * restore, in milliseconds, which is above any number used before, even after an earlier restore of the same backup.
 */
export function pastLostEvents(machine: Machine<SessionShape>, restoredAt: number): Machine<SessionShape> {
  return {
    ...machine,
    decide(session, input, context) {
      const isBehind = session && session.createdAt < restoredAt && session.sequence < restoredAt;
      return machine.decide(isBehind ? { ...session, sequence: restoredAt } : session, input, context);
    },
  };
}
