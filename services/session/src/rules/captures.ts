/** Manual captures: each makes more of the order the merchant's, gift cards first, and the last frees the rest. */
import { isCaptured } from '@legato/contracts/leg';
import { checkCards, unpayableAt } from './collecting.ts';
import type { Draft } from './draft.ts';
import {
  awaitsCapture,
  balancesOn,
  captureTotal,
  isActive,
  isBeingChecked,
  isTaking,
  isUnderWay,
  openLegs,
  openPsp,
  remaining,
  statusOf,
  uncaptured,
} from './legs.ts';
import { authorizeRest, savedTender } from './reauthorizing.ts';
import { type Refusal, TOO_MANY_LEGS, wrongState } from './refusals.ts';
import { MAX_LEGS, type Session, type SessionLeg } from './session.ts';
import { takeInOrder } from './split.ts';

type Totals = readonly (readonly [leg: SessionLeg, total: number])[];

/** What each open leg pays of the order's first `amount`. */
function totalsFor(session: Session, amount: number): Totals {
  const legs = openLegs(session);
  const parts = takeInOrder(amount - captureTotal(session), legs.map(uncaptured));
  return legs.map((leg, index) => [leg, (leg.captured ?? 0) + (parts[index] ?? 0)]);
}

/** `amount` is the total to keep of the whole order so far. */
export function capture(draft: Draft, amount: number, keepHold: boolean): Refusal | undefined {
  const { session, now } = draft;
  const psp = openPsp(session);
  if (!awaitsCapture(session)) return wrongState(session.status, 'it has no hold that waits for a capture');
  if (psp && now >= (psp.summary?.captureBefore ?? 0)) {
    return { reason: 'HOLD_EXPIRED', message: 'The hold is past its deadline. The session reopens for a new one.' };
  }
  if (amount > session.amount) {
    return { reason: 'CAPTURE_TOO_LARGE', message: `At most ${draft.money(session.amount)} can be captured.` };
  }
  const isPart = keepHold && amount < session.amount;
  const totals = totalsFor(session, amount);
  const pspTotal = totals.find(([leg]) => leg === psp)?.[1] ?? 0;
  const endsHoldEarly = isPart && !!psp && pspTotal > (psp.captured ?? 0) && !allowsMore(psp);
  const refusal =
    (isPart ? cannotLower(draft, amount, 1) : lower(draft, amount)) ??
    (endsHoldEarly ? cannotHoldRest(draft, psp, psp.amount - pspTotal) : undefined);
  if (refusal) return refusal;

  session.capture = {
    totals: totals.filter(([, total]) => total > 0).map(([{ id }, total]) => ({ legId: id, amount: total })),
    thenReauthorize: endsHoldEarly || undefined,
  };
  checkCards(draft);
  draft.emit('session.updated');
  return undefined;
}

const allowsMore = ({ summary }: SessionLeg): boolean => (summary?.hold?.capturesLeft ?? 1) > 1;

function cannotHoldRest(draft: Draft, psp: SessionLeg, rest: number): Refusal | undefined {
  const { account } = psp.tender;
  if (draft.session.legs.length >= MAX_LEGS) return TOO_MANY_LEGS;
  if (savedTender(psp)) return unpayableAt(draft, psp, rest);
  const noMethod = 'and no saved payment method could hold the rest. Capture without keep_hold';
  return psp.captured
    ? { reason: 'TOO_MANY_CAPTURES', message: `${account} allows only one more capture of this hold, ${noMethod}.` }
    : { reason: 'MULTIPLE_CAPTURES_UNSUPPORTED', message: `${account} captures this hold only once, ${noMethod}.` };
}

/** Makes the order cheaper. The PSP's share shrinks first. */
export function lower(draft: Draft, amount: number): Refusal | undefined {
  const refusal = cannotLower(draft, amount);
  if (refusal) return refusal;
  for (const [leg, total] of totalsFor(draft.session, amount)) draft.reduce(leg, total);
  draft.session.amount = amount;
  return undefined;
}

/** Ends the order at what has been captured. */
export function keepCaptured(draft: Draft): void {
  lower(draft, captureTotal(draft.session));
}

/** `step` is how far it must be above what is captured. */
function cannotLower(draft: Draft, amount: number, step = 0): Refusal | undefined {
  const sofar = captureTotal(draft.session);
  if (amount < sofar + step) {
    const message = `${draft.money(sofar)} is already captured. The amount is the total of the whole order so far.`;
    return { reason: 'AMOUNT_BELOW_CAPTURED', message, metadata: { captured: String(sofar) } };
  }
  return totalsFor(draft.session, amount)
    .map(([leg, total]) => refusePartial(draft, leg, total - (leg.captured ?? 0)))
    .find(Boolean);
}

function refusePartial(draft: Draft, leg: SessionLeg, part: number): Refusal | undefined {
  const { tender } = leg;
  if (part === 0 || part === uncaptured(leg)) return undefined;
  if (tender.kind === 'GIFT_CARD' || tender.terms.partialCapture) return unpayableAt(draft, leg, part);
  return { reason: 'PARTIAL_CAPTURE_UNSUPPORTED', message: `${tender.account} captures a hold whole or not at all.` };
}

/** Tells the PSP to take its part, if it has one. The gift cards are known to stand by now. */
export function sendCapture(draft: Draft, psp: SessionLeg): void {
  const { capture: asked, captureMode } = draft.session;
  const amount =
    captureMode === 'AUTOMATIC' ? psp.amount : (asked?.totals.find(({ legId }) => legId === psp.id)?.amount ?? 0);
  if (psp.asked !== 'start' || amount <= (psp.captured ?? 0)) return;
  psp.asked = 'capture';
  draft.command(psp, {
    $case: amount < psp.amount && !asked?.thenReauthorize ? 'capturePart' : 'capture',
    value: { amount },
  });
}

/** Counts a capture once every leg has its part. Until then none of it counts, so a refusal leaves the earlier ones. */
export function finishCapture(draft: Draft): void {
  const { session } = draft;
  if (!session.capture) return;
  const { thenReauthorize } = session.capture;
  const psp = openPsp(session);
  const totals: Totals = session.capture.totals.map(({ legId, amount }) => [draft.leg(legId) as SessionLeg, amount]);
  const hasPart = ([leg, total]: Totals[number]): boolean =>
    isActive(leg) &&
    leg.amount >= total &&
    balancesOn(leg).taken >= total &&
    // What is taken meanwhile was captured at the provider, and the leg may yet give it all back.
    !isUnderWay(leg, ({ kind }) => kind === 'CAPTURE') &&
    (leg.tender.kind === 'PSP' || isTaking(session) || !isBeingChecked(leg));
  if (!totals.every(hasPart)) return;

  for (const [leg, total] of totals) leg.captured = total;
  if (psp?.asked === 'capture') psp.asked = 'start';
  session.capture = undefined;
  draft.note('captured', draft.money(captureTotal(session)));
  if (captureTotal(session) < session.amount) draft.emit('session.captured');
  if (session.cover) session.cover = { ...session.cover, since: draft.now };
  const saved = thenReauthorize && psp && savedTender(psp);
  if (saved && remaining(session) > 0) authorizeRest(draft, saved, psp);
}

/** A hold that was captured whole in the provider's dashboard completes the order. */
export function adoptCapture({ session }: Draft, psp: SessionLeg): void {
  if (session.captureMode === 'AUTOMATIC' || !isCaptured(statusOf(psp))) return;
  for (const leg of openLegs(session)) leg.captured = leg.amount;
  session.capture = undefined;
}
