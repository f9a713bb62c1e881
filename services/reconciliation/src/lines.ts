/** Stored settlement lines. Storing a line also matches it, and keeps its expectation's settled total. */
import type { Database } from '@legato/machine/postgres';
import type { BusinessCalendar } from './calendar.ts';
import { ImportEntity } from './schema.ts';
import type { Line } from './settlement/line.ts';
import type { Window } from './view.ts';

export interface Stored {
  readonly day: string;
  readonly currency: string;
  readonly lines: number;
  readonly created: number;
  readonly updated: number;
  readonly matched: number;
  readonly gross: number;
}

export interface Payout {
  readonly payout: string;
  readonly currency: string;
  readonly paidOut: number;
  /** Gross, less fees, with adjustments, less what was paid out. */
  readonly left: number;
}

export interface Lines {
  /** Takes what `encode` gave. Repeating it changes nothing. */
  readonly store: (account: string, encoded: string) => Promise<Stored[]>;
  /** A page of the lines that match no expectation, after the given one. */
  readonly unmatched: (account: string, window: Window, after: Line | undefined) => Promise<Line[]>;
  /** For each refund whose lines do not come to what its leg says, the latest line booked in the window. */
  readonly contradicting: (account: string, window: Window) => Promise<Line[]>;
  /** Those of these payouts whose own line has been imported. */
  readonly payouts: (account: string, ids: readonly string[]) => Promise<Payout[]>;
  /** From the first to the last capture or refund in any of the account's files. */
  readonly coverage: (account: string) => Promise<Window | undefined>;
}

const FIELDS = 'kind, type, reference, movement, currency, gross, fee, net, paid, paid_currency, booked_at, payout';
const of = (table: string): string => FIELDS.replace(/\w+/g, `${table}.$&`);

const STORE = `
  with arg as not materialized (select ?::text collate "C" as account, ?::text as zone, ?::int as cutoff),
  incoming as (
    select i.*, old.id is not null as existed, old.expectation_id as old_expectation, old.paid as old_paid,
      (${of('old')}) is distinct from (${of('i')}) as differs,
      (
        select m.id from expectation m
        where m.reference in (i.movement, case when i.kind like 'capture%' then i.reference end)
          and m.account = arg.account and m.currency = i.paid_currency and m.kind = upper(split_part(i.kind, '_', 1))
        limit 1
      ) as expectation_id
    from arg, json_to_recordset(?::json) as i(
      id text, kind text, type text, reference text, movement text, currency text, gross bigint, fee bigint,
      net bigint, paid bigint, paid_currency text, booked_at bigint, payout text)
    left join lateral (select * from line where id = i.id and account = (select account from arg) limit 1) old on true
  ),
  changed as (select * from incoming where differs or expectation_id is distinct from old_expectation),
  written as (
    insert into line select account, id, ${FIELDS}, expectation_id from changed, arg
    on conflict (id, account) do update set (${FIELDS}, expectation_id) = (${of('excluded')}, excluded.expectation_id)
  ),
  totalled as (
    update expectation m set settled = settled + delta from (
      select id, sum(amount) as delta from (
        select expectation_id as id, paid as amount from changed
        union all select old_expectation, -old_paid from changed where old_expectation is not null
      ) amounts group by id
    ) d where m.id = d.id
  )
  select ((to_timestamp(booked_at / 1000) at time zone zone) - cutoff * interval '1 hour')::date::text as day, currency,
    count(*)::int as lines, count(*) filter (where not existed)::int as created,
    count(*) filter (where existed and differs)::int as updated, count(expectation_id)::int as matched,
    sum(gross)::float8 as gross
  from incoming, arg group by 1, 2`;

const LINE = `id, kind, type, reference, movement, currency, gross::float8, fee::float8, net::float8, payout,
  json_build_object('minorUnits', paid, 'currency', paid_currency) as paid, booked_at::float8 as "bookedAt"`;

const CONTRADICTING = `
  select latest.* from expectation e, lateral (
    select ${LINE} from line where expectation_id = e.id and kind ~ '^refund'
    order by booked_at desc, (kind = 'refund') = (e.settled <> 0) desc limit 1
  ) latest
  where e.account = ? and e.kind = 'REFUND' and e.settled <> e.expected and "bookedAt" between ? and ? limit 1000`;

export const UNMATCHED = `
  select ${LINE}
  from line where account = ? and expectation_id is null and booked_at between ? and ? and (booked_at, id) > (?, ?)
    and kind ~ '^(capture|refund|dispute)'
  order by booked_at, id limit 1000`;

const PAYOUTS = `
  select payout, currency, -sum(net) filter (where kind = 'payout')::float8 as "paidOut", sum(net)::float8 as left
  from line where account = ? and payout = any(?::text[]) and payout <> ''
  group by payout, currency having bool_or(kind = 'payout')`;

export function encode(lines: readonly Line[]): string {
  return JSON.stringify(
    lines.map(({ id, kind, type, reference, movement, currency, gross, fee, net, paid, bookedAt, payout }) => ({
      id,
      kind,
      type,
      reference,
      movement,
      currency,
      gross,
      fee,
      net,
      paid: paid.minorUnits,
      paid_currency: paid.currency,
      booked_at: bookedAt,
      payout,
    })),
  );
}

export function createLines({ query, inTurn, em }: Database, { timeZone, cutoffHour }: BusinessCalendar): Lines {
  return {
    // In turn, or two imports of one line would each add it to its expectation.
    store: (account, encoded) => inTurn(`lines ${account}`)(STORE, [account, timeZone, cutoffHour, encoded]),
    unmatched: (account, { from, to }, after) =>
      query(UNMATCHED, [account, after?.bookedAt ?? from, to, after?.bookedAt ?? 0, after?.id ?? '']),
    contradicting: (account, { from, to }) => query(CONTRADICTING, [account, from, to]),
    payouts: (account, ids) => query(PAYOUTS, [account, ids]),
    async coverage(account) {
      const where = { account, done: true, coversFrom: { $ne: null } };
      const first = await em().findOne(ImportEntity, where, { orderBy: { coversFrom: 'asc' } });
      const last = await em().findOne(ImportEntity, where, { orderBy: { coversTo: 'desc' } });
      return first && last ? { from: Number(first.coversFrom), to: Number(last.coversTo) } : undefined;
    },
  };
}
