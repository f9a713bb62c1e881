/** The mesh under test, and what the parts of a run share. */
import { setMaxListeners } from 'node:events';
import type { Mesh } from '@legato/cli/local/mesh';
import { loopback } from '@legato/cli/local/ports';
import { SERVICE_NAMES } from '@legato/cli/services';
import type { Client } from '@legato/client';
import { compileCommand } from '../e2e/compiled.ts';
import { type Harness, startHarness } from '../e2e/harness.ts';
import type { Violation } from '../promise/checker.ts';
import type { Told } from '../promise/evidence.ts';
import { Random } from '../simulation/random.ts';
import { startWires, type Wires } from './wires.ts';

export interface Finding extends Omit<Violation, 'rule'> {
  readonly rule:
    | Violation['rule']
    | 'resumes in time'
    | 'pays without Kafka'
    | 'no stray money'
    | 'no error'
    | 'health tells the truth';
}

export interface Arena extends Harness {
  readonly mesh: Mesh;
  readonly wires: Wires;
  /** A client that spreads its calls over the replicas. */
  readonly everyReplica: (key: string) => Client;
  /** How many payments of the steady load have completed. */
  readonly progress: { paid: number };
  readonly random: Random;
  /** Aborted when the run is interrupted. */
  readonly signal: AbortSignal;
  /** What the callers of each order were told. */
  readonly orders: Map<string, Told>;
  readonly findings: Finding[];
  /** Processes killed, by name. */
  readonly kills: Record<string, number>;
  /** Services that ended without being killed. */
  readonly crashes: readonly string[];
}

const CALL_TIMEOUT_MS = 5000;
/** The longest that the sandbox sits on a request: past the time-out, so that it lands after Legato gave up. */
export const MAX_DELAY_MS = CALL_TIMEOUT_MS + 1000;

const REPLICAS = 2;
const TIMING = {
  timeoutMs: CALL_TIMEOUT_MS,
  landingMs: MAX_DELAY_MS,
  retryDelayMs: 100,
  maxDelayMs: 2000,
  pollMs: 500,
  slowPollMs: 2000,
};

/** The proxies cost processor time, so the services go through them only if `wired`. */
export async function openArena(seed: number, signal: AbortSignal, wired = false): Promise<Arena> {
  // Every call under way listens to it.
  setMaxListeners(0, signal);
  const crashes: string[] = [];
  const compiled = await compileCommand();
  const wires = await startWires();
  const harness = await startHarness({
    mesh: true,
    wiring: wired ? wires.wiring : {},
    main: compiled.main,
    replicas: Object.fromEntries(SERVICE_NAMES.map((name) => [name, REPLICAS])),
    timing: TIMING,
    onProgress(message) {
      if (message.includes('exited with code')) crashes.push(message);
    },
  });
  const { mesh, ports, endpoints } = harness.stack;
  const everyReplica = (key: string): Client => harness.clientWith(key, `ipv4:${ports.session.map(loopback).join()}`);
  return {
    ...harness,
    stop: () => harness.stop().finally(wires.stop).finally(compiled.remove),
    wires,
    everyReplica,
    progress: { paid: 0 },
    mesh: mesh as Mesh,
    merchant: everyReplica(endpoints.merchantKey),
    operator: everyReplica(endpoints.operatorKey),
    random: new Random(seed),
    signal,
    orders: new Map(),
    findings: [],
    kills: {},
    crashes,
  };
}

export function countKill({ kills }: Arena, name: string): void {
  kills[name] = (kills[name] ?? 0) + 1;
}

/** For work in the background, whose failure must not pass unseen. */
export function reportError({ findings }: Arena, order: string): (error: unknown) => void {
  return (error) => void findings.push({ order, rule: 'no error', detail: String(error) });
}
