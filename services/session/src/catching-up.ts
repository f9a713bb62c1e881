/** What the session service does once it has lost track: of the legs' records, or of its own past. */
import { AuditServiceService } from '@legato/contracts/audit-service';
import { snapshotFromWire } from '@legato/contracts/leg-codec';
import type { LegSnapshot } from '@legato/contracts/leg-service';
import { type Machine, type Runtime, SECOND } from '@legato/machine';
import type { Peer } from '@legato/platform/grpc/peer';
import type { SessionShape } from './rules/session.ts';

const CALL = { timeoutMs: 20 * SECOND, parent: undefined };

/** A session asks only about a leg that it waits on, so it would never hear of a dispute whose record was lost. */
export async function hearEveryLeg(runtime: Runtime<SessionShape>, owners: readonly Peer[]): Promise<void> {
  async function hear(leg: LegSnapshot): Promise<void> {
    const snapshot = snapshotFromWire(leg);
    await runtime.apply(snapshot.sessionId, { type: 'snapshot', snapshot }, { origin: 'POLL', monotonic: true });
  }
  for (const { call } of owners) {
    for (let before: string | undefined = ''; before !== undefined;) {
      const legs: LegSnapshot[] = (await call(AuditServiceService.listLegs, { before }, CALL)).legs;
      await Promise.all(legs.map(hear));
      before = legs.at(-1)?.legId;
    }
  }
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
