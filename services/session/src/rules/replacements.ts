/** Money that goes back as a new gift card. The legs book it first, so a card is issued only for a debt that is settled. */
import { backoff, MINUTE, SECOND } from '@legato/machine';
import { sum } from '@legato/money';
import { NEW_CARD } from '@legato/money/books';
import type { Draft } from './draft.ts';
import { balancesOn } from './legs.ts';
import { resolveLeg } from './repairs.ts';
import type { Replacement, Session, SessionLeg } from './session.ts';

const ISSUE_LEASE_MS = 4 * SECOND;

export const amountOf = ({ shares }: Replacement): number => sum(shares, ({ amount }) => amount);

export function replacementsOf({ replacements = [] }: Session, { id }: SessionLeg): Replacement[] {
  return replacements.filter(({ shares }) => shares.some(({ legId }) => legId === id));
}

function unissuedOn(session: Session, leg: SessionLeg): number {
  const booked = sum(leg.summary?.movements ?? [], ({ kind, reference, amount }) =>
    kind === 'PAID_OUTSIDE' && reference === NEW_CARD ? amount : 0,
  );
  const shares = booked > 0 ? replacementsOf(session, leg).flatMap((one) => one.shares) : [];
  return booked - sum(shares, ({ legId, amount }) => (legId === leg.id ? amount : 0));
}

export function startReplacements(draft: Draft): void {
  const { session, now } = draft;
  for (const leg of session.legs.filter(owesExpiredCard))
    resolveLeg(draft, leg.id, { operator: 'Legato', note: 'The card has expired', replaceCard: true });

  const shares = session.legs
    .map((leg) => ({ legId: leg.id, amount: unissuedOn(session, leg) }))
    .filter(({ amount }) => amount > 0);
  // A refund over several legs goes to one card.
  const isGathering = session.legs.some(({ commands }) =>
    commands.some(({ action }) => action.$case === 'refund' && action.value.destination === 'NEW_GIFT_CARD'),
  );
  if (shares.length === 0 || isGathering) return;
  const replacement = { id: draft.newId('rpl'), shares, createdAt: now, contactAt: now, contacts: 0 };
  session.replacements = [...(session.replacements ?? []), replacement];
  draft.note('replacement', replacement.id, draft.money(amountOf(replacement)));
}

/** Only a refusal counts: after a time-out the old card may have been credited. */
function owesExpiredCard(leg: SessionLeg): boolean {
  if (leg.tender.kind !== 'GIFT_CARD' || !leg.tender.replaceIfExpired || leg.commands.length > 0) return false;
  const { owed, questions, promises } = balancesOn(leg);
  const isExplained = promises.every(
    ({ status, attempt }) =>
      status !== 'FAILED' || (attempt?.phase.is === 'REFUSED' && attempt.phase.reason === 'card_expired'),
  );
  return owed > 0 && questions.length === 0 && isExplained;
}

function change({ session }: Draft, before: Replacement, changes: Partial<Replacement>): void {
  session.replacements = (session.replacements ?? []).map((one) => (one === before ? { ...one, ...changes } : one));
}

/** Asks for the card, under the same key, until it is there. */
export function issue(draft: Draft, replacement: Replacement): void {
  const contacts = replacement.contacts + 1;
  change(draft, replacement, { contacts, contactAt: draft.now + backoff(contacts, ISSUE_LEASE_MS, 10 * MINUTE) });
  draft.call(replacement);
}

export function issued(draft: Draft, replacement: Replacement, cardId: string): void {
  change(draft, replacement, { cardId });
  draft.note('issued', replacement.id, cardId);
  draft.emit('session.replacement_issued', { legId: replacement.shares[0]?.legId ?? '', cardId });
}
