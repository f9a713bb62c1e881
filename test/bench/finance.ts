/** Reports and exports a month of N payments, on a whole stack. See docs/performance.md. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { withDatabase } from '@legato/cli/databases';
import { pathIn } from '@legato/cli/installation';
import { type Stack, startStack } from '@legato/cli/local/stack';
import { connect, finance } from '@legato/client';
import { DAY } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { sum } from '@legato/money';
import { peakRssMbOf } from './machine.ts';

const MAX_REPORT_SECONDS = 2;
const MAX_EXPORT_SECONDS = 60;
const MAX_RSS_MB = 300;
const MAX_PAYMENTS = 2_000_000;
const BOOKED = 20_000;
const PERIOD = { from: '2026-03-01', to: '2026-03-31' };
/** How many lines each format has for an entry, and how many besides. */
const LINES = { csv: [2, 1], hledger: [4, 1] } as const;

const { values } = parseArgs({ options: { payments: { type: 'string', default: '100000' } } });
const count = Number(values.payments);
if (!Number.isInteger(count) || count < 1000 || count > MAX_PAYMENTS)
  throw new Error(`--payments must be a whole number from 1000 to ${MAX_PAYMENTS}.`);

/** A payment is a gift card's debit, a card's capture and the card's fee. Fees are imported after the month's end. */
const ENTRIES = [
  [
    `('debit', 'square', 4000), ('capture', 'stripe', 6000)`,
    `'leg_' || id || '/' || kind || '/' || amount`,
    'clearing',
    'receivable',
  ],
  [`('capture_settled', 'stripe', 90)`, `'line/stripe/txn_' || id`, 'fees', 'clearing'],
].map(
  ([parts, source, debit, credit]) => `
    insert into entry (at, number, source, day, kind, merchant, account, session, order_reference, reference, postings)
    select at, 1, ${source}, to_char(to_timestamp(at / 1000) at time zone 'UTC', 'YYYY-MM-DD'), kind, 'shop-' || n % 20, account,
      'ses_' || id, 'order-' || n, 'pi_' || left(md5(n::text), 24),
      format('[["${debit}","EUR",%s],["${credit}","EUR",%s]]', amount, -amount)::json
    from generate_series(0::bigint, ${count - 1}) n,
      lateral (select lpad(to_hex(n), 32, '0') as id, ${Date.parse(PERIOD.from)} + n * ${31 * DAY} / ${count} as at) payment,
      (values ${parts}) part(kind, account, amount)`,
);

const TOTALS = `
  insert into day_total
  select day, merchant, account, 'EUR', name, sign * amount
  from (select day, merchant, account, kind, sum((postings->0->>2)::bigint) as amount from entry group by 1, 2, 3, 4) sums
  join (values (false, 'taken', 1), (false, 'clearing', 1), (false, 'receivable', -1), (true, 'fees', 1))
    names(is_fee, name, sign) on is_fee = (kind = 'capture_settled')`;

const secondsSince = (began: number): number => Math.round(performance.now() - began) / 1000;

async function report({ endpoints }: Stack): Promise<{ seconds: number; captured: number }> {
  const client = connect({ address: endpoints.grpc, apiKey: endpoints.operatorKey });
  const began = performance.now();
  const stub = client.service(finance.FinanceServiceService, finance);
  const { rows } = await stub.getReport({ period: PERIOD, byDay: true }).finally(client.close);
  return { seconds: secondsSince(began), captured: sum(rows, ({ captured }) => Number(captured)) };
}

async function exportAs(
  { dir }: Stack,
  format: string,
): Promise<Record<'seconds' | 'lines' | 'fileMb' | 'rssMb', number>> {
  const args = ['journal', '--dir', dir, '--from', PERIOD.from, '--to', PERIOD.to, '--format', format];
  const began = performance.now();
  const child = spawn(process.execPath, ['--import', 'tsx', pathIn('packages/cli/src/main.ts'), ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let [lines, bytes, rssMb] = [0, 0, 0];
  const watch = setInterval(() => (rssMb = Math.max(rssMb, peakRssMbOf(child.pid))), 100);
  child.on('exit', () => clearInterval(watch));
  child.stdout.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  });
  await once(child, 'close');
  return { seconds: secondsSince(began), lines, fileMb: Math.round(bytes / 1e6), rssMb };
}

/** Empties the queue that these legs, and then their settlement lines, would have left. */
async function booking({ query }: Database, stack: Stack): Promise<{ legsPerSecond: number; linesPerSecond: number }> {
  const at = Date.parse(PERIOD.to) + 2 * DAY;
  const numbers = `from generate_series(1, ${BOOKED}) n`;
  const rate = async (sql: string): Promise<number> => {
    await query(sql, []);
    const began = performance.now();
    await report(stack);
    return Math.round(BOOKED / secondsSince(began));
  };
  await query(
    `insert into expectation (id, leg_id, account, kind, reference, currency, expected, listed, started_at, at)
     select 'op_' || n, 'leg_x' || n, 'stripe', 'CAPTURE', 'pi_' || n, 'EUR', 6000, true, ${at}, ${at} ${numbers}`,
    [],
  );
  const legsPerSecond = await rate(`
    insert into to_book (size, legs)
    select count(*), json_agg(json_build_object('entries', json_build_array(json_build_object(
      'source', 'leg_x' || n || '/capture/6000', 'number', 1, 'kind', 'capture', 'at', ${at}, 'merchant', 'shop-' || n % 20,
      'account', 'stripe', 'session', 'ses_' || n, 'orderReference', 'order-' || n, 'reference', 'pi_' || n,
      'postings', '[["clearing","EUR",6000],["receivable","EUR",-6000]]'::json, 'figures', '[["taken","EUR",6000]]'::json))))
    ${numbers} group by n / 50`);
  const linesPerSecond = await rate(`
    insert into line (account, id, kind, type, reference, movement, currency, gross, fee, net, paid, paid_currency,
      booked_at, payout, expectation_id)
    select 'stripe', 'txn_x' || n, 'capture', 'charge', 'pi_' || n, 'ch_' || n, 'EUR', 6000, 90, 5910, 6000, 'EUR', ${at}, '',
      'op_' || n ${numbers}`);
  return { legsPerSecond, linesPerSecond };
}

async function measure(stack: Stack, database: Database): Promise<string[]> {
  const { query } = database;
  for (const sql of [...ENTRIES, TOTALS, 'vacuum analyze entry, day_total', 'checkpoint']) await query(sql, []);
  const services = (): Record<string, number> => ({
    session: peakRssMbOf(stack.endpoints.pids.session),
    reconciliation: peakRssMbOf(stack.endpoints.pids.reconciliation),
  });
  const rssBeforeMb = services();
  const reported = await report(stack);
  const exports = { csv: await exportAs(stack, 'csv'), hledger: await exportAs(stack, 'hledger') };
  const rssMb = services();
  const booked = await booking(database, stack);
  const load = Number(loadavg()[0]?.toFixed(1));
  console.log(
    JSON.stringify({ payments: count, reportSeconds: reported.seconds, ...exports, rssBeforeMb, rssMb, booked, load }),
  );

  return [
    reported.captured !== count * 10_000 && `The report has ${reported.captured} captured.`,
    reported.seconds > MAX_REPORT_SECONDS && `The report took more than ${MAX_REPORT_SECONDS} seconds.`,
    ...(['csv', 'hledger'] as const).flatMap((format) => [
      exports[format].lines !== 3 * count * LINES[format][0] + LINES[format][1] && `The ${format} export is not whole.`,
      exports[format].seconds > MAX_EXPORT_SECONDS &&
        `The ${format} export took more than ${MAX_EXPORT_SECONDS} seconds.`,
    ]),
    Math.max(...Object.values(rssMb), exports.csv.rssMb, exports.hledger.rssMb) > MAX_RSS_MB &&
      `A process took more than ${MAX_RSS_MB} MB.`,
  ].filter((fault) => fault !== false);
}

const stack = await startStack({ mesh: true });
try {
  const env = stack.mesh?.databaseOf('reconciliation') ?? {};
  const faults = await withDatabase('reconciliation', env, (database) => measure(stack, database));
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await stack.stop();
}
