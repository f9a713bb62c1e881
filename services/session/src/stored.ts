/** How a session is stored: its format, the upgrade from the one before, and the row that SQL can query. */
import { DICTIONARY } from '@legato/contracts/dictionary';
import { type SnapshotV1, upgradeSnapshot } from '@legato/contracts/format-1';
import { summaryOf } from '@legato/contracts/leg';
import type { Kind } from '@legato/machine/postgres';
import { z } from 'zod';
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

const STORED = z.object({
  amount: z.int(),
  currency: z.string(),
  merchantId: z.string(),
  legs: z.array(
    z.object({ amount: z.int(), summary: z.object({ movements: z.array(z.object({ amount: z.int() })) }).optional() }),
  ),
  refunds: z.array(z.object({ shares: z.array(z.object({ amount: z.int() })) })),
});

/** A step in the middle of a payment changes only the row's time, and the leg's answer is about to change that again. */
function isPassing({ status, amount, legs }: Session, before: Session): boolean {
  const isSame = status === before.status && amount === before.amount && legs.length === before.legs.length;
  return isSame && status === 'PROCESSING' && legs.some(({ commands }) => commands.length > 0);
}

function rowOf(session: Session, before: Session | undefined): object | undefined {
  const { id, merchantId, orderReference, status, amount, currency, createdAt, updatedAt } = session;
  if (before && (before.version === session.version || isPassing(session, before))) return undefined;
  const providers = [...new Set(session.legs.map(({ tender }) => tender.account))];
  return { id, merchantId, orderReference, status, amount, currency, providers, createdAt, updatedAt };
}

export const SESSIONS: Kind<Session> = {
  kind: 'session',
  dictionary: DICTIONARY,
  upgrades: [upgradeSession],
  check: (state) => void STORED.parse(state),
  rows: { storedBy: 'store_sessions', of: rowOf },
};
