/** The saga: hears from the legs, and tells them what comes next. It looks only at the state, never at the input. */
import {
  hasEnded,
  isCaptured,
  type LegSnapshot,
  summaryOf,
  type Transition,
  type TransitionKind,
} from '@legato/contracts/leg';
import { MINUTE } from '@legato/machine';
import { adoptCapture, finishCapture, sendCapture } from './captures.ts';
import { checkCards, reopen, resplit } from './collecting.ts';
import type { Draft } from './draft.ts';
import {
  balancesOn,
  captureTotal,
  isActive,
  isBeingChecked,
  isTaking,
  mayHold,
  openLegs,
  openPsp,
  remaining,
  statusOf,
  uncaptured,
} from './legs.ts';
import { finishRaise, loseCover } from './reauthorizing.ts';
import { refundMovedDebt } from './refunds.ts';
import { startReplacements } from './replacements.ts';
import { failOver } from './routing.ts';
import type { EventType, SessionLeg } from './session.ts';
import { deriveStatus } from './status.ts';

const EVENT_FOR: Readonly<Record<TransitionKind, EventType>> = {
  STATUS: 'leg.updated',
  UPDATED: 'leg.updated',
  ACTION_REQUIRED: 'session.action_required',
  REFUND_SUCCEEDED: 'session.refund_succeeded',
  REFUND_FAILED: 'session.refund_failed',
  CANCEL_FAILED: 'session.cancel_failed',
  LATE_MONEY_RETURNED: 'session.late_money_returned',
  CAPTURE_REVERSED: 'session.capture_reversed',
  DISPUTED: 'session.disputed',
  IN_DOUBT: 'session.in_doubt',
  STILL_HELD: 'session.still_held',
};

/** Takes a newer snapshot, and publishes each transition not seen before, even those of snapshots that it overtook. */
export function hear(draft: Draft, leg: SessionLeg, snapshot: LegSnapshot): void {
  const unseen = snapshot.transitions.slice(leg.stepsSeen);
  const newlyMoved = snapshot.movedDebts?.slice(leg.summary?.movedDebts?.length) ?? [];
  leg.summary = summaryOf(snapshot);
  // A hold that ends after a part was captured leaves the leg with that part.
  if (isCaptured(snapshot.status)) leg.amount = Math.min(leg.amount, snapshot.amount);
  leg.stepsSeen = snapshot.transitions.length;
  leg.updatedAt = draft.now;
  if (leg.asked !== 'undo' && (snapshot.status === 'RELEASING' || snapshot.status === 'RELEASED')) {
    // The hold ended without the session asking.
    leg.withdrawn = true;
    leg.asked = 'undo';
  }
  for (const transition of unseen) publish(draft, leg, transition);
  for (const debt of newlyMoved) refundMovedDebt(draft, leg, debt);
  if (leg.commands.at(-1)?.number === snapshot.lastCommand) leg.contacts = 0;
  leg.commands = leg.commands.filter(({ number }) => number > snapshot.lastCommand);
}

function publish(draft: Draft, leg: SessionLeg, { kind, status, origin, refundId }: Transition): void {
  const detail = { legId: leg.id, legStatus: status, refundId };
  draft.origin = origin;
  draft.note('heard', leg.id, kind, status);
  draft.emit(EVENT_FOR[kind], detail);
  if (kind === 'ACTION_REQUIRED') leg.hadAction = true;
  if (kind !== 'STATUS' || leg.asked !== 'start' || leg.tender.kind !== 'PSP') return;
  // A buyer's action or a direct debit takes a while, and nothing else asks about the cards before the order is paid.
  const isLastStep =
    status === 'HELD' ? draft.session.captureMode === 'AUTOMATIC' : status === 'CAPTURED' && !leg.tender.terms.holds;
  if (isLastStep && (leg.hadAction || draft.now > leg.commandedAt + MINUTE)) checkCards(draft);
}

export function orchestrate(draft: Draft): void {
  const { session } = draft;
  finishRaise(draft);
  for (let before; before !== session.status;) {
    before = session.status;
    if (before === 'PROCESSING') process(draft);
    else if (before === 'COLLECTING') withdrawReturned(draft);
    else if (before === 'ROLLING_BACK' || before === 'FAILED' || before === 'EXPIRED') undoEverything(draft);
    if (before === session.status) draft.move(deriveStatus(session));
  }
  startReplacements(draft);
  // A second session would authorize again, so the order stays taken for as long as a hold might remain.
  if ((session.status === 'FAILED' || session.status === 'EXPIRED') && !session.legs.some(mayHold)) {
    session.holdsOrder = false;
  }
}

function process(draft: Draft): void {
  const { session } = draft;
  if (!isTaking(session)) withdrawReturned(draft);
  finishCapture(draft);
  if (captureTotal(session) === 0 && session.legs.some((leg) => !leg.withdrawn && statusOf(leg) === 'CAPTURE_FAILED')) {
    return draft.move('ROLLING_BACK');
  }
  if (remaining(session) > 0) {
    loseCover(draft);
    if (session.legs.some(isUnsettled)) return;
    if (!failOver(draft)) return reopen(draft);
  }
  if (captureTotal(session) === session.amount || !collect(draft)) return;

  const psp = openPsp(session);
  const isHeld = psp && statusOf(psp) === 'HELD';
  if (session.cover?.is !== 'whole' && (psp ? isHeld : session.captureMode === 'MANUAL')) {
    session.cover = { is: 'whole', since: draft.now };
    draft.emit('session.authorized', psp && { legId: psp.id, legStatus: 'HELD' });
  }
  if (isHeld) sendCapture(draft, psp);
  else if (psp) adoptCapture(draft, psp);
}

/**
 * Debits the gift cards and then authorizes, so that what is hardest to undo comes last; or, where the merchant
 * prefers, places the hold first. True once the gift cards are known to stand.
 */
function collect(draft: Draft): boolean {
  const { session } = draft;
  const psp = openPsp(session);
  const cards = openLegs(session).filter((leg) => leg !== psp);
  const holdComesFirst =
    session.authorizeFirst && psp?.tender.kind === 'PSP' && psp.tender.terms.holds && statusOf(psp) === 'PENDING';
  for (const card of cards) if (card.asked === 'nothing' && !holdComesFirst) start(draft, card);
  const cardsStand = cards.map(statusOf).every(isCaptured) && !cards.some(isBeingChecked);
  if (psp?.asked === 'nothing' && (cardsStand || holdComesFirst) && !session.legs.some(mayHold)) start(draft, psp);
  return cardsStand;
}

/** A tender whose provider has given some of its money back no longer covers what is left to capture of it. */
function withdrawReturned(draft: Draft): void {
  const returned = openLegs(draft.session).filter(
    (leg) => isCaptured(statusOf(leg)) && balancesOn(leg).refundable < uncaptured(leg),
  );
  for (const leg of returned) {
    draft.note('returned', leg.id);
    draft.giveUp(leg);
    draft.emit('session.updated', { legId: leg.id });
  }
  if (returned.length > 0 && draft.session.status === 'COLLECTING') resplit(draft);
}

function isUnsettled(leg: SessionLeg): boolean {
  // A hold that is part of the payment stays, while the buyer finds another tender for the rest.
  if (isActive(leg) && statusOf(leg) === 'HELD') return false;
  return mayHold(leg) || (leg.asked === 'start' && statusOf(leg) === 'PENDING');
}

function start(draft: Draft, leg: SessionLeg): void {
  const { id: sessionId, merchantId, orderReference, currency } = draft.session;
  const { tender, amount } = leg;
  const { account, token } = tender;
  const { returnUrl = '', checkout } = tender.kind === 'PSP' ? tender : {};
  const card =
    tender.kind === 'GIFT_CARD' && tender.reading ? { fingerprint: tender.fingerprint, ...tender.reading } : undefined;
  const capturesLater = draft.session.captureMode === 'MANUAL' || undefined;
  leg.asked = 'start';
  draft.command(leg, {
    $case: 'start',
    value: {
      sessionId,
      merchantId,
      orderReference,
      account,
      currency,
      amount,
      token,
      returnUrl,
      checkout,
      card,
      capturesLater,
      hasFallback: (tender.kind === 'PSP' && tender.fallbacks.length > 0) || undefined,
    },
  });
}

/** A leg that has ended gives back late money by itself. */
function undoEverything(draft: Draft): void {
  for (const leg of draft.session.legs) if (!hasEnded(statusOf(leg))) draft.undo(leg);
}
