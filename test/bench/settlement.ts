/** Imports a Stripe file of N lines against N payments, on a whole stack. See docs/performance.md. */
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { withDatabase } from '@legato/cli/databases';
import { type Stack, startStack } from '@legato/cli/local/stack';
import { connect } from '@legato/client';
import * as api from '@legato/contracts/reconciliation';
import { DAY } from '@legato/machine';
import { CLAIM_DUE, type Database } from '@legato/machine/postgres';
import { sum, toDecimal } from '@legato/money';
import { UNMATCHED } from '@legato/reconciliation/lines';
import { STUCK } from '@legato/reconciliation/stuck';
import { UNLISTED, UNSETTLED } from '@legato/reconciliation/view';
import { peakRssMbOf } from './machine.ts';

const MAX_SECONDS = 120;
const MAX_RSS_MB = 400;
const MAX_LINES = 2_000_000;
const SPACING_MS = 1000;
const LINES_PER_PAYOUT = 50_000;
const FEE = 25;
const START = Math.floor(Date.now() / DAY) * DAY - 30 * DAY;

const { values } = parseArgs({ options: { lines: { type: 'string', default: '100000' } } });
const count = Number(values.lines);
if (!Number.isInteger(count) || count < 10_000 || count > MAX_LINES)
  throw new Error(`--lines must be a whole number from 10000 to ${MAX_LINES}.`);

/** Legato's ids rise with time, and the provider's are scattered. One row in a thousand is stuck, or is to wake. */
const SEEDS = [
  `insert into leg (id, version, session_id, order_reference, account, currency, status, capture_id)
   select 'leg_' || id, 4, 'ses_' || id, 'order-' || n, 'stripe', 'EUR', 'CAPTURED', 'op_' || id from payment`,
  `insert into concern (leg_id, kind, amount, since, overdue_at)
   select 'leg_' || id, case when n % 1000 = 0 then 'MONEY_OWED' else 'NEVER_CAPTURED' end, amount, at, at
   from payment where n % 10 = 0`,
  `insert into expectation (id, leg_id, account, kind, reference, alias, currency, expected, listed, started_at, at)
   select 'op_' || id, 'leg_' || id, 'stripe', 'CAPTURE', 'pi_' || left(md5(n::text), 24), 'ch_' || left(md5(n::text), 24),
     'EUR', amount, true, at, at from payment`,
  `insert into instance (id, kind, version, format, status, state, wake_at)
   select 'ses_' || id, 'bench', 1, 1, 'COMPLETED', '{}', case when n % 1000 = 0 then now() end from payment`,
];
const PAYMENTS = `
  with payment as (
    select n, lpad(to_hex(n), 32, '0') as id, 100 + n % 9000 as amount, ${START} + n::bigint * ${SPACING_MS} as at
    from generate_series(1, ${count}) n)`;

function* stripeFile(): Iterable<string> {
  const euros = (minorUnits: number): string => toDecimal({ minorUnits, currency: 'EUR' });
  yield 'balance_transaction_id,reporting_category,source_id,payment_intent_id,currency,gross,fee,net,created_utc,automatic_payout_id\n';
  for (let n = 1; n <= count; n++) {
    const id = createHash('md5').update(String(n)).digest('hex').slice(0, 24);
    const gross = 100 + (n % 9000);
    const created = new Date(START + n * SPACING_MS).toISOString().slice(0, 19).replace('T', ' ');
    const amounts = [gross, FEE, gross - FEE].map(euros).join();
    yield `txn_${id},charge,ch_${id},pi_${id},eur,${amounts},${created},po_${Math.ceil(n / LINES_PER_PAYOUT)}\n`;
  }
}

async function upload({ endpoints }: Stack, path: string): Promise<api.ImportSettlementResponse> {
  async function* messages(): AsyncIterable<Partial<api.ImportSettlementRequest>> {
    yield { provider: 'stripe', fileName: 'bench.csv', size: (await stat(path)).size };
    for await (const chunk of createReadStream(path)) yield { chunk };
  }
  const client = connect({ address: endpoints.grpc, apiKey: endpoints.operatorKey });
  return client.service(api.ReconciliationServiceService, api).importSettlement(messages()).finally(client.close);
}

/** The plans that miss their index, or read a whole table. */
async function badPlans({ query }: Database): Promise<string[]> {
  const now = Date.now();
  const queries: Record<string, [string, unknown[]]> = {
    concern_overdue: [STUCK, ['MONEY_OWED', 'MONEY_OWED', 'MONEY_OWED', now, [], true, [], '', -1, '', 101]],
    movement_unlisted: [UNLISTED, ['stripe', START, now, START, 2001]],
    movement_unsettled: [UNSETTLED, ['stripe', START, now, 2001]],
    line_unmatched: [UNMATCHED, ['stripe', START, now, 0, '']],
    instance_due: [CLAIM_DUE, ['bench', new Date(now), 1, 100, new Date(now), new Date(now)]],
  };
  const bad: string[] = [];
  for (const [index, [sql, bindings]] of Object.entries(queries)) {
    const rows = await query<{ 'QUERY PLAN': string }>(`explain ${sql}`, bindings);
    const plan = rows.map((row) => row['QUERY PLAN']).join('\n');
    if (!plan.includes(index) || plan.includes('Seq Scan')) bad.push(`The plan should rest on ${index}:\n${plan}`);
  }
  return bad;
}

async function measure(stack: Stack, database: Database): Promise<string[]> {
  const path = join(stack.dir, 'bench.csv');
  const seed = async (): Promise<void> => {
    for (const sql of SEEDS) await database.query(`${PAYMENTS} ${sql}`, []);
    // As autovacuum would have left tables that grew over a month.
    await database.query('vacuum analyze leg, concern, expectation, instance', []);
    await database.query('checkpoint', []);
  };
  await Promise.all([seed(), pipeline(stripeFile(), createWriteStream(path))]);

  const rssBeforeMb = peakRssMbOf(stack.endpoints.pids.reconciliation);
  const began = performance.now();
  const { created, days, casesOpened } = await upload(stack, path);
  const seconds = Math.round((performance.now() - began) / 100) / 10;
  const rssMb = peakRssMbOf(stack.endpoints.pids.reconciliation);
  const matched = sum(days, (day) => day.matched);
  const load = Number(loadavg()[0]?.toFixed(1));
  console.log(JSON.stringify({ lines: count, seconds, rssBeforeMb, rssMb, matched, casesOpened, load }));

  const unsettled = await database.query('select from expectation where settled <> expected limit 1', []);
  await database.query('analyze', []);
  return [
    (created !== count || matched !== count) && `Of ${count} lines, ${created} were stored and ${matched} matched.`,
    unsettled.length > 0 && 'A payment is not settled for its amount.',
    casesOpened > 0 && `It opened ${casesOpened} cases.`,
    seconds > MAX_SECONDS && `It took more than ${MAX_SECONDS} seconds.`,
    rssMb > MAX_RSS_MB && `It took more than ${MAX_RSS_MB} MB.`,
    ...(await badPlans(database)),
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
