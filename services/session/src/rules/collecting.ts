/** The requests that shape a session before any money moves. */
import { DAY } from '@legato/machine';
import { sum } from '@legato/money';
import type { Draft } from './draft.ts';
import { noteUnused } from './erasure.ts';
import { activeLegs, hasLapsed, isActive, openLegs, openPsp, partyFor, remaining, uncaptured } from './legs.ts';
import { NO_LEG, NOTHING_TO_COVER, otherCurrency, type Refusal, TOO_MANY_LEGS } from './refusals.ts';
import {
  type GiftCardTender,
  MAX_GIFT_CARDS,
  MAX_LEGS,
  type OfferedCard,
  type PspTender,
  type Session,
  type SessionLeg,
} from './session.ts';
import { isPayable, split } from './split.ts';

/** How long a session that has lost its hold waits for the merchant. */
const LAPSED_TTL_MS = 7 * DAY;

export function pay(draft: Draft, cards: readonly OfferedCard[], psp: PspTender | undefined): Refusal | undefined {
  for (const [index, card] of cards.entries()) {
    const refusal = offerCard(draft, card, `gift_cards[${index}]`);
    if (refusal) return refusal;
  }
  if (psp) append(draft, psp);
  // A tender that turns out not to be needed was never part of the session.
  const unneeded = shareOut(draft.session).flatMap(({ amount, tender }) => (amount === 0 ? [tender] : []));
  noteUnused(draft, unneeded);
  draft.session.legs = draft.session.legs.filter(({ amount }) => amount > 0);
  return submit(draft);
}

export function addGiftCard(draft: Draft, card: OfferedCard): Refusal | undefined {
  return offerCard(draft, card, 'gift_card') ?? admitLast(draft);
}

export function setPsp(draft: Draft, psp: PspTender): Refusal | undefined {
  const { session } = draft;
  if (session.legs.length >= MAX_LEGS) return TOO_MANY_LEGS;
  const old = openPsp(session);
  if (old) draft.giveUp(old);
  const leg = append(draft, psp);
  return admitLast(draft) ?? unpayable(draft, leg);
}

/** A buyer who leaves 3-D Secure or a redirect goes back to choosing. The request that says so withdraws the leg. */
export function leaveAction(draft: Draft, leg: SessionLeg | undefined): void {
  if (draft.session.status === 'PROCESSING' && leg && isActive(leg) && partyFor(leg) === 'BUYER') reopen(draft);
}

export function reopen(draft: Draft): void {
  const { session, now } = draft;
  resplit(draft);
  draft.move('COLLECTING');
  session.expiresAt = now + (hasLapsed(session) ? LAPSED_TTL_MS : session.ttlMs);
}

export function removeLeg(draft: Draft, legId: string): Refusal | undefined {
  const leg = draft.leg(legId);
  if (!leg) return NO_LEG;
  if (!isActive(leg)) return { reason: 'WRONG_STATE', message: 'The leg is no longer part of the payment.' };
  if (uncaptured(leg) === 0) return { reason: 'ALREADY_COMMITTED', message: 'The leg is captured. Refund it instead.' };
  draft.giveUp(leg);
  resplit(draft);
  draft.emit('session.updated', { legId });
  return undefined;
}

export function updateAmount(draft: Draft, amount: number): Refusal | undefined {
  const { session } = draft;
  const debited = sum(activeLegs(session), (leg) => (leg.asked === 'nothing' ? 0 : leg.amount));
  if (amount < debited) {
    const message = `${draft.money(debited)} is already debited. Remove a gift card to go lower.`;
    return { reason: 'AMOUNT_BELOW_DEBITED', message, metadata: { debited: String(debited) } };
  }
  session.amount = amount;
  resplit(draft);
  draft.emit('session.updated');
  return undefined;
}

export function submit(draft: Draft): Refusal | undefined {
  const left = remaining(draft.session);
  if (left > 0) {
    const message = `${draft.money(left)} remains to be covered.`;
    return { reason: 'AMOUNT_NOT_COVERED', message, metadata: { remaining: String(left) } };
  }
  const refusal = openLegs(draft.session)
    .map((leg) => unpayable(draft, leg))
    .findLast(Boolean);
  if (refusal) return refusal;
  const psp = openPsp(draft.session);
  if (psp) psp.agreed ??= psp.amount;
  draft.move('PROCESSING');
  checkCards(draft);
  return undefined;
}

/** A card that was debited earlier may have been refunded at its issuer since, and few issuers say so unasked. */
export function checkCards(draft: Draft): void {
  for (const leg of openLegs(draft.session)) {
    if (leg.tender.kind === 'GIFT_CARD' && leg.asked === 'start') draft.command(leg, { $case: 'check', value: {} });
  }
}

/** Works out the shares again, and drops the legs that are left with none. */
export function resplit(draft: Draft): void {
  for (const leg of shareOut(draft.session)) if (leg.amount === 0) draft.withdraw(leg);
}

/** Shares what is not debited among the legs that have not been started, and returns those. */
function shareOut(session: Session): SessionLeg[] {
  const active = activeLegs(session);
  const open = active.filter(({ asked }) => asked === 'nothing');
  const debited = sum(active, (leg) => (open.includes(leg) ? 0 : leg.amount));
  const limits = limitsOf(
    open,
    active.filter((leg) => !open.includes(leg)),
  );
  const terms = open.map(({ tender }) => (tender.kind === 'PSP' ? tender.terms : undefined)).find(Boolean);
  const { cards, rest } = split(session.amount - debited, limits, terms);
  open.forEach(
    (leg, index) => (leg.amount = leg.tender.kind === 'PSP' ? Math.min(rest, leg.agreed ?? rest) : (cards[index] ?? 0)),
  );
  return open;
}

/** The most that each open leg may pay as a gift card. Under a shared cap, each leaves less for the next. */
function limitsOf(open: readonly SessionLeg[], started: readonly SessionLeg[]): number[] {
  const used = new Map<string, number>();
  const use = ({ tender }: SessionLeg, wanted: number): number => {
    if (tender.kind === 'PSP' || !tender.sharedCap) return wanted;
    const { name, amount } = tender.sharedCap;
    const room = Math.max(0, amount - (used.get(name) ?? 0));
    const share = Math.min(wanted, room - (room % tender.terms.multiple));
    used.set(name, (used.get(name) ?? 0) + share);
    return share;
  };
  for (const leg of started) use(leg, leg.amount);
  return open.map((leg) => use(leg, leg.tender.kind === 'GIFT_CARD' ? leg.tender.limit : 0));
}

function offerCard(draft: Draft, { card, cap, sharedCap: shared }: OfferedCard, field: string): Refusal | undefined {
  const { session } = draft;
  const { account, token, fingerprint, lastFour, balance, currency, minimum, maximum, multiple } = card;
  const cards = activeLegs(session).flatMap(({ tender }) => (tender.kind === 'GIFT_CARD' ? [tender] : []));
  const unusable = (reason: Refusal['reason'], why: string): Refusal => ({
    reason,
    message: `The gift card ending in ${lastFour} ${why}.`,
    metadata: { last_four: lastFour },
  });

  if (cards.length >= MAX_GIFT_CARDS || session.legs.length >= MAX_LEGS) return TOO_MANY_LEGS;
  if (cards.some((other) => other.fingerprint === fingerprint)) {
    return unusable('GIFT_CARD_DUPLICATE', 'is already in this session');
  }
  if (currency !== session.currency)
    return unusable('GIFT_CARD_CURRENCY', `is in ${currency}, not ${session.currency}`);
  if (balance <= 0) return unusable('GIFT_CARD_EMPTY', 'is empty');
  const sharedCap = shared && { name: shared.name, amount: shared.maxAmount.minorUnits };
  if (
    sharedCap &&
    cards.some((other) => other.sharedCap?.name === sharedCap.name && other.sharedCap.amount !== sharedCap.amount)
  ) {
    const message = 'must be the same for every card under that name';
    return { reason: 'INVALID_FIELD', message, metadata: { field: `${field}.shared_cap.max_amount` } };
  }
  const most = Math.min(balance, cap?.minorUnits ?? Infinity, maximum);
  // Less than one step is left as it is, to be refused with its cause.
  const limit = most - (most % multiple) || most;
  append(draft, {
    kind: 'GIFT_CARD',
    account,
    token,
    fingerprint,
    lastFour,
    limit,
    terms: { minimum, maximum, multiple },
    reading: { balance, readAt: draft.now },
    sharedCap,
    replaceIfExpired: card.replaceIfExpired || undefined,
  });
  return (
    otherCurrency(cap, session.currency, `${field}.max_amount`) ??
    otherCurrency(shared?.maxAmount, session.currency, `${field}.shared_cap.max_amount`)
  );
}

export function append(draft: Draft, tender: GiftCardTender | PspTender): SessionLeg {
  const id = draft.newLegId();
  const leg: SessionLeg = {
    id,
    tender,
    amount: 0,
    withdrawn: false,
    asked: 'nothing',
    issued: 0,
    commands: [],
    commandedAt: 0,
    stepsSeen: 0,
    updatedAt: draft.now,
    contactAt: 0,
    contacts: 0,
  };
  draft.session.legs.push(leg);
  draft.note('leg', id, tender.kind, tender.account);
  if (draft.session.status === 'CREATED') draft.move('COLLECTING');
  return leg;
}

/** Gives the leg that was just appended its share, if there is one for it. */
function admitLast(draft: Draft): Refusal | undefined {
  resplit(draft);
  const leg = draft.session.legs.at(-1);
  if (leg?.withdrawn && leg.tender.kind === 'GIFT_CARD' && leg.tender.sharedCap) {
    return {
      ...NOTHING_TO_COVER,
      message: `The gift cards already cover the amount, or the cap ${leg.tender.sharedCap.name}.`,
    };
  }
  if (!leg || leg.withdrawn) return NOTHING_TO_COVER;
  draft.emit('session.updated', { legId: leg.id });
  return undefined;
}

function unpayable(draft: Draft, leg: SessionLeg): Refusal | undefined {
  const { tender } = leg;
  if (tender.kind === 'PSP' && !tender.terms.holds && draft.session.captureMode === 'MANUAL') {
    return {
      reason: 'HOLD_UNSUPPORTED',
      message: `This method at ${tender.account} takes the money at once, so it cannot wait for a capture.`,
    };
  }
  return unpayableAt(draft, leg, leg.amount);
}

export function unpayableAt(draft: Draft, { tender }: SessionLeg, amount: number): Refusal | undefined {
  if (isPayable(amount, tender.terms)) return undefined;
  const { minimum, maximum, multiple } = tender.terms;
  const range = `${draft.money(minimum)} to ${draft.money(maximum)}, in steps of ${draft.money(multiple)}`;
  return {
    reason: 'AMOUNT_NOT_PAYABLE',
    message: `${tender.account} cannot take ${draft.money(amount)}: it takes ${range}.`,
    metadata: { minimum: String(minimum), maximum: String(maximum), multiple: String(multiple) },
  };
}
