/** A real streaming standby of the mesh's PostgreSQL. Commits wait for it, so promoting it loses none. */
import { execFile } from 'node:child_process';
import { chmod, copyFile, mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Mesh } from '@legato/cli/local/mesh';
import { freePort } from '@legato/cli/local/ports';
import { type LocalPostgres, removePostgres, startPostgres } from '@legato/cli/local/postgres';
import { findPostgres } from '@legato/cli/local/programs';
import { until } from '../e2e/harness.ts';

export interface Standby {
  readonly port: number;
  readonly promote: () => Promise<unknown>;
  /** Once promoted, it moves to the dead primary's folder and port, where the mesh looks for it. */
  readonly replacePrimary: () => Promise<void>;
  readonly remove: () => Promise<void>;
}

const run = promisify(execFile);
const program = (name: string): string => join(findPostgres() ?? '', name);

async function sql(server: LocalPostgres, ...statements: string[]): Promise<string> {
  const commands = statements.flatMap((statement) => ['-c', statement]);
  return (await run(program('psql'), ['-XAtq', ...commands, server.url('postgres')])).stdout.trim();
}

export async function startStandby({ postgres: primary }: Mesh, meshDir: string): Promise<Standby> {
  const dir = await mkdtemp(join(tmpdir(), 'legato-standby-'));
  const [data, primaryData] = [join(dir, 'postgres', 'data'), await realpath(join(meshDir, 'postgres', 'data'))];
  await chmod(dir, 0o755);
  await mkdir(join(dir, 'postgres'), { mode: 0o700 });
  await copyFile(join(meshDir, 'postgres.password'), join(dir, 'postgres.password'));
  await run(program('pg_basebackup'), [
    '-R',
    '--checkpoint=fast',
    '--no-sync',
    '-D',
    data,
    '-d',
    primary.url('postgres'),
  ]);
  await run('chown', ['-R', `--reference=${primaryData}`, data]);

  const port = await freePort();
  const standby = await startPostgres({ dir, port, databases: [] });
  await sql(primary, "alter system set synchronous_standby_names = '*'", 'select pg_reload_conf()');
  await until(
    'the standby is synchronous',
    async () => (await sql(primary, 'select sync_state from pg_stat_replication')) === 'sync',
  );

  return {
    port,
    promote: () => sql(standby, 'select pg_promote()'),
    async replacePrimary() {
      await standby.stop();
      await rm(primaryData, { recursive: true });
      await run('mv', [data, primaryData]);
      await primary.start();
    },
    async remove() {
      await standby.stop();
      await removePostgres(dir);
      await rm(dir, { recursive: true });
    },
  };
}
