/** PayPal's events. Each shows one part of an order, and never what is still held, so most only cause a look-up. */
import type { Notice, WebhookEvent } from '@legato/operations/webhooks';
import { z } from 'zod';
import { money } from './amounts.ts';
import { dispute, id, legIdOf } from './objects.ts';
import { disputeReport, isSettledByRefund, reversalReport } from './reports.ts';

const envelope = z.object({ id, event_type: z.string(), resource: z.record(z.string(), z.unknown()) });

/** At any depth. The rest includes the buyer's name and address. */
const KEPT = [
  'id event_type resource status custom_id purchase_units amount currency_code value supplementary_data related_ids',
  'order_id dispute_id dispute_amount dispute_outcome outcome_code update_time disputed_transactions custom',
  'seller_transaction_id amount_refunded outcome_reason links rel href',
].flatMap((names) => names.split(' '));

const custom = z.object({ custom_id: z.string().optional() });
const approved = z.object({ id, purchase_units: z.array(custom) });
const payment = custom.extend({
  id,
  amount: money.optional(),
  supplementary_data: z.object({ related_ids: z.object({ order_id: id.optional() }).optional() }).optional(),
  links: z.array(z.object({ rel: z.string(), href: z.string() })).default([]),
});
const disputed = dispute.extend({
  disputed_transactions: z
    .array(z.object({ custom: z.string().optional(), seller_transaction_id: id.optional() }))
    .default([]),
});

export function trimEvent(event: unknown): WebhookEvent | undefined {
  const { data } = envelope.safeParse(event);
  return data && { id: data.id, body: JSON.stringify(data, KEPT) };
}

export function readEvent(body: string): Notice | undefined {
  const { event_type: type, resource } = parse(envelope, JSON.parse(body));
  if (type === 'CHECKOUT.ORDER.APPROVED') {
    const { id: reference, purchase_units } = parse(approved, resource);
    return { legId: legIdOf(purchase_units[0]?.custom_id), reference, reports: [{ about: 'action_done' }] };
  }
  if (type.startsWith('CUSTOMER.DISPUTE.')) {
    const read = parse(disputed, resource);
    const [capture] = read.disputed_transactions;
    // Only the order shows whether that refund has gone through, and it must be booked before the dispute ends.
    const report = isSettledByRefund(read) ? ({ about: 'changed' } as const) : disputeReport(read);
    return { ...whose(capture?.custom, undefined, capture?.seller_transaction_id), reports: [report] };
  }
  if (!/^PAYMENT\.(AUTHORIZATION|CAPTURE|REFUND)\./.test(type)) return undefined;

  const { custom_id, supplementary_data, links } = parse(payment, resource);
  // A refund or reversal may name nothing but its capture, at the end of this link.
  const parent = links
    .find(({ rel }) => rel === 'up')
    ?.href.split('/')
    .at(-1);
  const leg = whose(custom_id, supplementary_data?.related_ids?.order_id, parent);
  if (type !== 'PAYMENT.CAPTURE.REVERSED') return { ...leg, reports: [{ about: 'changed' }] };
  return { ...leg, reports: [reversalReport(parse(payment.extend({ amount: money }), resource))] };
}

/** A capture's id is the last resort, since the leg may not have heard of its capture yet. */
function whose(customId?: string, orderId?: string, captureId?: string): Omit<Notice, 'reports'> {
  const legId = legIdOf(customId);
  return { legId, reference: orderId ?? (legId ? undefined : captureId) };
}

function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const read = schema.safeParse(value);
  if (!read.success) throw new Error(`The PayPal event cannot be read: ${z.prettifyError(read.error)}`);
  return read.data;
}
