/** The one mesh that these suites share: two replicas of each service, exporting to a collector. */
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Client, type Part, PAYMENTS_TOPIC, type PayRequest, type Session, SessionStatus } from '@legato/client';
import type { BusRecord } from '@legato/platform/bus/bus';
import { readTopic } from '@legato/platform/bus/kafka/index';
import { vi } from 'vitest';
import type { Mesh } from '@legato/cli/local/mesh';
import { loopback } from '@legato/cli/local/ports';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { compileCommand } from '../compiled.ts';
import { type Harness, newOrder, startHarness, VISA } from '../harness.ts';
import { type Collector, startCollector } from './collector.ts';

export interface Rig extends Harness {
  readonly mesh: Mesh;
  readonly collector: Collector;
  /** The merchant's client for each session replica. */
  readonly first: Client;
  readonly second: Client;
  /** Takes effect when a session replica next starts. */
  readonly setKeyTtlSeconds: (seconds: number) => Promise<void>;
  readonly completed: (sessionId: string | undefined) => Promise<Session>;
  /** All that a topic holds, repeats included. */
  readonly records: (topic?: string) => Promise<BusRecord[]>;
}

export interface Output {
  /** The exit code, or what kept the program from giving one. */
  readonly code: unknown;
  readonly stdout: string;
  readonly stderr: string;
}

export type Payment = Part<PayRequest> & ReturnType<typeof newOrder>;
type Defer = (cleanUp: () => unknown) => void;

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

export const eventually = <T>(check: () => T | Promise<T>): Promise<T> =>
  vi.waitFor(check, { timeout: 20_000, interval: 100 });

export const newPayment = (giftCards: readonly IssuedCard[] = []): Payment => ({ ...newOrder(), giftCards, psp: VISA });

/** Runs a program from the root of the repository, and resolves whatever its exit code. */
export function run(command: string, args: readonly string[], env = process.env): Promise<Output> {
  return new Promise((resolve) => {
    const options = { cwd: ROOT, env, timeout: 60_000, maxBuffer: 64 * 1024 * 1024 };
    execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export async function startRig(defer: Defer): Promise<Rig> {
  const collector = await startCollector();
  defer(collector.close);

  // A setting in a file can change between restarts.
  const scratch = await mkdtemp(join(tmpdir(), 'legato-settings-'));
  defer(() => rm(scratch, { recursive: true }));
  const ttlFile = join(scratch, 'key-ttl');
  const setKeyTtlSeconds = (seconds: number): Promise<void> => writeFile(ttlFile, String(seconds));
  await setKeyTtlSeconds(3600);

  const { main, remove } = await compileCommand();
  defer(remove);
  const harness = await startHarness({
    mesh: true,
    main,
    replicas: { session: 2, 'leg-psp': 2, 'gift-card': 2 },
    env: { ...collector.env, LEGATO_IDEMPOTENCY_TTL_SECONDS_FILE: ttlFile, LEGATO_LOG_LEVEL: 'debug' },
  });
  defer(harness.stop);
  const { mesh, endpoints, ports } = harness.stack;
  if (!mesh) throw new Error('The stack is not a mesh');

  const clients = ports.session.map((port) => harness.clientWith(endpoints.merchantKey, loopback(port)));
  const [first, second] = clients as [Client, Client];

  return {
    ...harness,
    mesh,
    collector,
    first,
    second,
    setKeyTtlSeconds,

    completed: (id = '') => harness.reaches({ id }, SessionStatus.COMPLETED),

    async records(topic = PAYMENTS_TOPIC) {
      const records: BusRecord[] = [];
      for await (const record of readTopic({ brokers: mesh.broker.brokers, topic, follow: false }))
        records.push(record);
      return records;
    },
  };
}

/** Notes where the books stand, and returns a reader of all that has moved since, whatever session it names. */
export async function watchBooks({ entries }: Rig): Promise<() => Promise<string[]>> {
  const providers = ['square', 'titreo', 'stripe'];
  const before = await Promise.all(providers.map(entries));
  return async () => {
    const after = await Promise.all(providers.map(entries));
    return after.flatMap((all, index) =>
      all.slice(before[index]?.length).map(({ kind, amount }) => `${providers[index]} ${kind} ${amount}`),
    );
  };
}
