import { cpSync, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';

/** A Unix socket's whole path must fit in about 100 bytes. */
const MAX_TMPDIR_BYTES = 56;
/** Clients derive a socket's file name from the port, so each database gets a port though none listens on it. */
const FIRST_PORT = 5432;

export interface PgliteOptions {
  readonly dir: string;
  readonly databases: readonly string[];
  /** The folder of an empty database, to copy rather than spend seconds on creating one. */
  readonly template?: string | undefined;
}

export interface LocalPglite {
  /** For a pool of exactly one connection: PGlite has a single session. */
  url(database: string): string;
  stop(): Promise<void>;
}

/** Runs one embedded PostgreSQL for each database, and keeps their data across restarts. */
export async function startPglite({ dir, databases, template }: PgliteOptions): Promise<LocalPglite> {
  // By default V8 optimises most of PostgreSQL in the background, which takes seconds from the start on a small machine.
  setFlagsFromString('--wasm-tiering-budget=1000000000');
  const root = resolve(dir, 'pglite');
  await createMissing(root, databases, template);

  const temporary = Buffer.byteLength(tmpdir()) <= MAX_TMPDIR_BYTES ? tmpdir() : '/tmp';
  const sockets = await mkdtemp(join(temporary, 'legato-'));
  const cleanUps = [(): Promise<void> => rm(sockets, { recursive: true, force: true })];
  async function stop(): Promise<void> {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  }

  try {
    for (const [index, database] of databases.entries()) {
      const db = await open(join(root, database));
      cleanUps.push(() => db.close());
      const server = new PGLiteSocketServer({
        db,
        path: join(sockets, `.s.PGSQL.${FIRST_PORT + index}`),
        // A pool's new connection can arrive before the loss of its old one is noticed.
        maxConnections: 2,
      });
      await server.start();
      cleanUps.push(() => server.stop());
    }
  } catch (error) {
    await stop();
    throw error;
  }

  function url(database: string): string {
    const index = databases.indexOf(database);
    if (index < 0) throw new Error(`There is no embedded database named "${database}".`);
    return `postgresql://postgres@localhost:${FIRST_PORT + index}/postgres?host=${encodeURIComponent(sockets)}`;
  }
  return { url, stop };
}

/** Copying is much quicker than creating. A database gets its name last, so it is never seen half made. */
async function createMissing(root: string, databases: readonly string[], template?: string): Promise<void> {
  const staging = join(root, '.staging');
  await rm(staging, { recursive: true, force: true });
  const [first, ...others] = databases.filter((database) => !existsSync(join(root, database)));
  if (first === undefined) return;

  await mkdir(staging, { recursive: true, mode: 0o700 });
  if (template === undefined) await (await open(join(staging, first))).close();
  else cpSync(template, join(staging, first), { recursive: true });
  // Synchronous, because that is quicker for a thousand small files.
  for (const other of others) cpSync(join(staging, first), join(staging, other), { recursive: true });
  for (const database of [first, ...others]) await rename(join(staging, database), join(root, database));
  await rm(staging, { recursive: true });
}

async function open(dataDir: string): Promise<PGlite> {
  try {
    return await PGlite.create(dataDir, { startParams: [...PGlite.defaultStartParams, '-c', 'shared_buffers=16MB'] });
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : JSON.stringify(cause);
    throw new Error(`Could not open the embedded database in ${dataDir}: ${reason}`, { cause });
  }
}
