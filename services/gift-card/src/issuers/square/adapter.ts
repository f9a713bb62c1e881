/** Legato's verbs, in Square's calls. */
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import { invalid } from '@legato/operations/outcomes';
import type {
  Abilities,
  FailureReason,
  LookUpResult,
  Outcome,
  Payment,
  Report,
  Verdict,
} from '@legato/operations/provider';
import type { JsonApi } from '@legato/platform/http-client';
import type { Card, Issuer, Reading } from '../issuer.ts';
import { list } from './listing.ts';
import { activityPage, activityReports, cardReply, redeemReply, refundReply } from './objects.ts';
import { failureOf, readReply, type Reply } from './replies.ts';
import { listCall, readCall, redeemCall, refundCall } from './requests.ts';

const MINUTE_MS = 60_000;

const ABILITIES: Abilities = {
  // A cautious guess, as Square's specification gives none. After it, Legato only looks up.
  keyRetentionMs: 60 * MINUTE_MS,
  // Legato's own margin, for a slow request and a list that lags.
  landingMs: 10 * MINUTE_MS,
  holdMs: 0,
  refundMayFailMs: 0,
  partialCapture: false,
};

/** A look-up starts this long before the payment did, in case Square's clock is behind ours. */
const CLOCK_MARGIN_MS = 15 * MINUTE_MS;
const MAX_PAGES = 20;

const REASONS: ReadonlyMap<string, FailureReason> = new Map([
  ['CARD_EXPIRED', 'card_expired'],
  ['CURRENCY_MISMATCH', 'amount_not_supported'],
  ['GIFT_CARD_AVAILABLE_AMOUNT', 'insufficient_funds'],
  ['REFUND_AMOUNT_INVALID', 'exceeds_refundable'],
]);

export function createSquare(api: JsonApi, locationId: string): Issuer & Required<Pick<Issuer, 'lookUp' | 'list'>> {
  return {
    abilities: ABILITIES,
    limits: (currency) => (isCurrency(currency) ? { minimum: 1, maximum: MAX_MINOR_UNITS, multiple: 1 } : undefined),
    read: ({ number }) => read(api, number),
    async debit(request) {
      const answer = await api(redeemCall(request, locationId));
      return conclude(api, request.payment.tender, readReply(answer, redeemReply));
    },
    async refund(request) {
      const { reference, tender } = request.payment;
      if (reference === undefined) return invalid('provider_refused', 'no_debit');
      const answer = await api(refundCall(request, locationId, reference));
      return conclude(api, tender, readReply(answer, refundReply));
    },
    lookUp: { call: (payment) => lookUp(api, payment) },
    list: (window, cursor) => list(api, locationId, window, cursor),
  };
}

/** Square's cards have no PIN. */
async function read(api: JsonApi, number: string): Promise<Reading> {
  const reply = readReply(await api(readCall(number)), cardReply);
  if (reply.result === 'read') return reply.value;
  const noSuchCard = reply.result === 'rejected' && (reply.code === 'NOT_FOUND' || reply.field === 'gan');
  return noSuchCard ? { result: 'not_found' } : failureOf(reply);
}

async function conclude(api: JsonApi, card: Card, reply: Reply<Verdict>): Promise<Outcome> {
  if (reply.result === 'read') return reply.value;
  if (reply.result !== 'rejected') return reply;
  const { category, code } = reply;
  if (code === 'INSUFFICIENT_FUNDS') return { result: 'refused', reason: 'insufficient_funds', code };

  // Square has no error code for a deactivated or blocked card, so the card itself is asked.
  const reading = await read(api, card.number);
  if (reading.result === 'found' && reading.state !== 'active') {
    return { result: 'refused', reason: reading.state === 'expired' ? 'card_expired' : 'card_blocked', code };
  }
  const reason = REASONS.get(code) ?? 'provider_refused';
  // A request found invalid may never have reached the store of keys, so this says nothing about an earlier send.
  return category === 'INVALID_REQUEST_ERROR' ? invalid(reason, code) : { result: 'refused', reason, code };
}

/** All or nothing, since what a look-up leaves out is taken not to exist. */
async function lookUp(api: JsonApi, { tender, reference, startedAt }: Payment<Card>): Promise<LookUpResult> {
  const cardId = tender.reference ?? (await cardIdOf(api, tender.number));
  if (cardId === undefined) return { result: 'unknown', code: 'no_card_id' };
  const reports: Report[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const reply = readReply(await api(listCall(cardId, startedAt - CLOCK_MARGIN_MS, cursor)), activityPage);
    if (reply.result !== 'read') return failureOf(reply);
    reports.push(...reply.value.gift_card_activities.flatMap((activity) => activityReports(activity, reference)));
    if (!reply.value.cursor) return { result: 'found', reports };
    cursor = reply.value.cursor;
  }
  return { result: 'unknown', code: 'too_many_pages' };
}

async function cardIdOf(api: JsonApi, number: string): Promise<string | undefined> {
  const reading = await read(api, number);
  return reading.result === 'found' ? reading.reference : undefined;
}
