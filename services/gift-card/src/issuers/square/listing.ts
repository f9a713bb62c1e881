/** Pages through the debits and credits at one location. */
import type { ProviderRecord } from '@legato/contracts/leg';
import type { Listing, Window } from '@legato/operations/provider';
import type { JsonApi } from '@legato/platform/http-client';
import { datedActivityPage, type DatedActivity } from './objects.ts';
import { failureOf, readReply } from './replies.ts';
import { locationListCall } from './requests.ts';

/** A redemption made through Square's Payments API waits, as a hold does, until that payment ends. */
const REDEMPTIONS = {
  COMPLETED: { kind: 'CAPTURE', state: 'LIVE' },
  PENDING: { kind: 'HOLD', state: 'LIVE' },
  CANCELED: { kind: 'HOLD', state: 'UNDONE' },
} as const;

export async function list(api: JsonApi, locationId: string, window: Window, cursor?: string): Promise<Listing> {
  const reply = readReply(await api(locationListCall(locationId, window, cursor)), datedActivityPage);
  if (reply.result !== 'read') return failureOf(reply);
  const records = reply.value.gift_card_activities.flatMap(recordsOf);
  return { result: 'listed', records, cursor: reply.value.cursor || undefined };
}

function recordsOf(listed: DatedActivity): ProviderRecord[] {
  if (listed.type === 'OTHER') return [];
  const details = listed.type === 'REDEEM' ? listed.redeem_activity_details : listed.refund_activity_details;
  const seen = {
    reference: listed.id,
    legId: '',
    operationId: details.reference_id ?? '',
    amount: details.amount_money.minorUnits,
    currency: details.amount_money.currency,
    at: Date.parse(listed.created_at),
    // Legato takes no webhooks from Square.
    silent: true,
  };
  return listed.type === 'REDEEM'
    ? [{ ...seen, ...REDEMPTIONS[listed.redeem_activity_details.status ?? 'COMPLETED'], payment: listed.id }]
    : [{ ...seen, kind: 'REFUND', state: 'LIVE', payment: listed.refund_activity_details.redeem_activity_id ?? '' }];
}
