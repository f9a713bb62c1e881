/** Imports N gift cards with the `legato` command, on a whole stack. See docs/performance.md. */
import { execFile } from 'node:child_process';
import { createWriteStream } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs, promisify } from 'node:util';
import { startStack } from '@legato/cli/local/stack';
import { cards as api, connect } from '@legato/client';
import { toDecimal } from '@legato/money';
import { compileCommand } from '../e2e/compiled.ts';
import { megabytes, peakRssMbOf } from './machine.ts';

const MAX_SECONDS_PER_CARD = 60 / 100_000;
const MAX_RSS_MB = 300;
const MAX_CARDS = 5_000_000;
/** Has the command say how much memory it took. */
const REPORT_RSS = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const { values } = parseArgs({ options: { cards: { type: 'string', default: '100000' } } });
const count = Number(values.cards);
if (!Number.isInteger(count) || count < 10_000 || count > MAX_CARDS)
  throw new Error(`--cards must be a whole number from 10000 to ${MAX_CARDS}.`);

const balanceOf = (n: number): number => 100 + (n % 9000);

function* file(): Iterable<string> {
  yield 'number,pin,balance,currency,expires\n';
  for (let n = 1; n <= count; n++) {
    const balance = toDecimal({ minorUnits: balanceOf(n), currency: 'EUR' });
    yield `603571${String(n).padStart(10, '0')},${1000 + (n % 9000)},${balance},EUR,${n % 2 ? '2090-12-31' : ''}\n`;
  }
}

const { main, remove } = await compileCommand();
const stack = await startStack({ mesh: true, main });
const { grpc: address, merchantKey: apiKey, pids } = stack.endpoints;
const client = connect({ address, apiKey });
try {
  const path = join(stack.dir, 'cards.csv');
  await pipeline(file(), createWriteStream(path));
  const began = performance.now();
  const command = ['--import', REPORT_RSS, ...main, 'gift-cards', 'import', path, '--dir', stack.dir];
  const { stderr } = await promisify(execFile)(process.execPath, command);
  const seconds = Math.round((performance.now() - began) / 100) / 10;
  const rssMb = {
    command: megabytes(stderr.trim().split('\n').at(-1)),
    session: peakRssMbOf(pids.session),
    giftCard: peakRssMbOf(pids['gift-card']),
  };
  console.log(JSON.stringify({ cards: count, seconds, rssMb, load: Number(loadavg()[0]?.toFixed(1)) }));

  let expected = 0;
  for (let n = 1; n <= count; n++) expected += balanceOf(n);
  const [totals] = (await client.service(api.CardServiceService, api).getCardTotals({})).totals;
  const outstanding = Number(totals?.outstanding?.minorUnits);
  const faults = [
    outstanding !== expected && `The cards hold ${outstanding}, not ${expected}.`,
    seconds > MAX_SECONDS_PER_CARD * Math.max(count, 100_000) && 'It took more than 60 seconds for each 100,000.',
    !(Math.max(...Object.values(rssMb)) <= MAX_RSS_MB) && `A process took more than ${MAX_RSS_MB} MB.`,
  ].filter((fault) => fault !== false);
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  client.close();
  await stack.stop();
  await remove();
}
