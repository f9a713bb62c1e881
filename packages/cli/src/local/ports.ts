import { randomInt } from 'node:crypto';
import getPort, { portNumbers } from 'get-port';

export type PortName = keyof typeof USUAL_PORTS;
/** One port for each replica or broker. */
export type Ports = Readonly<Record<PortName, readonly [number, ...number[]]>>;

const USUAL_PORTS = {
  session: 7400,
  'leg-psp': 7401,
  'gift-card': 7402,
  reconciliation: 7403,
  webhooks: 7410,
  'issuer-webhooks': 7411,
  sandbox: 7420,
  console: 7430,
  postgres: 7440,
  kafka: 7450,
  controller: 7451,
  'session-metrics': 7460,
  'leg-psp-metrics': 7461,
  'gift-card-metrics': 7462,
  'reconciliation-metrics': 7463,
};

/** Below the range of outgoing connections, so that none takes a service's port while it restarts. */
const RANDOM_RANGE = [12_000, 32_000] as const;

/** A second replica always gets a random port. */
export async function choosePorts(random: boolean, countOf: (name: PortName) => number): Promise<Ports> {
  const free = (): Promise<number> => {
    const from = randomInt(...RANDOM_RANGE);
    return getPort({ host: '127.0.0.1', port: portNumbers(from, from + 500) });
  };
  const ports: Record<string, number[]> = {};
  for (const [name, usual] of Object.entries(USUAL_PORTS)) {
    const own = (ports[name] = [random ? await free() : usual]);
    while (own.length < countOf(name.replace(/-metrics$/, '') as PortName)) own.push(await free());
  }
  return ports as unknown as Ports;
}

export const loopback = (port: number): string => `127.0.0.1:${port}`;
