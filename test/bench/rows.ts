/** The rows of the benchmark. Each has a mesh of its own, and compares only what it measured there. */
import { setTimeout as delay } from 'node:timers/promises';
import { connect } from '@legato/client';
import * as explaining from '@legato/contracts/admin/explain_service';
import * as keys from '@legato/contracts/admin/key_service';
import { sum } from '@legato/money';
import { Arena, type Measure } from './arena.ts';
import type { ContenderName } from './driver.ts';
import { timeFilters } from './filters.ts';
import { largest } from './largest.ts';
import { type Load, percentile, type Tally } from './load.ts';
import { cpuMsOf, rssMbOf } from './machine.ts';
import { fillWithCopies, storedIds } from './stored.ts';

export interface Sizes {
  readonly callers: number;
  readonly seconds: number;
  readonly runs: number;
  readonly stored: number;
  readonly soakMinutes: number;
  readonly refunds: number;
  readonly orders: number;
}

type Row = (sizes: Sizes) => Promise<object>;

const SLOW_MS = 300;
const SLOW_CALLERS = 400;
const ONSET_SECONDS = 5;

/** V8 is still compiling a service's code after some thousands of payments. */
const warmUp = ({ callers, seconds }: Sizes): Load => ({ callers, seconds: 4 * seconds });

async function inArena<Result>(
  sizes: Sizes,
  work: (arena: Arena) => Promise<Result>,
  webhooks = false,
): Promise<Result> {
  const arena = await Arena.open({ webhooks });
  try {
    await arena.measure('legato', warmUp(sizes));
    return await work(arena);
  } finally {
    await arena.close();
  }
}

/** Field by field. */
function median(measures: readonly Measure[]): Measure {
  const middle = (values: readonly object[]): object =>
    Object.fromEntries(
      Object.entries(values[0] ?? {}).map(([name, first]) => {
        const all = values.map((value) => Reflect.get(value, name) as never);
        return [name, typeof first === 'number' ? Math.round(percentile(all, 0.5) * 100) / 100 : middle(all)];
      }),
    );
  return middle(measures) as Measure;
}

async function repeated(arena: Arena, { runs, callers, seconds }: Sizes, load: Partial<Load> = {}): Promise<Measure> {
  const measures: Measure[] = [];
  while (measures.length < runs) measures.push(await arena.measure('legato', { callers, seconds, ...load }));
  return median(measures);
}

/** Every table of the four services, with its indexes, as it lies on disk after a plain vacuum. */
async function bytesPerPayment(arena: Arena): Promise<number> {
  let bytes = 0;
  for (const service of ['session', 'leg-psp', 'gift-card', 'reconciliation']) {
    await arena.query(service, 'vacuum');
    const [size] = await arena.query<{ bytes: string }>(
      service,
      'select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables',
    );
    bytes += Number(size?.bytes);
  }
  const [payments] = await arena.query<{ count: string }>('session', 'select count(*) from session');
  return Math.round(bytes / Number(payments?.count));
}

const rivals: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const { seconds, runs } = sizes;
    const names: ContenderName[] = ['legato', 'dbos', 'raw'];
    const results = names.map((name) => ({ name, crowd: [] as Measure[], alone: [] as Measure[] }));
    for (const name of names.slice(1)) await arena.measure(name, warmUp(sizes));
    for (let run = 0; run < runs; run++) {
      for (const { name, crowd, alone } of results) {
        crowd.push(await arena.measure(name, { callers: sizes.callers, seconds }));
        alone.push(await arena.measure(name, { callers: 1, seconds: seconds / 5 }));
      }
    }
    const storedBytes = await bytesPerPayment(arena);
    return Object.fromEntries(
      results.map(({ name, crowd, alone }) => {
        const { perSecond, p50, p99, cpuMs, rssMb, cpuMsBy } = median(crowd);
        return [
          name,
          {
            perSecond,
            p50,
            p99,
            aloneP50: median(alone).p50,
            cpuMs,
            rssMb,
            cpuMsBy,
            ...(name === 'legato' && { storedBytes }),
          },
        ];
      }),
    );
  });

async function slowProviders({ sandbox }: Arena): Promise<void> {
  const slow = { times: 10 ** 9, delayMs: SLOW_MS };
  for (const operation of ['prepare', 'authorize', 'capture']) await sandbox.fault('stripe', operation, 'delay', slow);
  for (const operation of ['look_up', 'debit']) await sandbox.fault('square', operation, 'delay', slow);
}

const pressure: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const plain = await repeated(arena, sizes);
    const paced = await repeated(arena, sizes, { rate: plain.perSecond / 2 });
    const overloaded = await repeated(arena, sizes, { rate: plain.perSecond * 10, callers: SLOW_CALLERS });
    await slowProviders(arena);
    return {
      plain,
      paced,
      overloaded,
      slow: await repeated(arena, sizes, { callers: SLOW_CALLERS, seconds: 2 * sizes.seconds }),
    };
  });

/** One merchant pays steadily, alone and then beside another who offers ten times the mesh's capacity. */
const neighbour: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const { grpc: address, operatorKey, merchantKey } = arena.stack.endpoints;
    const operator = connect({ address, apiKey: operatorKey });
    const { secret } = await operator
      .service(keys.KeyServiceService, keys)
      .createKey({ name: 'steady', role: keys.Role.MERCHANT, merchantId: 'steady' });
    operator.close();

    const { perSecond: capacity } = await repeated(arena, { ...sizes, runs: 1 });
    const seconds = sizes.runs * sizes.seconds;
    const steady = { callers: sizes.callers, seconds, rate: capacity / 10 };
    const flood = { callers: SLOW_CALLERS, seconds, rate: capacity * 10 };
    async function compare(): Promise<object> {
      const [quiet] = await arena.together({ [secret]: steady });
      const [flooded, noisy] = await arena.together({ [secret]: steady, [merchantKey]: flood });
      const ratioOf = (tally?: Tally): number => (tally?.p99 ?? NaN) / (quiet?.p99 ?? NaN);
      // A flood is held back only once it has filled its share, so its first seconds are the worst.
      const [sustained] = await arena.together({
        [secret]: { ...steady, seconds: seconds + ONSET_SECONDS, skipSeconds: ONSET_SECONDS },
        [merchantKey]: { ...flood, seconds: seconds + ONSET_SECONDS },
      });
      return { quiet, flooded, sustained, noisy, p99Ratio: ratioOf(flooded), sustainedP99Ratio: ratioOf(sustained) };
    }

    await arena.together({ [secret]: { callers: sizes.callers, seconds: sizes.seconds } });
    const instant = await compare();
    await slowProviders(arena);
    return { capacity, instant, slow: await compare() };
  });

const stored: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const empty = await repeated(arena, sizes);
    await fillWithCopies(arena, sizes.stored);
    await arena.measure('legato', warmUp(sizes));
    return { empty, full: await repeated(arena, sizes), explainMs: await timeExplain(arena, sizes.stored) };
  });

async function timeExplain(arena: Arena, count: number): Promise<object> {
  const client = connect({ address: arena.stack.endpoints.grpc, apiKey: arena.stack.endpoints.operatorKey });
  const { explain } = client.service(explaining.ExplainServiceService, explaining);
  const times: number[] = [];
  const timed = async (id: string): ReturnType<typeof explain> => {
    const start = performance.now();
    return explain({ id }).finally(() => times.push(performance.now() - start));
  };
  for (let n = 1; n <= count; n += count / 50) {
    const [ids] = await arena.query<{ id: string; order: string; trace: string }>('session', storedIds(Math.floor(n)));
    const { session } = await timed(`pi_${ids?.trace}`);
    for (const id of [`ses_${ids?.id}`, ids?.order, ids?.trace, session?.legs[0]?.id]) await timed(id ?? '');
  }
  client.close();
  return { calls: times.length, p50: percentile(times, 0.5), p99: percentile(times, 0.99), max: Math.max(...times) };
}

const soak: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const pids = Object.entries(arena.stack.endpoints.pids);
    const minutes = [];
    while (minutes.length < sizes.soakMinutes) {
      const { perSecond } = await arena.measure('legato', { callers: sizes.callers, seconds: 60 });
      minutes.push({
        perSecond: Math.round(perSecond),
        rssMb: Object.fromEntries(pids.map(([name, pid]) => [name, rssMbOf(pid)])),
      });
    }
    // V8 compacts its heap in the first minute after a load.
    await delay(60_000);
    const spentMs = (): number => sum(pids, ([, pid]) => cpuMsOf(pid));
    const idlePercentOfCore = [];
    while (idlePercentOfCore.length < sizes.runs) {
      const before = spentMs();
      await delay(60_000);
      idlePercentOfCore.push((spentMs() - before) / 600);
    }
    return { minutes, idlePercentOfCore };
  });

/** Makes the stored sessions two years old, and every other one erased, so that retention both sheds and prunes. */
const AGE = `
  with aged as (update session set updated_at = updated_at - interval '730 days' returning id, updated_at),
  times as (select id, (extract(epoch from updated_at) * 1000)::bigint as at, row_number() over () % 2 = 0 as erased from aged)
  update instance i set state = (state::jsonb || jsonb_strip_nulls(
    jsonb_build_object('updatedAt', at, 'erasedAt', case when erased then at end)))::json
  from times where i.id = times.id returning 1`;

const retention: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const count = async (sql: string): Promise<number> => (await arena.query('session', sql)).length;
    const done = async (): Promise<{ shed: number; pruned: number }> => ({
      shed: await count(`select from journal where notes::text like '%"erased"%'`),
      pruned: await count(`select from journal where notes::text like '%pruned%'`),
    });
    const plain = await repeated(arena, sizes);
    const aged = await count(AGE);
    while ((await count('select from erasure limit 1')) === 0) await delay(200);
    const [start, before] = [performance.now(), await done()];
    const aging = await repeated(arena, sizes);
    const [seconds, after] = [(performance.now() - start) / 1000, await done()];
    if ((await count('select from erasure')) === 0) throw new Error('Retention ran out of work. Use more --seconds.');
    return {
      plain,
      aging,
      aged,
      shedPerSecond: (after.shed - before.shed) / seconds,
      prunedPerSecond: (after.pruned - before.pruned) / seconds,
      costPercent: 100 * (1 - aging.perSecond / plain.perSecond),
    };
  });

export const ROWS = {
  retention,
  rivals,
  pressure,
  neighbour,
  largest,
  stored,
  filters: (sizes) => inArena(sizes, (arena) => timeFilters(arena, sizes.stored)),
  soak,
  mesh: (sizes) => inArena(sizes, (arena) => repeated(arena, sizes)),
  webhooks: (sizes) => inArena(sizes, (arena) => repeated(arena, sizes), true),
} satisfies Record<string, Row>;
