import type { Refund, Session } from './generated/legato/session/v1/session.ts';

export const withoutReason = (refund: Refund): Refund => ({ ...refund, reason: '' });

/** For the copies of a session that were made before it was erased: stored replies, and events. */
export function withoutPersonalData(session: Session): Session {
  return {
    ...session,
    metadata: {},
    refunds: session.refunds.map(withoutReason),
    legs: session.legs.map((leg) => ({
      ...leg,
      lastFour: '',
      savedPaymentMethod: '',
      actionUrl: '',
      actionForm: undefined,
      clientAction: '',
    })),
  };
}
