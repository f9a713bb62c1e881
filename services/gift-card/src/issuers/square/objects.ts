/** The few fields that Legato reads of Square's objects, and what they mean. */
import { isCurrency, type Money } from '@legato/money';
import type { Report, Verdict } from '@legato/operations/provider';
import { z } from 'zod';
import type { Reading } from '../issuer.ts';

const id = z.string().min(1);

const money = z
  .object({ amount: z.int().nonnegative(), currency: z.string().refine(isCurrency) })
  .transform(({ amount, currency }): Money => ({ minorUnits: amount, currency }));

const CARD_STATES = {
  ACTIVE: 'active',
  // Square's cards do not expire, but a deactivated one is closed for good, which comes to the same.
  DEACTIVATED: 'expired',
  BLOCKED: 'blocked',
  PENDING: 'blocked',
  NOT_ACTIVE: 'blocked',
} as const;

export const cardReply = z
  .object({
    gift_card: z.object({
      id,
      state: z.enum(['ACTIVE', 'DEACTIVATED', 'BLOCKED', 'PENDING', 'NOT_ACTIVE']),
      balance_money: money,
    }),
  })
  .transform(({ gift_card: card }): Reading => {
    return { result: 'found', state: CARD_STATES[card.state], balance: card.balance_money, reference: card.id };
  });

const details = z.object({ amount_money: money, reference_id: z.string().nullish() });

const redeem = z.object({
  id,
  type: z.literal('REDEEM'),
  redeem_activity_details: details.extend({ status: z.enum(['COMPLETED', 'PENDING', 'CANCELED']).nullish() }),
});

const refund = z.object({
  id,
  type: z.literal('REFUND'),
  refund_activity_details: details.extend({ redeem_activity_id: z.string().nullish() }),
});

/** Loads, blocks and the like. A malformed REDEEM or REFUND must not pass for one, or it would count as not found. */
const other = z
  .object({ type: z.string().refine((type) => type !== 'REDEEM' && type !== 'REFUND') })
  .transform(() => ({ type: 'OTHER' as const }));

const activity = z.union([redeem, refund, other]);

export const redeemReply = z
  .object({ gift_card_activity: redeem })
  .transform((reply) => redeemVerdict(reply.gift_card_activity));

export const refundReply = z
  .object({ gift_card_activity: refund })
  .transform((reply) => refundVerdict(reply.gift_card_activity));

/** Square leaves an empty list out, so only the absence of errors tells "nothing" from a failure. */
export const activityPage = z.object({
  gift_card_activities: z.array(activity).default([]),
  cursor: z.string().nullish(),
  errors: z.tuple([]).nullish(),
});

const dated = { created_at: z.iso.datetime({ offset: true }) };
const datedActivity = z.union([redeem.extend(dated), refund.extend(dated), other]);
export type DatedActivity = z.infer<typeof datedActivity>;

export const datedActivityPage = activityPage.extend({ gift_card_activities: z.array(datedActivity).default([]) });

function redeemVerdict({ id: reference, redeem_activity_details: redeemed }: z.infer<typeof redeem>): Verdict {
  switch (redeemed.status ?? 'COMPLETED') {
    case 'COMPLETED':
      return { result: 'succeeded', reference, amount: redeemed.amount_money };
    case 'PENDING':
      return { result: 'pending', reference, amount: redeemed.amount_money };
    case 'CANCELED':
      return { result: 'refused', reason: 'provider_refused', code: 'CANCELED', reference };
  }
}

function refundVerdict({ id: reference, refund_activity_details: refunded }: z.infer<typeof refund>): Verdict {
  return { result: 'succeeded', reference, amount: refunded.amount_money };
}

/** A card serves many orders. A debit is told by the operation id that it carries, and a refund by its debit. */
export function activityReports(listed: z.infer<typeof activity>, redeemId: string | undefined): Report[] {
  switch (listed.type) {
    case 'REDEEM': {
      const operationId = listed.redeem_activity_details.reference_id;
      return operationId ? [{ about: 'operation', kind: 'DEBIT', operationId, verdict: redeemVerdict(listed) }] : [];
    }
    case 'REFUND': {
      const { redeem_activity_id, reference_id } = listed.refund_activity_details;
      if (redeemId === undefined || redeem_activity_id !== redeemId) return [];
      const operationId = reference_id || undefined;
      return [{ about: 'operation', kind: 'REFUND', operationId, verdict: refundVerdict(listed) }];
    }
    case 'OTHER':
      return [];
  }
}
