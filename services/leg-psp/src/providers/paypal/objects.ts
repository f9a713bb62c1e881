/** What Legato reads of PayPal's objects. */
import { z } from 'zod';
import { money } from './amounts.ts';

const MARK = 'legato.';

/** PayPal copies an order's `custom_id` to its payments, events and reports. The mark tells ours from others'. */
export const customIdOf = (legId: string): string => MARK + legId;

export function legIdOf(customId: string | undefined): string | undefined {
  return customId?.startsWith(MARK) ? customId.slice(MARK.length) : undefined;
}

export const id = z.string().min(1);
export const time = z
  .string()
  .transform((text) => Date.parse(text))
  .pipe(z.number());
const details = z.object({ reason: z.string().optional() }).optional();

const authorization = z.object({
  id,
  status: z.enum(['CREATED', 'PENDING', 'DENIED', 'CAPTURED', 'PARTIALLY_CAPTURED', 'VOIDED', 'EXPIRED']),
  amount: money,
  expiration_time: time.optional(),
});
export type Authorization = z.infer<typeof authorization>;

export const capture = z.object({
  id,
  status: z.enum(['COMPLETED', 'PENDING', 'DECLINED', 'FAILED', 'PARTIALLY_REFUNDED', 'REFUNDED']),
  amount: money,
});
export type Capture = z.infer<typeof capture>;

export const refund = z.object({
  id,
  status: z.enum(['COMPLETED', 'PENDING', 'FAILED', 'CANCELLED']),
  status_details: details,
  amount: money,
  /** A refund that was given none has the order's. */
  invoice_id: z.string().optional(),
  note_to_payer: z.string().optional(),
});
export type Refund = z.infer<typeof refund>;

const payments = z.object({
  authorizations: z.array(authorization).default([]),
  captures: z.array(capture).default([]),
  refunds: z.array(refund).default([]),
});

export const order = z
  .object({
    id,
    status: z.enum(['CREATED', 'SAVED', 'APPROVED', 'PAYER_ACTION_REQUIRED', 'COMPLETED', 'VOIDED']),
    purchase_units: z.tuple([z.object({ invoice_id: z.string().optional(), payments: payments.prefault({}) })]),
    links: z.array(z.object({ rel: z.string(), href: z.string() })).default([]),
  })
  .transform(({ id: orderId, status, links, purchase_units: [{ invoice_id: invoiceId, payments: made }] }) => ({
    id: orderId,
    status,
    invoiceId,
    actionUrl: links.find(({ rel }) => rel === 'payer-action' || rel === 'approve')?.href,
    authorization: made.authorizations.at(-1),
    // One that failed matters only while there is no other.
    capture: made.captures.find((one) => !hasFailed(one)) ?? made.captures.at(-1),
    refunds: made.refunds,
  }))
  // Reading it as "nothing was authorized" would lose a hold.
  .refine((read) => read.status !== 'COMPLETED' || read.authorization !== undefined);
export type Order = z.infer<typeof order>;

export function hasFailed({ status }: Capture): boolean {
  return status === 'DECLINED' || status === 'FAILED';
}

export const dispute = z.object({
  dispute_id: id,
  status: z.string(),
  dispute_amount: money,
  update_time: time.optional(),
  dispute_outcome: z
    .object({
      outcome_code: z.string().optional(),
      outcome_reason: z.string().optional(),
      amount_refunded: money.optional(),
    })
    .optional(),
  refund_details: z.object({ transactions: z.array(z.object({ id: id.optional() })).default([]) }).optional(),
});
export type Dispute = z.infer<typeof dispute>;
