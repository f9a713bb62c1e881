/** The requests that steer a session once money is moving. */
import { keepCaptured } from './captures.ts';
import type { Draft } from './draft.ts';
import { captureTotal, isBeingChecked, isCollecting, isTaking, openLegs, partyFor } from './legs.ts';
import { NO_LEG, type Refusal, wrongState } from './refusals.ts';

export function confirmAction(draft: Draft, legId: string, details: Record<string, string>): Refusal | undefined {
  const leg = draft.leg(legId);
  if (!leg) return NO_LEG;
  if (!leg.hadAction) {
    return { reason: 'NO_ACTION_REQUIRED', message: 'The leg has not asked the buyer for an action.' };
  }
  // The provider's webhook often beats the buyer back, and that is no error.
  if (partyFor(leg) === 'BUYER') draft.command(leg, { $case: 'confirm', value: { details } });
  return undefined;
}

export function cancel(draft: Draft): Refusal | undefined {
  const { session } = draft;
  if (!isCollecting(session) && session.status !== 'PROCESSING') {
    return wrongState(session.status, 'only an unfinished one can be cancelled');
  }
  // A capture that an issuer's silence holds up has not reached the PSP, and must not hold the order up for ever.
  const isHeldUp = openLegs(session).some(
    (leg) => isBeingChecked(leg) && leg.summary?.concerns.some(({ overdueAt }) => draft.now >= overdueAt),
  );
  if (isTaking(session) || (session.capture && !isHeldUp)) {
    return { reason: 'ALREADY_COMMITTED', message: 'The capture has begun. Refund it once it has ended.' };
  }
  session.capture = undefined;
  if (captureTotal(session) > 0) keepCaptured(draft);
  else draft.move('ROLLING_BACK');
  return undefined;
}
