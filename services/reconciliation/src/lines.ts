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

export interface Withdrawn {
  readonly removed: number;
  readonly restored: number;
}

export interface Payout {
  readonly payout: string;
  readonly currency: string;
  /** Null while no file has the payout's own line. */
  readonly paidAt: number | null;
  readonly paidOut: number;
  /** False for a payout that is alone, as one made by hand is. */
  readonly hasLines: boolean;
  /** Gross, less fees, with adjustments, less what was paid out. */
  readonly left: number;
}

/** Its lines can be compared with what was paid out. */
export const isCheckable = ({ paidAt, hasLines }: Payout): boolean => paidAt !== null && hasLines;

export interface Lines {
  /** Takes what `encode` gave. Repeating it changes nothing, and nor does an import that has been withdrawn. */
  readonly store: (account: string, encoded: string, importId: string) => Promise<Stored[]>;
  /** Looks again for the expectations of stored lines. */
  readonly rematch: (account: string, lines: readonly Line[]) => Promise<unknown>;
  /** Matches the lines that name only their charge, by their amounts: refunds, and equal captures. */
  readonly pairRefunds: (account: string, window: Window) => Promise<unknown>;
  /** Puts what the latest import that still stands gave, if any, in place of each line of a withdrawn one. */
  readonly withdraw: (account: string, importId: string) => Promise<Withdrawn>;
  /** A page of the lines that match no expectation, after the given one. */
  readonly unmatched: (account: string, window: Window, after: Line | undefined) => Promise<Line[]>;
  /** The lines that match no expectation, but have one of these references. */
  readonly naming: (account: string, references: readonly string[]) => Promise<Line[]>;
  /** For each refund whose lines do not come to what its leg says, the latest line booked in the window. */
  readonly contradicting: (account: string, window: Window) => Promise<Line[]>;
  readonly payouts: (account: string, ids: readonly string[]) => Promise<Payout[]>;
  /** From the first to the last capture or refund in any of the account's files. */
  readonly coverage: (account: string) => Promise<Window | undefined>;
}

const FIELDS = 'kind, type, reference, movement, currency, gross, fee, net, paid, paid_currency, booked_at, payout';
const of = (table: string): string => FIELDS.replace(/\w+/g, `${table}.$&`);

/** The id of the expectation that the line `i` settles. Captures that share a name differ by amount, or are paired later. */
const EXPECTATION = `(
  select case when count(*) = 1 or i.kind <> 'capture' then min(m.id) end from expectation m
  where (m.reference in (i.movement, case when i.kind like 'capture%' then i.reference end)
      or m.alias in (case when i.kind like 'capture%' then i.reference end, case when i.kind = 'capture' then i.movement end))
    and m.account = arg.account and m.currency = i.paid_currency and m.kind = upper(split_part(i.kind, '_', 1))
  group by m.expected order by m.expected = i.paid desc limit 1
)`;

/** Moves the amounts of the `changed` lines from their old expectations to their new ones. */
const TOTALLED = `
  update expectation m set settled = settled + delta from (
    select id, sum(amount) as delta from (
      select expectation_id as id, paid as amount from changed
      union all select old_expectation, -old_paid from changed where old_expectation is not null
    ) amounts group by id
  ) d where m.id = d.id`;

const WRITTEN = `
  insert into line (account, id, ${FIELDS}, expectation_id, import_id)
  select account, id, ${FIELDS}, expectation_id, import_id from changed, arg where import_id is not null
  on conflict (id, account) do update set (${FIELDS}, expectation_id, import_id) =
    (${of('excluded')}, excluded.expectation_id, excluded.import_id)`;

const KEEP_FORMER = `insert into former_line (account, id, ${FIELDS}, import_id) select line.account, line.id, ${of('line')}, line.import_id`;

const STORE = `
  with arg as not materialized (
    select ?::text collate "C" as account, ?::text collate "C" as import, ?::text as zone, ?::int as cutoff
  ),
  incoming as (
    select i.*, arg.import as import_id, old.id is not null as existed, old.import_id as old_import,
      old.expectation_id as old_expectation, old.paid as old_paid,
      (${of('old')}) is distinct from (${of('i')}) as differs, ${EXPECTATION} as expectation_id
    from arg, json_to_recordset(?::json) as i(
      id text, kind text, type text, reference text, movement text, currency text, gross bigint, fee bigint,
      net bigint, paid bigint, paid_currency text, booked_at bigint, payout text)
    left join lateral (select * from line where id = i.id and account = (select account from arg) limit 1) old on true
    where exists (select from import where id = (select import from arg) and withdrawn_at is null)
  ),
  changed as (select * from incoming where old_import is distinct from import_id),
  kept as (
    ${KEEP_FORMER} from line
    where account = (select account from arg) and id = any(array(select id from changed where existed))
    on conflict do nothing
  ),
  written as (${WRITTEN}),
  totalled as (${TOTALLED})
  select ((to_timestamp(booked_at / 1000) at time zone zone) - cutoff * interval '1 hour')::date::text as day, currency,
    count(*)::int as lines, count(*) filter (where not existed)::int as created,
    count(*) filter (where existed and differs)::int as updated, count(expectation_id)::int as matched,
    coalesce(sum(gross) filter (where kind ~ '^(capture|refund|dispute)'), 0)::float8 as gross
  from incoming, arg group by 1, 2`;

const REMATCH = `
  with arg as not materialized (select ?::text collate "C" as account),
  changed as (
    select i.id, i.paid, null::text as old_expectation, 0 as old_paid, ${EXPECTATION} as expectation_id
    from arg join line i on i.account = arg.account and i.id = any(?::text[]) and i.expectation_id is null
  ),
  written as (
    update line set expectation_id = changed.expectation_id from changed, arg
    where line.id = changed.id and line.account = arg.account and changed.expectation_id is not null
  )
  ${TOTALLED}`;

/** Where a charge has equal refunds or captures, the nth line goes to the nth. A capture's line too many goes to the first. */
const PAIR_REFUNDS = `
  with arg as not materialized (select ?::text collate "C" as account),
  nameless as (
    select id, kind, reference, paid, paid_currency, row_number() over (partition by kind, reference, paid order by booked_at, id) as nth
    from line where account = (select account from arg) and expectation_id is null and booked_at between ? and ?
      and (kind = 'capture' or kind = 'refund' and movement = '')
  ),
  changed as (
    select l.id, l.paid, null::text as old_expectation, 0 as old_paid, m.id as expectation_id
    from arg, nameless l, lateral (
      select coalesce((array_agg(id order by at, id) filter (where settled = 0))[l.nth], min(id) filter (where kind = 'CAPTURE')) as id
      from expectation
      where (alias = l.reference or reference = l.reference and kind = 'CAPTURE') and account = arg.account
        and kind = upper(l.kind) and expected = l.paid and currency = l.paid_currency
    ) m
    where m.id is not null
  ),
  written as (
    update line set expectation_id = changed.expectation_id from changed, arg
    where line.id = changed.id and line.account = arg.account
  )
  ${TOTALLED}`;

const WITHDRAW_BATCH = 5000;

const WITHDRAW = `
  with arg as not materialized (select ?::text collate "C" as account),
  taken as (select * from line where import_id = ? limit ${WITHDRAW_BATCH}),
  changed as (
    select old.id, ${of('i')}, i.import_id, old.expectation_id as old_expectation, old.paid as old_paid,
      ${EXPECTATION} as expectation_id
    from arg, taken old left join lateral (
      select f.* from former_line f left join import on import.id = f.import_id
      where f.id = old.id and f.account = old.account and withdrawn_at is null
      order by imported_at desc nulls last limit 1
    ) i on true
  ),
  kept as (${KEEP_FORMER} from taken line on conflict do nothing),
  removed as (
    delete from line
    where account = (select account from arg) and id = any(array(select id from changed where import_id is null))
  ),
  written as (${WRITTEN}),
  totalled as (${TOTALLED})
  select (count(*) - count(import_id))::int as removed, count(import_id)::int as restored from changed`;

const LINE = `id, kind, type, reference, movement, currency, gross::float8, fee::float8, net::float8, payout,
  json_build_object('minorUnits', paid, 'currency', paid_currency) as paid, booked_at::float8 as "bookedAt"`;

const CONTRADICTING = `
  select latest.* from expectation e, lateral (
    select ${LINE} from line where expectation_id = e.id and kind ~ '^refund'
    order by booked_at desc, (kind = 'refund') = (e.settled <> 0) desc limit 1
  ) latest
  where e.account = ? and e.kind = 'REFUND' and e.settled <> e.expected and "bookedAt" between ? and ? limit 1000`;

const NAMING = `
  select ${LINE} from line
  where account = ? and expectation_id is null and (reference = any(?::text[]) or movement = any(?::text[])) limit 10000`;

export const UNMATCHED = `
  select ${LINE}
  from line where account = ? and expectation_id is null and booked_at between ? and ? and (booked_at, id) > (?, ?)
    and kind ~ '^(capture|refund|dispute)'
  order by booked_at, id limit 1000`;

/** Stripe lets a merchant pay out by hand. Such a payout has no lines, and is itself a line of the next automatic one. */
const PAYOUTS = `
  select payout, currency, max(booked_at) filter (where own)::float8 as "paidAt",
    coalesce(-sum(net) filter (where own), 0)::float8 as "paidOut", sum(net)::float8 as left,
    count(*) > 1 or not bool_or(stripes) as "hasLines"
  from line, lateral (select kind = 'payout' and movement ~ '^(po|tr)_' as stripes) s,
    lateral (select kind = 'payout' and (movement = payout or not stripes) as own) o
  where account = ? and payout = any(?::text[]) and payout <> ''
  group by payout, currency order by payout, currency`;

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
  // In turn, or two imports of one line would each add it to its expectation.
  const write = <Row>(sql: string, account: string, ...rest: unknown[]): Promise<Row[]> =>
    inTurn(`lines ${account}`)(sql, [account, ...rest]);

  return {
    store: (account, encoded, importId) => write(STORE, account, importId, timeZone, cutoffHour, encoded),
    rematch: (account, lines) =>
      write(
        REMATCH,
        account,
        lines.map(({ id }) => id),
      ),
    pairRefunds: (account, { from, to }) => write(PAIR_REFUNDS, account, from, to),
    async withdraw(account, importId) {
      const total = { removed: 0, restored: 0 };
      for (;;) {
        const [{ removed, restored }] = (await write(WITHDRAW, account, importId)) as [Withdrawn];
        total.removed += removed;
        total.restored += restored;
        if (removed + restored < WITHDRAW_BATCH) return total;
      }
    },
    unmatched: (account, { from, to }, after) =>
      query(UNMATCHED, [account, after?.bookedAt ?? from, to, after?.bookedAt ?? 0, after?.id ?? '']),
    naming: (account, references) => query(NAMING, [account, references, references]),
    contradicting: (account, { from, to }) => query(CONTRADICTING, [account, from, to]),
    payouts: (account, ids) => query(PAYOUTS, [account, ids]),
    async coverage(account) {
      const where = { account, done: true, withdrawnAt: null, coversFrom: { $ne: null } };
      const first = await em().findOne(ImportEntity, where, { orderBy: { coversFrom: 'asc' } });
      const last = await em().findOne(ImportEntity, where, { orderBy: { coversTo: 'desc' } });
      return first && last ? { from: Number(first.coversFrom), to: Number(last.coversTo) } : undefined;
    },
  };
}
