/** Upgrades a session that 0.1.0 stored. */
import { type SnapshotV1, upgradeSnapshot } from '@legato/contracts/format-1';
import { summaryOf } from '@legato/contracts/leg';
import { isActive } from './rules/legs.ts';
import type { Refund, Session, SessionLeg } from './rules/session.ts';

interface SessionV1 extends Omit<Session, 'legs' | 'refunds' | 'updatedAt'> {
  readonly legs: readonly (Omit<SessionLeg, 'summary' | 'stepsSeen' | 'updatedAt'> & {
    readonly snapshot?: SnapshotV1;
  })[];
  readonly refunds: readonly Omit<Refund, 'createdAt'>[];
}

export function upgradeSession(old: SessionV1): Session {
  const wasSubmitted = old.legs.some(({ issued }) => issued > 0);
  const legs = old.legs.map(({ snapshot, ...leg }): SessionLeg => ({
    ...leg,
    summary: snapshot && summaryOf(upgradeSnapshot(snapshot)),
    stepsSeen: snapshot?.transitions.length ?? 0,
    updatedAt: Math.max(old.createdAt, leg.commandedAt, snapshot?.transitions.at(-1)?.at ?? 0),
    hadAction: snapshot?.transitions.some(({ kind }) => kind === 'ACTION_REQUIRED'),
    agreed: wasSubmitted && leg.tender.kind === 'PSP' ? leg.amount : undefined,
  }));
  const updatedAt = Math.max(old.createdAt, ...legs.map((leg) => leg.updatedAt));
  const promises = legs.flatMap(({ summary }) => summary?.promises ?? []);
  const refunds = old.refunds.map((refund) => ({
    ...refund,
    createdAt: promises.find(({ id }) => id === refund.id)?.at ?? updatedAt,
  }));
  const psp = old.status === 'PROCESSING' ? legs.find((leg) => leg.tender.kind === 'PSP' && isActive(leg)) : undefined;
  const isHeld = psp?.asked === 'capture' || psp?.summary?.status === 'HELD';
  const totals = legs.filter(isActive).map(({ id, amount }) => ({ legId: id, amount }));
  const capture = psp?.asked === 'capture' && old.captureMode === 'MANUAL' ? { totals } : undefined;
  return { ...old, legs, refunds, updatedAt, capture, cover: isHeld ? { is: 'whole', since: updatedAt } : undefined };
}
