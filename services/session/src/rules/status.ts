import { hasEnded, isCaptured, type LegStatus } from '@legato/contracts/leg';
import {
  activeLegs,
  balancesOn,
  captured,
  captureTotal,
  hasCompleted,
  isBeingChecked,
  isTaking,
  statusOf,
} from './legs.ts';
import type { Session, SessionLeg, SessionStatus } from './session.ts';

/** Every move that a session may make. The state diagram in the docs is drawn from it. */
export const SESSION_MOVES: Readonly<Record<SessionStatus, Readonly<Partial<Record<SessionStatus, string>>>>> = {
  CREATED: { COLLECTING: 'a leg is added', EXPIRED: 'the TTL passes', ROLLING_BACK: 'cancelled' },
  COLLECTING: {
    PROCESSING: 'submitted',
    COMPLETED: 'cancelled or expired, after a part was captured',
    EXPIRED: 'the TTL passes',
    ROLLING_BACK: 'cancelled',
  },
  PROCESSING: {
    COMPLETED: 'every active leg is captured',
    COLLECTING: 'a leg is refused, or a hold is lost',
    ROLLING_BACK: 'cancelled, or the capture is refused',
  },
  ROLLING_BACK: { FAILED: 'every leg is undone, or left to an operator' },
  COMPLETED: { PARTIALLY_REFUNDED: 'a leg has a refund', FULLY_REFUNDED: 'every leg is refunded' },
  PARTIALLY_REFUNDED: { FULLY_REFUNDED: 'every leg is refunded' },
  FULLY_REFUNDED: { PARTIALLY_REFUNDED: 'a refund fails afterwards' },
  FAILED: {},
  EXPIRED: {},
};

/** The status that follows from the legs. The first rule that matches wins. */
export function deriveStatus(session: Session): SessionStatus {
  const { status } = session;
  if (status === 'EXPIRED' || status === 'FAILED') return status;

  const active = activeLegs(session);
  const statuses = active.map(statusOf);
  if (statuses.includes('CANCELING') || statuses.includes('RELEASING')) return 'ROLLING_BACK';
  if (status === 'ROLLING_BACK') return session.legs.map(statusOf).every(isDoneWith) ? 'FAILED' : status;
  if (hasCompleted(session) && statuses.every((other) => other === 'REFUNDED')) return 'FULLY_REFUNDED';
  if (status === 'FULLY_REFUNDED' || (hasCompleted(session) && active.some(hasRefund))) return 'PARTIALLY_REFUNDED';
  if (session.captureMode === 'MANUAL')
    return !hasCompleted(session) && captureTotal(session) === session.amount ? 'COMPLETED' : status;
  // A leg may be refunded from a dashboard before its capture is heard of. It was captured all the same.
  const isPaid = status === 'PROCESSING' && statuses.every(isCaptured) && captured(session) === session.amount;
  return isPaid && (isTaking(session) || !active.some(isBeingChecked)) ? 'COMPLETED' : status;
}

function isDoneWith(status: LegStatus): boolean {
  return hasEnded(status) || status === 'REFUNDED' || status === 'CANCEL_FAILED' || status === 'REFUND_FAILED';
}

function hasRefund(leg: SessionLeg): boolean {
  return balancesOn(leg).promises.some(({ promise, status }) => promise.purpose === 'REFUND' && status !== 'REJECTED');
}
