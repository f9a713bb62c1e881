/** Kills, freezes and provider faults, all at once. */
import { setTimeout as delay } from 'node:timers/promises';
import { type Arena, countKill, MAX_DELAY_MS, reportError } from './arena.ts';
import { ISSUERS, PSPS } from './providers.ts';

export interface StormTotals {
  freezes: number;
  providerFaults: number;
}

interface Victim {
  readonly name: string;
  /** Resolves once it serves again. */
  readonly kill: () => Promise<void>;
  readonly pid?: () => number;
}

/** Past every lease: a call's (7 s), a relay's (9 s), and a Kafka consumer's session (10 s). */
export const FREEZE_MS = 11_000;
const FREEZE_EVERY_MS = 20_000;
const KILL_EVERY_MS = 4000;
const FAULT_EVERY_MS = 400;
const MAX_OUTAGE_MS = 2000;

const TRANSPORT = ['error', 'lose_reply', 'rate_limit', 'delay'];
const TARGETS = [
  ...PSPS.flatMap(({ name, lookUp }) => [
    ...['authorize', 'capture', 'release', 'refund'].map((operation) => ({
      name,
      operation,
      faults: [...TRANSPORT, 'refuse'],
    })),
    ...(lookUp ? [{ name, operation: 'look_up', faults: TRANSPORT }] : []),
    { name, operation: 'webhook', faults: ['duplicate', 'delay', ...(lookUp ? ['drop'] : [])] },
  ]),
  ...ISSUERS.flatMap(({ name }) =>
    ['debit', 'credit'].map((operation) => ({ name, operation, faults: [...TRANSPORT, 'refuse'] })),
  ),
];

/** It starts with Kafka down. When it resolves, after `over`, every process serves and no fault is waiting. */
export async function runStorm(arena: Arena, over: AbortSignal): Promise<StormTotals> {
  const { mesh, random, sandbox, signal } = arena;
  const totals = { freezes: 0, providerFaults: 0 };
  const server = (name: string, own: { kill(): Promise<void>; start(): Promise<void> }): Victim => ({
    name,
    async kill() {
      await own.kill();
      await delay(random.int(0, MAX_OUTAGE_MS));
      await own.start();
    },
  });
  const kafka = server('kafka', mesh.broker);
  const services = mesh.replicas.map(({ name, pid, restart }) => ({ name, pid, kill: () => restart('SIGKILL') }));
  const victims: Victim[] = [server('postgres', mesh.postgres), ...services, kafka];

  const down = new Map<Victim, Promise<unknown>>();
  function occupy(victim: Victim, work: Promise<void>): void {
    down.set(
      victim,
      work.catch(reportError(arena, '')).finally(() => down.delete(victim)),
    );
  }
  const isUp = (victim: Victim): boolean => !down.has(victim);

  // PostgreSQL comes first, as the probes have killed all the others. Then each round takes everyone, in a new order.
  let round = victims.slice(0, 1);
  function killNext(): void {
    if (!round.some(isUp)) round = victims;
    const victim: Victim | undefined = random.pick(round.filter(isUp));
    if (!victim) return;
    round = round.filter((other) => other !== victim);
    countKill(arena, victim.name);
    occupy(victim, victim.kill());
  }

  function freezeOne(): void {
    const victim = random.pick(services.filter(isUp));
    if (!victim) return;
    totals.freezes++;
    occupy(victim, freeze(victim.pid(), signal));
  }

  async function injectFault(): Promise<void> {
    const { name, operation, faults } = random.pick(TARGETS);
    const times = random.int(1, 2);
    await sandbox.fault(name, operation, random.pick(faults), { times, delayMs: random.int(100, MAX_DELAY_MS) });
    totals.providerFaults += times;
  }

  async function repeat(firstMs: number, everyMs: number, act: () => unknown): Promise<void> {
    for (let waitMs = firstMs; await delay(waitMs, true, { signal: over }).catch(() => false); waitMs = everyMs)
      await Promise.resolve().then(act).catch(reportError(arena, ''));
  }

  occupy(kafka, mesh.broker.start());
  await Promise.all([
    repeat(KILL_EVERY_MS, KILL_EVERY_MS, killNext),
    repeat(KILL_EVERY_MS / 2, FREEZE_EVERY_MS, freezeOne),
    repeat(0, FAULT_EVERY_MS, injectFault),
  ]);
  await sandbox.call('DELETE', 'faults');
  await Promise.all(down.values());
  return totals;
}

async function freeze(pid: number, signal: AbortSignal): Promise<void> {
  process.kill(pid, 'SIGSTOP');
  try {
    await delay(FREEZE_MS, undefined, { signal });
  } finally {
    process.kill(pid, 'SIGCONT');
  }
}
