import { type Card, type Cards, move } from '../gift-cards.ts';
import { unlist } from '../sorted.ts';
import { asInteger, asObject, asText, InvalidRequest, ok, type Params, type WireReply } from '../wire.ts';
import { badRequest, missing, rejectField, required, squareError } from './errors.ts';

export interface Activity {
  readonly id: string;
  readonly serial: number;
  readonly at: number;
  readonly type: 'REDEEM' | 'REFUND';
  readonly card: Card;
  readonly locationId: string;
  readonly amount: number;
  readonly balanceAfter: number;
  readonly referenceId: string | undefined;
  /** The redemption that a refund undoes. */
  readonly redeem: Pick<Activity, 'id' | 'amount' | 'refunded' | 'forgotten'> | undefined;
  refunded: number;
  forgotten: boolean;
}

export interface SquareState {
  readonly idPrefix: string;
  /** The seller's only location, or undefined to accept any. */
  readonly locationId: string | undefined;
  readonly cards: Cards;
  /** Oldest first, as are the lists in `byCard`, which alone keep what is forgotten. */
  readonly activities: Activity[];
  readonly byCard: Map<string, Activity[]>;
  readonly redeems: Map<string, Activity>;
}

type Draft = Pick<Activity, 'card' | 'locationId' | 'amount' | 'referenceId' | 'redeem'>;

export function createActivity(
  state: SquareState,
  params: Params,
  key: string,
  now: number,
  refuse: boolean,
): WireReply {
  const { draft, currency } = readDraft(state, required(asObject(params.gift_card_activity), 'gift_card_activity'));
  const { card, amount, redeem } = draft;
  if (card.expired) return badRequest('BAD_REQUEST', 'The gift card is deactivated.');
  if (currency !== card.currency) return badRequest('CURRENCY_MISMATCH', `The gift card is in ${card.currency}.`);
  if (!redeem && (refuse || amount > card.balance)) {
    return squareError(400, 'PAYMENT_METHOD_ERROR', 'INSUFFICIENT_FUNDS', 'The balance does not cover this amount.');
  }
  if (refuse) return badRequest('BAD_REQUEST', 'The gift card cannot take this refund.');
  if (redeem && amount > redeem.amount - redeem.refunded) {
    return squareError(400, 'REFUND_ERROR', 'REFUND_AMOUNT_INVALID', 'Refunds would exceed their redemption.');
  }
  return ok({ gift_card_activity: showActivity(addActivity(state, draft, key, now)) });
}

function readDraft(state: SquareState, activity: Params): { draft: Draft; currency: string } {
  const { type } = activity;
  if (type !== 'REDEEM' && type !== 'REFUND') {
    rejectField('INVALID_VALUE', 'type', 'The sandbox supports REDEEM and REFUND.');
  }
  const locationId = required(asText(activity.location_id), 'location_id');
  if (locationId !== (state.locationId ?? locationId)) throw new InvalidRequest(missing('location'));

  const field = type === 'REDEEM' ? 'redeem_activity_details' : 'refund_activity_details';
  const details = required(asObject(activity[field]), field);
  const money = required(asObject(details.amount_money), 'amount_money');
  const amount = required(asInteger(money.amount), 'amount_money.amount');
  const currency = required(asText(money.currency), 'amount_money.currency');
  if (amount <= 0) rejectField('VALUE_TOO_LOW', 'amount_money.amount', 'The amount must be positive.');

  const gan = asText(activity.gift_card_gan);
  const card = gan
    ? state.cards.byNumber.get(gan)
    : state.cards.byId.get(required(asText(activity.gift_card_id), 'gift_card_id'));
  if (!card) throw new InvalidRequest(missing('gift card'));

  let redeem: Activity | undefined;
  if (type === 'REFUND') {
    redeem = state.redeems.get(required(asText(details.redeem_activity_id), 'redeem_activity_id'));
    if (redeem?.card !== card) throw new InvalidRequest(missing('redemption on this gift card'));
  }
  return { draft: { card, locationId, amount, referenceId: asText(details.reference_id), redeem }, currency };
}

export function addActivity(state: SquareState, draft: Draft, key: string | undefined, now: number): Activity {
  const { card, locationId, amount, referenceId, redeem } = draft;
  const { entries } = state.cards.books;
  const serial = entries.length + 1;
  const id = `gcact_${state.idPrefix}${serial}`;
  // Listings search by time, so it must not run backwards.
  const at = Math.max(now, entries.at(-1)?.at ?? now);
  const metadata = referenceId === undefined ? undefined : { reference_id: referenceId };
  const kind = redeem ? 'refund' : 'debit';
  move(state.cards, card, { at, kind, payment: redeem?.id ?? id, reference: id, amount, key, metadata });

  const activity: Activity = {
    id,
    serial,
    at,
    type: redeem ? 'REFUND' : 'REDEEM',
    card,
    locationId,
    amount,
    balanceAfter: card.balance,
    referenceId,
    redeem,
    refunded: 0,
    forgotten: false,
  };
  if (redeem) redeem.refunded += amount;
  else state.redeems.set(id, activity);
  if (!redeem?.forgotten) state.activities.push(activity);
  const ofCard = state.byCard.get(card.label.id);
  if (ofCard) ofCard.push(activity);
  else state.byCard.set(card.label.id, [activity]);
  return activity;
}

export function addStrayRefund(state: SquareState, card: Card, amount: number, now: number): Activity {
  const id = `gcact_${state.idPrefix}X${state.cards.books.entries.length + 1}`;
  const redeem = { id, amount, refunded: 0, forgotten: false };
  const locationId = state.locationId ?? state.activities.at(-1)?.locationId ?? 'UNKNOWN';
  return addActivity(state, { card, locationId, amount, referenceId: undefined, redeem }, undefined, now);
}

export function unlistRedeem(state: SquareState, id: string): boolean {
  const redeem = state.redeems.get(id);
  if (!redeem) return false;
  redeem.forgotten = true;
  for (const activity of state.byCard.get(redeem.card.label.id) ?? []) {
    if (activity === redeem || activity.redeem === redeem) unlist(state.activities, activity);
  }
  return true;
}

export function showActivity(activity: Activity): Params {
  const { card, redeem } = activity;
  const shown: Record<string, unknown> = {
    id: activity.id,
    type: activity.type,
    location_id: activity.locationId,
    created_at: new Date(activity.at).toISOString(),
    gift_card_id: card.label.id,
    gift_card_gan: card.number,
    gift_card_balance_money: { amount: activity.balanceAfter, currency: card.currency },
  };
  const amount_money = { amount: activity.amount, currency: card.currency };
  const reference_id = activity.referenceId;
  if (redeem) shown.refund_activity_details = { redeem_activity_id: redeem.id, amount_money, reference_id };
  else shown.redeem_activity_details = { amount_money, reference_id, status: 'COMPLETED' };
  return shown;
}
