import { type Card, issuerModel, openCards } from '../gift-cards.ts';
import { createKeyStore } from '../idempotency.ts';
import {
  done,
  type IssuerModel,
  type ModelOptions,
  notFound,
  notPossible,
  type Operation,
  type Outcome,
  type Twist,
} from '../model.ts';
import { asObject, asText, ok, replyToInvalid, type WireReply, type WireRequest } from '../wire.ts';
import { addActivity, addStrayRefund, createActivity, type SquareState, unlistRedeem } from './activities.ts';
import { badRequest, missing, rejectField, required } from './errors.ts';
import { listActivities } from './listing.ts';

export interface SquareOptions extends ModelOptions {
  /** 24 hours by default. */
  readonly keyRetentionMs?: number;
  /** The only location that is accepted. By default any is. */
  readonly locationId?: string;
}

const CARDS = '/v2/gift-cards/';
const ACTIVITIES = '/v2/gift-cards/activities';
const FROM_GAN = '/v2/gift-cards/from-gan';
const MAX_KEY_LENGTH = 128;

function operationOf({ method, path, params }: WireRequest): Operation | undefined {
  if (method === 'GET') return path.startsWith(CARDS) ? 'look_up' : undefined;
  if (method !== 'POST') return undefined;
  if (path === FROM_GAN) return 'look_up';
  if (path !== ACTIVITIES) return undefined;
  return asObject(params.gift_card_activity)?.type === 'REFUND' ? 'credit' : 'debit';
}

function showCard(card: Card | undefined): WireReply {
  if (!card) return missing('gift card');
  return ok({
    gift_card: {
      id: card.label.id,
      type: 'DIGITAL',
      gan_source: 'SQUARE',
      state: card.expired ? 'DEACTIVATED' : 'ACTIVE',
      balance_money: { amount: card.balance, currency: card.currency },
      gan: card.number,
      created_at: new Date(card.issuedAt).toISOString(),
    },
  });
}

export function createSquareModel({ idPrefix = '', keyRetentionMs, locationId }: SquareOptions = {}): IssuerModel {
  const cards = openCards();
  const keys = createKeyStore(keyRetentionMs);
  const state: SquareState = { idPrefix, locationId, cards, activities: [], byCard: new Map(), redeems: new Map() };

  function lookUp({ path, params }: WireRequest, now: number): WireReply {
    if (path === FROM_GAN) return showCard(cards.byNumber.get(required(asText(params.gan), 'gan')));
    if (path === ACTIVITIES) return listActivities(state, params, now);
    // Card ids hold a colon, which clients may escape.
    return showCard(cards.byId.get(path.slice(CARDS.length).replace(/%3A/i, ':')));
  }

  function createOnce(request: WireRequest, now: number, twist: Twist | undefined): WireReply {
    const key = required(asText(request.params.idempotency_key), 'idempotency_key');
    if (key.length > MAX_KEY_LENGTH) {
      rejectField('VALUE_TOO_LONG', 'idempotency_key', `A key has at most ${MAX_KEY_LENGTH} characters.`);
    }
    const first = keys.recall(key, request, now);
    if (first === 'changed') return badRequest('IDEMPOTENCY_KEY_REUSED', 'This key belongs to another request.');
    if (first) return first;
    const reply = createActivity(state, request.params, key, now, twist === 'refuse');
    keys.remember(key, request, reply, now);
    return reply;
  }

  function handle(request: WireRequest, now: number, twist?: Twist): WireReply {
    const operation = operationOf(request);
    if (!operation) return missing('endpoint');
    try {
      return operation === 'look_up' ? lookUp(request, now) : createOnce(request, now, twist);
    } catch (error) {
      return replyToInvalid(error);
    }
  }

  function dashboardRefund(payment: string, requested: number | undefined, now: number): Outcome {
    const redeem = state.redeems.get(payment);
    if (!redeem) return notFound('No debit has this reference');
    if (redeem.card.expired) return notPossible('The gift card has expired');
    const left = redeem.amount - redeem.refunded;
    const amount = requested ?? left;
    if (amount <= 0 || amount > left) return notPossible(`This debit has ${left} left to refund`);
    const draft = { card: redeem.card, locationId: redeem.locationId, amount, referenceId: undefined, redeem };
    return done(addActivity(state, draft, undefined, now).id);
  }

  return issuerModel(cards, 'gftc:', idPrefix, {
    operationOf,
    handle,
    dashboardRefund,
    unlist: (payment) => unlistRedeem(state, payment),
    creditWithoutDebit: (card, amount, now) => addStrayRefund(state, card, amount, now).id,
  });
}
