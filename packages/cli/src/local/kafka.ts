import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { runChild, startChild, stopLeftover, type Child, type ChildOptions } from './child.ts';
import { KAFKA_POM, kafkaJarsDir } from './programs.ts';
import type { LocalTls } from './tls.ts';

const READY_LINE = 'Kafka Server started';

const JAVA_FLAGS = [
  '-Xms128m',
  '-Xmx512m',
  // The broker shares a few cores with everything else: no optimising compiler, no collector threads.
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-XX:+ExitOnOutOfMemoryError',
  '-Djava.awt.headless=true',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];

export interface KafkaPorts {
  readonly broker: number;
  readonly controller: number;
}

export interface KafkaOptions {
  readonly dir: string;
  /** One entry for each node: one, or three to survive the loss of one. */
  readonly ports: readonly KafkaPorts[];
  readonly tls?: LocalTls | undefined;
  /** Adds to, or replaces, a node's settings. */
  readonly overrides?: ((own: KafkaPorts) => Readonly<Record<string, string>>) | undefined;
  readonly onProgress?: (message: string) => void;
}

export interface LocalKafka {
  readonly brokers: string[];
  pid(node?: number): number;
  kill(node?: number): Promise<void>;
  /** Starts a node again, on the same ports and data. */
  start(node?: number): Promise<void>;
  stop(): Promise<void>;
}

interface Cluster extends Pick<KafkaOptions, 'overrides'> {
  readonly id: string;
  readonly dir: string;
  readonly jars: string;
  readonly tls: LocalTls | undefined;
  readonly ports: readonly KafkaPorts[];
}

/** Runs Apache Kafka in KRaft mode, every node both broker and controller, and keeps its data across restarts. */
export async function startKafka(options: KafkaOptions): Promise<LocalKafka> {
  const { dir: givenDir, ports, tls, overrides, onProgress } = options;
  if (ports.length !== 1 && ports.length !== 3) throw new Error(`Kafka runs on 1 or 3 nodes, not ${ports.length}.`);
  await mkdir(givenDir, { recursive: true });
  const dir = await realpath(givenDir);
  const jars = kafkaJarsDir();
  if (!existsSync(jars)) {
    onProgress?.('Fetching Kafka with Maven (first start only)');
    await fetchJars(jars, join(dir, 'maven.log'));
  }

  onProgress?.('Starting Kafka');
  const cluster: Cluster = { id: await clusterId(dir, ports.length), dir, jars, ports, tls, overrides };
  await Promise.all(ports.map((own, node) => prepare(cluster, node, own)));

  const servers: Child[] = [];
  function serverOf(node: number): Child {
    const server = servers[node];
    if (!server) throw new Error(`Kafka has no node ${node}.`);
    return server;
  }
  async function launch(node: number): Promise<void> {
    servers[node] = await startChild(java(cluster, node, ['kafka.Kafka', filesOf(dir, node).config]));
  }
  async function stop(): Promise<void> {
    await Promise.all(servers.map((server) => server.stop()));
  }

  try {
    // No node serves before a majority runs, so all are launched before any is awaited.
    for (const node of ports.keys()) await launch(node);
    await Promise.all(servers.map(serving));
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    brokers: ports.map(({ broker }) => `127.0.0.1:${broker}`),
    pid: (node = 0) => serverOf(node).pid,
    async kill(node = 0) {
      await serverOf(node).stop('SIGKILL');
    },
    async start(node = 0) {
      if (serverOf(node).running()) return;
      await launch(node);
      await serving(serverOf(node));
    },
    stop,
  };
}

function serving(server: Child): Promise<void> {
  return server.ready(async () => (await server.output()).includes(READY_LINE));
}

/** Fetches beside the cache and renames, so that of two racing starts either may win. */
async function fetchJars(jars: string, logFile: string): Promise<void> {
  await mkdir(dirname(jars), { recursive: true });
  const staging = await mkdtemp(`${jars}.partial-`);
  try {
    const args = ['--batch-mode', '-f', KAFKA_POM, 'dependency:copy-dependencies', `-DoutputDirectory=${staging}`];
    await runChild({ name: 'Maven', command: 'mvn', args, logFile });
    await rename(staging, jars);
  } catch (error) {
    if (!existsSync(jars)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** The node count is kept with the id because a quorum's members are fixed when it is formatted. */
async function clusterId(dir: string, nodes: number): Promise<string> {
  const file = join(dir, 'kafka.cluster');
  const stored = existsSync(file) ? await readFile(file, 'utf8') : '';
  const [storedNodes, storedId] = stored.split(' ');
  if (storedId && Number(storedNodes) !== nodes) {
    throw new Error(`The Kafka data in ${dir} belongs to ${storedNodes} node(s), not ${nodes}. Use another folder.`);
  }
  if (storedId) return storedId;
  const id = randomBytes(16).toString('base64url');
  await writeFile(file, `${nodes} ${id}`);
  return id;
}

async function prepare(cluster: Cluster, node: number, own: KafkaPorts): Promise<void> {
  const { config, data, pidFile } = filesOf(cluster.dir, node);
  await stopLeftover(pidFile, config);
  const lines = Object.entries({ ...settings(cluster, node, own), ...cluster.overrides?.(own) }).map(
    ([name, value]) => `${name}=${value}\n`,
  );
  await writeFile(config, lines.join(''), { mode: 0o600 });
  if (existsSync(join(data, 'meta.properties'))) return;
  await runChild(
    java(cluster, node, ['kafka.tools.StorageTool', 'format', `--cluster-id=${cluster.id}`, '-c', config]),
  );
}

function settings({ ports, tls }: Cluster, node: number, own: KafkaPorts): Record<string, string | number | boolean> {
  const replicas = Math.min(3, ports.length);
  const listener = `${tls ? 'SASL_SSL' : 'PLAINTEXT'}://127.0.0.1:${own.broker}`;
  return {
    ...(tls && secured(tls)),
    'process.roles': 'broker,controller',
    'node.id': node,
    // Relative, because a properties file would mangle a path with a comma or an accent.
    'log.dirs': `kafka-${node}`,
    listeners: `${listener},CONTROLLER://127.0.0.1:${own.controller}`,
    'advertised.listeners': listener,
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': ports.map(({ controller }, voter) => `${voter}@127.0.0.1:${controller}`).join(','),
    'auto.create.topics.enable': false,

    'default.replication.factor': replicas,
    'min.insync.replicas': Math.min(2, replicas),
    'offsets.topic.replication.factor': replicas,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': Math.min(2, replicas),

    // A killed node can neither be replaced as leader nor register again until its session ends.
    'broker.session.timeout.ms': 4000,
    'broker.heartbeat.interval.ms': 500,
    'group.initial.rebalance.delay.ms': 0,
    // The nodes stop together, so there is nobody to hand partitions to.
    'controlled.shutdown.enable': false,

    'num.network.threads': 1,
    'num.io.threads': 2,
    'background.threads': 2,
    'group.coordinator.threads': 1,
    'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
  };
}

function secured({ caFile, certFile, keyFile, kafkaPassword }: LocalTls): Record<string, string> {
  const pem = (file: string): string => readFileSync(file, 'utf8').replace(/\r?\n/g, '\\n');
  const login = `username="legato" password="${kafkaPassword}" user_legato="${kafkaPassword}"`;
  return {
    'listener.security.protocol.map': 'SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
    'inter.broker.listener.name': 'SASL_SSL',
    'sasl.enabled.mechanisms': 'PLAIN',
    'sasl.mechanism.inter.broker.protocol': 'PLAIN',
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required ${login};`,
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.key': pem(keyFile),
    'ssl.keystore.certificate.chain': pem(certFile),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.certificates': pem(caFile),
  };
}

function filesOf(dir: string, node: number): Record<'data' | 'config' | 'logFile' | 'pidFile', string> {
  const data = join(dir, `kafka-${node}`);
  return { data, config: `${data}.properties`, logFile: `${data}.log`, pidFile: `${data}.pid` };
}

function java({ dir, jars }: Cluster, node: number, args: readonly string[]): ChildOptions {
  const { logFile, pidFile } = filesOf(dir, node);
  return {
    name: `Kafka (node ${node})`,
    command: 'java',
    args: [...JAVA_FLAGS, '-cp', join(jars, '*'), ...args],
    cwd: dir,
    logFile,
    pidFile,
  };
}
