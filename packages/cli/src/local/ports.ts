import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import getPort from 'get-port';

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
  shop: 7431,
  postgres: 7440,
  kafka: 7450,
  controller: 7451,
  'session-metrics': 7460,
  'leg-psp-metrics': 7461,
  'gift-card-metrics': 7462,
  'reconciliation-metrics': 7463,
};

const HOST = '127.0.0.1';
/** Random ports lie below the range of outgoing connections, so that none takes a service's port while it restarts. */
const FIRST_RANDOM = 12_000;
const BLOCK_SIZE = 40;
const BLOCKS = 500;

/**
 * A port is chosen long before it is bound, and is free again during a restart. So a process takes its ports from
 * blocks of its own, and claims a block by listening on its first port for as long as it lives.
 */
async function* ownPorts(): AsyncGenerator<number, void> {
  const start = randomInt(BLOCKS);
  for (let tried = 0; tried < BLOCKS; tried++) {
    const first = FIRST_RANDOM + BLOCK_SIZE * ((start + tried) % BLOCKS);
    const claim = createServer((socket) => socket.destroy()).unref();
    if (!(await once(claim.listen(first, HOST), 'listening').catch(() => undefined))) continue;
    for (let port = first + 1; port < first + BLOCK_SIZE; port++)
      if ((await getPort({ host: HOST, port })) === port) yield port;
  }
}

const unused = ownPorts();

export async function freePort(): Promise<number> {
  const { done, value } = await unused.next();
  if (done) throw new Error(`No port is free from ${FIRST_RANDOM} to ${FIRST_RANDOM + BLOCKS * BLOCK_SIZE}.`);
  return value;
}

/** A second replica always gets a random port. */
export async function choosePorts(random: boolean, countOf: (name: PortName) => number): Promise<Ports> {
  const ports: Record<string, number[]> = {};
  for (const [name, usual] of Object.entries(USUAL_PORTS)) {
    const own = (ports[name] = [random ? await freePort() : usual]);
    while (own.length < countOf(name.replace(/-metrics$/, '') as PortName)) own.push(await freePort());
  }
  return ports as unknown as Ports;
}

export const loopback = (port: number): string => `${HOST}:${port}`;
