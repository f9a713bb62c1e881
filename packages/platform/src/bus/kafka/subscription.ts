import type { SubscribeOptions, Subscription } from '../bus.ts';
import { watchGroup } from './group-lag.ts';
import { runMembership, type Progress } from './membership.ts';
import type { KafkaBusOptions } from './options.ts';
import { backoffMs, pause } from './waiting.ts';

/** A new topic or group refuses the first attempts as a matter of course. */
const QUIET_FAILURES = 3;
const LOOK_MS = 2000;

/** Stays in the group until stopped, with a new consumer after every failure. */
export function createSubscription(options: KafkaBusOptions, subscriber: SubscribeOptions): Subscription {
  const stopping = new AbortController();
  const watch = watchGroup(options, subscriber);
  const progress: Progress = { joined: false, failures: 0, retrying: 0, watch };

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      try {
        await runMembership(options, subscriber, progress, stopping.signal);
      } catch (error) {
        const failures = ++progress.failures;
        if (failures > QUIET_FAILURES) {
          const { topic, group } = subscriber;
          options.log.warn(
            { reason: String(error), topic, group, failures },
            'Cannot consume from Kafka; trying again',
          );
        }
        await pause(backoffMs(failures), stopping.signal);
      }
    }
  }

  async function keepWatch(): Promise<void> {
    await pause(LOOK_MS, stopping.signal);
    while (!stopping.signal.aborted) {
      // The consumer logs the same failures, and `stalledMs` grows.
      await watch.look().catch(() => {});
      await pause(LOOK_MS, stopping.signal);
    }
  }
  const running = Promise.all([run(), keepWatch()]);

  return {
    healthy: () => progress.joined && progress.retrying === 0,
    lag: watch.lag,
    stalledMs: watch.stalledMs,
    async stop() {
      stopping.abort();
      watch.close();
      await running;
    },
  };
}
