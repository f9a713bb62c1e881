import { findPostgres } from '@legato/cli/local/programs';
import type { JournalEntry } from '@legato/machine';
import {
  countParked,
  postgresOutbox,
  postgresStore,
  purgeIdempotencyRecords,
  type Query,
} from '@legato/machine/postgres';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { storeContract } from './store-contract.ts';
import {
  KIND,
  memorySubject,
  message,
  NOW,
  range,
  idempotencyRecord,
  type Server,
  sqlSubject,
  startServer,
  type State,
  type Subject,
  write,
} from './store-fixtures.ts';

const ROWS_READ = `
  select sum(pg_stat_get_xact_tuples_returned(oid))::int as count from pg_class where relname ~ '^(instance|tag|claim)'`;

describe('memory', () => storeContract(memorySubject));
describe('PGlite', () => sqlSuite('PGlite'));
describe.skipIf(!findPostgres() && !process.env.CI)('PostgreSQL', () => sqlSuite('PostgreSQL'));

function sqlSuite(engine: 'PGlite' | 'PostgreSQL') {
  let server: Server;
  beforeAll(async () => void (server = await startServer(engine)));
  afterAll(() => server?.stop());

  describe('contract', () => storeContract(() => sqlSubject(server.database)));

  describe('SQL', () => {
    let store: Subject['store'];
    beforeEach(async () => void ({ store } = await sqlSubject(server.database)));
    const newer = () => postgresStore<State>(server.database, { ...KIND, upgrades: [(state) => state] });

    it('has entities that agree with the migrations', async () => {
      const { orm, migrate, pendingMigrations } = server.database;
      expect(await orm.schema.getUpdateSchemaSQL({ wrap: false })).toBe('');
      expect(await pendingMigrations()).toEqual([]);
      expect(await migrate()).toEqual([]);
    });

    it('fails a write that the database refuses alone', async () => {
      const writes = range(7).map((n) => write(`i${n}`, 1, n === 4 ? { wakeAt: 1e30 } : {}));
      expect(await store.commit(writes)).toEqual(range(7).map((n) => (n === 4 ? expect.any(Error) : 'committed')));
      expect(await store.load(writes.map(({ instance }) => instance.id))).toEqual(
        writes.map(({ instance }, n) => (n === 4 ? undefined : instance)),
      );
    });

    it('fails a write that cannot be encoded alone', async () => {
      const bad = write('bad', 1, { state: { status: 'OPEN', detail: 1n } });
      expect(await store.commit([write('a', 1), bad])).toEqual(['committed', expect.any(Error)]);
    });

    it.each([
      ['a NUL', 'a\0b'],
      ['half an emoji', '🎁'.slice(0, 1)],
    ])('stores a state whose text holds %s', async (_, detail) => {
      const odd = write('a', 1, { state: { status: 'OPEN', detail } });
      expect(await store.commit([odd])).toEqual(['committed']);
      expect(await store.load(['a'])).toEqual([odd.instance]);
    });

    it('loads the neighbours of an id that holds a NUL', async () => {
      await store.commit([write('a', 1)]);
      expect((await store.load(['a', 'b\0']))[0]).toEqual(write('a', 1).instance);
    });

    it('commits by key alone under a plan that was made while the tables were tiny', async () => {
      const named = (id: string) => ({ added: [id], removed: [] });
      const open = (id: string) => write(id, 1, { tags: named(id), claims: named(id) });
      const close = (id: string) =>
        write(id, 2, { tags: { added: [], removed: [id] }, claims: { added: [], removed: [id] } });

      await server.database.orm.em.getKnex().transaction(async (transaction) => {
        const query: Query = async (sql, bindings) => (await transaction.raw(sql, bindings as string[])).rows;
        const { commit } = postgresStore<State>({ ...server.database, promptQuery: query }, KIND);
        const rowsRead = async () => (await query<{ count: number }>(ROWS_READ, []))[0]!.count;
        await commit(['a', 'b', 'z'].map(open));
        await query('analyze instance, tag, claim', []);
        await commit([close('a')]);
        await commit(range(250).map((n) => open(`i${n}`)));

        const before = await rowsRead();
        expect(await commit([close('z')])).toEqual(['committed']);
        expect((await rowsRead()) - before).toBeLessThan(20);
      });
    });

    it('ends a batch of the outbox with the message that takes it past a megabyte', async () => {
      await store.commit([write('a', 1, { messages: range(5).map(() => message('k', 'x'.repeat(400_000))) })]);
      const batch = await postgresOutbox(server.database).read(range(16), 1000, NOW);
      expect(batch.map(({ fills }) => fills)).toEqual([false, false, true]);
    });

    it('names an instance that cannot be read, parks it, and wakes its neighbours', async () => {
      await store.commit(['bad', 'good'].map((id) => write(id, 1, { wakeAt: NOW, state: { status: id } })));
      const check = (state: unknown) => expect(state).toEqual({ status: 'good' });
      const { claimDue } = postgresStore<State>(server.database, { ...KIND, check });
      expect(await claimDue(NOW, NOW, 9)).toMatchObject({
        instances: [{ id: 'good' }],
        unreadable: [{ message: 'bad is not a toy of format 1' }],
      });
      await store.commit([write('good', 2)]);
      for (const _ of range(3)) await claimDue(NOW, NOW, 9);
      expect(await countParked(server.database)).toEqual({ instances: 1, messages: 0 });
    });

    describe('a kind with a dictionary', () => {
      const dictionary = Buffer.from('{"state":{"status":"OPEN"');
      const packing = () => postgresStore<State>(server.database, { ...KIND, dictionary });
      const entry = (version: number, text = `note ${version}`): JournalEntry => ({
        version,
        at: NOW + version,
        origin: 'API',
        actor: undefined,
        traceContext: {},
        notes: [['note', text]],
      });
      /** Two entries are filed, and two are recent. */
      async function withJournal() {
        const first = write('a', 1, { filed: [entry(-1), entry(0, 'secret')] });
        const instance = {
          ...first.instance,
          stamp: 7,
          firstTraceparent: 'first',
          recent: [entry(1, 'secret'), entry(2)],
        };
        await packing().commit([{ ...first, instance }]);
        return packing();
      }

      it.each([undefined, NOW])('reads back what it wrote, and compresses it only at rest: %s', async (wakeAt) => {
        const long = write('a', 1, { wakeAt, state: { status: 'OPEN', detail: 'a\0🎁'.repeat(100) } });
        await packing().commit([long]);
        expect(await packing().load(['a'])).toEqual([long.instance]);
        const [row] = await server.database.query<{ size: number }>('select length(body) as size from instance', []);
        expect(row!.size < 100).toBe(wakeAt === undefined);
      });

      it('refuses a body that was compressed with another', async () => {
        await packing().commit([write('a', 1)]);
        const other = postgresStore<State>(server.database, { ...KIND, dictionary: Buffer.from('another') });
        expect(await other.load(['a'])).toEqual([expect.objectContaining({ message: 'a is not a toy of format 1' })]);
      });

      it('redacts filed and recent entries, and refuses a write from before', async () => {
        const { redactJournal, journal, commit } = await withJournal();
        await redactJournal('a', (note) => (JSON.stringify(note).includes('secret') ? ['note', 'gone'] : note));
        expect(await journal('a')).toEqual([entry(-1), entry(0, 'gone'), entry(1, 'gone'), entry(2)]);
        expect(await journal('a', 3)).toHaveLength(3);
        expect(await commit([write('a', 2, { follows: 7 })])).toEqual(['stale']);
      });

      it('prunes both to one entry', async () => {
        const { pruneJournal, journal, load } = await withJournal();
        await pruneJournal('a', ['note', 'pruned']);
        expect(await journal('a')).toEqual([entry(2, 'pruned')]);
        expect(await load(['a'])).toMatchObject([{ state: { status: 'v1' }, firstTraceparent: undefined }]);
      });
    });

    it('keeps kinds apart', async () => {
      const other = postgresStore<State>(server.database, { ...KIND, kind: 'other' });
      await other.commit([write('a', 1, { wakeAt: NOW })]);
      expect(await store.load(['a'])).toEqual([undefined]);
      expect(await store.claimDue(NOW, NOW + 500, 9)).toEqual({ instances: [], nextAt: undefined });
    });

    it('purges only expired idempotency records, up to a limit', async () => {
      await store.commit(
        range(4).map((n) =>
          write(`i${n}`, 1, { idempotencyRecord: idempotencyRecord(`${n}`, { expiresAt: NOW + n }) }),
        ),
      );
      expect(await purgeIdempotencyRecords(server.database, NOW + 2, 2)).toBe(2);
      expect(await purgeIdempotencyRecords(server.database, NOW + 2, 2)).toBe(1);
      expect(await store.idempotencyRecords([idempotencyRecord('3')], NOW + 2)).toMatchObject([{ key: '3' }]);
    });

    describe('a row in a newer format', () => {
      beforeEach(async () => {
        await newer().commit([write('new', 1, { wakeAt: NOW - 1 })]);
        await store.commit([write('old', 1, { wakeAt: NOW })]);
      });

      it('is refused by name', async () => {
        const [outcome] = await store.load(['new']).catch((error: unknown) => [error]);
        expect(outcome).toEqual(new Error('new is stored in format 2; this version reads up to format 1'));
      });

      it('is left for a replica that can read it', async () => {
        expect((await store.claimDue(NOW, NOW + 500, 9)).instances).toMatchObject([{ id: 'old' }]);
        expect((await newer().claimDue(NOW, NOW + 500, 9)).instances).toMatchObject([{ id: 'new' }]);
      });

      it('does not fail the loads that share its batch', async () => {
        expect((await store.load(['old', 'new']))[0]).toEqual(write('old', 1).instance);
      });

      it('does not keep an older replica polling', async () => {
        await store.commit([write('old', 2)]);
        expect((await store.claimDue(NOW, NOW + 500, 9)).nextAt).toBeUndefined();
      });
    });

    it('wakes the neighbours of a row in an older format', async () => {
      await store.commit([write('old', 1, { wakeAt: NOW })]);
      await newer().commit([write('new', 1, { wakeAt: NOW })]);
      expect((await newer().claimDue(NOW, NOW + 500, 9)).instances.map(({ id }) => id)).toContain('new');
    });
  });
}
