/** Whenever payments or events stop for 30 seconds, readiness or an alert's metric must say so. */
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { pathIn } from '@legato/cli/installation';
import { SERVICE_NAMES } from '@legato/cli/services';
import { PAYMENTS_TOPIC } from '@legato/contracts/topics';
import { groupLag } from '@legato/platform/bus/kafka/index';
import type { Arena } from './arena.ts';
import { metric, readiness } from './wires.ts';

export const STOP_MS = 30_000;
const LOOK_MS = 1000;

/** With the limits of the shipped alerts. */
const LIMITS = ['legato_outbox_oldest_age', 'legato_parked_count', 'legato_gauges_stale'].map((name) => {
  const rules = readFileSync(pathIn('deploy/observability/alerts.yaml'), 'utf8');
  return { name, limit: Number(new RegExp(`\\(${name}\\) > (\\d+)`).exec(rules)?.[1]) };
});

async function isAlarmed({ stack: { ports } }: Arena): Promise<boolean> {
  const signs = SERVICE_NAMES.flatMap((service) => [
    ...ports[service].map(async (port) => (await readiness(port)) !== 'SERVING'),
    ...LIMITS.map(
      async ({ name, limit }) => (await metric(ports[`${service}-metrics`][0], name).catch(() => 0)) > limit,
    ),
  ]);
  return (await Promise.all(signs)).includes(true);
}

/** Returns how many such stops there were. */
export async function keepWatch(arena: Arena, over: AbortSignal): Promise<number> {
  const goesOn = (): Promise<boolean> => delay(LOOK_MS, true, { signal: over }).catch(() => false);
  let stops = 0;

  async function watch(what: string, count: () => number): Promise<void> {
    let [last, movedAt, isJudged] = [count(), performance.now(), false];
    while (await goesOn()) {
      if (count() > last) [last, movedAt, isJudged] = [count(), performance.now(), false];
      if (isJudged || performance.now() - movedAt < STOP_MS) continue;
      isJudged = true;
      stops++;
      if (await isAlarmed(arena)) continue;
      arena.findings.push({
        order: '',
        rule: 'health tells the truth',
        detail: `${what} stopped, and nothing said so`,
      });
    }
  }

  let events = 0;
  async function countEvents(): Promise<void> {
    // A group that never reads is behind by the whole topic.
    const nobody = { brokers: arena.mesh.broker.brokers, topic: PAYMENTS_TOPIC, group: 'nobody' };
    while (await goesOn()) events = await groupLag(nobody).catch(() => events);
  }

  await Promise.all([watch('payments', () => arena.progress.paid), watch('events', () => events), countEvents()]);
  return stops;
}
