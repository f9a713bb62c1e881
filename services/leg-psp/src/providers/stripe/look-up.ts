/** Asks Stripe what has happened to a payment. */
import type { LookUpResult, NotExecuted, SentOperation, Unknown } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import type { z } from 'zod';
import type { StripeApi } from './api.ts';
import { disputePage, intent, refundPage, type Intent, type Page, type Refund } from './objects.ts';
import { intentReports } from './parts.ts';
import { failureOf, readReply, type Read } from './replies.ts';
import { type Checkout, disputeReports, isCaptured, refundReports } from './reports.ts';
import { WITH_CHARGE } from './requests.ts';

const PAGE_SIZE = 100;
const MAX_PAGES = 10;

type Fetched<Value> = Read<Value> | NotExecuted | Unknown;

export async function lookUp(
  api: StripeApi,
  intentId: string,
  checkout: Checkout,
  operations: readonly SentOperation[],
): Promise<LookUpResult> {
  const found = await fetchIntent(api, intentId);
  if (found.result !== 'read') return found;
  const reports = intentReports(found.value, checkout, operations);
  if (!isCaptured(found.value)) return { result: 'found', reports };

  const refunds = await fetchRefunds(api, intentId);
  if (refunds.result !== 'read') return refunds;
  reports.push(...refunds.value.flatMap((refund) => refundReports(refund)));
  if (!found.value.charge?.disputed) return { result: 'found', reports };

  const disputes = await fetchAll(api.listDisputes, disputePage, intentId);
  if (disputes.result !== 'read') return disputes;
  reports.push(...disputes.value.flatMap((dispute) => disputeReports(dispute, refunds.value)));
  return { result: 'found', reports };
}

export async function fetchIntent(api: StripeApi, intentId: string): Promise<Fetched<Intent>> {
  const reply = readReply(await api.retrieveIntent(intentId, WITH_CHARGE), intent);
  return reply.result === 'read' ? reply : failureOf(reply);
}

export function fetchRefunds(api: StripeApi, intentId: string): Promise<Fetched<Refund[]>> {
  return fetchAll(api.listRefunds, refundPage, intentId);
}

/** Oldest first. All or nothing, since what a look-up leaves out is taken not to exist. */
async function fetchAll<Item extends { readonly id: string }>(
  list: (params: { payment_intent: string; limit: number; starting_after?: string }) => Promise<Answer>,
  schema: z.ZodType<Page<Item>>,
  intentId: string,
): Promise<Fetched<Item[]>> {
  const items: Item[] = [];
  for (let page = 0; page < MAX_PAGES; page++) {
    const last = items.at(-1);
    const params = { payment_intent: intentId, limit: PAGE_SIZE, ...(last && { starting_after: last.id }) };
    const reply = readReply(await list(params), schema);
    if (reply.result !== 'read') return failureOf(reply);
    items.push(...reply.value.data);
    if (!reply.value.has_more) return { result: 'read', value: items.reverse() };
  }
  return { result: 'unknown', code: 'too_many_pages' };
}
