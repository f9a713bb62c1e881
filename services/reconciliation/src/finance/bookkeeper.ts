/**
 * Keeps the journal. A payment only adds to a queue, and one replica at a time books from it in batches. So the day's
 * totals have one writer, and nothing can slip into a period while it is being closed.
 */
import type { LegSnapshot } from '@legato/contracts/leg';
import { batched, SECOND } from '@legato/machine';
import type { Database, Query } from '@legato/machine/postgres';
import { sum } from '@legato/money';
import { unavailable } from '@legato/platform/failure';
import type { Peer } from '@legato/platform/grpc/peer';
import type { BusinessCalendar } from '../calendar.ts';
import { type Chart, type Closing, completed, type Namer, namersByDay } from './chart.ts';
import { amendLines, catchUpWith, news, post } from './entries.ts';
import { readOwnCards } from './own-cards.ts';
import type { Entry } from './rules/entry.ts';
import { type Debt, debtOf, entriesOf } from './rules/of-legs.ts';

export interface Bookkeeper {
  /** Minds neither repeats nor their order. */
  readonly hear: (leg: LegSnapshot) => Promise<unknown>;
  /** Hears the legs as they pass. */
  readonly overhear: (pages: AsyncIterable<LegSnapshot[]>) => AsyncIterable<LegSnapshot[]>;
  /** Does a batch of what waits. True if more is ready. */
  readonly work: () => Promise<boolean>;
  readonly readCards: () => Promise<void>;
  /** Books all that waits now. Throws UNAVAILABLE if that takes too long, since a report would be short of it. */
  readonly catchUp: () => Promise<void>;
  readonly close: (through: string, operator: string) => Promise<void>;
  /** The last closed day, or else empty. */
  readonly closedThrough: () => Promise<string>;
  /** Gives what names the accounts on each day. */
  readonly names: () => Promise<(day: string) => Namer>;
}

export interface BookkeeperOptions {
  readonly database: Database;
  readonly calendar: BusinessCalendar;
  readonly chart: Chart;
  readonly giftCards: Peer;
  readonly everyLeg: () => AsyncIterable<LegSnapshot[]>;
}

interface Heard {
  readonly entries: readonly Entry[];
  readonly debt: Debt | undefined;
}

interface Queued {
  readonly size: number;
  readonly legs: readonly Heard[] | null;
  readonly account: string;
  readonly lineIds: readonly string[] | null;
}

const BATCH_SIZE = 2000;
const PATIENCE_MS = 5 * SECOND;

const TAKE = `
  with first as (select id, sum(size) over (order by id) - size as ahead from to_book order by id limit ${BATCH_SIZE}),
  taken as (delete from to_book where id = any(array(select id from first where ahead < ${BATCH_SIZE})) returning *)
  select size, legs, account, line_ids as "lineIds" from taken order by id`;

const CLOSE = `
  insert into closing (through, chart, closed_by)
  select through, ?::json, ?::text from (select ?::text as through) asked
  where not exists (select from closing where through >= asked.through)`;

export function createBookkeeper({ database, calendar, chart, giftCards, everyLeg }: BookkeeperOptions): Bookkeeper {
  const alone = <Result>(job: (query: Query) => Promise<Result>): Promise<Result> =>
    database.orm.em.getKnex().transaction(async (transaction) => {
      await transaction.raw(`select pg_advisory_xact_lock(hashtext('books'))`);
      return job(
        async <Row>(sql: string, bindings: readonly unknown[]) =>
          (await transaction.raw<{ rows: Row[] }>(sql, bindings as string[])).rows,
      );
    });

  async function bookLegs(query: Query, legs: readonly Heard[]): Promise<void> {
    const debts = await news(
      query,
      legs.flatMap(({ debt }) => debt ?? []),
    );
    await post(query, calendar, [...legs.flatMap(({ entries }) => entries), ...(await catchUpWith(query, debts))]);
  }

  async function bookBatch(query: Query): Promise<number> {
    const batch = await query<Queued>(TAKE, []);
    await bookLegs(
      query,
      batch.flatMap(({ legs }) => legs ?? []),
    );
    const ofLines = batch.filter(({ lineIds }) => lineIds);
    for (const account of new Set(ofLines.map((queued) => queued.account))) {
      const ids = new Set(ofLines.flatMap((queued) => (queued.account === account && queued.lineIds) || []));
      await post(query, calendar, await amendLines(query, account, [...ids]));
    }
    return sum(batch, ({ size }) => size);
  }

  let isOpened = false;
  let pastLegs: AsyncIterator<LegSnapshot[]> | undefined;

  /** Books a page of the legs that are older than the books. Settlement lines wait for them, to learn their merchants. */
  async function open(): Promise<void> {
    isOpened = (await database.query(`select from books_cursor where name = 'legs'`, [])).length > 0;
    if (isOpened) return;
    const pages = (pastLegs ??= everyLeg()[Symbol.asyncIterator]());
    // If this page fails, the next try starts over.
    pastLegs = undefined;
    const page = await pages.next();
    if (page.done)
      await database.query(`insert into books_cursor values ('legs', ?) on conflict do nothing`, [Date.now()]);
    else await alone((query) => bookLegs(query, page.value.flatMap(heardIn)));
    pastLegs = pages;
  }

  async function queued(end: 'min' | 'max'): Promise<number | undefined> {
    const [row] = await database.query<{ id: number | null }>(`select ${end}(id)::float8 as id from to_book`, []);
    return row?.id ?? undefined;
  }

  let working: Promise<boolean> | undefined;
  async function step(): Promise<boolean> {
    if (!isOpened) return (await open(), true);
    if ((await queued('min')) === undefined) return false;
    return (await alone(bookBatch)) >= BATCH_SIZE;
  }
  const work = (): Promise<boolean> => (working ??= step().finally(() => (working = undefined)));

  const enqueue = batched(
    async (legs: Heard[]) => {
      await database.query('insert into to_book (size, legs) values (?, ?::json)', [legs.length, JSON.stringify(legs)]);
      return legs.map(() => undefined);
    },
    { maxSize: 1000 },
  );
  const hear = (leg: LegSnapshot): Promise<unknown> => Promise.all(heardIn(leg).map(enqueue));

  const readCards = (): Promise<void> =>
    // Read in turn, or an older total could be booked over a newer one.
    readOwnCards(giftCards, database.query, calendar, (read) =>
      alone(async (query) => post(query, calendar, await catchUpWith(query, await read()))),
    );

  const closings = (): Promise<Closing[]> => database.query('select through, chart from closing order by through', []);
  async function currentChart(): Promise<Chart> {
    const own = await database.query<{ name: string }>('select name from own_account', []);
    return completed(
      chart,
      own.map(({ name }) => name),
    );
  }

  return {
    hear,
    work,
    readCards,
    async *overhear(pages) {
      for await (const legs of pages) yield (await Promise.all(legs.map(hear)), legs);
    },
    async catchUp() {
      const deadline = performance.now() + PATIENCE_MS;
      const last = (await queued('max')) ?? 0;
      const isBehind = async (): Promise<boolean> => !isOpened || ((await queued('min')) ?? Infinity) <= last;
      while (await isBehind()) {
        if (performance.now() > deadline)
          throw unavailable('The books are still catching up with earlier payments or with an import.');
        await work();
      }
      await readCards();
    },
    async close(through, operator) {
      const names = JSON.stringify(await currentChart());
      await alone((query) => query(CLOSE, [names, operator, through]));
    },
    closedThrough: async () => (await closings()).at(-1)?.through ?? '',
    names: async () => namersByDay(await closings(), await currentChart()),
  };
}

/** Nothing, for a leg that has moved no money. */
function heardIn(leg: LegSnapshot): Heard[] {
  const entries = entriesOf(leg);
  return entries.length > 0 ? [{ entries, debt: debtOf(leg) }] : [];
}
