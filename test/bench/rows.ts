/** The rows of the benchmark. Each has a mesh of its own, and compares only what it measured there. */
import { setTimeout as delay } from 'node:timers/promises';
import { connect } from '@legato/client';
import * as explaining from '@legato/contracts/admin/explain_service';
import * as keys from '@legato/contracts/admin/key_service';
import { sum } from '@legato/money';
import type { Arena } from './arena.ts';
import { timeFilters } from './filters.ts';
import { largest } from './largest.ts';
import { percentile, type Tally } from './load.ts';
import { cpuMsOf, rssMbOf } from './machine.ts';
import { bytesPerPayment, inArena, repeated, type Row, spreadOf, warmUp } from './measuring.ts';
import { retention } from './retention.ts';
import { rivals, traced } from './rivals.ts';
import { fillWithCopies, type Ids } from './stored.ts';

const SLOW_MS = 300;
const SLOW_CALLERS = 400;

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
    const { grpc: address, operatorKey } = arena.stack.endpoints;
    const operator = connect({ address, apiKey: operatorKey });
    const { secret } = await operator
      .service(keys.KeyServiceService, keys)
      .createKey({ name: 'steady', role: keys.Role.MERCHANT, merchantId: 'steady' });
    operator.close();

    const { perSecond: capacity } = await repeated(arena, { ...sizes, runs: 1 });
    const seconds = 2 * sizes.seconds;
    const steady = { callers: sizes.callers, seconds, rate: capacity / 10 };
    const flood = { callers: SLOW_CALLERS, seconds, rate: capacity * 10 };
    /** Each round's flood begins afresh, since a flood's first second is its worst. */
    async function compare(): Promise<object> {
      const rounds: Record<'quiet' | 'flooded' | 'noisy', Tally>[] = [];
      while (rounds.length < sizes.runs) {
        const [quiet] = await arena.together(secret, steady);
        const [flooded, noisy] = await arena.together(secret, steady, flood);
        if (quiet && flooded && noisy) rounds.push({ quiet, flooded, noisy });
      }
      return {
        quietP99: spreadOf(rounds.map(({ quiet }) => quiet.p99)),
        floodedP99: spreadOf(rounds.map(({ flooded }) => flooded.p99)),
        p99Ratio: spreadOf(rounds.map(({ quiet, flooded }) => flooded.p99 / quiet.p99)),
        completed: sum(rounds, ({ flooded }) => flooded.completed),
        refused: sum(rounds, ({ flooded }) => flooded.refused),
        noisy: {
          completed: sum(rounds, ({ noisy }) => noisy.completed),
          refused: sum(rounds, ({ noisy }) => noisy.refused),
        },
      };
    }

    await arena.together(secret, { callers: sizes.callers, seconds: sizes.seconds });
    const instant = await compare();
    await slowProviders(arena);
    return { capacity, instant, slow: await compare() };
  });

/** DBOS, whose database stays as it is, tells how the machine's own speed has changed meanwhile. */
const stored: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const load = { callers: sizes.callers, seconds: sizes.seconds };
    async function toDbos(): Promise<ReturnType<typeof spreadOf>> {
      const ratios: number[] = [];
      while (ratios.length < sizes.runs)
        ratios.push((await arena.measure('legato', load)).perSecond / (await arena.measure('dbos', load)).perSecond);
      return spreadOf(ratios);
    }
    await arena.measure('dbos', warmUp({ ...sizes, warmUp: sizes.warmUp / 3 }));
    const empty = await toDbos();
    const samples = await fillWithCopies(arena, sizes.stored);
    const storedBytes = await bytesPerPayment(arena);
    await arena.measure('legato', warmUp({ ...sizes, warmUp: sizes.warmUp / 3 }));
    const full = await toDbos();
    return {
      empty,
      full,
      percent: (100 * full.median) / empty.median,
      storedBytes,
      explainMs: await timeExplain(arena, samples),
    };
  });

async function timeExplain(arena: Arena, samples: readonly Ids[]): Promise<object> {
  const client = connect({ address: arena.stack.endpoints.grpc, apiKey: arena.stack.endpoints.operatorKey });
  const { explain } = client.service(explaining.ExplainServiceService, explaining);
  const times: number[] = [];
  const timed = async (id: string): ReturnType<typeof explain> => {
    const start = performance.now();
    return explain({ id }).finally(() => times.push(performance.now() - start));
  };
  for (const ids of samples) {
    const { session } = await timed(`pi_${ids.trace}`);
    for (const id of [`ses_${ids.id}`, ids.order, ids.trace, session?.legs[0]?.id]) await timed(id ?? '');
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

export const ROWS = {
  retention,
  rivals,
  traced,
  pressure,
  neighbour,
  largest,
  stored,
  filters: (sizes) => inArena(sizes, (arena) => timeFilters(arena, sizes.stored)),
  soak,
  mesh: (sizes) => inArena(sizes, (arena) => repeated(arena, sizes)),
  webhooks: (sizes) => inArena(sizes, (arena) => repeated(arena, sizes), { webhooks: true }),
} satisfies Record<string, Row>;
