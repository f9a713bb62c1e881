/** The `legato` command, compiled from the source as it is now. It starts much faster than under tsx. */
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { pathIn } from '@legato/cli/installation';
import { build } from 'esbuild';
import { ONLY_OUR_CODE } from '../../deploy/package/only-our-code.ts';

export async function compileCommand(): Promise<{ main: string[]; remove: () => Promise<unknown> }> {
  const name = `test-${randomUUID()}`;
  const { metafile } = await build({
    absWorkingDir: pathIn('.'),
    entryPoints: { [name]: pathIn('packages/cli/src/main.ts') },
    chunkNames: `${name}-[hash]`,
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    metafile: true,
    plugins: [ONLY_OUR_CODE],
  });
  return {
    main: [pathIn(`dist/${name}.js`)],
    remove: () => Promise.all(Object.keys(metafile.outputs).map((file) => rm(pathIn(file), { force: true }))),
  };
}
