import { countLeading } from '../sorted.ts';
import { asInteger, asText, ok, type Params, type WireReply } from '../wire.ts';
import { type Activity, showActivity, type SquareState } from './activities.ts';
import { rejectField } from './errors.ts';

const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

export function listActivities(state: SquareState, params: Params, now: number): WireReply {
  const limit = asInteger(params.limit ?? 50) ?? 0;
  if (limit < 1 || limit > 100) rejectField('INVALID_VALUE', 'limit', 'The limit must be from 1 to 100.');
  const cardId = asText(params.gift_card_id);
  const activities = cardId ? (state.byCard.get(cardId) ?? []) : state.activities;

  const begin = readTime(params, 'begin_time') ?? now - YEAR_MS;
  const end = readTime(params, 'end_time') ?? Infinity;
  let from = countLeading(activities, ({ at }) => at < begin);
  let to = countLeading(activities, ({ at }) => at <= end);

  // A cursor is the serial of the next activity to show, so newer ones do not shift the pages.
  const ascending = params.sort_order === 'ASC';
  if (params.cursor !== undefined) {
    const next = asInteger(params.cursor) ?? rejectField('INVALID_CURSOR', 'cursor', 'The cursor is not valid.');
    const before = countLeading(activities, ({ serial }) => (ascending ? serial < next : serial <= next));
    if (ascending) from = Math.max(from, before);
    else to = Math.min(to, before);
  }

  const page: Params[] = [];
  for (let step = 0; step < to - from; step++) {
    const activity = activities[ascending ? from + step : to - 1 - step];
    if (!activity || !matches(activity, params)) continue;
    if (page.length === limit) return ok({ gift_card_activities: page, cursor: String(activity.serial) });
    page.push(showActivity(activity));
  }
  // Square leaves an empty list out.
  return ok(page.length > 0 ? { gift_card_activities: page } : {});
}

function matches({ type, locationId }: Activity, params: Params): boolean {
  return type === (params.type ?? type) && locationId === (params.location_id ?? locationId);
}

function readTime(params: Params, field: string): number | undefined {
  if (params[field] === undefined) return undefined;
  const text = asText(params[field]) ?? '';
  const time = /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? rejectField('INVALID_TIME', field, `${field} must be an RFC 3339 time.`) : time;
}
