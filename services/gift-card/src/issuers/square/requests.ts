/** What is sent to Square's Gift Cards and Gift Card Activities APIs. */
import type { Money } from '@legato/money';
import type { Request, Window } from '@legato/operations/provider';
import type { JsonCall } from '@legato/platform/http-client';
import type { Card } from '../issuer.ts';

export const SQUARE_VERSION = '2025-08-20';

const ACTIVITIES = '/v2/gift-cards/activities';
const PAGE_SIZE = 100;

export function readCall(number: string): JsonCall {
  return { method: 'POST', path: '/v2/gift-cards/from-gan', params: { gan: number } };
}

export function redeemCall(request: Request<Card>, locationId: string): JsonCall {
  return activityCall(request, locationId, {
    type: 'REDEEM',
    redeem_activity_details: { amount_money: toSquare(request.amount), reference_id: request.operationId },
  });
}

export function refundCall(request: Request<Card>, locationId: string, redeemId: string): JsonCall {
  return activityCall(request, locationId, {
    type: 'REFUND',
    refund_activity_details: {
      redeem_activity_id: redeemId,
      amount_money: toSquare(request.amount),
      reference_id: request.operationId,
    },
  });
}

export function listCall(cardId: string, since: number, cursor: string | undefined): JsonCall {
  return pageCall({ gift_card_id: cardId, begin_time: new Date(since).toISOString() }, cursor);
}

/** Square includes both ends of the period. */
export function locationListCall(locationId: string, { from, to }: Window, cursor: string | undefined): JsonCall {
  const period = { begin_time: new Date(from).toISOString(), end_time: new Date(to - 1).toISOString() };
  return pageCall({ location_id: locationId, ...period }, cursor);
}

function pageCall(filter: Readonly<Record<string, string>>, cursor: string | undefined): JsonCall {
  const params = { ...filter, sort_order: 'ASC', limit: PAGE_SIZE, ...(cursor && { cursor }) };
  return { method: 'GET', path: ACTIVITIES, params };
}

function activityCall({ operationId, payment: { tender } }: Request<Card>, locationId: string, what: object): JsonCall {
  const card = tender.reference === undefined ? { gift_card_gan: tender.number } : { gift_card_id: tender.reference };
  return {
    method: 'POST',
    path: ACTIVITIES,
    params: { idempotency_key: operationId, gift_card_activity: { location_id: locationId, ...card, ...what } },
  };
}

function toSquare({ minorUnits, currency }: Money): object {
  return { amount: minorUnits, currency };
}
