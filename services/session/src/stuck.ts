/** The ways of being stuck that only a session knows of, since no leg publishes them. */
import { Stuck, StuckKind } from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import { captureTotal, hasLapsed, remaining } from './rules/legs.ts';
import { isUnanswered, isUnissued } from './rules/machine.ts';
import { isForgotten } from './rules/reauthorizing.ts';
import { amountOf } from './rules/replacements.ts';
import type { Session, SessionLeg } from './rules/session.ts';

export function stuckIn(session: Session): Stuck[] {
  const { id: sessionId, merchantId, orderReference, currency, legs, replacements = [], cover } = session;
  const stuck = (kind: StuckKind, leg: SessionLeg | undefined, amount: number, since: number, remedy: string): Stuck =>
    Stuck.create({
      kind,
      sessionId,
      merchantId,
      orderReference,
      legId: leg?.id,
      provider: leg?.tender.account,
      amount: { minorUnits: BigInt(amount), currency },
      since: fromMs(since),
      remedy,
    });
  const silent = (service: string): string =>
    `The ${service} service does not answer. Bring it back; the session keeps calling.`;
  const lastPsp = legs.findLast(({ tender }) => tender.kind === 'PSP');
  const left = session.amount - captureTotal(session);
  return [
    ...legs
      .filter(isUnanswered)
      .map((leg) =>
        stuck(
          StuckKind.OUTCOME_UNKNOWN,
          leg,
          leg.amount,
          leg.commandedAt,
          silent(leg.tender.kind === 'PSP' ? 'leg-psp' : 'gift-card'),
        ),
      ),
    ...replacements.filter(isUnissued).map((one) =>
      stuck(
        StuckKind.OUTCOME_UNKNOWN,
        legs.find(({ id }) => id === one.shares[0]?.legId),
        amountOf(one),
        one.createdAt,
        'The gift-card service has not issued the new card. Check that it is up and has the merchant’s own issuer; the session keeps calling.',
      ),
    ),
    ...(cover && hasLapsed(session)
      ? [stuck(StuckKind.HOLD_LAPSED, lastPsp, remaining(session) || left, cover.since, REMEDIES.HOLD_LAPSED)]
      : []),
    ...(cover && isForgotten(session)
      ? [
          stuck(
            StuckKind.NEVER_CAPTURED,
            legs[0],
            left,
            cover.since,
            'Capture the session, or cancel it to give the gift cards their money back.',
          ),
        ]
      : []),
  ];
}
