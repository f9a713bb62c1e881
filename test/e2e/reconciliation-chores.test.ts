// What takes a crash or a calendar to see, against the service's database alone.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { type LocalPglite, startPglite } from '@legato/cli/local/pglite';
import { DAY, HOUR } from '@legato/machine';
import { type Database, openDatabase } from '@legato/machine/postgres';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import type { Cases } from '../../services/reconciliation/src/cases.ts';
import { importer } from '../../services/reconciliation/src/importing.ts';
import { createLines } from '../../services/reconciliation/src/lines.ts';
import type { Account } from '../../services/reconciliation/src/owners.ts';
import { type Reconcile, runScheduled } from '../../services/reconciliation/src/runs.ts';
import { SCHEMA } from '../../services/reconciliation/src/schema.ts';
import type { Line } from '../../services/reconciliation/src/settlement/line.ts';
import { createView } from '../../services/reconciliation/src/view.ts';
import { zeroRestorer } from '../../services/reconciliation/src/zeros.ts';
import { emptyDatabase } from '../empty-database.ts';
import { genericFile } from './back-office.ts';

const PARIS = { timeZone: 'Europe/Paris', cutoffHour: 0 };
const accountOf = (name: string) => ({ name, lagMs: 0, settlementMs: 0 }) as Account;
const dir = mkdtempSync(join(tmpdir(), 'legato-chores-'));
let pglite: LocalPglite;
let database: Database;

beforeAll(async () => {
  pglite = await startPglite({ dir, databases: ['reconciliation'], template: await emptyDatabase() });
  database = await openDatabase({ url: pglite.url('reconciliation'), poolSize: 1, schema: SCHEMA });
  await database.migrate();
});
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  await database.close();
  await pglite.stop();
  rmSync(dir, { recursive: true });
});

it('resumes an import from its cursor', async () => {
  const count = 12_000;
  const file = genericFile(...Array.from({ length: count }, (_, n) => `l${n},fee,,EUR,-0.01,0,2025-06-02T10:00:00Z,`));
  const lines = createLines(database, PARIS);
  const store = vi.fn(lines.store).mockImplementationOnce(lines.store).mockRejectedValueOnce(new Error('Crashed'));
  const books = {
    view: createView(database),
    lines: { ...lines, store },
    cases: { list: async () => [] } as unknown as Cases,
  };
  const upload = { account: accountOf('issuer'), fileName: '', timeZone: 'UTC', operator: 'ops' };
  const load = () =>
    importer(database, books, async () => [])({ ...upload, bytes: Readable.from([Buffer.from(file)]) });
  const stored = async () =>
    (await database.query<{ n: number }>('select count(*)::int as n from line', []))[0]?.n ?? 0;

  await expect(load()).rejects.toThrow('Crashed');
  const before = await stored();
  const [first, second] = store.mock.calls;
  store.mockClear();

  expect(before).toBeGreaterThan(0);
  expect(await load()).toMatchObject({ created: count - before, skipped: before, repeated: false });
  expect(store.mock.calls[0]).toEqual(second);
  expect(store.mock.calls).not.toContainEqual(first);
  expect(await stored()).toBe(count);
});

it('gives a reference its leading zeros back, unless it may be another', async () => {
  await database.query(
    `insert into expectation (id, leg_id, account, kind, reference, currency, expected, listed, started_at, at)
     select r, 'leg', 'bank', 'CAPTURE', r, 'EUR', 1, true, 0, 0 from unnest(?::text[]) r`,
    [['006110000042', '007', '0007', '12', '012']],
  );
  const restore = await zeroRestorer(database, 'bank');
  const lines = (...references: string[]) =>
    references.map((reference) => ({ id: `capture:${reference}::1`, reference, movement: '' }) as Line);

  expect(await restore(lines('6110000042', '12', '99'))).toEqual(lines('006110000042', '12', '99'));
  await expect(restore(lines('7'))).rejects.toThrow('7 has lost its leading zeros, and may be 0007 or 007');
});

it('pairs equal refunds that name only their charge, one line to each', async () => {
  await database.query(
    `insert into expectation (id, leg_id, account, kind, reference, alias, currency, expected, listed, started_at, at)
     select r, 'leg', 'psp', 'REFUND', r, 'ch_1', 'EUR', -100, true, 0, 0 from unnest('{re_1,re_2}'::text[]) r`,
    [],
  );
  const cases = { list: async () => [] } as unknown as Cases;
  const books = { view: createView(database), lines: createLines(database, PARIS), cases };
  const file = genericFile(...[1, 2].map((n) => `r${n},refund,ch_1,EUR,-1.00,0,2025-06-02T10:00:00Z,`));
  const upload = { account: accountOf('psp'), fileName: '', timeZone: 'UTC', operator: 'ops' };
  await importer(database, books, async () => [])({ ...upload, bytes: Readable.from([Buffer.from(file)]) });

  const settled = await database.query(`select settled::int from expectation where alias = 'ch_1'`, []);
  expect(settled).toEqual([{ settled: -100 }, { settled: -100 }]);
});

function reconcileSpy() {
  return vi.fn<Reconcile>(async ({ name }) => ({
    provider: name,
    listed: 0,
    casesOpened: 0,
    casesClosed: 0,
    error: '',
  }));
}

it('makes each daily and weekly run once, whichever replicas try', async () => {
  const reconcile = reconcileSpy();
  async function windowsAt(time: string) {
    vi.setSystemTime(time);
    reconcile.mockClear();
    await Promise.all([1, 2, 3].map(() => runScheduled(database, reconcile, accountOf('psp'), PARIS)));
    const windows = reconcile.mock.calls.map(([, window]) => window).sort((a, b) => b.from - a.from);
    return windows.map(({ from, to }) => [(to - from) / HOUR, new Date(to).toISOString()]);
  }
  const WEEKLY = (35 * DAY) / HOUR;

  // The clocks went forward on Sunday 29 March.
  const monday = '2026-03-29T22:00:00.000Z';
  expect(await windowsAt('2026-03-30T01:00Z')).toEqual([
    [23, monday],
    [WEEKLY, monday],
  ]);
  expect(await windowsAt('2026-03-30T21:00Z')).toEqual([]);
  expect(await windowsAt('2026-03-30T22:01Z')).toEqual([[24, '2026-03-30T22:00:00.000Z']]);
});

it('makes a run that failed again, once its delay has passed', async () => {
  const reconcile = reconcileSpy().mockRejectedValueOnce(new Error('Down'));
  const tick = () => runScheduled(database, reconcile, accountOf('flaky'), PARIS);
  // The embedded database follows this clock too.
  vi.setSystemTime('2025-06-04T10:00Z');

  await expect(tick()).rejects.toThrow('Down');
  await tick();
  vi.setSystemTime('2025-06-04T10:11Z');
  await tick();
  await tick();

  expect(reconcile.mock.calls.map(([, { from, to }]) => (to - from) / DAY)).toEqual([1, 35, 1]);
});
