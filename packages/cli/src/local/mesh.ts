/** One process for each service, on a private PostgreSQL cluster and Apache Kafka. */
import type { Environment } from '@legato/platform/config';
import { SERVICE_NAMES, type ServiceName } from '../services.ts';
import { type KafkaOptions, type LocalKafka, startKafka } from './kafka.ts';
import type { Mode } from './mode.ts';
import { type LocalPostgres, startPostgres } from './postgres.ts';
import { missingForMesh } from './programs.ts';
import { type Replica, supervise, type SupervisorOptions } from './supervisor.ts';
import type { LocalTls } from './tls.ts';

export interface Mesh extends Mode {
  readonly postgres: LocalPostgres;
  readonly broker: LocalKafka;
  readonly replicas: readonly Replica[];
}

/** For tests that put something between the services and their servers. */
export interface Wiring {
  readonly kafka?: KafkaOptions['overrides'];
  /** Returns the settings that replace some of a service's own. */
  readonly service?: (name: ServiceName, own: Environment) => Environment;
}

export const databaseName = (service: string): string => service.replace('-', '_');

export async function openMesh(options: SupervisorOptions, tls?: LocalTls, wiring: Wiring = {}): Promise<Mesh> {
  const { dir, ports, envOf, defer, onProgress } = options;
  const missing = missingForMesh();
  if (missing.length > 0) throw new Error(`--mesh needs ${missing.join(' and ')}. Without it, Legato needs only Node.`);

  /** Whatever did start is stopped again if its neighbour did not. */
  async function together<Started extends readonly { stop(): unknown }[]>(
    ...starting: { [N in keyof Started]: Promise<Started[N]> }
  ): Promise<Started> {
    const results = await Promise.allSettled(starting);
    for (const result of results.toReversed()) if (result.status === 'fulfilled') defer(() => result.value.stop());
    return Promise.all(starting) as Promise<never>;
  }

  const nodes = ports.kafka.map((broker, node) => ({ broker, controller: ports.controller[node] ?? 0 }));
  const [postgres, broker] = await together<[LocalPostgres, LocalKafka]>(
    startPostgres({ dir, port: ports.postgres[0], databases: SERVICE_NAMES.map(databaseName), tls }),
    startKafka({ dir, ports: nodes, tls, overrides: wiring.kafka, onProgress }),
  );
  const kafka = broker.brokers.join();
  const databaseOf = (name: ServiceName): Environment => ({ DATABASE_URL: postgres.url(databaseName(name)) });
  const replicas: Replica[] = [];

  async function startServices(): Promise<void> {
    const starting = SERVICE_NAMES.flatMap((name) =>
      ports[name].map((_, index) => {
        const shared = { KAFKA_BROKERS: kafka, LEGATO_KAFKA_PARTITIONS: '3' };
        const own = { ...process.env, ...shared, ...databaseOf(name), ...envOf(name, index) };
        return supervise(name, index, { ...own, ...wiring.service?.(name, own) }, options);
      }),
    );
    replicas.push(...(await together<Replica[]>(...starting)));
  }

  const pids = (): Record<string, number> =>
    Object.fromEntries(replicas.toReversed().map(({ name, pid }) => [name, pid()]));

  return { kafka, databaseOf, startServices, pids, postgres, broker, replicas };
}
