/** Many runs, summed up. */
import { createHash, type Hash } from 'node:crypto';
import { recordTransitions, TRANSITIONS } from './coverage.ts';
import { historyOf } from './history.ts';
import { type Finding, type Run, simulate } from './run.ts';

export interface Summary {
  readonly runs: number;
  readonly sessions: number;
  readonly faults: number;
  readonly violations: number;
  /** Of every journal's length, every status and every entry in the providers' books. */
  readonly digest: string;
  readonly transitionsMissed: readonly string[];
  readonly sessionsPerCpuSecond: number;
  readonly failure?: Finding & { readonly seed: number; readonly history: string };
}

export interface CampaignOptions {
  /** Passes over runs that end in an exception or never end. */
  readonly checkerOnly?: boolean;
  readonly providers?: readonly string[] | undefined;
  readonly onRun?: (runs: number) => void;
}

/** It ends with the first run that has a violation. */
export async function campaign(firstSeed: number, maxRuns: number, options: CampaignOptions = {}): Promise<Summary> {
  const hash = createHash('sha256');
  const reached = new Set<string>();
  const totals = { runs: 0, sessions: 0, faults: 0, violations: 0 };
  const start = process.cpuUsage();
  let failure: Summary['failure'];

  for (let seed = firstSeed; totals.runs < maxRuns && !failure; seed++) {
    const run = await simulate(seed, options.providers);
    const { world, cluster } = run.stage;
    totals.runs++;
    totals.sessions += cluster.sessionStore.instances.size;
    for (const count of world.faults.values()) totals.faults += count;
    totals.violations += run.findings.length;
    digest(run, hash);
    recordTransitions(run, reached);
    const finding = run.findings.find(({ rule }) => !options.checkerOnly || !/^n(o|eeds no) /.test(rule));
    if (finding) failure = { ...finding, seed, history: historyOf(run, finding) };
    options.onRun?.(totals.runs);
  }

  const { user, system } = process.cpuUsage(start);
  return {
    ...totals,
    digest: hash.digest('hex').slice(0, 32),
    transitionsMissed: TRANSITIONS.filter((transition) => !reached.has(transition)),
    sessionsPerCpuSecond: Math.round((totals.sessions * 1e6) / (user + system)),
    failure,
  };
}

function digest({ stage: { cluster, providers } }: Run, hash: Hash): void {
  let text = '';
  for (const { instances } of [cluster.sessionStore, ...Object.values(cluster.legStores)]) {
    for (const { id, version, state } of instances.values()) text += `${id} ${version} ${state.status}\n`;
  }
  for (const { entries } of providers.models) {
    for (const { at, kind, amount, key } of entries) text += `${at} ${kind} ${amount} ${key}\n`;
  }
  hash.update(text);
}
