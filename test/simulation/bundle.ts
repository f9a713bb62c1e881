/** Compiles the simulation into one file, which runs much faster than the same source under tsx. */
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';

const pathTo = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const ONLY_OUR_CODE: Plugin = {
  name: 'only-our-code',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => (path.startsWith('@legato/') ? null : { external: true })),
};

export async function importBundled<Module>(entry: string, ...plugins: Plugin[]): Promise<Module> {
  const outfile = pathTo(`../../node_modules/.cache/legato/${randomUUID()}.mjs`);
  await build({
    entryPoints: [pathTo(entry)],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [ONLY_OUR_CODE, ...plugins],
  });
  try {
    return (await import(pathToFileURL(outfile).href)) as Module;
  } finally {
    await rm(outfile);
  }
}
