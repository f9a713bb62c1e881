import type { LegSnapshot } from '@legato/contracts/leg';
import {
  backoff,
  type Context,
  type Decision,
  earlier,
  HOUR,
  jitter,
  type Machine,
  MINUTE,
  type Next,
  NOTHING,
  SECOND,
} from '@legato/machine';
import { capture, keepCaptured, lower } from './captures.ts';
import { addGiftCard, leaveAction, pay, removeLeg, setPsp, submit, updateAmount } from './collecting.ts';
import { changedSince, overRefundLimit } from './conditions.ts';
import { Draft } from './draft.ts';
import { erase } from './erasure.ts';
import { awaitsCapture, captureTotal, hasLapsed, isCollecting, openPsp, partyFor } from './legs.ts';
import { hear, orchestrate } from './orchestration.ts';
import { cancel, confirmAction } from './processing.ts';
import { isForgotten, raise, reauthorize, remind, remindAt } from './reauthorizing.ts';
import { refund } from './refunds.ts';
import { NO_LEG, NO_SESSION, otherCurrency, type Refusal, wrongState } from './refusals.ts';
import { resolveLeg, retryLeg } from './repairs.ts';
import { issue, issued } from './replacements.ts';
import type { Order, Replacement, Request, Session, SessionInput, SessionLeg, SessionShape } from './session.ts';

/** How long a leg's owner has to answer before it is called again. */
export const CONTACT_LEASE_MS = 4 * SECOND;
/** Enough to ride out a restart of the leg's owner at full pace. */
const SENDS_BEFORE_SLOWING = 6;

export const traceTag = (traceId: string): string => `trace:${traceId}`;
/** For a session that is stuck in a way that none of its legs would tell of. */
export const STUCK_TAG = 'unanswered';
export const LAPSED_TAG = 'lapsed';
export const orderClaim = (merchantId: string, orderReference: string): string => `${merchantId}:${orderReference}`;

export const sessionMachine: Machine<SessionShape> = {
  decide,
  next,
  tags: (session) => (hasLapsed(session) ? [STUCK_TAG, LAPSED_TAG] : isStuck(session) ? [STUCK_TAG] : []),
  claim: (session) => (session.holdsOrder ? orderClaim(session.merchantId, session.orderReference) : undefined),
};

function decide(session: Session | undefined, input: SessionInput, context: Context): Decision<SessionShape> {
  if (input.type === 'request') return takeRequest(session, input, context);
  if (!session) return { type: 'refusal', refusal: NO_SESSION };
  switch (input.type) {
    case 'erase':
      return erase(session, context);
    case 'snapshot':
      return takeSnapshot(session, input.snapshot, context);
    case 'contact':
      return contact(session, input.legId, context);
    case 'expire': {
      if (!isCollecting(session) || context.now < session.expiresAt) return NOTHING;
      const draft = new Draft(session, context);
      if (captureTotal(session) > 0) keepCaptured(draft);
      else draft.move('EXPIRED');
      return conclude(draft);
    }
    case 'remind': {
      if (context.now < (remindAt(session) ?? Infinity)) return NOTHING;
      const draft = new Draft(session, context);
      remind(draft);
      return conclude(draft);
    }
    case 'issue':
    case 'issued': {
      const replacement = session.replacements?.find(({ id, cardId }) => id === input.replacementId && !cardId);
      if (!replacement) return NOTHING;
      const draft = new Draft(session, context);
      if (input.type === 'issue') issue(draft, replacement);
      else issued(draft, replacement, input.cardId);
      return conclude(draft);
    }
  }
}

function next(session: Session): Next<SessionInput> | undefined {
  let step: Next<SessionInput> | undefined;
  if (isCollecting(session)) step = { at: session.expiresAt, input: { type: 'expire' } };
  const reminder = remindAt(session);
  if (reminder !== undefined) step = earlier(step, { at: reminder, input: { type: 'remind' } });
  for (const { id, cardId, contactAt: at } of session.replacements ?? [])
    if (!cardId) step = earlier(step, { at, input: { type: 'issue', replacementId: id } });
  for (const leg of session.legs) {
    const at = contactAt(leg);
    if (at !== undefined) step = earlier(step, { at, input: { type: 'contact', legId: leg.id } });
  }
  return step;
}

export function isUnanswered({ commands, contacts }: SessionLeg): boolean {
  return commands.length > 0 && contacts > SENDS_BEFORE_SLOWING;
}

export const isUnissued = ({ cardId, contacts }: Replacement): boolean => !cardId && contacts > 3;

function isStuck(session: Session): boolean {
  return (
    session.legs.some(isUnanswered) ||
    hasLapsed(session) ||
    isForgotten(session) ||
    !!session.replacements?.some(isUnissued)
  );
}

function contactAt(leg: SessionLeg): number | undefined {
  const party = partyFor(leg);
  if (party === 'PROVIDER' || party === 'BUYER') return leg.contactAt;
  // A hold is released at its deadline, and the session has to reopen then.
  return party === 'MERCHANT' ? Math.max(leg.contactAt, leg.summary?.captureBefore ?? 0) : undefined;
}

function conclude(draft: Draft): Decision<SessionShape> {
  draft.session.version++;
  draft.session.updatedAt = draft.now;
  orchestrate(draft);
  return draft.toChange();
}

function takeRequest(
  stored: Session | undefined,
  { merchantId, request, conditions = {} }: Extract<SessionInput, { type: 'request' }>,
  context: Context,
): Decision<SessionShape> {
  const opens = request.type === 'create' || request.type === 'pay';
  const session = stored ?? (opens && merchantId ? newSession(merchantId, request.order, context) : undefined);
  if (!session || (merchantId !== undefined && merchantId !== session.merchantId)) {
    return { type: 'refusal', refusal: NO_SESSION };
  }
  if (stored && opens) return { type: 'refusal', refusal: wrongState(stored.status, 'it cannot be opened again') };

  const draft = new Draft(session, context);
  draft.note('request', request.type);
  if (opens) draft.emit('session.created');
  const refusal =
    changedSince(session, conditions.version) ??
    serve(draft, request) ??
    overRefundLimit(draft.session, conditions.refundLimits);
  return refusal ? { type: 'refusal', refusal } : conclude(draft);
}

function serve(draft: Draft, request: Request): Refusal | undefined {
  const { session } = draft;
  switch (request.type) {
    case 'create':
      return undefined;
    case 'pay':
      return pay(draft, request.cards, request.psp);
    case 'add_gift_card':
      return notCollecting(draft) ?? addGiftCard(draft, request.card);
    case 'set_psp':
      leaveAction(draft, openPsp(session));
      return notCollecting(draft) ?? setPsp(draft, request.psp);
    case 'remove_leg':
      leaveAction(draft, draft.leg(request.legId));
      return notCollecting(draft) ?? removeLeg(draft, request.legId);
    case 'update_amount': {
      const { amount } = request;
      return otherCurrency(amount, session.currency) ?? changeAmount(draft, amount.minorUnits, !!request.buyerAgreed);
    }
    case 'submit':
      return notCollecting(draft) ?? submit(draft);
    case 'confirm_action':
      return confirmAction(draft, request.legId, request.details);
    case 'capture': {
      const { amount } = request;
      return (
        otherCurrency(amount, session.currency) ??
        capture(draft, amount?.minorUnits ?? session.amount, !!request.keepHold)
      );
    }
    case 'reauthorize':
      return reauthorize(draft, request.psp);
    case 'cancel':
      return cancel(draft);
    case 'refund':
      return refund(draft, request);
    case 'retry_leg':
      return retryLeg(draft, request.legId, request.operator);
    case 'resolve_leg':
      return resolveLeg(draft, request.legId, request.resolution);
  }
}

function changeAmount(draft: Draft, amount: number, buyerAgreed: boolean): Refusal | undefined {
  if (!awaitsCapture(draft.session)) return notCollecting(draft) ?? updateAmount(draft, amount);
  const refusal = amount > draft.session.amount ? raise(draft, amount, buyerAgreed) : lower(draft, amount);
  draft.emit('session.updated');
  return refusal;
}

/** A session is past its time from that moment on, whether or not its timer has fired. */
function notCollecting({ session, now }: Draft): Refusal | undefined {
  if (isCollecting(session) && now < session.expiresAt) return undefined;
  return wrongState(isCollecting(session) ? 'EXPIRED' : session.status, 'it must be collecting for this');
}

function takeSnapshot(session: Session, snapshot: LegSnapshot, context: Context): Decision<SessionShape> {
  const known = session.legs.find(({ id }) => id === snapshot.legId);
  if (known?.summary && snapshot.version <= known.summary.version) return NOTHING;
  const draft = new Draft(session, context);
  const leg = draft.leg(snapshot.legId);
  if (!leg || snapshot.lastCommand > leg.issued) return { type: 'refusal', refusal: NO_LEG };
  hear(draft, leg, snapshot);
  return conclude(draft);
}

/** Kafka usually tells first. Asking again as well means that a payment goes on while Kafka is down. */
function contact(session: Session, legId: string, context: Context): Decision<SessionShape> {
  const draft = new Draft(session, context);
  const leg = draft.leg(legId);
  if (!leg) return { type: 'refusal', refusal: NO_LEG };
  const { commands } = leg;
  leg.contacts++;
  const delayMs =
    commands.length > 0
      ? backoff(Math.ceil(leg.contacts / SENDS_BEFORE_SLOWING), CONTACT_LEASE_MS, MINUTE)
      : jitter(backoff(leg.contacts, CONTACT_LEASE_MS, HOUR), legId);
  leg.contactAt = draft.now + delayMs;
  draft.call({ legId, kind: leg.tender.kind, commands });
  return draft.toChange();
}

function newSession(merchantId: string, order: Order, { id, now }: Context): Session {
  return {
    id,
    merchantId,
    orderReference: order.orderReference,
    currency: order.amount.currency,
    captureMode: order.captureMode,
    authorizeFirst: order.authorizeFirst,
    ttlMs: order.ttlMs,
    metadata: order.metadata,
    detailsToken: order.detailsToken,
    createdAt: now,
    updatedAt: now,
    status: 'CREATED',
    amount: order.amount.minorUnits,
    expiresAt: now + order.ttlMs,
    legs: [],
    refunds: [],
    holdsOrder: true,
    version: 0,
    sequence: 0,
  };
}
