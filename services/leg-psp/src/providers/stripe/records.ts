/** What a listed Stripe object shows of money that is held or has moved. */
import type { ProviderRecord } from '@legato/contracts/leg';
import type { Money } from '@legato/money';
import { z } from 'zod';
import { dispute, intent, ownership, refund, type Dispute, type Intent, type Refund } from './objects.ts';
import { disputeState, remainderOf } from './reports.ts';

type Movement = Pick<ProviderRecord, 'kind' | 'state'> & { readonly amount: Money };

const stamps = ownership.extend({
  created: z.int(),
  canceled_at: z.int().nullish(),
  latest_charge: z.object({ created: z.int(), status: z.string() }).nullish(),
});
type Stamps = z.infer<typeof stamps>;

function sighted<Item extends { readonly id: string }>(
  schema: z.ZodType<Item>,
  movementsOf: (item: Item, stamped: Stamps) => Movement[],
): z.ZodType<{ id: string; records: ProviderRecord[] }> {
  return z
    .intersection(
      schema.transform((item) => ({ item })),
      stamps.transform((stamped) => ({ stamped })),
    )
    .transform(({ item, stamped }) => ({
      id: item.id,
      records: movementsOf(item, stamped).map((movement) => record(item.id, stamped, movement)),
    }));
}

function record(id: string, stamped: Stamps, { kind, state, amount }: Movement): ProviderRecord {
  return {
    kind,
    state,
    payment: kind === 'HOLD' || kind === 'CAPTURE' ? id : (stamped.payment_intent ?? ''),
    reference: id,
    legId: stamped.metadata?.legato_leg_id ?? '',
    operationId: stamped.metadata?.legato_operation_id ?? '',
    amount: amount.minorUnits,
    currency: amount.currency,
    // The objects do not say when a capture was made, a refund failed or a dispute closed.
    at: (stamped.canceled_at ?? stamped.latest_charge?.created ?? stamped.created) * 1000,
    // Stripe has an event for each of these changes, a lapsed hold included.
    silent: false,
  };
}

function intentMovements(listed: Intent, { latest_charge }: Stamps): Movement[] {
  const { status, amount, received } = listed;
  const captured: Movement = { kind: 'CAPTURE', state: 'LIVE', amount: received };
  switch (status) {
    case 'succeeded':
      return [captured];
    case 'requires_capture': {
      const stillHeld = remainderOf(listed);
      if (stillHeld === undefined) return [{ kind: 'HOLD', state: 'LIVE', amount }];
      return [captured, { kind: 'HOLD', state: 'LIVE', amount: { ...amount, minorUnits: stillHeld } }];
    }
    case 'canceled':
      return latest_charge?.status === 'succeeded' ? [{ kind: 'HOLD', state: 'UNDONE', amount }] : [];
    case 'requires_payment_method':
    case 'requires_confirmation':
    case 'requires_action':
    case 'processing':
      return [];
  }
}

const REFUND_STATES = {
  succeeded: 'LIVE',
  pending: 'PENDING',
  requires_action: 'PENDING',
  failed: 'UNDONE',
  canceled: 'UNDONE',
} as const;

function refundMovements({ status, amount }: Refund): Movement[] {
  return [{ kind: 'REFUND', state: REFUND_STATES[status], amount }];
}

function disputeMovements(listed: Dispute): Movement[] {
  const state = disputeState(listed);
  return state ? [{ kind: 'CLAWBACK', state: state === 'WON' ? 'UNDONE' : 'LIVE', amount: listed.amount }] : [];
}

export const intentRecords = sighted(intent, intentMovements);
export const refundRecords = sighted(refund, refundMovements);
export const disputeRecords = sighted(dispute, disputeMovements);
