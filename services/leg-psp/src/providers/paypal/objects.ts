/** What Legato reads of PayPal's objects. */
import { z } from 'zod';
import { money } from './amounts.ts';

const MARK = 'legato.';

/** PayPal copies an order's `custom_id` to its payments, events and reports. The mark tells ours from others'. */
export const customIdOf = (legId: string): string => MARK + legId;

export function legIdOf(customId: string | undefined): string | undefined {
  return customId?.startsWith(MARK) ? customId.slice(MARK.length) : undefined;
}

const PART = 'part-';

/** The invoice id of one of several captures, by which it is known again. */
export const partIdOf = (operationId: string): string => PART + operationId;

export function operationIdOf(invoiceId: string | undefined): string | undefined {
  return invoiceId?.startsWith(PART) ? invoiceId.slice(PART.length) : undefined;
}

export const id = z.string().min(1);
export const time = z
  .string()
  .transform((text) => Date.parse(text))
  .pipe(z.number());
const details = z.object({ reason: z.string().optional() }).optional();

const links = z.array(z.object({ rel: z.string(), href: z.string() })).default([]);

export const authorization = z.object({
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
  invoice_id: z.string().optional(),
});
export type Capture = z.infer<typeof capture>;

export const refund = z.object({
  id,
  status: z.enum(['COMPLETED', 'PENDING', 'FAILED', 'CANCELLED']),
  status_details: details,
  amount: money,
  /** A refund that was given none has its capture's, or the order's. */
  invoice_id: z.string().optional(),
  note_to_payer: z.string().optional(),
  links: links.optional(),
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
    links,
  })
  .transform(
    ({ id: orderId, status, links: offered, purchase_units: [{ invoice_id: invoiceId, payments: made }] }) => ({
      id: orderId,
      status,
      invoiceId,
      actionUrl: offered.find(({ rel }) => rel === 'payer-action' || rel === 'approve')?.href,
      /** The first, and then its reauthorizations. */
      authorizations: made.authorizations,
      // A reauthorization takes the hold over, once it has been granted.
      authorization:
        made.authorizations.findLast((one) => one.status !== 'DENIED' && one.status !== 'PENDING') ??
        made.authorizations.at(-1),
      captures: made.captures,
      // One that failed matters only while there is no other.
      capture: made.captures.find((one) => !hasFailed(one)) ?? made.captures.at(-1),
      refunds: made.refunds,
    }),
  )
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
