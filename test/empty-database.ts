/** Creating a PGlite takes longer than most tests, so they copy one that is kept with the installed packages. */
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathIn } from '@legato/cli/installation';
import { startPglite } from '@legato/cli/local/pglite';
import manifest from '../package.json' with { type: 'json' };

const CACHE = pathIn('node_modules/.cache/legato');
const FOLDER = join(CACHE, `empty-pglite-${manifest.dependencies['@electric-sql/pglite']}`);
/** template1 and template0: most of the files to copy, and only CREATE DATABASE reads them. */
const TEMPLATES = ['base/1', 'base/4'];

export async function emptyDatabase(): Promise<string> {
  if (existsSync(FOLDER)) return FOLDER;
  await mkdir(CACHE, { recursive: true });
  const dir = await mkdtemp(join(CACHE, 'new-'));
  try {
    await (await startPglite({ dir, databases: ['empty'] })).stop();
    const made = join(dir, 'pglite', 'empty');
    for (const unused of TEMPLATES) await rm(join(made, unused), { recursive: true });
    await rename(made, FOLDER);
  } catch (error) {
    // Another test may have been quicker.
    if (!existsSync(FOLDER)) throw error;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
  return FOLDER;
}
