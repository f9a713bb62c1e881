/** Accepts refunds, and spreads them over the legs. */
import { allocate, formatMoney, sum } from '@legato/money';
import type { MovedDebt } from '@legato/money/books';
import type { Draft } from './draft.ts';
import { activeLegs, balancesOn, captureTotal, hasCompleted, isActive } from './legs.ts';
import { NO_LEG, otherCurrency, type Refusal, TOO_MANY_REFUNDS, wrongState } from './refusals.ts';
import {
  MAX_REFUNDS,
  type Refund,
  type RefundSize,
  type Request,
  type Session,
  type SessionLeg,
  type Share,
} from './session.ts';
import { takeInOrder } from './split.ts';

/** What the leg last said that it could refund, less what is not captured, and what it has been asked for since. */
export function refundableOn(session: Session, leg: SessionLeg): number {
  const { id, summary } = leg;
  const captured = hasCompleted(session) ? leg.amount : (leg.captured ?? 0);
  if (!summary || !isActive(leg) || captured === 0) return 0;
  const asked = sum(leg.commands, ({ action }) => (action.$case === 'refund' ? action.value.amount : 0));
  const moving = sum(
    session.legs.flatMap(({ commands }) => commands),
    ({ action }) => (action.$case === 'resolve' && action.value.moveToLegId === id ? action.value.amount : 0),
  );
  const balances = balancesOn(leg);
  return Math.max(0, balances.refundable - asked - moving - (Math.min(summary.amount, balances.taken) - captured));
}

export function refundable(session: Session): number {
  return sum(session.legs, (leg) => refundableOn(session, leg));
}

export function planRefund(session: Session, size: RefundSize): readonly Share[] | Refusal {
  if (captureTotal(session) === 0)
    return wrongState(session.status, 'nothing has been captured that could be refunded');
  if (size.by === 'shares') return checkShares(session, size.shares);

  const most = refundable(session);
  const amount = size.by === 'all' ? most : size.amount.minorUnits;
  const strategy = size.by === 'all' ? 'GIFT_CARDS_FIRST' : size.strategy;
  const refusal = size.by === 'all' ? undefined : otherCurrency(size.amount, session.currency);
  if (refusal) return refusal;
  if (amount > most || amount === 0) return tooLarge(session, session.legs, most);

  const first = strategy === 'PSP_FIRST' ? 'PSP' : 'GIFT_CARD';
  const legs = activeLegs(session).toSorted(
    (a, b) => Number(b.tender.kind === first) - Number(a.tender.kind === first),
  );
  const limits = legs.map((leg) => refundableOn(session, leg));
  const spread = strategy === 'PRO_RATA' ? allocate : takeInOrder;
  const amounts = spread(amount, limits);
  const shares = legs.map(({ id }, index) => ({ legId: id, amount: amounts[index] ?? 0 }));
  const rounded = roundedForPsp(session, shares, spread);
  if ('reason' in rounded) return rounded;
  const misfit = legs.find((leg) =>
    rounded.some(({ legId, amount: share }) => legId === leg.id && share % multipleOf(leg) !== 0),
  );
  return misfit ? inexpressible(session, misfit) : rounded;
}

export function refund(
  draft: Draft,
  { size, reason, destination }: Extract<Request, { type: 'refund' }>,
): Refusal | undefined {
  const shares = planRefund(draft.session, size);
  if ('reason' in shares) return shares;
  // The limit bounds the session's size, and must never trap the buyer's money.
  const leavesSome = sum(shares, ({ amount }) => amount) < refundable(draft.session);
  if (draft.session.refunds.length >= MAX_REFUNDS && leavesSome) return TOO_MANY_REFUNDS;
  accept(draft, { reason, shares, destination });
  return undefined;
}

/** A leg has given up a debt, which another now pays as a refund. What comes back unpaid does not move again by itself. */
export function refundMovedDebt(draft: Draft, from: SessionLeg, { amount, toLegId }: MovedDebt): void {
  const wasAsked = from.commands.some(
    ({ action }) => action.$case === 'resolve' && action.value.moveToLegId === toLegId,
  );
  draft.note('debt_moved', from.id, draft.money(amount), toLegId);
  accept(
    draft,
    { reason: '', shares: [{ legId: toLegId, amount }], movedFrom: from.id },
    wasAsked ? from.id : undefined,
  );
}

function accept(draft: Draft, terms: Omit<Refund, 'id' | 'createdAt'>, restToLegId?: string): void {
  const { session } = draft;
  const { shares, destination } = terms;
  const refundId = draft.newId('ref');
  session.refunds = [...session.refunds, { id: refundId, createdAt: draft.now, ...terms }];
  for (const leg of session.legs) {
    const amount = shares.find(({ legId }) => legId === leg.id)?.amount;
    if (amount) draft.command(leg, { $case: 'refund', value: { refundId, amount, destination, restToLegId } });
  }
  draft.emit('session.updated', { refundId });
}

function checkShares(session: Session, asked: Extract<RefundSize, { by: 'shares' }>['shares']): Share[] | Refusal {
  for (const [index, { legId, amount }] of asked.entries()) {
    const leg = session.legs.find(({ id }) => id === legId);
    if (!leg) return NO_LEG;
    const refusal = otherCurrency(amount, session.currency, `shares[${index}].amount`);
    if (refusal) return refusal;
    const most = refundableOn(session, leg);
    if (amount.minorUnits > most) return tooLarge(session, [leg], most);
    if (amount.minorUnits % multipleOf(leg) !== 0) return inexpressible(session, leg);
  }
  return asked.map(({ legId, amount }) => ({ legId, amount: amount.minorUnits }));
}

/** A PSP's share is rounded to an amount that it can express, and the other legs make up the difference. */
function roundedForPsp(session: Session, shares: readonly Share[], spread: typeof takeInOrder): Share[] | Refusal {
  const shareOn = ({ id }: SessionLeg): number => shares.find(({ legId }) => legId === id)?.amount ?? 0;
  const psp = activeLegs(session).find((leg) => leg.tender.kind === 'PSP' && shareOn(leg) % multipleOf(leg) !== 0);
  if (!psp) return shares.filter(({ amount }) => amount > 0);

  const total = sum(shares, ({ amount }) => amount);
  const others = activeLegs(session).filter((leg) => leg !== psp);
  const limits = others.map((leg) => refundableOn(session, leg));
  const lower = shareOn(psp) - (shareOn(psp) % multipleOf(psp));
  const rounded = [lower, lower + multipleOf(psp)].find(
    (share) => share <= Math.min(total, refundableOn(session, psp)) && total - share <= sum(limits, (limit) => limit),
  );
  if (rounded === undefined) return inexpressible(session, psp);
  const amounts = [...spread(total - rounded, limits), rounded];
  return [...others, psp]
    .map(({ id }, index) => ({ legId: id, amount: amounts[index] ?? 0 }))
    .filter(({ amount }) => amount > 0);
}

function multipleOf({ tender }: SessionLeg): number {
  return tender.terms.multiple;
}

function inexpressible({ currency }: Session, leg: SessionLeg): Refusal {
  const step = formatMoney({ minorUnits: multipleOf(leg), currency });
  return { reason: 'AMOUNT_NOT_PAYABLE', message: `${leg.tender.account} refunds in steps of ${step}.` };
}

function tooLarge({ currency }: Session, legs: readonly SessionLeg[], most: number): Refusal {
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  const lost = sum(legs, (leg) => (isActive(leg) ? balancesOn(leg).clawedBack : 0));
  const why = lost > 0 ? `, as ${money(lost)} is disputed or was taken back` : '';
  return {
    reason: 'REFUND_TOO_LARGE',
    message: `${money(most)} is refundable${why}.`,
    metadata: { refundable: String(most) },
  };
}
