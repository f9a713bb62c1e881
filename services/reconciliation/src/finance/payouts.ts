/** Payouts, as the settlement files show them. */
import * as api from '@legato/contracts/finance';
import { wireMoney } from '@legato/contracts/money';
import { DAY } from '@legato/machine';
import type { Query } from '@legato/machine/postgres';
import { Failure } from '@legato/platform/failure';
import type { BusinessCalendar } from '../calendar.ts';
import { dayAt, PAYMENT_OF_LINE } from './entries.ts';
import type { Period } from './period.ts';

const MAX_PAYOUTS = 1000;
const PAGE_SIZE = 500;

/** Stripe puts a payout that was made by hand among an automatic one's lines. It has none of its own. */
const PAYOUTS = `
  select account as provider, case when movement ~ '^(po|tr)_' and movement <> payout then '' else payout end as "payoutId",
    day, currency, (-gross)::text as amount
  from line, lateral (select ${dayAt('booked_at')} as day) d
  where kind = 'payout' and booked_at between ? and ? and day between ? and ?
  order by booked_at desc, account, id limit ${MAX_PAYOUTS + 1}`;

const TOTALS = `
  select kind, currency, sum(gross)::text as gross, sum(fee)::text as fee, sum(net)::text as net, count(*)::int
  from line where account = ? and payout = ? and payout <> '' group by 1, 2 order by currency, kind = 'payout', kind`;

/** If a rebuild has removed its leg, a line's order is known only from the line's own entry. */
const LINES = `
  select kind, currency, gross::text, fee::text, net::text, 1 as count, ${dayAt('booked_at')} as day,
    coalesce(nullif(movement, ''), reference) as reference,
    coalesce(payment.order_reference, own.order_reference, '') as "orderReference",
    coalesce(payment.session, own.session, '') as "sessionId"
  from (
    select * from line where account = ? and payout = ? and payout <> ''
    order by booked_at, kind = 'payout', id offset ? limit ${PAGE_SIZE + 1}
  ) line
  left join lateral (${PAYMENT_OF_LINE}) payment on true
  left join lateral (
    select session, order_reference from entry where source = 'line/' || line.account || '/' || line.id
    order by number desc limit 1
  ) own on true
  order by booked_at, kind = 'payout', id`;

export async function listPayouts(
  query: Query,
  { timeZone, cutoffHour }: BusinessCalendar,
  { from, to }: Period,
): Promise<api.ListPayoutsResponse> {
  // Wide enough for any zone and cut-off, so that the index does the rough work.
  const roughly = [Date.parse(from) - DAY, Date.parse(to) + 3 * DAY];
  type Row = Record<'provider' | 'payoutId' | 'day' | 'currency' | 'amount', string>;
  const rows = await query<Row>(PAYOUTS, [timeZone, cutoffHour, ...roughly, from, to]);
  return {
    payouts: rows
      .slice(0, MAX_PAYOUTS)
      .map(({ currency, amount, ...payout }) => ({ ...payout, amount: wireMoney(amount, currency) })),
    truncated: rows.length > MAX_PAYOUTS,
  };
}

export async function getPayout(
  query: Query,
  { timeZone, cutoffHour }: BusinessCalendar,
  { provider, payoutId, pageToken: offset }: { provider: string; payoutId: string; pageToken: number },
): Promise<api.GetPayoutResponse> {
  const totals = await query(TOTALS, [provider, payoutId]);
  if (totals.length === 0)
    throw new Failure('NOT_FOUND', 'NOT_FOUND', `No settlement file of ${provider} has the payout ${payoutId}.`);
  const lines = await query(LINES, [timeZone, cutoffHour, provider, payoutId, offset]);
  const nextPageToken = lines.length > PAGE_SIZE ? String(offset + PAGE_SIZE) : '';
  return api.GetPayoutResponse.fromJSON({ totals, lines: lines.slice(0, PAGE_SIZE), nextPageToken });
}
