/** What every service is made of, and the order in which it starts and stops. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { LEGS_TOPIC } from '@legato/contracts/topics';
import {
  DAY,
  MINUTE,
  type Runtime,
  type RuntimeOptions,
  SECOND,
  type Shape,
  startLoop,
  startRuntime,
  systemClock,
} from '@legato/machine';
import {
  countParked,
  type Database,
  type DatabaseOptions,
  type Kind,
  openDatabase,
  type OutboxMessage,
  type PostgresStore,
  postgresStore,
  type Schema,
} from '@legato/machine/postgres';
import type { z } from 'zod';
import { type Authenticate, type ServiceName, sha256 } from './access.ts';
import type { Bus } from './bus/bus.ts';
import { createKafkaBus, kafkaAddress } from './bus/kafka/index.ts';
import { type CommonConfig, ConfigError, type Environment } from './config.ts';
import { createGauges, type Gauges, reading } from './gauges.ts';
import { connectPeer, type Peer } from './grpc/peer.ts';
import { createServer, type Server } from './grpc/server.ts';
import { consume, type RecordHandler } from './letters/consuming.ts';
import { type DeadLetters, deadLetters } from './letters/dead-letters.ts';
import { storedGaps } from './letters/gaps.ts';
import { type Inbox, startInbox } from './letters/inbox.ts';
import type { Delivery, Letter } from './letters/letter.ts';
import { purgeLetters } from './letters/retention.ts';
import { createLog, type Log } from './log.ts';
import { lastRestore, takesWrites } from './moments.ts';
import { outboxAge, startPublishing } from './publishing.ts';
import { serviceTokens, type TokenConfig } from './service-tokens.ts';
import { startTelemetry, type Telemetry } from './telemetry.ts';

/** What `legato up` gives a service that shares its process. */
export interface Embedding {
  readonly bus: Bus;
  readonly logFile: string;
}

export interface RunningService {
  readonly address: string;
  readonly stop: () => Promise<void>;
}

export interface ServiceDefinition {
  readonly name: string;
  readonly settings: z.ZodRawShape;
  readonly schema: Schema;
  readonly start: (env: Environment, embedding?: Embedding) => Promise<RunningService>;
}

type MachineOptions<T extends Shape> = Pick<
  RuntimeOptions<T, OutboxMessage>,
  'machine' | 'perform' | 'toMessages' | 'onCommit' | 'weigh'
>;

export interface Host {
  readonly name: string;
  readonly database: Database;
  /** When it last started on a restored backup, or 0. */
  readonly restoredAt: number;
  readonly telemetry: Telemetry;
  readonly gauges: Gauges;
  readonly server: Server;
  readonly run: <T extends Shape>(
    kind: Kind<T['state']>,
    options: MachineOptions<T>,
  ) => { runtime: Runtime<T>; store: PostgresStore<T['state']> };
  readonly openInbox: (deliver: (letter: Letter) => Promise<Delivery>) => Inbox & { readonly dead: DeadLetters };
  /** `catchUp` learns from their source what records held, when Kafka has deleted them unread. */
  readonly consume: (inbox: Inbox, topic: string, handler: RecordHandler, catchUp: () => Promise<unknown>) => void;
  readonly connect: (name: ServiceName, addresses: readonly string[]) => Peer;
  /** Repeats a chore. It may return a shorter delay when it has more to do. */
  readonly every: (intervalMs: number, chore: () => Promise<number | void>) => void;
  /** Intake stops first, then the work under way is finished, then resources are closed. */
  readonly onStop: (phase: Phase, stop: () => unknown) => void;
}

export interface HostOptions {
  readonly name: ServiceName;
  readonly schema: Schema;
  readonly config: CommonConfig & TokenConfig;
  readonly embedding: Embedding | undefined;
  /** Those that it uses beside the legs' topic. */
  readonly topics?: readonly string[];
  /** Some of its statements go through whole tables. */
  readonly longStatements?: true;
  /** For a service that takes API keys. The others take calls from services alone. */
  readonly apiKeys?: (database: Database) => Authenticate;
}

const PHASES = ['intake', 'work', 'relay', 'resources', 'telemetry'] as const;
type Phase = (typeof PHASES)[number];
/** Work that outlasts this is left to its lease, exactly as after a crash. */
const PHASE_GRACE_MS = 12 * SECOND;
const HEALTH_INTERVAL_MS = 3 * SECOND;
const LONG_STATEMENT_MS = 30 * MINUTE;
const GAP_INTERVAL_MS = 5 * SECOND;
/** A statement costs several times what one more write in it does. */
const GATHER_MS = 2;
const LETTERS: Kind<Letter> = { kind: 'letter' };

export async function startService(options: HostOptions, build: (host: Host) => unknown): Promise<RunningService> {
  const { name, config, embedding } = options;
  const log = createLog(name, config.LEGATO_LOG_LEVEL, embedding?.logFile);
  const stops: [Phase, () => unknown][] = [];
  const onStop: Host['onStop'] = (phase, action) => void stops.push([phase, action]);

  async function stop(): Promise<void> {
    for (const phase of PHASES) {
      const actions = stops.filter(([own]) => own === phase).map(async ([, action]) => action());
      const grace = new AbortController();
      await Promise.race([Promise.allSettled(actions), delay(PHASE_GRACE_MS, undefined, { signal: grace.signal })]);
      grace.abort();
    }
  }

  try {
    const host = await openHost(options, log, onStop);
    await build(host);
    const address = await host.server.listen();
    host.server.setHealthy(true);
    host.every(HEALTH_INTERVAL_MS, async () => host.server.setHealthy(await takesWrites(host.database)));
    log.info({ address }, 'Serving');
    return { address, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function openHost(options: HostOptions, log: Log, onStop: Host['onStop']): Promise<Host> {
  const { name, config, embedding } = options;
  const onError = (error: unknown, id?: string): void =>
    log.warn({ error, id }, 'A step failed; it will be tried again');
  const tokens = serviceTokens(name, config);
  const telemetry = startTelemetry(name, log, config.LEGATO_METRICS_LISTEN);
  onStop('telemetry', telemetry.stop);

  const bus = embedding?.bus ?? kafkaBus(options, log);
  const database = await openDatabase(databaseOptions(options));
  onStop('resources', () => Promise.all([database.close(), embedding ? undefined : bus.close()]));
  await requireCurrent(name, database);
  const restoredAt = await lastRestore(database, config.LEGATO_START_PAUSED);

  const apiKeys = options.apiKeys?.(database);
  const server = createServer({
    listen: config.LEGATO_LISTEN,
    tls: config,
    internal: apiKeys === undefined,
    authenticate: (token) => tokens.authenticate(token) ?? apiKeys?.(token),
    telemetry,
  });
  let drained: Promise<void> | undefined;
  onStop('intake', () => void (drained = server.drain()));
  onStop('work', () => drained);
  onStop('resources', server.close);

  const relay = startPublishing(database, bus, telemetry);
  onStop('relay', relay.stop);
  const gauges = createGauges(telemetry.meter);
  gauges.add(async () => [reading('legato.outbox.oldest_age', await outboxAge(database), { service: name })]);
  gauges.add(async () => {
    const { instances, messages } = await countParked(database);
    return [
      reading('legato.parked.count', instances, { service: name, kind: 'step' }),
      reading('legato.parked.count', messages, { service: name, kind: 'record' }),
    ];
  });

  const every: Host['every'] = (intervalMs, chore) => {
    const pass = async (): Promise<number> => (await chore()) ?? intervalMs;
    const loop = startLoop({ clock: systemClock, pass, onError: (error) => (onError(error), intervalMs) });
    onStop('intake', loop.stop);
  };

  return {
    name,
    every,
    database,
    restoredAt,
    telemetry,
    gauges,
    server,
    onStop,

    run<T extends Shape>(kind: Kind<T['state']>, machineOptions: MachineOptions<T>) {
      const store = postgresStore<T['state']>(database, kind);
      const runtime = startRuntime<T, OutboxMessage>({
        ...machineOptions,
        store,
        clock: systemClock,
        newId: randomUUID,
        gatherMs: GATHER_MS,
        onError,
        onCommit(write) {
          if (write.messages.length > 0) relay.nudge();
          machineOptions.onCommit?.(write);
        },
      });
      onStop('work', runtime.stop);
      return { runtime, store };
    },

    openInbox(deliver) {
      const store = postgresStore<Letter>(database, LETTERS);
      const digest = (text: string): string => sha256(text).toString('hex', 0, 16);
      const inbox = startInbox({
        store,
        clock: systemClock,
        digest,
        deliver,
        onError,
        pollMs: 2 * SECOND,
      });
      onStop('work', inbox.runtime.stop);
      const dead = deadLetters(name, database, store, inbox);
      gauges.add(dead.readings);
      every(DAY, () => purgeLetters(database, Date.now() - config.LEGATO_LETTER_RETENTION_DAYS * DAY));
      return { ...inbox, dead };
    },

    consume(inbox, topic, handler, catchUp) {
      const gaps = storedGaps(database, log, catchUp);
      const { stop, lag, stalledMs } = consume(
        bus,
        inbox,
        { group: `legato-${name}`, topic, onGap: gaps.note },
        handler,
      );
      onStop('intake', stop);
      every(GAP_INTERVAL_MS, gaps.repair);
      const labels = { service: name, topic };
      gauges.add(async () => [
        reading('legato.consumer.lag', lag(), labels),
        reading('legato.consumer.stalled_age', stalledMs() / SECOND, labels),
        reading('legato.consumer.gaps', await gaps.count(), labels),
      ]);
    },

    connect(peerName, addresses) {
      const token = tokens.tokenFor(peerName);
      const peer = connectPeer({ name: peerName, addresses, token, tls: config, telemetry, embedded: !!embedding });
      onStop('resources', peer.close);
      return peer;
    },
  };
}

async function requireCurrent(name: string, database: Database): Promise<void> {
  const pending = await database.pendingMigrations().catch((cause: Error) => {
    throw new ConfigError(`Cannot use the database at DATABASE_URL: ${cause.message}`, { cause });
  });
  if (pending.length > 0) throw new ConfigError(`The database is out of date. Run: legato migrate ${name}`);
}

function databaseOptions({ config, schema, embedding, longStatements }: HostOptions): DatabaseOptions {
  const promptMs = config.LEGATO_DATABASE_TIMEOUT_SECONDS * SECOND;
  // The embedded database shares this process, so it is silent only while the service is too.
  const timeouts = embedding ? undefined : { promptMs, otherMs: longStatements ? LONG_STATEMENT_MS : promptMs };
  return { url: config.DATABASE_URL, poolSize: config.LEGATO_DATABASE_POOL, schema, timeouts };
}

function kafkaBus({ name, config, topics = [] }: HostOptions, log: Log): Bus {
  return createKafkaBus({
    ...kafkaAddress(config),
    clientId: `legato-${name}`,
    topics: [LEGS_TOPIC, ...topics],
    partitions: config.LEGATO_KAFKA_PARTITIONS,
    replicationFactor: config.LEGATO_KAFKA_REPLICATION_FACTOR,
    log,
  });
}
