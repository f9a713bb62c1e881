import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MikroORM } from '@mikro-orm/postgresql';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { startChild } from './child.ts';
import { startPglite, type LocalPglite } from './pglite.ts';

const databases = ['session', 'leg-psp'];
let root: string;
let dir: string;
let pglite: LocalPglite;

beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), 'legato-pglite-'));
  dir = join(root, 'too-long-for-a-socket-'.repeat(6));
  pglite = await startPglite({ dir, databases });
});
afterAll(async () => {
  await pglite.stop();
  rmSync(root, { recursive: true });
});

async function connect(connectionString: string) {
  const orm = await MikroORM.init({
    dbName: 'postgres',
    driverOptions: { connection: { connectionString } },
    pool: { min: 1, max: 1 },
    discovery: { warnWhenNoEntities: false },
  });
  onTestFinished(() => orm.close());
  return orm.em.fork();
}

it('keeps the databases apart', async () => {
  const [session, leg] = [await connect(pglite.url('session')), await connect(pglite.url('leg-psp'))];
  await session.execute('CREATE TABLE own (id int)');
  await expect(leg.execute('TABLE own')).rejects.toThrow('does not exist');
  expect(() => pglite.url('other')).toThrow('no embedded database named "other"');
});

it('stays usable after an error in a parameterised query', async () => {
  const em = await connect(pglite.url('session'));
  await em.execute('CREATE TABLE once (id int PRIMARY KEY)');
  // Through knex, because MikroORM's own `execute` writes parameters into the SQL.
  const knex = em.getKnex();
  await knex('once').insert({ id: 0 });
  for (let id = 1; id <= 20; id++) {
    await expect(knex('once').insert({ id: 0 })).rejects.toMatchObject({ code: '23505' });
    await expect(knex.transaction((tx) => tx('once').insert({ id: 0 }))).rejects.toMatchObject({ code: '23505' });
    await expect(em.execute('INSERT INTO once VALUES (?)', [0])).rejects.toMatchObject({ code: '23505' });
    expect(await knex('once').insert({ id }).returning('id')).toEqual([{ id }]);
  }
});

it('rolls back a dropped connection, and takes a new one', async () => {
  const em = await connect(pglite.url('session'));
  await em.execute('CREATE TABLE dropped (id int)');
  const pool = em.getKnex().client;
  const client: { query(sql: string): Promise<unknown>; connection: { stream: Socket } } =
    await pool.acquireConnection();
  await client.query('BEGIN; INSERT INTO dropped VALUES (1)');
  client.connection.stream.destroy();
  await pool.releaseConnection(client);
  expect(await vi.waitFor(() => em.execute('TABLE dropped'), { timeout: 30_000 })).toEqual([]);
});

it('keeps its data through a stop and through SIGKILL', async () => {
  await pglite.stop();
  const script = `
    const { startPglite } = await import(${JSON.stringify(new URL('./pglite.ts', import.meta.url))});
    console.log((await startPglite({ dir: ${JSON.stringify(dir)}, databases: ['session'] })).url('session'));`;
  const child = await startChild({
    name: 'PGlite',
    command: process.execPath,
    args: ['--import', 'tsx', '--input-type=module', '-e', script],
    env: { ...process.env, TMPDIR: root },
    logFile: join(root, 'child.log'),
  });
  onTestFinished(async () => {
    await child.stop('SIGKILL');
  });
  await child.ready(async () => (await child.output()).includes('postgresql://'));
  const em = await connect((await child.output()).trim());
  await em.execute('CREATE TABLE kept AS SELECT 42 AS answer');
  await child.stop('SIGKILL');

  pglite = await startPglite({ dir, databases });
  expect(await (await connect(pglite.url('session'))).execute('TABLE kept')).toEqual([{ answer: 42 }]);
});
