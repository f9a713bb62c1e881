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
import { checkCards, reopen, resplit } from './collecting.ts';
import type { Draft } from './draft.ts';
import {
  activeLegs,
  activePsp,
  awaitsCapture,
  balancesOn,
  isActive,
  isBeingChecked,
  isTaking,
  mayHold,
  remaining,
  statusOf,
} from './legs.ts';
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
  leg.summary = summaryOf(snapshot);
  leg.stepsSeen = snapshot.transitions.length;
  leg.updatedAt = draft.now;
  if (leg.commands.at(-1)?.number === snapshot.lastCommand) leg.contacts = 0;
  leg.commands = leg.commands.filter(({ number }) => number > snapshot.lastCommand);
  if (leg.asked !== 'undo' && (snapshot.status === 'RELEASING' || snapshot.status === 'RELEASED')) {
    // The hold ended without the session asking.
    leg.withdrawn = true;
    leg.asked = 'undo';
  }
  for (const transition of unseen) publish(draft, leg, transition);
}

function publish(draft: Draft, leg: SessionLeg, { kind, status, origin, refundId }: Transition): void {
  const detail = { legId: leg.id, legStatus: status, refundId };
  draft.origin = origin;
  draft.note('heard', leg.id, kind, status);
  draft.emit(EVENT_FOR[kind], detail);
  if (kind === 'ACTION_REQUIRED') leg.hadAction = true;
  if (kind !== 'STATUS' || leg.asked !== 'start' || leg.tender.kind !== 'PSP') return;
  if (status === 'HELD') draft.emit('session.authorized', detail);
  // A buyer's action or a direct debit takes a while, and nothing else asks about the cards before the order is paid.
  const isLastStep =
    status === 'HELD' ? draft.session.captureMode === 'AUTOMATIC' : status === 'CAPTURED' && !leg.tender.terms.holds;
  if (isLastStep && (leg.hadAction || draft.now > leg.commandedAt + MINUTE)) checkCards(draft);
}

export function orchestrate(draft: Draft): void {
  const { session } = draft;
  for (let before; before !== session.status;) {
    before = session.status;
    if (before === 'PROCESSING') process(draft);
    else if (before === 'COLLECTING') withdrawReturned(draft);
    else if (before === 'ROLLING_BACK' || before === 'FAILED' || before === 'EXPIRED') undoEverything(draft);
    if (before === session.status) draft.move(deriveStatus(session));
  }
  // A second session would authorize again, so the order stays taken for as long as a hold might remain.
  if ((session.status === 'FAILED' || session.status === 'EXPIRED') && !session.legs.some(mayHold)) {
    session.holdsOrder = false;
  }
}

/** Debits the gift cards, then authorizes, then captures: what is hardest to undo comes last. */
function process(draft: Draft): void {
  const { session } = draft;
  if (session.legs.some((leg) => !leg.withdrawn && statusOf(leg) === 'CAPTURE_FAILED')) {
    return draft.move('ROLLING_BACK');
  }
  if (!isTaking(session)) withdrawReturned(draft);
  if (remaining(session) > 0) {
    if (session.legs.some(isUnsettled)) return;
    if (!failOver(draft)) return reopen(draft);
  }

  const psp = activePsp(session);
  const cards = activeLegs(session).filter((leg) => leg !== psp);
  for (const card of cards) if (card.asked === 'nothing') start(draft, card);
  if (!psp || !cards.map(statusOf).every(isCaptured) || cards.some(isBeingChecked)) return;

  if (psp.asked === 'nothing' && !session.legs.some(mayHold)) start(draft, psp);
  else if (psp.asked === 'capture_soon' || (session.captureMode === 'AUTOMATIC' && awaitsCapture(session))) {
    psp.asked = 'capture';
    draft.command(psp, { $case: 'capture', value: { amount: psp.amount } });
  }
}

/** A tender whose provider has given some of its money back no longer covers its share. */
function withdrawReturned(draft: Draft): void {
  const returned = activeLegs(draft.session).filter(
    (leg) => isCaptured(statusOf(leg)) && balancesOn(leg).refundable < leg.amount,
  );
  for (const leg of returned) {
    draft.note('returned', leg.id);
    draft.withdraw(leg);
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
  leg.asked = 'start';
  draft.command(leg, {
    $case: 'start',
    value: { sessionId, merchantId, orderReference, account, currency, amount, token, returnUrl, checkout, card },
  });
}

/** A leg that has ended gives back late money by itself. */
function undoEverything(draft: Draft): void {
  for (const leg of draft.session.legs) if (!hasEnded(statusOf(leg))) draft.undo(leg);
}
