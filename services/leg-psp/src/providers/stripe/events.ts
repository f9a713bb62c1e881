/** What is kept of a Stripe event, and what it says. */
import type { Report } from '@legato/operations/provider';
import { z } from 'zod';
import type { Notice, WebhookEvent } from '@legato/operations/webhooks';
import { charge, dispute, type Intent, intent, ownership, refund } from './objects.ts';
import { intentReports } from './parts.ts';
import { chargeReports, disputeReports, refundReports } from './reports.ts';

/** Given to JSON.stringify, this drops every other key at every depth, and fixes the order of these. */
const KEPT_KEYS = [
  ['type', 'created', 'data', 'object', 'id', 'status', 'payment_intent', 'charge', 'latest_charge', 'captured'],
  ['currency', 'amount', 'amount_received', 'amount_refunded', 'balance_transactions', 'source'],
  ['metadata', 'legato_leg_id', 'legato_operation_id', 'legato_method', 'legato_saves_method', 'payment_method'],
  ['last_payment_error', 'code', 'decline_code', 'failure_reason'],
  ['next_action', 'redirect_to_url', 'url', 'legato_captures_later'],
].flat();

const MOVES_MONEY = ['payment_intent.amount_capturable_updated', 'payment_intent.succeeded'];
const CHANGED: Report = { about: 'changed' };

const delivered = z.object({
  id: z.string().min(1),
  type: z.string(),
  created: z.unknown().optional(),
  data: z.unknown().optional(),
});
const stored = z.object({ type: z.string(), created: z.int(), data: z.object({ object: z.unknown() }).optional() });

type Subject = 'intent' | 'refund' | 'charge' | 'dispute';

function subjectOf(type: string): Subject | undefined {
  if (type.startsWith('payment_intent.')) return 'intent';
  if (type.startsWith('refund.') || type.startsWith('charge.refund.')) return 'refund';
  if (type.startsWith('charge.dispute.')) return 'dispute';
  return type === 'charge.refunded' ? 'charge' : undefined;
}

/** Undefined for what is no event at all. A malformed object passes, so that it ends among the dead letters. */
export function trimEvent(json: unknown): WebhookEvent | undefined {
  const event = delivered.safeParse(json).data;
  if (!event) return undefined;
  const { id, type, created, data } = event;
  return { id, body: JSON.stringify({ type, created, data: subjectOf(type) && data }, KEPT_KEYS) };
}

export function readEvent(body: string): Notice | undefined {
  const { type, created, data } = parse(stored, JSON.parse(body));
  const subject = subjectOf(type);
  if (!subject) return undefined;
  const object = data?.object;
  const owner = parse(ownership, object);
  const legId = owner.metadata?.legato_leg_id;
  const reference = owner.payment_intent ?? owner.charge ?? undefined;
  const at = created * 1000;

  switch (subject) {
    case 'intent': {
      // The account may take other payments too. Those concern Legato only once they hold or have taken money.
      if (legId === undefined && !MOVES_MONEY.includes(type)) return undefined;
      const read = parse(intent, object);
      return notice(legId, read.id, intentEventReports(read, at));
    }
    case 'refund':
      return notice(legId, reference, refundReports(parse(refund, object), at));
    case 'charge': {
      const read = parse(charge, object);
      return notice(legId, reference ?? read.id, chargeReports(read));
    }
    case 'dispute': {
      const read = parse(dispute, object);
      // Only a look-up has the refunds, one of which may be this same money.
      const more = read.status === 'prevented' && read.isWithdrawn ? [CHANGED] : [];
      return notice(legId, reference, [...disputeReports(read, [], at), ...more]);
    }
  }
}

/**
 * The client secret is not kept, so an action with no address is left to a look-up. So is a hold that the merchant
 * captures: an event tells neither its deadline, nor what it allows, nor which capture it is about.
 */
function intentEventReports(read: Intent, at: number): Report[] {
  const { status, actionUrl, capturesLater, received } = read;
  const isTooLittle =
    status === 'requires_action'
      ? !actionUrl
      : capturesLater && (status === 'requires_capture' || received.minorUnits > 0);
  return isTooLittle ? [CHANGED] : intentReports(read, {}, [], at);
}

function notice(legId: string | undefined, reference: string | undefined, reports: Report[]): Notice | undefined {
  return reports.length > 0 ? { legId, reference, reports } : undefined;
}

function parse<Value>(schema: z.ZodType<Value>, json: unknown): Value {
  const { success, data, error } = schema.safeParse(json);
  if (success) return data;
  const causes = error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new Error(`Unreadable Stripe event: ${causes.join('; ')}`);
}
