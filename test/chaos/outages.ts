/** Parts that go quiet or slow without dying, one at a time, under the steady load. */
import { setTimeout as delay } from 'node:timers/promises';
import { Role } from '@legato/contracts/admin/key_service';
import { newOrder, until } from '../e2e/harness.ts';
import { type Arena, countKill, reportError } from './arena.ts';
import { ISSUERS } from './providers.ts';
import { startStandby } from './standby.ts';
import { STOP_MS } from './watchman.ts';

/** Long enough for the watchman to demand an alarm. */
const LONG_MS = STOP_MS + 8000;
const STANDBY_MS = 8000;
const NOISE_MS = 15_000;
const NOISE_EVERY_MS = 20;
const RESUME_MS = 20_000;

const wait = ({ signal }: Arena, ms: number): Promise<unknown> => delay(ms, undefined, { signal }).catch(() => {});

/** Each resolves when its fault is over. */
const OUTAGES: Readonly<Record<string, (arena: Arena) => Promise<unknown>>> = {
  async 'a silent commit'(arena) {
    await Promise.race([arena.wires.database.silenceAfter('commit_batch'), wait(arena, RESUME_MS)]);
  },

  async 'a promoted standby'(arena) {
    const { mesh, stack, wires } = arena;
    const primary = wires.database.target;
    const standby = await startStandby(mesh, stack.dir);
    try {
      await mesh.postgres.kill();
      countKill(arena, 'postgres');
      wires.database.switchTo(standby.port);
      await wait(arena, STANDBY_MS);
      await standby.promote();
      await resumes(arena, 'a promotion');
      await standby.replacePrimary();
    } finally {
      wires.database.switchTo(primary);
      await standby.remove();
    }
  },

  /** It tries one empty card 50 times a second, at an issuer that is slow to read it. */
  async 'a noisy merchant'(arena) {
    const { keys, sandbox, progress, findings } = arena;
    const { secret } = await keys.createKey({ name: 'noisy', role: Role.MERCHANT, merchantId: 'noisy' });
    const noisy = arena.everyReplica(secret);
    const [{ name }] = ISSUERS;
    const giftCards = [await sandbox.issue(name, 0)];
    await sandbox.fault(name, 'look_up', 'delay', { times: 1000, delayMs: 3000 });
    const [paid, calls] = [progress.paid, [] as Promise<unknown>[]];
    const endsAt = performance.now() + NOISE_MS;
    for (; performance.now() < endsAt; await delay(NOISE_EVERY_MS))
      calls.push(noisy.pay({ ...newOrder(), giftCards }, { retry: false }).catch(() => {}));
    if (progress.paid === paid)
      findings.push({ order: '', rule: 'resumes in time', detail: 'nobody else paid beside a noisy merchant' });
    await sandbox.call('DELETE', 'faults');
    await Promise.all(calls);
  },

  async 'a silent database'(arena) {
    await wait(arena, LONG_MS).finally(arena.wires.database.goDark());
  },

  /** First almost to nothing, and then to what a backlog has to drain through. */
  async 'a throttled broker'(arena) {
    const { kafka } = arena.wires;
    kafka.throttle(500);
    await wait(arena, LONG_MS);
    kafka.throttle(2_000_000);
    await wait(arena, 10_000);
    kafka.throttle(Infinity);
  },
};

async function resumes({ progress, findings }: Arena, after: string): Promise<void> {
  const before = progress.paid;
  await until('payments resume', () => progress.paid > before, RESUME_MS).catch(() =>
    findings.push({
      order: '',
      rule: 'resumes in time',
      detail: `nothing was paid for ${RESUME_MS} ms after ${after}`,
    }),
  );
}

/** Goes through all of them once, and on until `endsAt`. Returns how often each struck. */
export async function runOutages(
  arena: Arena,
  endsAt: number,
  onProgress?: (message: string) => void,
): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  for (;;) {
    for (const [name, strike] of Object.entries(OUTAGES)) {
      if (arena.signal.aborted || (counts[name] && performance.now() > endsAt)) return counts;
      onProgress?.(`Outage: ${name}`);
      await strike(arena).catch(reportError(arena, ''));
      await resumes(arena, name);
      counts[name] = (counts[name] ?? 0) + 1;
    }
  }
}
