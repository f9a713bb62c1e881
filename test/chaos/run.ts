/** One run: single faults that are timed, then outages and a storm under load, then calm, and then the promise is checked. */
import { cp, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { inspect } from 'node:util';
import { SERVICE_NAMES } from '@legato/cli/services';
import { Party } from '@legato/client';
import { type Arena, type Finding, MAX_DELAY_MS, openArena } from './arena.ts';
import { comeToRest } from './calm.ts';
import { runLoad } from './load.ts';
import { runOutages } from './outages.ts';
import { measureResume, payWithoutKafka, RESUME_LIMIT_MS } from './probes.ts';
import { FREEZE_MS, runStorm, type StormTotals } from './storm.ts';
import { type Evidence, judge } from './verdict.ts';
import { keepWatch } from './watchman.ts';

export interface Options {
  /** For the probes and the storm together. The storm lasts at least as long as a freeze. */
  readonly seconds: number;
  /** It fixes the choices, but not the order in which real processes meet them. */
  readonly seed: number;
  /** Gives half of the time, and at least about three minutes, to parts that go quiet. */
  readonly outages?: boolean;
  readonly resumeLimitMs?: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (message: string) => void;
}

export interface Summary extends StormTotals {
  readonly sessions: number;
  readonly kills: number;
  readonly violations: number;
  readonly seed: number;
  readonly killsOf: Readonly<Record<string, number>>;
  /** By service: from its kill until the payments in flight had completed. */
  readonly resumeMs: Readonly<Record<string, number>>;
  readonly paidWithoutKafka: number;
  readonly outages: Readonly<Record<string, number>>;
  /** Times that payments or events stopped for 30 seconds during them. */
  readonly stops: number;
  readonly statuses: Readonly<Record<string, number>>;
  readonly events: number;
  /** Sessions that needed the operator. */
  readonly escalated: number;
  readonly crashes: readonly string[];
  readonly findings: readonly Finding[];
  /** Where the services' logs and the evidence were kept, after a violation. */
  readonly logs: string | undefined;
}

export interface Run {
  readonly summary: Summary;
  readonly evidence: Evidence;
}

const WHOLE = { depth: null, maxArrayLength: null, breakLength: 200 };

export async function runChaos(options: Options): Promise<Run> {
  options.onProgress?.('Starting the mesh');
  const arena = await openArena(options.seed, options.signal ?? new AbortController().signal, options.outages);
  try {
    return await play(arena, options);
  } finally {
    await arena.stop();
  }
}

async function play(
  arena: Arena,
  { seconds, seed, outages: withOutages, onProgress, resumeLimitMs = RESUME_LIMIT_MS }: Options,
): Promise<Run> {
  const { findings, kills, crashes, signal } = arena;
  const endsAt = performance.now() + seconds * 1000;

  const resumeMs: Record<string, number> = {};
  for (const service of SERVICE_NAMES) {
    onProgress?.(`Killing ${service} with payments in flight`);
    resumeMs[service] = await measureResume(arena, service, resumeLimitMs);
  }
  const quiet = withOutages ? await playOutages(arena, endsAt - seconds * 500, onProgress) : { outages: {}, stops: 0 };
  onProgress?.('Paying with Kafka down');
  const paidWithoutKafka = await payWithoutKafka(arena);

  const stormMs = Math.round(Math.max(endsAt - performance.now(), FREEZE_MS));
  onProgress?.(`Storm, for ${Math.round(stormMs / 1000)} s`);
  const over = new AbortController();
  const [load, storm] = [runLoad(arena, over.signal), runStorm(arena, over.signal)];
  await delay(stormMs, undefined, { signal }).catch(() => undefined);
  over.abort();
  const allLanded = delay(MAX_DELAY_MS);
  const totals = await storm;

  onProgress?.('Waiting for rest');
  await load;
  await allLanded;
  let evidence = await comeToRest(arena, 'unattended');
  findings.push(...judge(evidence, 'unattended'));
  const escalated = evidence.sessions.filter(({ waitingOn }) => waitingOn === Party.OPERATOR).length;
  if (escalated > 0) {
    onProgress?.(`Resolving ${escalated} sessions as the operator`);
    evidence = await comeToRest(arena, 'attended');
    findings.push(...judge(evidence, 'attended'));
  }
  onProgress?.('Stopping the mesh');

  const statuses: Record<string, number> = {};
  for (const { status } of evidence.sessions) statuses[status] = (statuses[status] ?? 0) + 1;
  const distinct = [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
  const summary = {
    sessions: evidence.sessions.length,
    kills: sum(Object.values(kills)),
    violations: distinct.length,
    seed,
    killsOf: kills,
    ...totals,
    resumeMs,
    paidWithoutKafka,
    ...quiet,
    statuses,
    events: sum([...evidence.made.values()]),
    escalated,
    crashes,
    findings: distinct,
    logs: distinct.length > 0 ? await keepLogs(arena) : undefined,
  };
  if (summary.logs) await writeFile(join(summary.logs, 'evidence.txt'), inspect(evidence, WHOLE));
  return { summary, evidence };
}

async function playOutages(
  arena: Arena,
  endsAt: number,
  onProgress: Options['onProgress'],
): Promise<Pick<Summary, 'outages' | 'stops'>> {
  const over = new AbortController();
  const [load, watch] = [runLoad(arena, over.signal), keepWatch(arena, over.signal)];
  const outages = await runOutages(arena, endsAt, onProgress).finally(() => over.abort());
  await load;
  return { outages, stops: await watch };
}

async function keepLogs({ stack }: Arena): Promise<string> {
  const kept = await mkdtemp(join(tmpdir(), 'legato-chaos-'));
  await cp(join(stack.dir, 'logs'), kept, { recursive: true });
  return kept;
}

const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);
