/** Pages through what was created at Stripe in a window: intents, then refunds, then disputes. */
import type { ProviderRecord } from '@legato/contracts/leg';
import { invalid } from '@legato/operations/outcomes';
import type { Listing, Window } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import type { StripeApi } from './api.ts';
import { failureOf, readReply } from './replies.ts';
import { disputeRecords, intentRecords, refundRecords } from './records.ts';

const PAGE_SIZE = 100;

interface Stage {
  readonly name: string;
  readonly fetch: (api: StripeApi, query: Parameters<StripeApi['listRefunds']>[0]) => Promise<Answer>;
  readonly page: z.ZodType<{ data: { id: string; records: ProviderRecord[] }[]; has_more: boolean }>;
}

function stageOf(
  name: string,
  item: z.ZodType<{ id: string; records: ProviderRecord[] }>,
  fetch: Stage['fetch'],
): Stage {
  const page = z.object({ data: z.array(item), has_more: z.boolean() });
  // An empty page that promises more gives nothing to go on from.
  return { name, fetch, page: page.refine(({ data, has_more }) => data.length > 0 || !has_more) };
}

const STAGES: readonly Stage[] = [
  // Only its charge tells whether a cancelled intent ever held money.
  stageOf('intents', intentRecords, (api, query) => api.listIntents({ ...query, expand: ['data.latest_charge'] })),
  stageOf('refunds', refundRecords, (api, query) => api.listRefunds(query)),
  stageOf('disputes', disputeRecords, (api, query) => api.listDisputes(query)),
];

/** A cursor is a stage's name and, past its first page, a colon and the last id seen. */
export async function list(api: StripeApi, { from, to }: Window, cursor: string = 'intents'): Promise<Listing> {
  const [name, after] = cursor.split(':');
  const index = STAGES.findIndex((stage) => stage.name === name);
  const stage = STAGES[index];
  if (!stage) return invalid('provider_refused', 'invalid_cursor');

  const created = { gte: Math.floor(from / 1000), lt: Math.ceil(to / 1000) };
  const answer = await stage.fetch(api, { created, limit: PAGE_SIZE, ...(after && { starting_after: after }) });
  const reply = readReply(answer, stage.page);
  if (reply.result !== 'read') return failureOf(reply);
  const { data, has_more } = reply.value;
  return {
    result: 'listed',
    records: data.flatMap(({ records }) => records),
    cursor: has_more ? `${name}:${data.at(-1)?.id}` : STAGES[index + 1]?.name,
  };
}
