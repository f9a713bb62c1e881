/** Turns the folder of a stopped embedded stack into text files, and back. */
import { copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { withDatabase } from '@legato/cli/databases';
import { startPglite } from '@legato/cli/local/pglite';
import { loadSecrets, saveSecrets, type Secrets } from '@legato/cli/local/secrets';
import { SERVICE_NAMES } from '@legato/cli/services';
import { PGlite } from '@electric-sql/pglite';
import { dump } from './dump.ts';
import type { InFlight } from './in-flight.ts';

export interface Manifest extends InFlight {
  readonly stoppedAt: string;
  /** The sequence of the last event that was published, by session id. */
  readonly published: Readonly<Record<string, number>>;
}

type Stored = Manifest & { readonly secrets: Secrets; readonly journalKey: string };

export async function saveFixture(dir: string, folder: string, manifest: Manifest): Promise<void> {
  await mkdir(folder);
  const pglite = await startPglite({ dir, databases: SERVICE_NAMES });
  try {
    for (const name of SERVICE_NAMES) {
      const env = { DATABASE_URL: pglite.url(name), LEGATO_DATABASE_POOL: '1' };
      await writeFile(join(folder, `${name}.sql`), await withDatabase(name, env, (database) => dump(name, database)));
    }
  } finally {
    await pglite.stop();
  }
  await copyFile(join(dir, 'sandbox', 'journal.log'), join(folder, 'sandbox-journal.txt'));
  const journalKey = await readFile(join(dir, 'sandbox', 'journal.key'), 'base64');
  const stored: Stored = { ...manifest, secrets: loadSecrets(dir), journalKey };
  await writeFile(join(folder, 'manifest.json'), `${JSON.stringify(stored, null, 2)}\n`);
}

export async function loadFixture(folder: string, dir: string): Promise<Manifest> {
  const { secrets, journalKey, ...manifest } = JSON.parse(
    await readFile(join(folder, 'manifest.json'), 'utf8'),
  ) as Stored;
  saveSecrets(dir, secrets);
  await mkdir(join(dir, 'sandbox'));
  await writeFile(join(dir, 'sandbox', 'journal.key'), journalKey, 'base64');
  await copyFile(join(folder, 'sandbox-journal.txt'), join(dir, 'sandbox', 'journal.log'));

  const databases = (await readdir(folder))
    .filter((file) => file.endsWith('.sql'))
    .map((file) => basename(file, '.sql'));
  // This creates them, empty.
  await (await startPglite({ dir, databases })).stop();
  for (const name of databases) {
    const database = await PGlite.create(join(dir, 'pglite', name));
    try {
      await database.exec(await readFile(join(folder, `${name}.sql`), 'utf8'));
    } finally {
      await database.close();
    }
  }
  return manifest;
}
