/** Accepts refunds, and spreads them over the legs. */
import { isCaptured } from '@legato/contracts/leg';
import { allocate, formatMoney, sum } from '@legato/money';
import type { Draft } from './draft.ts';
import { activeLegs, balancesOn, hasCompleted, isActive, statusOf } from './legs.ts';
import { NO_LEG, otherCurrency, type Refusal, wrongState } from './refusals.ts';
import { MAX_REFUNDS, type RefundSize, type Session, type SessionLeg, type Share } from './session.ts';
import { takeInOrder } from './split.ts';

/** What the leg last said that it could refund, less what it has been asked for since. */
export function refundableOn(leg: SessionLeg): number {
  const { summary } = leg;
  if (!summary || !isActive(leg) || !isCaptured(statusOf(leg))) return 0;
  const reserved = sum(leg.commands, ({ action }) => (action.$case === 'refund' ? action.value.amount : 0));
  return Math.max(0, balancesOn(leg).refundable - reserved - (summary.amount - leg.amount));
}

export function refundable(session: Session): number {
  return hasCompleted(session) ? sum(session.legs, refundableOn) : 0;
}

export function planRefund(session: Session, size: RefundSize): readonly Share[] | Refusal {
  if (!hasCompleted(session)) return wrongState(session.status, 'only one that has completed can be refunded');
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
  const limits = legs.map(refundableOn);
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

export function refund(draft: Draft, size: RefundSize, reason: string): Refusal | undefined {
  const { session } = draft;
  const shares = planRefund(session, size);
  if ('reason' in shares) return shares;
  if (session.refunds.length >= MAX_REFUNDS) {
    return { reason: 'TOO_MANY_REFUNDS', message: `A session has at most ${MAX_REFUNDS} refunds.` };
  }
  const refundId = draft.newId('ref');
  session.refunds = [...session.refunds, { id: refundId, reason, shares, createdAt: draft.now }];
  for (const leg of session.legs) {
    const amount = shares.find(({ legId }) => legId === leg.id)?.amount;
    if (amount) draft.command(leg, { $case: 'refund', value: { refundId, amount } });
  }
  draft.emit('session.updated', { refundId });
  return undefined;
}

function checkShares(session: Session, asked: Extract<RefundSize, { by: 'shares' }>['shares']): Share[] | Refusal {
  for (const [index, { legId, amount }] of asked.entries()) {
    const leg = session.legs.find(({ id }) => id === legId);
    if (!leg) return NO_LEG;
    const refusal = otherCurrency(amount, session.currency, `shares[${index}].amount`);
    if (refusal) return refusal;
    if (amount.minorUnits > refundableOn(leg)) return tooLarge(session, [leg], refundableOn(leg));
    if (amount.minorUnits % multipleOf(leg) !== 0) return inexpressible(session, leg);
  }
  return asked.map(({ legId, amount }) => ({ legId, amount: amount.minorUnits }));
}

/** A PSP's share is rounded to an amount that it can express, and the gift cards make up the difference. */
function roundedForPsp(session: Session, shares: readonly Share[], spread: typeof takeInOrder): Share[] | Refusal {
  const psp = activeLegs(session).find(({ tender }) => tender.kind === 'PSP');
  const pspShare = shares.find(({ legId }) => legId === psp?.id)?.amount ?? 0;
  if (!psp || pspShare % multipleOf(psp) === 0) return shares.filter(({ amount }) => amount > 0);

  const total = sum(shares, ({ amount }) => amount);
  const cards = activeLegs(session).filter((leg) => leg !== psp);
  const lower = pspShare - (pspShare % multipleOf(psp));
  const rounded = [lower, lower + multipleOf(psp)].find(
    (share) => share <= Math.min(total, refundableOn(psp)) && total - share <= sum(cards, refundableOn),
  );
  if (rounded === undefined) return inexpressible(session, psp);
  const amounts = [...spread(total - rounded, cards.map(refundableOn)), rounded];
  return [...cards, psp]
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
