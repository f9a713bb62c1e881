/** Every service in this process, each on a PGlite of its own, with records handed straight to their consumers. */
import { join } from 'node:path';
import { PAYMENTS_TOPIC } from '@legato/contracts/topics';
import type { Bus } from '@legato/platform/bus/bus';
import { createDirectBus } from '@legato/platform/bus/direct-bus';
import type { Environment } from '@legato/platform/config';
import { loadService, SERVICE_NAMES, type ServiceName } from '../services.ts';
import { appendEvents } from './event-file.ts';
import type { Mode, ModeOptions } from './mode.ts';
import { startPglite } from './pglite.ts';

export async function openEmbedded({ dir, envOf, defer }: ModeOptions, template?: string): Promise<Mode> {
  const [pglite] = await Promise.all([
    startPglite({ dir, databases: SERVICE_NAMES, template }),
    ...SERVICE_NAMES.map(loadService),
  ]);
  defer(() => pglite.stop());
  const databaseOf = (name: ServiceName): Environment => ({
    DATABASE_URL: pglite.url(name),
    LEGATO_DATABASE_POOL: '1',
  });

  async function startServices(): Promise<void> {
    const direct = createDirectBus();
    direct.subscribe({ topic: PAYMENTS_TOPIC, group: 'event-file', handle: (records) => appendEvents(dir, records) });
    // This bus keeps nothing, so records stay in their outboxes unless every consumer is there.
    let open = false;
    const bus: Bus = {
      ...direct,
      publish: (records) => (open ? direct.publish(records) : Promise.reject(new Error('The stack is not up'))),
    };

    const started = await Promise.allSettled(
      SERVICE_NAMES.map(async (name) => {
        const embedding = { bus, logFile: join(dir, 'logs', `${name}.log`) };
        return (await loadService(name)).start({ ...envOf(name, 0), ...databaseOf(name) }, embedding);
      }),
    );
    // In reverse, so that the session service stops first, and can finish its calls to the others.
    for (const result of started.toReversed()) if (result.status === 'fulfilled') defer(result.value.stop);
    for (const result of started) if (result.status === 'rejected') throw result.reason;
    open = true;
    defer(() => (open = false));
  }

  return {
    kafka: null,
    databaseOf,
    startServices,
    pids: () => Object.fromEntries(SERVICE_NAMES.map((name) => [name, process.pid])),
  };
}
