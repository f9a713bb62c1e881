/** Keeps an order that ships later held: a higher hold, a new one, and the reminder before one lapses. */
import { DAY } from '@legato/machine';
import { adjustsHold } from '@legato/money/books';
import { append, resplit, submit, unpayableAt } from './collecting.ts';
import type { Draft } from './draft.ts';
import { awaitsCapture, balancesOn, hasLapsed, isActive, isUnderWay, openPsp, statusOf } from './legs.ts';
import { NOTHING_TO_COVER, type Refusal, TOO_MANY_LEGS, wrongState } from './refusals.ts';
import { MAX_LEGS, type PspTender, type Session, type SessionLeg } from './session.ts';

const WARNING_MS = DAY;
/** An order paid by gift cards alone has no deadline. It is listed as stuck after this long. */
const UNCAPTURED_MS = 3 * DAY;

/** The leg's payment method, if it can be authorized again with no buyer there. */
export function savedTender({ tender, summary }: SessionLeg): PspTender | undefined {
  const token = tender.kind === 'PSP' && (summary?.savedPaymentMethod || (tender.isSaved && tender.token));
  if (!token) return undefined;
  const { customer = '', detailsToken = '', methodType = '' } = tender.checkout ?? {};
  const checkout = {
    customer,
    detailsToken,
    methodType,
    dataToken: '',
    savePaymentMethod: false,
    nativeActions: false,
    takesAtOnce: false,
    offSession: true,
  };
  return { ...tender, token, isSaved: true, returnUrl: '', checkout, fallbacks: [] };
}

export function reauthorize(draft: Draft, offered: PspTender | undefined): Refusal | undefined {
  const { session, now } = draft;
  if (!awaitsCapture(session) && !(hasLapsed(session) && now < session.expiresAt))
    return wrongState(session.status, 'it must wait for a capture, or have lost its hold');
  const held = openPsp(session);
  const last = session.legs.findLast(
    (leg) => leg.tender.kind === 'PSP' && leg.summary?.movements.some(({ kind }) => kind === 'HOLD'),
  );
  const saved = last && savedTender(last);
  const { renewAfter = 0 } = held?.summary?.hold ?? {};
  // A renewal keeps the hold's deadline, so it is of no use near it.
  if (!offered && held && renewAfter > 0 && now < (held.summary?.captureBefore ?? 0) - WARNING_MS)
    return renew(draft, held, renewAfter);

  const tender = offered ?? saved;
  if (!tender) {
    if (awaitsCapture(session) && !held) return NOTHING_TO_COVER;
    return {
      reason: 'NO_SAVED_METHOD',
      message: 'The session has no saved payment method. Ask the buyer for one, and give it as psp.',
    };
  }
  if (session.legs.length >= MAX_LEGS) return TOO_MANY_LEGS;
  if (held) draft.giveUp(held);
  const leg = authorizeRest(draft, tender, offered ? undefined : last);
  return leg.withdrawn ? NOTHING_TO_COVER : submit(draft);
}

function renew(draft: Draft, leg: SessionLeg, renewAfter: number): Refusal | undefined {
  const isRenewing = leg.commands.some(({ action }) => action.$case === 'renew') || isChanging(leg);
  if (isRenewing) return wrongState(draft.session.status, 'its hold is being renewed already');
  if (draft.now < renewAfter) {
    const after = new Date(renewAfter).toISOString();
    return {
      reason: 'REAUTHORIZE_TOO_EARLY',
      message: `${leg.tender.account} renews this hold from ${after}.`,
      metadata: { after },
    };
  }
  draft.command(leg, { $case: 'renew', value: {} });
  draft.emit('session.updated', { legId: leg.id });
  return undefined;
}

/** Adds a leg for what nothing covers. On the method of an earlier leg, it takes no more than the buyer agreed to there. */
export function authorizeRest(draft: Draft, tender: PspTender, earlier: SessionLeg | undefined): SessionLeg {
  const leg = append(draft, tender);
  if (earlier) leg.agreed = (earlier.agreed ?? earlier.amount) - (earlier.captured ?? 0);
  resplit(draft);
  loseCover(draft);
  draft.note('reauthorizing', leg.id);
  draft.emit('session.updated', { legId: leg.id });
  return leg;
}

/** The order is no longer all debited or held, so a capture that was asked for is off. */
export function loseCover({ session, now }: Draft): void {
  if (session.cover?.is === 'whole') session.cover = { is: 'lost', since: now };
  session.capture = undefined;
}

/** The order's amount goes up once the provider has said yes. */
export function raise(draft: Draft, amount: number, buyerAgreed: boolean): Refusal | undefined {
  const { session } = draft;
  const psp = openPsp(session);
  if (!buyerAgreed) return { reason: 'BUYER_MUST_AGREE', message: 'A hold is raised only with buyer_agreed.' };
  const share = (psp?.amount ?? 0) + amount - session.amount;
  const fitsHold = psp && share <= (psp.captured ?? 0) + balancesOn(psp).held;
  if (!psp || !(fitsHold || psp.summary?.hold?.canIncrement)) {
    const message = psp ? `${psp.tender.account} cannot raise this hold.` : 'The session has no hold to raise.';
    return { reason: 'INCREMENT_UNSUPPORTED', message };
  }
  if (isChanging(psp)) return wrongState(session.status, 'its hold is being renewed');
  const refusal = unpayableAt(draft, psp, share);
  if (refusal) return refusal;
  session.raising = { legId: psp.id, amount: share };
  draft.command(psp, { $case: 'raise', value: { amount: share } });
  return undefined;
}

const isChanging = (leg: SessionLeg): boolean => isUnderWay(leg, adjustsHold);

export function finishRaise(draft: Draft): void {
  const { session } = draft;
  const leg = session.raising && draft.leg(session.raising.legId);
  if (!session.raising || !leg?.summary || leg.commands.length > 0 || isChanging(leg)) return;
  const stands =
    isActive(leg) && leg.asked === 'start' && (session.status === 'PROCESSING' || session.status === 'COLLECTING');
  const gain = stands ? Math.min(session.raising.amount, leg.summary.amount) - leg.amount : 0;
  session.raising = undefined;
  if (gain <= 0) return draft.emit('leg.updated', { legId: leg.id, legStatus: statusOf(leg) });
  leg.amount += gain;
  leg.agreed = Math.max(leg.agreed ?? 0, leg.amount);
  session.amount += gain;
  draft.note('raised', draft.money(session.amount));
  draft.emit('session.updated', { legId: leg.id });
}

/** When the merchant should have captured by; 0 where it has nothing to capture. */
function deadlineOf(session: Session): number {
  const { captureMode, status, cover } = session;
  if (captureMode !== 'MANUAL' || !cover || (status !== 'PROCESSING' && status !== 'COLLECTING')) return 0;
  const psp = openPsp(session);
  if (psp) return psp.asked === 'start' && statusOf(psp) === 'HELD' ? (psp.summary?.captureBefore ?? 0) : 0;
  return awaitsCapture(session) ? cover.since + UNCAPTURED_MS + WARNING_MS : 0;
}

export function remindAt(session: Session): number | undefined {
  const deadline = deadlineOf(session);
  return deadline > 0 && deadline !== session.cover?.remindedOf ? deadline - WARNING_MS : undefined;
}

export function remind(draft: Draft): void {
  const { session } = draft;
  const psp = openPsp(session);
  if (session.cover) session.cover = { ...session.cover, remindedOf: deadlineOf(session) };
  draft.note('reminded');
  if (psp) draft.emit('session.hold_expiring', { legId: psp.id, legStatus: statusOf(psp) });
}

/** No leg holds anything, so none would say that the order is waiting. */
export function isForgotten(session: Session): boolean {
  return !openPsp(session) && awaitsCapture(session) && remindAt(session) === undefined;
}
