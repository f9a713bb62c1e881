import { execFile, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync } from 'node:fs';
import { chown, mkdir, mkdtemp, readFile, readlink, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { killFamily, runChild, startChild, stopLeftover, type Child, type ChildOptions } from './child.ts';
import { findPostgres } from './programs.ts';
import type { LocalTls } from './tls.ts';

const USER = 'legato';
/** Not the system's temporary folder, which a reboot may empty. */
const OUTSIDE_HOME_PREFIX = '/var/tmp/legato-postgres-';
/** PostgreSQL's fast shutdown: SIGTERM would wait for every client to leave. */
const STOP_SIGNAL = 'SIGINT';

const SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  fsync: 'on',
  max_connections: 200,
  shared_buffers: '256MB',
  max_wal_size: '4GB',
  jit: 'off',
  timezone: 'UTC',
};

export interface PostgresOptions {
  readonly dir: string;
  readonly port: number;
  readonly databases: readonly string[];
  readonly tls?: LocalTls | undefined;
}

export interface LocalPostgres {
  url(database: string): string;
  pid(): number;
  /** SIGKILLs the server and all its processes. */
  kill(): Promise<void>;
  /** Starts it again, on the same port and data. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

interface Account {
  readonly uid: number;
  readonly gid: number;
}

interface Cluster {
  readonly dir: string;
  readonly bin: string;
  /** The folder that the server's account owns. */
  readonly home: string;
  readonly account: Account | undefined;
}

/** Runs a private cluster of the machine's PostgreSQL, and keeps its data across restarts. */
export async function startPostgres({ dir, port, databases, tls }: PostgresOptions): Promise<LocalPostgres> {
  const cluster = await locateCluster(resolve(dir));
  await stopLeftover(pidFile(dir), cluster.home, STOP_SIGNAL);
  if (!existsSync(join(cluster.home, 'data'))) await initialise(cluster);
  const password = await readFile(passwordFile(dir), 'utf8');

  if (tls) await installCertificate(cluster, tls);
  const query = tls ? `?sslmode=verify-full&sslrootcert=${encodeURIComponent(tls.caFile)}` : '';
  const launch = (): Promise<Child> => serve(cluster, { port, ssl: tls ? 'on' : 'off' });

  let server = await launch();
  const postgres: LocalPostgres = {
    url: (database) => `postgresql://${USER}:${password}@127.0.0.1:${port}/${encodeURIComponent(database)}${query}`,
    pid: () => server.pid,
    kill: () => killFamily(server),
    async start() {
      if (!server.running()) server = await launch();
    },
    async stop() {
      await server.stop(STOP_SIGNAL, 30_000);
    },
  };
  try {
    await createDatabases(cluster, port, password, databases);
  } catch (error) {
    await postgres.stop();
    throw error;
  }
  return postgres;
}

/** Deletes the cluster of `dir`, which deleting `dir` alone may miss: see `createHome`. */
export async function removePostgres(dir: string): Promise<void> {
  const link = join(dir, 'postgres');
  if (existsSync(link)) await stopLeftover(pidFile(dir), await realpath(link), STOP_SIGNAL);
  const target = await readlink(link).catch(() => '');
  const outside = resolve(target).startsWith(OUTSIDE_HOME_PREFIX) ? [target] : [];
  for (const path of [...outside, link, passwordFile(dir)]) await rm(path, { recursive: true, force: true });
}

const pidFile = (dir: string): string => join(dir, 'postgres.pid');
const passwordFile = (dir: string): string => join(dir, 'postgres.password');

async function locateCluster(dir: string): Promise<Cluster> {
  const bin = findPostgres();
  if (!bin) throw new Error("PostgreSQL's server was not found. Install it, or put its bin folder on the PATH.");
  const account = serverAccount();
  const home = join(dir, 'postgres');
  await mkdir(dir, { recursive: true });
  if (!lstatSync(home, { throwIfNoEntry: false })) await createHome(dir, home, account);
  if (!existsSync(home)) {
    throw new Error(`PostgreSQL's data, ${await readlink(home)}, is gone. Delete ${dir} to start afresh.`);
  }
  if (account) await chown(home, account.uid, account.gid);
  return { dir, bin, account, home: await realpath(home) };
}

/** PostgreSQL refuses to run as root. */
function serverAccount(): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const idOf = (flag: string): number => {
    const { status, stdout } = spawnSync('id', [flag, 'postgres'], { encoding: 'utf8' });
    if (status !== 0) throw new Error('PostgreSQL cannot run as root, and there is no "postgres" user to run it as.');
    return Number(stdout);
  };
  return { uid: idOf('-u'), gid: idOf('-g') };
}

/** When the account cannot reach `dir` (under /root, say), the cluster lives elsewhere, behind a symlink. */
async function createHome(dir: string, home: string, account: Account | undefined): Promise<void> {
  const reachable = !account || spawnSync('test', ['-x', await realpath(dir)], account).status === 0;
  if (reachable) await mkdir(home, { mode: 0o700 });
  else await symlink(await mkdtemp(OUTSIDE_HOME_PREFIX), home);
}

/** The data folder gets its name last, so an interrupted initdb is simply done again. */
async function initialise(cluster: Cluster): Promise<void> {
  const { dir, home, account } = cluster;
  const staging = join(home, 'staging');
  const passwordCopy = join(home, 'password');
  for (const path of [staging, passwordCopy]) await rm(path, { recursive: true, force: true, maxRetries: 3 });

  const password = randomBytes(24).toString('hex');
  await writeFile(passwordFile(dir), password, { mode: 0o600 });
  await writeFile(passwordCopy, password, { mode: 0o600, flag: 'wx' });
  if (account) await chown(passwordCopy, account.uid, account.gid);

  const access = [`--username=${USER}`, `--pwfile=${passwordCopy}`, '--auth=scram-sha-256'];
  await runChild(program(cluster, 'initdb', ['-D', staging, '--encoding=UTF8', '--locale=C', ...access]));
  await rm(passwordCopy);
  await rename(staging, join(home, 'data'));
}

/** Under the names that the server looks for. It takes only a key that its own account alone can read. */
async function installCertificate({ home, account }: Cluster, { certFile, keyFile }: LocalTls): Promise<void> {
  for (const [name, source] of Object.entries({ 'server.crt': certFile, 'server.key': keyFile })) {
    const copy = join(home, 'data', name);
    await rm(copy, { force: true });
    await writeFile(copy, await readFile(source), { mode: 0o600, flag: 'wx' });
    if (account) await chown(copy, account.uid, account.gid);
  }
}

async function serve(cluster: Cluster, own: { port: number; ssl: 'on' | 'off' }): Promise<Child> {
  const data = join(cluster.home, 'data');
  const statusFile = join(data, 'postmaster.pid');
  // A stale file blocks the start when its pid is reused or unreaped. Shared memory still bars a second server.
  await rm(statusFile, { force: true });

  const settings = Object.entries({ ...SETTINGS, ...own }).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const server = await startChild(program(cluster, 'postgres', ['-D', data, ...settings]));
  await server.ready(async () => /^(ready|standby)\s*$/m.test(await readFile(statusFile, 'utf8').catch(() => '')));
  return server;
}

async function createDatabases(
  { bin }: Cluster,
  port: number,
  password: string,
  databases: readonly string[],
): Promise<void> {
  const env = { PGHOST: '127.0.0.1', PGPORT: String(port), PGUSER: USER, PGPASSWORD: password, PGDATABASE: 'postgres' };
  const psql = (sql: string): Promise<{ stdout: string }> =>
    promisify(execFile)(join(bin, 'psql'), ['--no-psqlrc', '--no-align', '--tuples-only', '-c', sql], { env });

  const existing = (await psql('SELECT datname FROM pg_database')).stdout.split('\n');
  for (const name of databases.filter((database) => !existing.includes(database))) {
    await psql(`CREATE DATABASE "${name.replaceAll('"', '""')}"`);
  }
}

function program({ dir, bin, home, account }: Cluster, name: string, args: readonly string[]): ChildOptions {
  return {
    name: `PostgreSQL (${name})`,
    command: join(bin, name),
    args,
    cwd: home,
    // The user's own PG* variables are meant for another server.
    env: { PATH: process.env.PATH, LC_ALL: 'C' },
    logFile: join(dir, 'postgres.log'),
    pidFile: pidFile(dir),
    ...account,
  };
}
