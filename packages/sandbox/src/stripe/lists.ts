import { countLeading } from '../sorted.ts';
import { asObject, ok, type Params, type WireReply } from '../wire.ts';
import { rejectParam } from './errors.ts';
import type { Call } from './intents.ts';
import { showDispute, showIntent, showRefund } from './objects.ts';
import { find, readExpand, readInteger, readText } from './params.ts';
import type { Collection, Intent, Listed, StripeState } from './state.ts';

export function listIntents(state: StripeState, { params }: Call): WireReply {
  const expand = readExpand(params, 'data.latest_charge');
  const show = (intent: Intent): Params => showIntent(state, intent, expand);
  return page('/v1/payment_intents', state.intents, state.intents.all, params, show);
}

export function listRefunds(state: StripeState, { params }: Call): WireReply {
  const refunds = readIntent(state, params)?.refunds ?? state.refunds.all;
  return page('/v1/refunds', state.refunds, refunds, params, showRefund);
}

export function listDisputes(state: StripeState, { params }: Call): WireReply {
  const disputes = readIntent(state, params)?.disputes ?? state.disputes.all;
  return page('/v1/disputes', state.disputes, disputes, params, showDispute);
}

function readIntent(state: StripeState, params: Params): Intent | undefined {
  const id = readText(params, 'payment_intent');
  return id === undefined ? undefined : find(state.intents, id, 'payment_intent');
}

/** Newest first, from `items`, which are oldest first. */
function page<T extends Listed>(
  url: string,
  collection: Collection<T>,
  items: readonly T[],
  params: Params,
  show: (item: T) => Params,
): WireReply {
  const limit = readInteger(params, 'limit') ?? 10;
  if (limit < 1 || limit > 100) rejectParam('limit', 'parameter_invalid_integer', 'limit must be from 1 to 100.');
  const after = readText(params, 'starting_after');
  const cursor = after === undefined ? Infinity : find(collection, after, 'starting_after').serial;
  const { earliest, latest } = readCreated(params);

  const from = countLeading(items, ({ created }) => created < earliest);
  const to = countLeading(items, ({ created, serial }) => created <= latest && serial < cursor);
  const data = items
    .slice(Math.max(from, to - limit), to)
    .reverse()
    .map(show);
  return ok({ object: 'list', data, has_more: to - from > limit, url });
}

function readCreated({ created }: Params): { earliest: number; latest: number } {
  const range = asObject(created) ?? { gte: created, lte: created };
  return {
    earliest: Math.max(readInteger(range, 'gte') ?? -Infinity, (readInteger(range, 'gt') ?? -Infinity) + 1),
    latest: Math.min(readInteger(range, 'lte') ?? Infinity, (readInteger(range, 'lt') ?? Infinity) - 1),
  };
}
