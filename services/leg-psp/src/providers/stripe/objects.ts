/** The few fields that Legato reads of Stripe's objects. Amounts come out as Money, or the object is unreadable. */
import { type Money, sum } from '@legato/money';
import { z } from 'zod';
import { fromStripe } from './amounts.ts';
import { methodOf } from './methods.ts';

const id = z.string().min(1);
const units = z.int().nonnegative();

/** Codes reach logs and events, so whatever does not look like one is dropped. */
const code = z
  .string()
  .regex(/^[a-z_]{1,64}$/)
  .optional()
  .catch(undefined);

function money(amount: number | undefined, currency: string, context: z.RefinementCtx): Money {
  const exact = amount === undefined ? undefined : fromStripe(amount, currency);
  if (exact) return exact;
  context.addIssue({ code: 'custom', message: 'an amount is missing, or cannot be converted exactly' });
  return z.NEVER;
}

export const stripeError = z.object({
  type: code,
  code,
  decline_code: code,
  param: z.string().nullish(),
  message: z.string().nullish(),
});
export type StripeError = z.infer<typeof stripeError>;

/** What ties an object to a leg. */
export const ownership = z.object({
  payment_intent: id.nullish(),
  charge: id.nullish(),
  metadata: z.object({ legato_leg_id: id.optional(), legato_operation_id: id.optional() }).nullish(),
});

/** What a token stands for. */
export interface Instrument {
  readonly type: string;
  readonly customer?: string | undefined;
  readonly isUsed?: boolean;
  readonly expiresAt?: number | undefined;
}

export const paymentMethod = z
  .object({ type: z.string(), customer: id.nullish() })
  .transform((raw): Instrument => ({ type: raw.type, customer: raw.customer ?? undefined }));

export const confirmationToken = z
  .object({
    payment_method_preview: paymentMethod,
    expires_at: z.int().nullish(),
    payment_intent: id.nullish(),
    setup_intent: id.nullish(),
  })
  .transform((raw): Instrument => ({
    ...raw.payment_method_preview,
    isUsed: Boolean(raw.payment_intent ?? raw.setup_intent),
    expiresAt: raw.expires_at ? raw.expires_at * 1000 : undefined,
  }));

export const customer = z.object({ id, deleted: z.boolean().optional() });

const feature = z.object({ status: z.string() }).nullish();
const card = z.object({ capture_before: z.int().nullish(), multicapture: feature, incremental_authorization: feature });

const expandedCharge = z.object({
  id: id.optional(),
  disputed: z.boolean().optional(),
  payment_method_details: z.object({ card: card.nullish() }).nullish(),
});

export const intent = z
  .object({
    id,
    status: z.enum([
      'requires_payment_method',
      'requires_confirmation',
      'requires_action',
      'processing',
      'requires_capture',
      'succeeded',
      'canceled',
    ]),
    currency: z.string(),
    amount: units,
    amount_received: units.optional(),
    client_secret: z.string().nullish(),
    payment_method: id.nullish(),
    metadata: z
      .object({
        legato_method: z.string().optional(),
        legato_saves_method: z.string().optional(),
        legato_captures_later: z.string().optional(),
      })
      .nullish(),
    last_payment_error: stripeError.nullish(),
    next_action: z.object({ redirect_to_url: z.object({ url: z.string().nullish() }).nullish() }).nullish(),
    latest_charge: z.union([expandedCharge, id]).nullish(),
  })
  .transform((raw, context) => ({
    id: raw.id,
    status: raw.status,
    amount: money(raw.amount, raw.currency, context),
    received: money(
      raw.status === 'succeeded' ? raw.amount_received : (raw.amount_received ?? 0),
      raw.currency,
      context,
    ),
    lastError: raw.last_payment_error ?? undefined,
    actionUrl: raw.next_action?.redirect_to_url?.url ?? undefined,
    clientSecret: raw.client_secret ?? undefined,
    method: methodOf(raw.metadata?.legato_method),
    savedMethod: (raw.metadata?.legato_saves_method && raw.payment_method) || undefined,
    capturesLater: raw.metadata?.legato_captures_later !== undefined,
    chargeId: typeof raw.latest_charge === 'string' ? raw.latest_charge : raw.latest_charge?.id,
    charge: typeof raw.latest_charge === 'string' ? undefined : (raw.latest_charge ?? undefined),
  }));
export type Intent = z.infer<typeof intent>;

export const refund = z
  .object({
    id,
    status: z.enum(['pending', 'requires_action', 'succeeded', 'failed', 'canceled']),
    currency: z.string(),
    amount: units,
    failure_reason: code,
    balance_transaction: id.nullish(),
    metadata: ownership.shape.metadata,
  })
  .transform((raw, context) => ({
    id: raw.id,
    status: raw.status,
    amount: money(raw.amount, raw.currency, context),
    failureReason: raw.failure_reason,
    transaction: raw.balance_transaction,
    operationId: raw.metadata?.legato_operation_id,
  }));
export type Refund = z.infer<typeof refund>;

export const dispute = z
  .object({
    id,
    status: z.string(),
    currency: z.string(),
    amount: units,
    balance_transactions: z.array(z.object({ id: id.optional(), amount: z.int(), source: id.nullish() })).default([]),
  })
  .transform((raw, context) => ({
    id: raw.id,
    status: raw.status,
    amount: money(raw.amount, raw.currency, context),
    isWithdrawn: sum(raw.balance_transactions, ({ amount }) => amount) < 0,
    transactions: raw.balance_transactions,
  }));
export type Dispute = z.infer<typeof dispute>;

export const charge = z
  .object({ id: id.optional(), captured: z.boolean(), currency: z.string(), amount_refunded: units })
  .transform((raw, context) => ({
    id: raw.id,
    captured: raw.captured,
    refunded: money(raw.amount_refunded, raw.currency, context),
  }));
export type Charge = z.infer<typeof charge>;

export interface Page<Item> {
  readonly data: readonly Item[];
  readonly has_more: boolean;
}

export const refundPage = z.object({ data: z.array(refund), has_more: z.boolean() });
export const disputePage = z.object({ data: z.array(dispute), has_more: z.boolean() });
