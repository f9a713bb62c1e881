/** The proxies between a mesh's services and their servers, and what those services say of themselves. */
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import type { Wiring } from '@legato/cli/local/mesh';
import { loopback } from '@legato/cli/local/ports';
import { protoPath } from 'grpc-health-check';
import { TcpProxy } from './proxy.ts';

export interface Wires {
  readonly database: TcpProxy;
  readonly kafka: TcpProxy;
  readonly wiring: Required<Wiring>;
  readonly stop: () => void;
}

export async function startWires(): Promise<Wires> {
  const [database, kafka] = [await TcpProxy.start(), await TcpProxy.start()];
  return {
    database,
    kafka,
    wiring: {
      kafka({ broker }) {
        kafka.target = broker;
        return { 'advertised.listeners': `PLAINTEXT://${loopback(kafka.port)}` };
      },
      service(_, { DATABASE_URL = '' }) {
        const url = new URL(DATABASE_URL);
        database.target = Number(url.port);
        url.port = String(database.port);
        return { DATABASE_URL: url.href };
      },
    },
    stop: () => [database, kafka].forEach((proxy) => proxy.stop()),
  };
}

const PROBE_TIMEOUT_MS = 3000;
const Health = grpc.makeGenericClientConstructor(
  loadSync(protoPath, { enums: String })['grpc.health.v1.Health'] as grpc.ServiceDefinition,
  'Health',
);

/** Such as `SERVING`. Undefined if the replica does not answer. */
export function readiness(port: number): Promise<string | undefined> {
  const client = new Health(loopback(port), grpc.credentials.createInsecure());
  return new Promise((resolve) =>
    client.Check?.({}, { deadline: Date.now() + PROBE_TIMEOUT_MS }, (_: unknown, reply?: { status: string }) => {
      client.close();
      resolve(reply?.status);
    }),
  );
}

/** The highest value of a metric, among the series that have `label`. */
export async function metric(port: number, name: string, label = ''): Promise<number> {
  const response = await fetch(`http://${loopback(port)}/metrics`, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  const lines = (await response.text()).split('\n').filter((line) => line.startsWith(name) && line.includes(label));
  return Math.max(...lines.map((line) => Number(line.split(' ').at(-1))));
}
