/** The items of Adyen's standard webhook, and what is stored of them. */
import type { Money } from '@legato/money';
import type { Report } from '@legato/operations/provider';
import type { WebhookEvent } from '@legato/operations/webhooks';
import { z } from 'zod';
import { fromWire, wireAmount } from './amounts.ts';
import type { Echo } from './references.ts';
import { pspReference } from './replies.ts';

const wireItem = z.object({
  eventCode: z.string(),
  success: z.enum(['true', 'false']).transform((text) => text === 'true'),
  pspReference,
  originalReference: z.string().optional(),
  merchantReference: z.string().default(''),
  amount: wireAmount,
  eventDate: z.iso.datetime({ offset: true }).transform(Date.parse),
  reason: z.string().default(''),
});

/** All that is kept of `additionalData`, and of the `reason` of a success. */
export const storedItem = wireItem.extend({
  action: z.string().optional(),
  retried: z.boolean().optional(),
  won: z.boolean().optional(),
  saved: z.string().optional(),
});
export type Item = z.output<typeof storedItem>;
export type Reader = (item: Item, echo: Echo | undefined) => Report[];

/** Adyen's times are whole seconds. An event that can only follow another is dated at the end of its second. */
export const END_OF_SECOND_MS = 999;
/** For an event that can only come first. A redelivery may bear a later `eventDate`, and must overturn nothing. */
export const EARLIEST = 0;

const DISPUTE_STAGE = /CHARGEBACK|ARBITRATION|^ISSUER_/;

/** Keeps the fields that are read. The `reason` of a success goes too: it can hold a card's digits and expiry. */
export function trimItem(item: Readonly<Record<string, unknown>>): WebhookEvent {
  const { eventCode, success, pspReference: id } = item;
  const extra = (item.additionalData ?? {}) as Readonly<Record<string, unknown>>;
  const kept = Object.keys(wireItem.shape).filter((field) => field !== 'reason' || success !== 'true');
  const fields = Object.fromEntries(kept.map((field) => [field, item[field] ?? undefined]));
  // These can be all that tells an event from an earlier one, so they are part of its id.
  const marks = {
    // Adyen documents these texts for captures, and says that its failure scenarios apply equally to refunds.
    ...(success === 'true' && /transaction (auto-)?recaptured/i.test(String(item.reason)) && { retried: true }),
    ...(extra.disputeStatus === 'Won' && { won: true }),
  };
  // Stages that name only the payment differ by their amount alone, where it has two disputes.
  const isBare = DISPUTE_STAGE.test(String(eventCode)) && !item.originalReference;
  const amount = isBare ? [wireAmount.safeParse(item.amount).data?.value] : [];
  const saved = extra['tokenization.store.operationType'] ? extra['tokenization.storedPaymentMethodId'] : undefined;
  return {
    id: [eventCode, id, success, ...Object.keys(marks), ...amount].map(String).join(':'),
    body: JSON.stringify({ ...fields, ...marks, action: extra['modification.action'] ?? undefined, saved }),
  };
}

export function amountOf({ amount, eventCode }: Item): Money {
  const money = fromWire(amount);
  if (!money) throw new Error(`Adyen's ${eventCode} is for ${amount.value} ${amount.currency}, which is no ISO amount`);
  return money;
}

/** For events whose `success` says that they took place, even where what took place is a failure. */
export function ifSo(read: Reader): Reader {
  return (item, echo) => (item.success ? read(item, echo) : []);
}
