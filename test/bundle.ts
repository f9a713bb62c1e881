/** Compiles a program of the tests' as the package is compiled. It then runs much faster than under tsx. */
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import { ONLY_OUR_CODE } from '../deploy/package/only-our-code.ts';

const pathTo = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** It runs from dist/, so a stack that it starts runs the compiled services. */
export async function importBundled<Module>(entry: string, ...plugins: Plugin[]): Promise<Module> {
  const file = pathTo(`../dist/test-${randomUUID()}.js`);
  await build({
    entryPoints: [pathTo(entry)],
    outfile: file,
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [ONLY_OUR_CODE, ...plugins],
  });
  try {
    return (await import(pathToFileURL(file).href)) as Module;
  } finally {
    await rm(file, { force: true });
  }
}
