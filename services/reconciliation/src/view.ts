/** Reconciliation's own view of the legs, and the questions that it asks of it. */
import { randomInt } from 'node:crypto';
import type { LegSnapshot, ProviderRecord } from '@legato/contracts/leg';
import { batched } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { captureOf, type Expectation, expectationsOf } from './rules/expectations.ts';

export interface Window {
  readonly from: number;
  readonly to: number;
}

export interface StoredExpectation extends Pick<Expectation, 'id' | 'kind' | 'reference' | 'expected' | 'listed'> {
  readonly legId: string;
  readonly sessionId: string;
  readonly currency: string;
  readonly settled: number;
}

export interface View {
  /** Takes a snapshot unless it has a newer one. */
  readonly hear: (leg: LegSnapshot) => Promise<void>;
  /** Makes these all that it has: after a restore, an owner may have lost versions, refunds and whole legs. */
  readonly rebuild: (pages: AsyncIterable<readonly LegSnapshot[]>) => Promise<number>;
  readonly versions: (legIds: readonly string[]) => Promise<Map<string, number>>;
  readonly expectations: (ids: readonly string[]) => Promise<StoredExpectation[]>;
  /** Marks the expectations that these name as listed, and returns the records that need a closer look. */
  readonly tickOff: (account: string, records: readonly ProviderRecord[]) => Promise<ProviderRecord[]>;
  readonly unlisted: (account: string, window: Window, limit: number) => Promise<StoredExpectation[]>;
  /** Those made in the window whose lines do not add up, and any that has settled for another amount. */
  readonly unsettled: (account: string, window: Window, limit: number) => Promise<StoredExpectation[]>;
  /** Legs that a migration has marked to be read again from their owner. */
  readonly outdated: () => Promise<{ readonly id: string }[]>;
  /** Legs whose refunds wait for a capture to settle, which it has. */
  readonly freedBySettlement: () => Promise<{ readonly legId: string; readonly account: string }[]>;
}

const UPSERT = `
  with fresh as (
    insert into leg select * from json_to_recordset(?::json) as l(
      id text, version int, session text, "order" text, account text, currency text, status text, capture text, merchant text)
    on conflict (id) do update set
      version = excluded.version, status = excluded.status, capture_id = excluded.capture_id, merchant_id = excluded.merchant_id
    where leg.version < excluded.version
    returning id, account, currency
  ),
  concerns as (
    select c.* from json_to_recordset(?::json) as c(leg text, kind text, amount bigint, since bigint, "overdueAt" bigint)
    join fresh on fresh.id = c.leg
  ),
  ended as (
    delete from concern where leg_id = any(array(select id from fresh)) and (leg_id, kind) not in (select leg, kind from concerns)
  ),
  aliases as (
    insert into alias select md5(a.id)::uuid, leg from json_to_recordset(?::json) as a(id text, leg text) join fresh on fresh.id = a.leg
    on conflict do nothing
  ),
  current as (
    insert into concern select * from concerns
    on conflict (leg_id, kind) do update set amount = excluded.amount, since = excluded.since, overdue_at = excluded.overdue_at
  )
  insert into expectation (id, leg_id, account, kind, reference, currency, expected, settled, listed, started_at, at, alias)
  select m.id, leg, account, kind, reference, currency, expected, 0, listed, "startedAt", at, alias
  from json_to_recordset(?::json) as m(
    id text, leg text, kind text, reference text, expected bigint, listed boolean, "startedAt" bigint, at bigint, alias text)
  join fresh on fresh.id = m.leg
  on conflict (id) do update set reference = excluded.reference, expected = excluded.expected, at = excluded.at,
    alias = excluded.alias, mark = null
  where (expectation.reference, expectation.expected) <> (excluded.reference, excluded.expected) or expectation.mark < 0`;

/** A mark is a negative version, which any snapshot replaces. Each rebuild has its own, and sweeps no other's. */
const MARK = `with legs as (update leg set version = ?) update expectation set mark = ?`;

const SWEEP = `
  with legs as (delete from leg where version = ?), lost as (delete from expectation where mark = ? returning id)
  update line set expectation_id = null from lost where expectation_id = lost.id`;

const TICK_OFF = `
  with s as (
    select * from json_to_recordset(?::json) as s(n int, kind text, reference text, currency text, amount bigint)
  ),
  named as (
    select s.n, m.id, m.listed, (m.currency, m.expected) = (s.currency, s.amount) as agrees
    from s join expectation m on m.reference = s.reference and m.kind = s.kind and m.account = ?
  ),
  marked as (update expectation set listed = true where id in (select id from named where not listed))
  select n from named where agrees`;

const EXPECTATIONS = `
  select m.id, m.kind, m.reference, m.expected::float8, m.settled::float8, m.listed, m.currency,
    m.leg_id as "legId", l.session_id as "sessionId"
  from expectation m join leg l on l.id = m.leg_id`;

export const UNLISTED = `${EXPECTATIONS}
  where m.account = ? and not listed and expected <> 0 and at >= ? and at < ? and started_at >= ? order by at limit ?`;

export const UNSETTLED = `${EXPECTATIONS}
  where m.account = ? and settled <> expected and (at between ? and ? or (settled <> 0 and expected <> 0))
  order by at limit ?`;

const FREED = `
  select l.id as "legId", l.account from leg l join expectation m on m.id = l.capture_id
  join concern c on c.leg_id = l.id
  where c.kind = 'MISSING_FROM_SETTLEMENT' and settled = expected limit 1000`;

export function createView({ query, promptQuery }: Database): View {
  function store(snapshots: readonly LegSnapshot[]): Promise<unknown> {
    const newest = new Map(snapshots.toSorted((a, b) => a.version - b.version).map((leg) => [leg.legId, leg]));
    // In one order on every replica, so that their row locks do not cross.
    const legs = [...newest.values()].sort((a, b) => (a.legId < b.legId ? -1 : 1));
    const expectations = legs.flatMap((leg) =>
      expectationsOf(leg).map((expectation) => ({ leg: leg.legId, alias: leg.aliases?.[0], ...expectation })),
    );
    const concerns = legs.flatMap((leg) => leg.concerns.map((concern) => ({ leg: leg.legId, ...concern })));
    return promptQuery(
      UPSERT,
      [legs.map(toRow), concerns, legs.flatMap(aliasesOf), expectations].map((rows) => JSON.stringify(rows)),
    );
  }

  return {
    hear: batched(async (legs: LegSnapshot[]) => (await store(legs), legs.map(() => undefined)), { maxSize: 1000 }),

    async rebuild(pages) {
      const mark = -randomInt(1, 2 ** 31);
      let count = 0;
      await query(MARK, [mark, mark]);
      for await (const legs of pages) {
        await store(legs);
        count += legs.length;
      }
      await query(SWEEP, [mark, mark]);
      return count;
    },

    async versions(legIds) {
      const rows = await query<{ id: string; version: number }>(
        'select id, version from leg where id = any(?::text[])',
        [legIds],
      );
      return new Map(rows.map(({ id, version }) => [id, version]));
    },
    expectations: (ids) => query(`${EXPECTATIONS} where m.id = any(?::text[])`, [ids]),

    async tickOff(account, records) {
      const rows = records.map(({ kind, state, reference, currency, amount }, n) => {
        const signed = state === 'UNDONE' ? 0 : kind === 'REFUND' ? -amount : amount;
        return { n, kind, reference, currency, amount: signed };
      });
      const agreed = new Set((await query<{ n: number }>(TICK_OFF, [JSON.stringify(rows), account])).map(({ n }) => n));
      return records.filter((_, n) => !agreed.has(n));
    },

    unlisted: (account, { from, to }, limit) => query(UNLISTED, [account, from, to, from, limit]),
    unsettled: (account, { from, to }, limit) => query(UNSETTLED, [account, from, to, limit]),
    outdated: () => query('select id from leg where version = 0 limit 1000', []),
    freedBySettlement: () => query(FREED, []),
  };
}

/** Legato's own ids that a person may search by, but for those that an expectation has. */
function aliasesOf(leg: LegSnapshot): object[] {
  const expected = new Set(expectationsOf(leg).map(({ id }) => id));
  const sent = leg.operations.filter(({ id, status }) => status !== 'SENDING' && !expected.has(id));
  return [...sent, ...leg.promises].map(({ id }) => ({ id, leg: leg.legId }));
}

function toRow(leg: LegSnapshot): object {
  const {
    legId: id,
    version,
    sessionId: session,
    orderReference: order,
    merchantId: merchant,
    account,
    currency,
    status,
  } = leg;
  return { id, version, session, order, merchant, account, currency, status, capture: captureOf(leg)?.operationId };
}
