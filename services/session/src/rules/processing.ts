/** The requests that steer a session once money is moving. */
import { checkCards, unpayableAt } from './collecting.ts';
import type { Draft } from './draft.ts';
import { activeLegs, activePsp, awaitsCapture, isCollecting, isTaking, partyFor } from './legs.ts';
import { NO_LEG, type Refusal, wrongState } from './refusals.ts';
import type { SessionLeg } from './session.ts';
import { takeInOrder } from './split.ts';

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

export function capture(draft: Draft, amount: number): Refusal | undefined {
  const { session, now } = draft;
  const psp = activePsp(session);
  if (!psp || !awaitsCapture(session)) return wrongState(session.status, 'it has no hold that waits for a capture');
  if (now >= (psp.summary?.captureBefore ?? 0)) {
    return { reason: 'HOLD_EXPIRED', message: 'The hold is past its deadline. The session reopens for a new one.' };
  }
  if (amount > session.amount) {
    return { reason: 'CAPTURE_TOO_LARGE', message: `At most ${draft.money(session.amount)} can be captured.` };
  }

  const cards = activeLegs(session).filter((leg) => leg !== psp);
  const limits = [...cards, psp].map((leg) => leg.amount);
  const shares = takeInOrder(amount, limits);
  const pspShare = shares.at(-1) ?? 0;
  const refusal = [...cards, psp].map((leg, index) => refusePartial(draft, leg, shares[index] ?? 0)).find(Boolean);
  if (refusal) return refusal;

  session.amount = amount;
  cards.forEach((leg, index) => reduce(draft, leg, shares[index] ?? 0));
  if (pspShare === 0) draft.withdraw(psp);
  else Object.assign(psp, { amount: pspShare, asked: 'capture_soon' });
  checkCards(draft);
  draft.emit('session.updated');
  return undefined;
}

function refusePartial(draft: Draft, leg: SessionLeg, share: number): Refusal | undefined {
  const { tender } = leg;
  if (share === 0 || share === leg.amount) return undefined;
  if (tender.kind === 'GIFT_CARD' || tender.terms.partialCapture) return unpayableAt(draft, leg, share);
  return { reason: 'PARTIAL_CAPTURE_UNSUPPORTED', message: `${tender.account} captures a hold whole or not at all.` };
}

function reduce(draft: Draft, leg: SessionLeg, amount: number): void {
  if (amount === 0) return draft.withdraw(leg);
  if (amount === leg.amount) return;
  leg.amount = amount;
  draft.command(leg, { $case: 'reduce', value: { amount } });
}

export function cancel(draft: Draft): Refusal | undefined {
  const { session } = draft;
  if (!isCollecting(session) && session.status !== 'PROCESSING') {
    return wrongState(session.status, 'only an unfinished one can be cancelled');
  }
  if (isTaking(session) || activePsp(session)?.asked === 'capture_soon') {
    return { reason: 'ALREADY_COMMITTED', message: 'The capture has begun. Refund the session once it has completed.' };
  }
  draft.move('ROLLING_BACK');
  return undefined;
}
