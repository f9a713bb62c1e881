import { type Instance, type IdempotencyRecord, MAX_FRUITLESS_WAKES, PARKED_MS, type Store } from '../store.ts';
import { type Body, unpack } from './body.ts';
import { commit, formatOf, type Kind, type OutboxMessage } from './commit.ts';
import type { Database } from './database.ts';
import { ClaimEntity, IdempotencyRecordEntity, TagEntity } from './entities.ts';
import { type Journals, postgresJournals } from './journal.ts';

export interface PageQuery {
  readonly tag?: string;
  /** Only ids below this one. */
  readonly before?: string | undefined;
  readonly limit: number;
}

export interface PostgresStore<State> extends Store<State, OutboxMessage>, Journals {
  /** Highest id first. */
  readonly page: (query: PageQuery) => Promise<Instance<State>[]>;
  /** The instances that were changed under an idempotency key, in any scope. */
  readonly keyed: (key: string, limit: number) => Promise<string[]>;
}

interface Row {
  id: string;
  version: number;
  stamp: number | null;
  format: number;
  state: unknown;
  body: Buffer | null;
  traceparent: string | null;
  idempotency_key: string | null;
  first_traceparent: string | null;
}

const COLUMNS =
  'i.id, i.version, i.stamp, i.format, i.state, i.body, i.traceparent, i.idempotency_key, i.first_traceparent';

/** A row in a newer format is left for a replica that can. */
export const CLAIM_DUE = `
  with due as (
    select id from instance where kind = ? and wake_at <= ? and format <= ?
    order by wake_at limit ? for update skip locked
  )
  update instance i set fruitless_wakes = fruitless_wakes + 1,
    wake_at = case when fruitless_wakes < ${MAX_FRUITLESS_WAKES} then ?::timestamptz else ?::timestamptz end
  from due where i.id = due.id returning ${COLUMNS}`;

const NEXT_DUE = `
  with arg as not materialized (select ?::text as kind, ?::int as format, ?::timestamptz as now),
  own as not materialized (select wake_at, now from instance i join arg using (kind) where i.format <= arg.format)
  select (select true from own where wake_at <= now order by wake_at limit 1) as due,
    (select extract(epoch from wake_at)::float8 * 1000 from own where wake_at > now order by wake_at limit 1) as at`;

const IDEMPOTENCY_RECORDS = `
  select r.key, r.scope, r.fingerprint, r.reply, extract(epoch from r.expires_at)::float8 * 1000 as expires
  from unnest(?::text[], ?::text[]) as wanted(key, scope) join receipt r using (key, scope)`;

export function postgresStore<State extends { status: string }>(
  database: Database,
  kind: Kind<State>,
): PostgresStore<State> {
  const { promptQuery: query, em, orm } = database;

  const format = formatOf(kind);

  function contentsOf({ id, format: stored, state, body }: Row): Body & { state: State } {
    if (stored > format)
      throw new Error(`${id} is stored in format ${stored}; this version reads up to format ${format}`);
    try {
      const contents = body ? unpack(body, kind.dictionary) : {};
      const current = (kind.upgrades ?? [])
        .slice(stored - 1)
        .reduce((older, upgrade) => upgrade(older as never), contents.state ?? state);
      kind.check?.(current);
      return { ...contents, state: current as State };
    } catch (cause) {
      throw new Error(`${id} is not a ${kind.kind} of format ${stored}`, { cause });
    }
  }

  function readOrFail(row: Row): Instance<State> | Error {
    try {
      return toInstance(row);
    } catch (error) {
      return error as Error;
    }
  }

  function toInstance(row: Row): Instance<State> {
    return {
      ...(row.format < format && { upgraded: true }),
      id: row.id,
      version: row.version,
      stamp: row.stamp ?? undefined,
      traceContext: { traceparent: row.traceparent ?? undefined, idempotencyKey: row.idempotency_key ?? undefined },
      firstTraceparent: row.first_traceparent ?? undefined,
      ...contentsOf(row),
    };
  }

  return {
    ...postgresJournals(database, kind),

    async load(ids) {
      const sql = `select ${COLUMNS} from instance i where id = any(?::text[]) and kind = ?`;
      // PostgreSQL refuses a NUL, which would fail every other id of the batch.
      const rows = await query<Row>(sql, [ids.filter((id) => !id.includes('\0')), kind.kind]);
      const found = new Map(rows.map((row) => [row.id, readOrFail(row)]));
      return ids.map((id) => found.get(id));
    },

    commit: (writes) => commit(database, kind, writes),

    async claimDue(now, leaseUntil, limit) {
      const [next] = await query<{ due: true | null; at: number | null }>(NEXT_DUE, [kind.kind, format, new Date(now)]);
      const nextAt = next?.at ?? undefined;
      if (!next?.due) return { instances: [], nextAt };
      const until = [new Date(leaseUntil), new Date(now + PARKED_MS)];
      const taken = (await query<Row>(CLAIM_DUE, [kind.kind, new Date(now), format, limit, ...until])).map(readOrFail);
      const unreadable = taken.filter((one) => one instanceof Error);
      return {
        instances: taken.filter((one): one is Instance<State> => !(one instanceof Error)),
        unreadable: unreadable.length > 0 ? unreadable : undefined,
        nextAt,
      };
    },

    async idempotencyRecords(ids, now) {
      type Found = Pick<IdempotencyRecord, 'key' | 'scope' | 'fingerprint'> & { reply: Buffer; expires: number };
      const rows = await query<Found>(IDEMPOTENCY_RECORDS, [ids.map(({ key }) => key), ids.map(({ scope }) => scope)]);
      const live = new Map<string, IdempotencyRecord>();
      for (const { reply, expires, ...row } of rows) {
        const expiresAt = Math.round(expires);
        const { key, scope } = row;
        if (expiresAt > now) live.set(`${scope}\n${key}`, { ...row, expiresAt, reply: () => reply });
        else await em().nativeDelete(IdempotencyRecordEntity, { key, scope, expiresAt: { $lte: new Date(now) } });
      }
      return ids.map(({ scope, key }) => live.get(`${scope}\n${key}`));
    },

    claimant: async (name) => (await em().findOne(ClaimEntity, { name }))?.instanceId,

    async tagged(name, limit) {
      const rows = await em().find(TagEntity, { name }, { orderBy: { instanceId: 'desc' }, limit });
      return rows.map(({ instanceId }) => instanceId);
    },

    async keyed(key, limit) {
      const idempotencyRecords = await em().find(IdempotencyRecordEntity, { key }, { fields: ['instanceId'], limit });
      return idempotencyRecords.map(({ instanceId }) => instanceId);
    },

    async page({ tag, before, limit }) {
      const order = tag === undefined ? 'i.id' : 't.instance_id';
      const select = orm.em.getKnex()('instance as i').select(COLUMNS.split(', ')).where('i.kind', kind.kind);
      if (tag !== undefined) void select.join('tag as t', 't.instance_id', 'i.id').where('t.name', tag);
      if (before !== undefined) void select.where(order, '<', before);
      return ((await select.orderBy(order, 'desc').limit(limit)) as Row[]).map(toInstance);
    },
  };
}

/** Deletes up to `limit` idempotency records that have expired, and says how many. */
export async function purgeIdempotencyRecords({ query }: Database, now: number, limit: number): Promise<number> {
  const sql = `
    delete from receipt where (key, scope) in (
      select key, scope from receipt where expires_at <= ? limit ? for update skip locked
    ) returning 1`;
  return (await query(sql, [new Date(now), limit])).length;
}

/** How many instances and how many outbox messages are parked. */
export async function countParked({ promptQuery }: Database): Promise<{ instances: number; messages: number }> {
  const sql = `
    select (select count(*)::int from instance where fruitless_wakes > ${MAX_FRUITLESS_WAKES}) as instances,
      (select count(*)::int from outbox where parked_until is not null) as messages`;
  const [counts] = await promptQuery<{ instances: number; messages: number }>(sql, []);
  return counts ?? { instances: 0, messages: 0 };
}
