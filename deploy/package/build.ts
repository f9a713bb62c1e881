/** `npm run build`: compiles the command and the client into dist/. Other people's packages stay dependencies. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { ONLY_OUR_CODE } from './only-our-code.ts';

const TYPES = 'dist/types';

// What a test has compiled beside the package may be running.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (!name.startsWith('test-')) rmSync(join('dist', name), { recursive: true });
await build({
  entryPoints: { legato: 'packages/cli/src/main.ts', client: 'packages/client/src/index.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [ONLY_OUR_CODE],
});

execFileSync('tsc', ['--project', 'deploy/package/tsconfig.types.json'], { stdio: 'inherit' });
// The workspaces are not installed beside the package, so their names become paths.
for (const name of readdirSync(TYPES, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.d.ts'))) {
  const file = join(TYPES, name);
  const pathTo = (specifier: string): string =>
    `./${relative(dirname(file), join(TYPES, relative('packages', fileURLToPath(import.meta.resolve(specifier)))))}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/(?<=['"])@legato\/[^'"]+/g, pathTo));
}
