/** What a session can tell from its legs. */
import {
  hasEnded,
  isCaptured,
  isUnfinished,
  type LegStatus,
  type OperationSnapshot,
  type Party,
} from '@legato/contracts/leg';
import { sum } from '@legato/money';
import { type Balances, balancesOf } from '@legato/money/balances';
import type { Session, SessionLeg } from './session.ts';

/** A leg's id holds its session's, so either can be found from the other while any service is down. */
export function legIdIn(sessionId: string, uuid: string): string {
  return `leg_${sessionId.slice('ses_'.length)}${uuid.slice(-8)}`;
}

export function sessionIdIn(legId: string): string {
  return `ses_${legId.slice('leg_'.length, -8)}`;
}

const NO_BOOKS = { movements: [], promises: [], operations: [], unbooked: [] };
/** A summary never changes, and a session's view asks for its figures many times. */
const known = new WeakMap<object, Balances>();

export function balancesOn({ summary }: Pick<SessionLeg, 'summary'>): Balances {
  const books = summary ?? NO_BOOKS;
  let balances = known.get(books);
  if (!balances) known.set(books, (balances = balancesOf(books)));
  return balances;
}

export function statusOf(leg: SessionLeg): LegStatus {
  if (leg.summary) return leg.summary.status;
  const dropped = leg.asked === 'undo' && leg.issued === 0;
  if (!dropped) return 'PENDING';
  return leg.tender.kind === 'PSP' ? 'RELEASED' : 'CANCELED';
}

/** Only active legs count in the session's sums. */
export function isActive(leg: SessionLeg): boolean {
  return !leg.withdrawn && !hasEnded(statusOf(leg));
}

export function activeLegs(session: Session): SessionLeg[] {
  return session.legs.filter(isActive);
}

export const uncaptured = ({ amount, captured: part = 0 }: SessionLeg): number => amount - part;

/** The active legs that have something left to capture: the gift cards, and then the PSP. */
export function openLegs(session: Session): SessionLeg[] {
  const open = session.legs.filter((leg) => isActive(leg) && (!leg.captured || uncaptured(leg) > 0));
  return open.sort((a, b) => Number(a.tender.kind === 'PSP') - Number(b.tender.kind === 'PSP'));
}

/** An earlier PSP leg may be active too, with the captures that it made before its hold ended. */
export function openPsp(session: Session): SessionLeg | undefined {
  return openLegs(session).find(({ tender }) => tender.kind === 'PSP');
}

/** What the merchant's captures have come to. Nothing gives it back but a refund. */
export function captureTotal(session: Session): number {
  return hasCompleted(session) ? session.amount : sum(session.legs, (leg) => leg.captured ?? 0);
}

export function remaining(session: Session): number {
  return session.amount - sum(session.legs, (leg) => (isActive(leg) ? leg.amount : 0));
}

export function captured(session: Session): number {
  return sum(session.legs, (leg) => (isActive(leg) && isCaptured(statusOf(leg)) ? leg.amount : (leg.captured ?? 0)));
}

/** True unless the leg is known to have no hold and no authorization under way. */
export function mayHold(leg: SessionLeg): boolean {
  return leg.summary ? leg.summary.mayHold : leg.tender.kind === 'PSP' && leg.issued > 0;
}

/** The PSP has been told to take its share, and that cannot be stopped. From here on, a refund is one after the sale. */
export function isTaking(session: Session): boolean {
  const psp = openPsp(session);
  if (psp?.tender.kind !== 'PSP') return false;
  const isDebiting = psp.asked === 'start' && !psp.tender.terms.holds && statusOf(psp) === 'PENDING';
  return psp.asked === 'capture' || (isDebiting && partyFor(psp) !== 'BUYER');
}

/** Its issuer is being asked whether the debit still stands, or has answered in a way that an operator must judge. */
export function isBeingChecked({ commands, summary }: SessionLeg): boolean {
  return (
    commands.some(({ action }) => action.$case === 'check') ||
    (!!summary && (summary.checking || !!summary.hasUnplacedRefund || summary.unbooked.length > 0))
  );
}

export function isUnderWay({ summary }: SessionLeg, isMeant: (operation: OperationSnapshot) => boolean): boolean {
  return !!summary?.operations.some((one) => isMeant(one) && isUnfinished(one));
}

export function awaitsCapture(session: Session): boolean {
  const { status, captureMode, cover, capture, raising } = session;
  return status === 'PROCESSING' && captureMode === 'MANUAL' && cover?.is === 'whole' && !capture && !raising;
}

/** The order was authorized, and has lost its hold or a gift card. The buyer has left, so the merchant must act. */
export function hasLapsed(session: Session): boolean {
  return session.status === 'COLLECTING' && session.captureMode === 'MANUAL' && session.cover !== undefined;
}

export function isCollecting({ status }: Session): boolean {
  return status === 'CREATED' || status === 'COLLECTING';
}

export function hasCompleted({ status }: Session): boolean {
  return status === 'COMPLETED' || status === 'PARTIALLY_REFUNDED' || status === 'FULLY_REFUNDED';
}

export function partyFor(leg: SessionLeg): Party {
  return leg.commands.length > 0 ? 'PROVIDER' : (leg.summary?.waitingOn ?? 'NOBODY');
}

const BY_URGENCY: readonly Party[] = ['PROVIDER', 'BUYER', 'OPERATOR', 'MERCHANT'];

export function waitingOn(session: Session): Party {
  if (session.replacements?.some(({ cardId }) => !cardId)) return 'PROVIDER';
  const party = BY_URGENCY.find((candidate) => session.legs.some((leg) => partyFor(leg) === candidate));
  return party ?? (isCollecting(session) || awaitsCapture(session) ? 'MERCHANT' : 'NOBODY');
}
