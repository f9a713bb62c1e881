/** The statements that make entries. The bookkeeper runs them, one writer at a time. */
import { MINUTE } from '@legato/machine';
import type { Query } from '@legato/machine/postgres';
import { type Entry, netted, type Parties, type Posting, reversed, type RunningTotal } from './rules/entry.ts';
import type { Debt } from './rules/of-legs.ts';
import { amendments, type Amounts, postingsOf, standing } from './rules/of-lines.ts';
import type { BusinessCalendar } from '../calendar.ts';

/** SQL for the business day of a time. It takes two bindings: the zone and the cut-off hour. */
export const dayAt = (column: string): string =>
  `to_char((to_timestamp(${column} / 1000) at time zone ?::text) - ?::int * interval '1 hour', 'YYYY-MM-DD')`;

const POST = `
  with incoming as (
    select distinct on (source collate "C", number) * from json_to_recordset(?::json) as e(
      source text, number int, kind text, at bigint, merchant text, account text, session text, "orderReference" text,
      reference text, postings json, figures json)
  ),
  added as (
    insert into entry (at, number, source, day, kind, merchant, account, session, order_reference, reference, postings)
    select at, number, source,
      greatest(${dayAt('at')}, (select to_char(max(through)::date + 1, 'YYYY-MM-DD') from closing)),
      kind, merchant, account, session, "orderReference", reference, postings
    from incoming order by at, number
    on conflict do nothing
    returning source, number, day
  )
  insert into day_total
  select day, merchant, account, part->>1, part->>0, sum((part->>2)::bigint)
  from added join incoming using (source, number),
    lateral (select json_array_elements(postings) union all select json_array_elements(figures)) parts(part)
  group by 1, 2, 3, 4, 5
  on conflict (day, merchant, account, currency, name) do update set amount = day_total.amount + excluded.amount`;

/** Skips those that it has. */
export async function post(query: Query, calendar: BusinessCalendar, entries: readonly Entry[]): Promise<void> {
  if (entries.length > 0) await query(POST, [JSON.stringify(entries), calendar.timeZone, calendar.cutoffHour]);
}

/** Entries for what has not been booked of each total. Of two with one source, the later follows on from the earlier. */
export async function catchUpWith(query: Query, totals: readonly RunningTotal[]): Promise<Entry[]> {
  if (totals.length === 0) return [];
  const rows = await query<Pick<Entry, 'source' | 'postings'>>(
    'select source, postings from entry where source = any(?::text[])',
    [totals.map(({ source }) => source)],
  );
  const booked = new Map<string, (readonly Posting[])[]>();
  for (const { source, postings } of rows) booked.set(source, [...(booked.get(source) ?? []), postings]);
  return totals.flatMap((total) => {
    const earlier = booked.get(total.source) ?? [];
    const postings = netted([...total.postings, ...reversed(earlier.flat())]);
    if (postings.length === 0) return [];
    booked.set(total.source, [...earlier, postings]);
    return { ...total, number: earlier.length + 1, postings };
  });
}

type Seen = Pick<Debt, 'source' | 'version' | 'at'>;

const SEE = `
  insert into debt_seen select * from json_to_recordset(?::json) as d(source text, version int, at bigint)
  on conflict (source) do update set version = excluded.version, at = excluded.at`;

/** Those that are newer than what was seen before. */
export async function news(query: Query, debts: readonly Debt[]): Promise<Debt[]> {
  if (debts.length === 0) return [];
  const rows = await query<Seen>('select source, version, at::float8 from debt_seen where source = any(?::text[])', [
    debts.map(({ source }) => source),
  ]);
  const seen = new Map(rows.map((row) => [row.source, row]));
  const newer = debts.filter(({ source, version, at }) => {
    const known = seen.get(source);
    // A restore takes a leg's version back, so a state that is clearly later wins whatever its version.
    const isNewer = !known || (Math.abs(at - known.at) > MINUTE ? at > known.at : version > known.version);
    if (isNewer) seen.set(source, { source, version, at });
    return isNewer;
  });
  await query(SEE, [JSON.stringify([...seen.values()])]);
  return newer;
}

/** SQL for an entry of the payment that `line` is about: one of its leg's, or else its dispute's. */
export const PAYMENT_OF_LINE = `
  (select e.* from expectation m, lateral (
     select merchant, session, order_reference from entry
     where source > m.leg_id || '/' and source < m.leg_id || '0' order by source limit 1) e
   where m.id = line.expectation_id)
  union all
  (select e.merchant, e.session, e.order_reference from entry e
   where line.kind like 'dispute%' and e.kind = 'dispute' and e.reference = line.movement and e.reference <> ''
     and e.account = line.account limit 1)
  limit 1`;

const LINES = `
  select source, last.entry as last, payment.merchant, payment.session, payment.order_reference as "orderReference",
    case when line.id is not null then json_build_object(
      'kind', kind, 'currency', currency, 'gross', gross, 'fee', fee, 'net', net, 'at', booked_at,
      'paid', json_build_object('minorUnits', paid, 'currency', paid_currency),
      'reference', coalesce(nullif(movement, ''), nullif(reference, ''), payout)) end as line
  from (select id, 'line/' || ?::text || '/' || id as source from unnest(?::text[]) id) asked
  left join lateral (select * from line where id = asked.id and account = ?::text limit 1) line on true
  left join lateral (${PAYMENT_OF_LINE}) payment on true
  left join lateral (
    select to_json(e) as entry from (
      select source, number, kind, at, merchant, account, session, order_reference as "orderReference", reference, postings
      from entry where source = asked.source order by number desc limit 1) e
  ) last on true`;

const SOLE_MERCHANT = `
  select case when min(merchant) = max(merchant) then min(merchant) else '' end as merchant
  from day_total where account = ? and name = 'taken'`;

type LineRow = { readonly [Key in Exclude<keyof Parties, 'account'>]: string | null } & {
  readonly source: string;
  readonly last: Entry | null;
  readonly line: (Amounts & Pick<Entry, 'at' | 'reference'>) | null;
};

/** What brings the books into line with these settlement lines as they are now. */
export async function amendLines(query: Query, account: string, ids: readonly string[]): Promise<Entry[]> {
  const rows = await query<LineRow>(LINES, [account, ids, account]);
  const [sole] = await query<{ merchant: string }>(SOLE_MERCHANT, [account]);
  return rows.flatMap(({ source, last, line, merchant, session, orderReference }) => {
    const booked = standing(last ?? undefined);
    const now = line && {
      source,
      account,
      // A line outlives its match, which a rebuild of the view may take away.
      merchant: merchant ?? booked?.merchant ?? sole?.merchant ?? '',
      session: session ?? booked?.session ?? '',
      orderReference: orderReference ?? booked?.orderReference ?? '',
      kind: line.kind === 'payout' || line.kind === 'fee' ? line.kind : `${line.kind}_settled`,
      at: line.at,
      reference: line.reference,
      postings: postingsOf(line),
    };
    return amendments(last ?? undefined, now ?? undefined);
  });
}
