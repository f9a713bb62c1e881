/** The stuck payments: legs with a concern that is overdue, and the cases that only a comparison shows. */
import type { StuckKind } from '@legato/contracts/leg';
import { wireMoney } from '@legato/contracts/money';
import * as api from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import type { Database } from '@legato/machine/postgres';
import { sum } from '@legato/money';

export interface StuckQuery {
  readonly kind?: StuckKind | undefined;
  readonly merchantIds: readonly string[];
  readonly provider?: string | undefined;
  readonly limit: number;
  /** The `place` and the id of the last payment of the page before, with `_` between. */
  readonly pageToken: string;
}

export type ListStuck = (query: StuckQuery) => Promise<api.ListStuckResponse>;

interface Row extends Pick<api.Stuck, 'legId' | 'caseId' | 'sessionId' | 'orderReference' | 'merchantId' | 'provider'> {
  readonly id: string;
  readonly place: number;
  readonly since: number;
  readonly amount: number;
  readonly currency: string;
}

const KINDS = Object.keys(REMEDIES) as StuckKind[];

/** What waits for a paused account is stuck at once, since no time will cure it. */
const ALL = `
  with cases as (
    select id, state from tag join instance on id = instance_id
    where name = 'open' and state ->> 'kind' = ? and ? in ('MISSING_FROM_SETTLEMENT', 'REFUND_WITHOUT_CAPTURE')
  ), stuck as (
    select leg_id as id, overdue_at as place, leg_id, '' as case_id, session_id, order_reference, merchant_id, account,
      amount, currency, since
    from concern join leg on id = leg_id
    where kind = ? and (overdue_at <= ? or (kind = 'NOT_SENT' and account = any(?::text[])))
      and leg_id not in (select coalesce(state ->> 'legId', '') from cases)
    union all
    select c.id, (state ->> 'openedAt')::bigint, coalesce(state ->> 'legId', ''), c.id, coalesce(state ->> 'sessionId', ''),
      coalesce(order_reference, ''), coalesce(merchant_id, ''), state ->> 'account', (state #>> '{amount,minorUnits}')::bigint,
      state #>> '{amount,currency}', (state ->> 'openedAt')::bigint
    from cases c left join leg on leg.id = state ->> 'legId'
  ), chosen as (
    select * from stuck where (? or merchant_id = any(?::text[])) and ? in ('', account)
  )`;

export const STUCK = `${ALL}
  select id, place::float8, leg_id as "legId", case_id as "caseId", session_id as "sessionId", currency, amount::float8,
    order_reference as "orderReference", merchant_id as "merchantId", account as provider, since::float8
  from chosen where (place, id) > (?, ?) order by chosen.place, id limit ?`;

const TOTALS = `${ALL} select currency, count(*)::int, sum(amount)::text as amount from chosen group by 1 order by 1`;

export function stuckLister({ query }: Database, pausedAccounts: () => string[]): ListStuck {
  async function listOne(kind: StuckKind, asked: StuckQuery): Promise<api.ListStuckResponse> {
    const { merchantIds, provider = '', limit, pageToken } = asked;
    const filter = [kind, kind, kind, Date.now(), pausedAccounts(), merchantIds.length === 0, merchantIds, provider];
    const [, place = '-1', id = ''] = /^(\d+)_(.*)/.exec(pageToken) ?? [];
    const rows = await query<Row>(STUCK, [...filter, Number(place), id, limit + 1]);
    const isFirst = rows.length > 0 && pageToken === '';
    const sums = isFirst ? await query<{ currency: string; count: number; amount: string }>(TOTALS, filter) : [];
    const amounts = sums.map(({ currency, amount }) => wireMoney(amount, currency));
    const last = rows.length > limit ? rows[limit - 1] : undefined;
    return {
      payments: rows.slice(0, limit).map(({ amount, currency, since, ...row }) =>
        api.Stuck.create({
          ...row,
          kind: api.StuckKind[kind],
          remedy: REMEDIES[kind],
          amount: wireMoney(amount, currency),
          since: fromMs(since),
        }),
      ),
      truncated: last ? [api.StuckKind[kind]] : [],
      nextPageToken: last ? `${last.place}_${last.id}` : '',
      totals: isFirst ? [{ kind: api.StuckKind[kind], count: sum(sums, ({ count }) => count), amounts }] : [],
    };
  }

  return async (asked) => {
    if (asked.kind) return listOne(asked.kind, asked);
    const lists = await Promise.all(KINDS.map((kind) => listOne(kind, asked)));
    return {
      payments: lists.flatMap(({ payments }) => payments),
      truncated: lists.flatMap(({ truncated }) => truncated),
      totals: lists.flatMap(({ totals }) => totals),
      nextPageToken: '',
    };
  };
}
