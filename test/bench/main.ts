/** `npm run bench`. */
import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { pathIn } from '@legato/cli/installation';
import { Command, Option } from 'commander';
import { build } from 'esbuild';
import { ONLY_OUR_CODE } from '../../deploy/package/only-our-code.ts';
import { DRIVER } from './arena.ts';
import type { Sizes } from './measuring.ts';
import { ROWS } from './rows.ts';

const { row, json, ...sizes } = new Command('bench')
  .description('Measures the whole mesh, beside the same payment on DBOS and in bare SQL.')
  .addOption(new Option('--row <name>', 'what to measure').choices(Object.keys(ROWS)).default('rivals'))
  .option('--callers <n>', 'payments under way at once', Number, 64)
  .option('--seconds <n>', 'for each measurement', Number, 5)
  .option('--runs <n>', 'measurements, of which the median is given', Number, 7)
  .option('--warm-up <n>', 'seconds of payments before the first', Number, 60)
  .option('--stored <n>', 'sessions, for the rows "stored" and "filters"', Number, 1_000_000)
  .option('--soak-minutes <n>', 'for the row "soak"', Number, 10)
  .option('--refunds <n>', 'of one order, for the row "largest"', Number, 74)
  .option('--orders <n>', 'with the largest metadata, for the row "largest"', Number, 600)
  .option('--json', 'print JSON alone')
  .parse()
  .opts<Sizes & { row: keyof typeof ROWS; json?: boolean }>();

const entryPoints = [pathIn('test/bench/driver.ts')];
await build({
  entryPoints,
  outdir: dirname(DRIVER),
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  plugins: [ONLY_OUR_CODE],
});
const result = await ROWS[row](sizes);
console.log(json ? JSON.stringify(result) : inspect(result, { depth: 4, breakLength: 120 }));
