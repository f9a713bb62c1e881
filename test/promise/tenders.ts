/** The rules about money. Each judges one tender on its provider's books, against what callers were told. */
import type { Leg, Session } from '@legato/contracts/session';
import type { EntryKind } from '@legato/sandbox/models';
import {
  bare,
  type BookEntry,
  hasOtherAmount,
  isOver,
  isPaid,
  type OrderEvidence,
  tenderOf,
  type Told,
  total,
  units,
} from './evidence.ts';

export interface Tender {
  readonly session: Session;
  readonly leg: Leg;
  readonly entries: readonly BookEntry[];
  /** What the merchant was told that this tender pays of the order: 0 unless the order was paid with it. */
  readonly share: number;
  /** The refunds of it that the merchant was promised. */
  readonly promised: number;
  readonly held: number;
  readonly taken: number;
  /** Refunds that have not failed: those that Legato sent, and those made at the provider. */
  readonly sent: number;
  readonly madeElsewhere: number;
  readonly disputed: number;
}

export type TenderRule = (tender: Tender, evidence: OrderEvidence) => string | undefined;

const totalOf = (entries: readonly BookEntry[], ...kinds: EntryKind[]): number =>
  total(entries, ({ kind, amount }) => (kinds.includes(kind) ? amount : 0));

const isPart = ({ withdrawn, status }: Leg): boolean => !withdrawn && /CAPTURED|REFUND/.test(status);

/** The merchant is told what the PSP pays in all. How that falls on its legs shows on their books. */
function shareOf(told: Told, session: Session, leg: Leg): number {
  if (!isPaid(session) || !isPart(leg)) return 0;
  if (hasOtherAmount(told, session)) return units(leg.amount);
  const others = session.legs.filter((other) => other !== leg && isPart(other) && tenderOf(other) === tenderOf(leg));
  return (told.splits.get(session.id)?.shares.get(tenderOf(leg)) ?? 0) - total(others, ({ amount }) => units(amount));
}

/** What debts that have moved add to a leg's refunds, or take from them. */
function movedTo({ refunds }: Session, { id }: Leg): number {
  return total(refunds, ({ movedFromLegId: from, shares }) =>
    total(
      from ? shares : [],
      ({ legId, acceptedAmount }) => units(acceptedAmount) * (Number(legId === id) - Number(from === id)),
    ),
  );
}

export function tendersOf({ sessions, entries, told }: OrderEvidence): Tender[] {
  return sessions.flatMap(({ session }) =>
    session.legs.map((leg) => {
      const keys = new Set(leg.operations.map(({ id }) => bare(id)));
      const there = entries.filter(({ provider }) => provider === leg.provider);
      const payments = new Set(there.filter(({ key }) => keys.has(bare(key ?? ''))).map(({ payment }) => payment));
      const own = there.filter(({ payment }) => payments.has(payment) || payment === leg.providerReference);
      const foreign = new Set(
        own.filter(({ kind, key }) => kind === 'refund' && key === undefined).map(({ reference }) => reference),
      );
      const net = (some: BookEntry[]): number => totalOf(some, 'refund') - totalOf(some, 'refund_failed');
      return {
        session,
        leg,
        entries: own,
        share: shareOf(told, session, leg),
        promised: total(told.refunds.values(), ({ shares }) => shares.get(leg.id) ?? 0) + movedTo(session, leg),
        held: totalOf(own, 'hold', 'increment') - totalOf(own, 'capture', 'release'),
        taken: totalOf(own, 'capture', 'debit'),
        sent: net(own.filter(({ reference }) => !foreign.has(reference))),
        madeElsewhere: net(own.filter(({ reference }) => foreign.has(reference))),
        disputed: totalOf(own, 'dispute') - totalOf(own, 'dispute_won'),
      };
    }),
  );
}

/** The shares add up to the order, and no money lies outside the legs. */
export function orderIsCovered(evidence: OrderEvidence, tenders: readonly Tender[]): string | undefined {
  const { sessions, entries, told } = evidence;
  const foreign = entries.find(({ currency }) => currency !== told.currency);
  if (foreign) return `${foreign.reference} is in ${foreign.currency}`;
  const stray = entries.find((entry) => !tenders.some((tender) => tender.entries.includes(entry)));
  if (stray) return `the ${stray.kind} of ${stray.amount} on ${stray.payment} belongs to no leg`;
  for (const { session } of sessions) {
    const paid = total(tenders, (tender) => (tender.session === session ? tender.share : 0));
    const amount = hasOtherAmount(told, session) ? units(session.amount) : told.amounts.get(session.id);
    const asked = isPaid(session) ? amount : 0;
    const shipped = told.shipped.get(session.id) ?? 0;
    if (isOver(session) && paid < shipped) return `${session.id} was captured for ${shipped}, but pays ${paid}`;
    if (paid !== asked) return `${session.id} is ${session.status} with shares of ${paid}, for ${asked}`;
  }
  return undefined;
}

/** A paid order has each share, and a card that was given back before the merchant went ahead does not count. */
export const paidInFull: TenderRule = ({ session, leg, entries, share, taken }, { told, unaskable }) => {
  if (taken < share) return `it pays ${share}, but the provider took ${taken}`;
  if (share === 0 || leg.kind === 'LEG_KIND_PSP' || unaskable?.has(leg.id)) return undefined;
  const askedAt = told.splits.get(session.id)?.askedAt ?? 0;
  const earlier = entries.filter(({ at, key }) => at < askedAt && key === undefined);
  const left = taken - totalOf(earlier, 'refund');
  return left < share ? `it pays ${share}, but only ${left} was left of it` : undefined;
};

/** What has to go back: all that was taken beyond the share, and the refunds. */
const toGoBack = ({ taken, share, promised }: Tender): number => Math.min(taken, taken - share + promised);

/** What the merchant had been shown to have gone back some other way, and so promised the refunds on top of. */
function backBefore({ leg, entries, disputed }: Tender, { told }: OrderEvidence): number {
  const shown = told.shownBefore.get(leg.id) ?? [];
  const stands = ({ kind, key, reference }: BookEntry): boolean =>
    kind === 'refund' &&
    !key &&
    shown.some((one) => one.providerReference === reference) &&
    entries.findLast((one) => one.reference === reference)?.kind === 'refund';
  return (
    totalOf(entries.filter(stands), 'refund') +
    (shown.some(({ kind }) => kind === 'MOVEMENT_KIND_DISPUTE') ? disputed : 0)
  );
}

export const nothingLost: TenderRule = (tender, evidence) => {
  const { session, leg, held, taken, promised, sent, madeElsewhere, disputed } = tender;
  // While Legato says that it does not know, the money may be anywhere. `comesToRest` checks that someone was told.
  if (!isOver(session)) return undefined;
  const doubt = units(leg.inDoubt);
  if (held > units(leg.stillHeld) + doubt) return `${held} is held, and Legato shows ${units(leg.stillHeld)}`;
  const back = sent + madeElsewhere + disputed + units(leg.settledOutside);
  const due = Math.max(toGoBack(tender), Math.min(taken, backBefore(tender, evidence) + promised));
  const missing = due - back - units(leg.owedToBuyer) - doubt;
  return missing > 0 ? `${missing} has neither gone back, nor is it owed or in doubt` : undefined;
};

const byNewCard = ({ movements }: Leg): number =>
  total(movements, ({ providerReference, amount }) => (providerReference === 'new_gift_card' ? units(amount) : 0));

export function cardsAreIssued({ replaced = 0 }: OrderEvidence, tenders: readonly Tender[]): string | undefined {
  const booked = total(tenders, ({ leg }) => byNewCard(leg));
  return booked === replaced ? undefined : `${booked} is booked as paid with new cards, which hold ${replaced}`;
}

/** Giving back what was captured too often is no cure: the buyer was charged for it. */
export function capturedAsAsked({ sessions, told }: OrderEvidence, tenders: readonly Tender[]): string | undefined {
  for (const { session } of sessions) {
    const entries = tenders.flatMap((tender) => (tender.session === session ? tender.entries : []));
    const made = entries.filter(({ kind, key }) => kind === 'capture' && key !== undefined).length;
    const asked =
      session.captureMode === 'CAPTURE_MODE_MANUAL' ? (told.captures.get(session.id) ?? 0) : session.legs.length;
    if (made > asked) return `${session.id} made ${made} captures, for ${asked} that were asked`;
  }
  return undefined;
}

export const nothingPaidTwice: TenderRule = (tender, { told, replaceable }) => {
  const { session, leg, entries, taken, sent, madeElsewhere, disputed } = tender;
  const [owed, outside] = [units(leg.owedToBuyer), units(leg.settledOutside)];
  if (sent + madeElsewhere > taken) return `${sent + madeElsewhere} was refunded, of ${taken}`;
  const unasked = replaceable?.has(leg.id) ? byNewCard(leg) : 0;
  if (outside - unasked > (told.paidOutside.get(leg.id) ?? 0))
    return `no operator said that ${outside} was paid outside`;
  if (!isOver(session)) return undefined;
  // A refund from the provider's dashboard that fails is owed too.
  const failedElsewhere =
    total(entries, ({ kind, key, amount }) => (kind === 'refund' && !key ? amount : 0)) - madeElsewhere;
  const most = toGoBack(tender) + failedElsewhere;
  if (sent + outside + owed > most) return `${sent} was sent, ${outside} paid outside and ${owed} is owed, of ${most}`;
  const left = Math.max(0, taken - sent - madeElsewhere - disputed - outside);
  return owed > left ? `${owed} is owed, but the buyer lacks only ${left}` : undefined;
};

/** Once nothing is in doubt, Legato's movements and figures are the provider's. */
export const showsTheBooks: TenderRule = ({ session, leg, taken, sent, madeElsewhere, disputed }) => {
  if (
    !isOver(session) ||
    leg.operations.some(({ needsOperator, status }) => needsOperator || /UNKNOWN|PENDING/.test(status)) ||
    leg.unbookedReports.length > 0
  )
    return undefined;
  if (units(leg.clawedBack) !== disputed) return `${disputed} is disputed, and Legato shows ${units(leg.clawedBack)}`;
  const back = sent + madeElsewhere + units(leg.settledOutside);
  if (units(leg.refunded) > back) return `${back} has gone back, and Legato shows ${units(leg.refunded)} as refunded`;
  const kept = total(
    leg.movements,
    ({ from, to, amount }) => units(amount) * (Number(to === 'CUSTODY_MERCHANT') - Number(from === 'CUSTODY_MERCHANT')),
  );
  const actual = taken - sent - madeElsewhere - disputed;
  return kept === actual ? undefined : `the merchant has ${actual}, and the movements come to ${kept}`;
};
