// One mesh, behind proxies and under least-privilege ACLs, in which one part after another goes quiet.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { withDatabase } from '@legato/cli/databases';
import type { Mesh } from '@legato/cli/local/mesh';
import { loopback } from '@legato/cli/local/ports';
import type { ServiceName } from '@legato/cli/services';
import { type Session, SessionStatus } from '@legato/client';
import { LEGS_TOPIC, PAYMENTS_TOPIC } from '@legato/contracts/topics';
import { concurrentIndex, migration, openDatabase } from '@legato/machine/postgres';
import { createKafkaBus, groupLag } from '@legato/platform/bus/kafka/index';
import { toOutboxMessages } from '@legato/platform/publishing';
import kafkajs, { type Admin } from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startStandby } from '../chaos/standby.ts';
import { metric, readiness, startWires, type Wires } from '../chaos/wires.ts';
import { compileCommand } from '../e2e/compiled.ts';
import { type Harness, newOrder, sessionOf, startHarness, until, VISA } from '../e2e/harness.ts';
import { atStripe, books, paymentOf } from '../e2e/outcomes.ts';
import { startPgBouncer } from './pgbouncer.ts';
import { grantRights, securedKafka } from './secured-kafka.ts';

const stops: (() => unknown)[] = [];
let shop: Harness;
let mesh: Mesh;
let wires: Wires;
let admin: Admin;

beforeAll(async () => {
  const dir = mkdtempSync(join(tmpdir(), 'legato-outages-'));
  const compiled = await compileCommand();
  wires = await startWires();
  const secured = await securedKafka(dir, wires.kafka);
  stops.push(() => rmSync(dir, { recursive: true }), compiled.remove, wires.stop, secured.stop);
  shop = await startHarness({
    mesh: true,
    main: compiled.main,
    replicas: { session: 3, 'leg-psp': 2 },
    timing: { slowPollMs: 3_600_000 },
    wiring: {
      kafka: secured.kafka,
      service: (name, own) => ({ ...wires.wiring.service(name, own), ...secured.service(name, own) }),
    },
  });
  mesh = shop.stack.mesh!;
  admin = new kafkajs.Kafka({ brokers: mesh.broker.brokers, logLevel: kafkajs.logLevel.NOTHING }).admin();
  stops.push(shop.stop, () => admin.disconnect());
  await admin.connect();
  await grantRights(admin);
});
afterAll(async () => {
  for (const stop of stops.toReversed()) await stop();
});

const PATIENCE_MS = 90_000;
const eventually = <T>(what: string, look: () => Promise<T | false | undefined>) =>
  until(what, async () => (await look()) || delay(200, false as const), PATIENCE_MS);
const sql = <Row>(name: ServiceName, text: string, ...values: unknown[]) =>
  withDatabase(name, mesh.databaseOf(name), ({ query }) => query<Row>(text, values));
const gauge = (name: ServiceName, ...series: [string, string?]) =>
  metric(shop.stack.ports[`${name}-metrics`][0], ...series).catch(() => NaN);
const becomesReady = (status: string) =>
  eventually(status, async () => (await readiness(shop.stack.ports.session[0])) === status);
const replicasOf = (service: string) => mesh.replicas.filter(({ name }) => name === service);
const typesOf = async (session: Session) => (await shop.events(session)).map(({ type }) => type);
const configure = (name: string, settings: Record<string, string>) =>
  admin.alterConfigs({
    validateOnly: false,
    resources: [
      {
        type: kafkajs.ConfigResourceTypes.TOPIC,
        name,
        configEntries: Object.entries(settings).map(([name, value]) => ({ name, value })),
      },
    ],
  });
const endOf = async (topic: string) =>
  (await admin.fetchTopicOffsets(topic)).reduce((sum, { high }) => sum + Number(high), 0);

async function timed(what: string, work: () => Promise<unknown>) {
  const startedAt = performance.now();
  await work();
  const tookMs = Math.round(performance.now() - startedAt);
  console.log(`${what}: ${tookMs} ms`);
  return tookMs;
}

/** A split payment, judged on the providers' books. */
async function pay() {
  const card = await shop.giftCard(4000);
  const session = await shop.pay({ giftCards: [card], psp: VISA });
  expect(session.status).toBe(SessionStatus.COMPLETED);
  expect([await shop.balances(card), await shop.pspBooks(session)]).toEqual([[0], books({ captured: 6000 })]);
  return session;
}

/** Every service has published, and both consumers have read it. */
async function spreads(session: Session) {
  await eventually('it is published', async () => (await typesOf(session)).includes('legato.session.completed'));
  const seen = "select from leg where session_id = ? and status = 'CAPTURED'";
  await eventually('it is in the view', async () => (await sql('reconciliation', seen, session.id)).length === 2);
  const group = { brokers: mesh.broker.brokers, topic: LEGS_TOPIC, group: 'legato-session' };
  await eventually('the sessions have read it', async () => (await groupLag(group)) === 0);
}

function freeze(pid: number) {
  process.kill(pid, 'SIGSTOP');
  let frozen = true;
  const thaw = () => void (frozen &&= !process.kill(pid, 'SIGCONT'));
  onTestFinished(thaw);
  return thaw;
}

it('pays with only the rights that the manual lists, by OAUTHBEARER and by client certificate', async () => {
  await spreads(await pay());
});

describe('PostgreSQL', () => {
  it('is reached through PgBouncer in transaction mode', async () => {
    const direct = wires.database.target;
    const pooler = await startPgBouncer(mesh.postgres.url('postgres'));
    onTestFinished(() => (wires.database.switchTo(direct), pooler.stop()));
    wires.database.switchTo(pooler.port);
    const sessions = await Promise.all(Array.from({ length: 12 }, pay));
    await spreads(sessions[0]!);
  });

  it('goes silent on one connection during a commit', async () => {
    const silenced = wires.database.silenceAfter('commit_batch');
    const first = pay();
    await silenced;
    expect(await timed('Past a silent commit', () => Promise.all([first, pay()]))).toBeLessThan(20_000);
  });

  it('goes silent altogether', async () => {
    const light = wires.database.goDark();
    onTestFinished(light);
    expect(await timed('Until not ready', () => becomesReady('NOT_SERVING'))).toBeLessThan(20_000);
    light();
    expect(await timed('Until it pays again', pay)).toBeLessThan(20_000);
    await becomesReady('SERVING');
  });

  it('has a long reader in the way of a migration', async () => {
    const migrations = [
      migration('wider', 'alter table instance add spare int'),
      concurrentIndex('indexed', 'instance_spare', 'on instance (spare)'),
    ];
    const options = { url: mesh.postgres.url('session'), poolSize: 3, schema: { entities: [], migrations } };
    const [one, other] = [await openDatabase(options), await openDatabase(options)];
    onTestFinished(() => Promise.all([one.close(), other.close()]).then(() => undefined));

    const reader = await one.orm.em.getKnex().transaction();
    await reader.raw('select count(*) from instance');
    const migrating = Promise.all([one.migrate(), other.migrate()]);
    const waits = "select from pg_locks where not granted and relation = 'instance'::regclass";
    await until('the migration waits', async () => (await one.query(waits, [])).length > 0);
    for (let n = 0; n < 3; n++) expect(await timed('Behind a migration', pay)).toBeLessThan(8000);
    expect(await one.pendingMigrations()).toEqual(['wider', 'indexed']);
    await reader.commit();
    expect((await migrating).flat()).toEqual(['wider', 'indexed']);
  });

  it('is a standby for 8 seconds, and later fails over to it', async () => {
    const primary = wires.database.target;
    const standby = await startStandby(mesh, shop.stack.dir);
    onTestFinished(standby.remove);
    wires.database.switchTo(standby.port);
    await Promise.all([becomesReady('NOT_SERVING'), delay(8000)]);
    // The standby's connections are left open, as when a name is pointed elsewhere.
    wires.database.target = primary;
    await becomesReady('SERVING');
    for (let n = 0; n < 30; n++) await shop.merchant.createSession(newOrder(), { retry: false });

    const before = await pay();
    await mesh.postgres.kill();
    wires.database.switchTo(standby.port);
    await standby.promote();
    expect(await timed('After a promotion', pay)).toBeLessThan(20_000);
    expect(await sessionOf(shop.merchant.getSession({ sessionId: before.id }))).toEqual(before);
    await standby.replacePrimary();
    wires.database.switchTo(primary);
    await spreads(await pay());
  });

  it('holds a session that cannot be read', async () => {
    const { id } = await shop.create();
    const rename = (from: string, to: string) =>
      sql(
        'session',
        "update instance set wake_at = now(), body = convert_to(replace(convert_from(body, 'UTF8'), ?, ?), 'UTF8') where id = ?",
        from,
        to,
        id,
      );
    const parked = (count: number) =>
      eventually(`${count} parked`, async () => (await gauge('session', 'legato_parked_count', 'step')) === count);
    await rename('"currency"', '"damaged"');
    await parked(1);
    await pay();
    await rename('"damaged"', '"currency"');
    await parked(0);
  });
});

describe('a silent replica', () => {
  it('is left by the client', async () => {
    const address = `ipv4:${shop.stack.ports.session.map(loopback).join()}`;
    const client = shop.clientWith(shop.stack.endpoints.merchantKey, address);
    const open = async (options = {}) => {
      for (let n = 0; n < 12; n++) await client.createSession(newOrder(), options);
    };
    await open();
    freeze(replicasOf('session')[2]!.pid());
    expect(await timed('Until the client has left it', open)).toBeLessThan(15_000);
    await open({ retry: false, timeoutMs: 3000 });
  });

  it('is left by the other services', async () => {
    await pay();
    freeze(replicasOf('leg-psp')[1]!.pid());
    await pay();
    await pay();
    // A call that went to it would take 4 seconds to time out.
    for (let n = 0; n < 6; n++) expect(await timed('Beside a silent leg-psp', pay)).toBeLessThan(4000);
  });
});

describe('Kafka', () => {
  it.each(['lz4', 'snappy', 'zstd', 'gzip'])("compresses the legs' topic with %s", async (codec) => {
    await configure(LEGS_TOPIC, { 'compression.type': codec });
    await spreads(await pay());
  });

  it('is given the replication factor of a topic to create', async () => {
    const options = { brokers: mesh.broker.brokers, clientId: 'test', partitions: 1, log: { warn() {} } };
    const bus = createKafkaBus({ ...options, topics: ['three'], replicationFactor: 3 });
    onTestFinished(() => bus.close());
    const record = { topic: 'three', key: '', headers: {}, value: Buffer.alloc(1) };
    await expect(bus.publish([record])).rejects.toThrow(/could not be created: Replication-factor is invalid/);
  });

  it('refuses the records of one session', async () => {
    await configure(PAYMENTS_TOPIC, { 'max.message.bytes': '5000' });
    onTestFinished(() => configure(PAYMENTS_TOPIC, {}).then(() => undefined));
    const noise = Array.from({ length: 20 }, (_, n) => [`key${n}`, randomBytes(360).toString('base64')]);
    const large = await shop.pay({ psp: VISA, metadata: Object.fromEntries(noise) });
    await eventually('it is parked', async () => (await gauge('session', 'legato_parked_count', 'record')) === 1);
    for (const session of await Promise.all(Array.from({ length: 16 }, pay))) await spreads(session);
    expect(await typesOf(large)).toEqual([]);

    await configure(PAYMENTS_TOPIC, {});
    await eventually('it is published', async () => (await typesOf(large)).includes('legato.session.completed'));
    const sequences = (await shop.events(large)).map(({ sequence }) => Number(sequence));
    expect(sequences).toEqual(sequences.map((_, n) => n + 1));
    expect(await gauge('session', 'legato_parked_count', 'record')).toBe(0);
  });

  it('deletes records before they are read', async () => {
    const session = await pay();
    await spreads(session);
    const version = async () =>
      (
        await sql<{ version: number }>(
          'reconciliation',
          'select sum(version)::float8 as version from leg where session_id = ?',
          session.id,
        )
      )[0]!.version;
    const [seen, end] = [await version(), await endOf(LEGS_TOPIC)];
    const [reconciliation] = replicasOf('reconciliation');
    const thaws = replicasOf('session').map(({ pid }) => freeze(pid()));
    process.kill(reconciliation!.pid(), 'SIGSTOP');
    try {
      // Until the fetches that were under way have ended.
      await delay(1500);
      await atStripe(shop, 'disputes', paymentOf(session));
      await eventually('the dispute is published', async () => (await endOf(LEGS_TOPIC)) > end);
      await delay(1500);
      const partitions = [0, 1, 2].map((partition) => ({ partition, offset: '-1' }));
      await admin.deleteTopicRecords({ topic: LEGS_TOPIC, partitions });
    } finally {
      // The sessions meet the gap while they run, and reconciliation as it starts.
      for (const thaw of thaws) thaw();
      await reconciliation!.restart('SIGKILL');
    }
    for (const name of ['session', 'reconciliation'] as const)
      await eventually(`${name} tells`, async () => (await gauge(name, 'legato_consumer_gaps')) > 0);
    await eventually('the view has it', async () => (await version()) > seen);
    await eventually('the session has it', async () => (await typesOf(session)).includes('legato.session.disputed'));
    await spreads(await pay());
  });

  // Last, because these records are no payment events.
  it('takes 2 MB a second of an outbox of 83 MB', async () => {
    const end = await endOf(PAYMENTS_TOPIC);
    const empty = { topic: PAYMENTS_TOPIC, key: 'k', headers: {}, value: Buffer.alloc(0) };
    const label = toOutboxMessages(empty, { parent: undefined })[0]?.payload;
    wires.kafka.throttle(2_000_000);
    // Random, so that no compression helps.
    const fill = `insert into outbox (shard, at, payload) select n % 16, now(), ?::bytea || substring(?::bytea from 1 + n * 7919 % 900000 for 83000) from generate_series(1, 1000) as n`;
    await sql('session', fill, label, randomBytes(1_000_000));
    const drained = () =>
      eventually('it has drained', async () => (await gauge('session', 'legato_outbox_oldest_age')) === 0);
    expect(await timed('Draining 83 MB', drained)).toBeLessThan(50_000);
    expect((await endOf(PAYMENTS_TOPIC)) - end).toBeGreaterThanOrEqual(1000);
  });
});
