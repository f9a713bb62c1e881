import { execFile, spawnSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startKafka, type LocalKafka } from '@legato/cli/local/kafka';
import { missingForMesh } from '@legato/cli/local/programs';
import type { Bus, BusRecord } from '@legato/platform/bus/bus';
import { createDirectBus } from '@legato/platform/bus/direct-bus';
import { createKafkaBus, groupLag, readTopic } from '@legato/platform/bus/kafka/index';
import { freePort } from '@legato/cli/local/ports';
import { afterAll, beforeAll, describe, expect, it, vi, type TestContext } from 'vitest';

const missing = missingForMesh().filter((name) => name !== 'PostgreSQL');
const hasKcat = spawnSync('kcat', ['-V']).status === 0;

const until = <T>(holds: () => T | Promise<T>) => vi.waitUntil(holds, { timeout: 90_000, interval: 20 });
const text = (record: BusRecord) => Buffer.from(record.value).toString().trim();
const texts = (records: readonly BusRecord[]) => records.map(text);

function numbered(topic: string, count: number, { from = 0, keys = 1, bytes = 0 } = {}): BusRecord[] {
  return Array.from({ length: count }, (_, index) => ({
    topic,
    key: `key-${(from + index) % keys}`,
    headers: {},
    value: Buffer.from(String(from + index).padEnd(bytes)),
  }));
}

function listen(bus: Bus, topic: string, group: string, before: () => void | Promise<void> = () => {}) {
  const batches: (readonly BusRecord[])[] = [];
  const subscription = bus.subscribe({
    topic,
    group: `${topic}.${group}`,
    async handle(records) {
      await before();
      batches.push(records);
    },
  });
  async function received(count: number) {
    await until(() => batches.flat().length >= count);
    return batches.flat();
  }
  return { ...subscription, batches, received };
}

async function collect(records: AsyncIterable<BusRecord>) {
  const all: BusRecord[] = [];
  for await (const record of records) all.push(record);
  return all;
}

function opener(create: (topics: string[]) => Bus) {
  return ({ onTestFinished }: TestContext) => {
    const [topic, otherTopic] = [randomUUID(), randomUUID()];
    const bus = create([topic, otherTopic]);
    onTestFinished(() => bus.close());
    return { bus, topic, otherTopic };
  };
}

function busContract(open: ReturnType<typeof opener>) {
  it.concurrent('carries keys, headers and bytes unchanged', async (context) => {
    const { bus, topic } = open(context);
    const listener = listen(bus, topic, 'a');
    const value = new Uint8Array([9, 0, 255, 128, 9]).subarray(1, 4);
    const record = { topic, key: 'clé', headers: { ce_type: 'reçu', empty: '' }, value };
    await bus.publish([record]);
    const [received] = await listener.received(1);
    expect({ ...received, value: [...received!.value] }).toEqual({ ...record, value: [0, 255, 128] });
    expect(listener.healthy()).toBe(true);
  });

  it.concurrent('keeps each key in order, in batches of at most 500, however much is published', async (context) => {
    const { bus, topic } = open(context);
    const listener = listen(bus, topic, 'a');
    const records = numbered(topic, 3000, { keys: 2, bytes: 900 });
    await bus.publish(records);
    const received = await listener.received(3000);
    for (const key of ['key-0', 'key-1']) {
      const ofKey = (record: BusRecord) => record.key === key;
      expect(texts(received.filter(ofKey))).toEqual(texts(records.filter(ofKey)));
    }
    expect(Math.max(...listener.batches.map((batch) => batch.length))).toBeLessThanOrEqual(500);
  });

  it.concurrent('gives every group the records of its own topic', async (context) => {
    const { bus, topic, otherTopic } = open(context);
    const listeners = [listen(bus, topic, 'a'), listen(bus, topic, 'b'), listen(bus, otherTopic, 'a')];
    await bus.publish([...numbered(topic, 1), ...numbered(otherTopic, 1, { from: 7 })]);
    const received = await Promise.all(listeners.map((listener) => listener.received(1)));
    expect(received.map(texts)).toEqual([['0'], ['0'], ['7']]);
  });

  it.concurrent('loses nothing when a handler throws, whatever it throws', async (context) => {
    const { bus, topic } = open(context);
    const errors = [new TypeError('bad'), new SyntaxError('worse'), 'not even an error'];
    const listener = listen(bus, topic, 'a', () => {
      if (errors.length > 0) throw errors.shift();
    });
    // As an outbox does: again, until acknowledged.
    await vi.waitFor(() => bus.publish(numbered(topic, 2)), { timeout: 60_000 });
    expect(texts(await listener.received(2))).toEqual(['0', '1']);
    expect(errors).toEqual([]);
  });

  it.concurrent('delivers nothing to a stopped subscription', async (context) => {
    const { bus, topic } = open(context);
    const [stopped, witness] = [listen(bus, topic, 'a'), listen(bus, topic, 'b')];
    await until(stopped.healthy);
    await stopped.stop();
    await bus.publish(numbered(topic, 1));
    await witness.received(1);
    expect(stopped.batches).toEqual([]);
    expect(stopped.healthy()).toBe(false);
  });

  it.concurrent('accepts an empty batch, and nothing once closed', async (context) => {
    const { bus, topic } = open(context);
    await bus.publish([]);
    await bus.close();
    await expect(bus.publish(numbered(topic, 1))).rejects.toThrow('The bus is closed');
  });
}

describe('the direct bus', () => {
  const open = opener(createDirectBus);
  busContract(open);

  it('drops records that nobody has subscribed to, and gives a group each record once', async (context) => {
    const { bus, topic } = open(context);
    await bus.publish(numbered(topic, 1));
    const members = [listen(bus, topic, 'a'), listen(bus, topic, 'a')];
    await bus.publish(numbered(topic, 1, { from: 1 }));
    expect(texts(members.flatMap((member) => member.batches.flat()))).toEqual(['1']);
  });
});

describe.skipIf(missing.length > 0 && !process.env.CI)('the Kafka bus (needs Java 17 and Maven)', () => {
  let dir: string;
  let kafka: LocalKafka;
  const open = opener((topics) =>
    createKafkaBus({ brokers: kafka.brokers, clientId: 'test', topics, partitions: 3, log: { warn() {} } }),
  );
  const read = (topic: string) => collect(readTopic({ brokers: kafka.brokers, topic, follow: false }));
  const lagOf = (topic: string, group: string) =>
    groupLag({ brokers: kafka.brokers, topic, group: `${topic}.${group}` });

  beforeAll(async () => {
    dir = await mkdtemp(join(tmpdir(), 'legato-bus-'));
    kafka = await startKafka({ dir, ports: [{ broker: await freePort(), controller: await freePort() }] });
  });
  afterAll(async () => {
    await kafka?.stop();
    await rm(dir, { recursive: true });
  });

  busContract(open);

  it.concurrent('starts a new group at the beginning, and an old one where it stopped', async (context) => {
    const { bus, topic } = open(context);
    await bus.publish(numbered(topic, 2));
    const first = listen(bus, topic, 'a');
    expect(texts(await first.received(2))).toEqual(['0', '1']);
    await first.stop();
    await bus.publish(numbered(topic, 1, { from: 2 }));
    expect(texts(await listen(bus, topic, 'a').received(1))).toEqual(['2']);
  });

  it.concurrent('reports lag, and commits nothing, while the handler fails', async (context) => {
    const { bus, topic } = open(context);
    await bus.publish(numbered(topic, 5));
    let broken = true;
    const handler = vi.fn(() => (broken ? Promise.reject(new Error('down')) : Promise.resolve()));
    const listener = listen(bus, topic, 'a', handler);
    await until(() => handler.mock.calls.length > 5);
    await until(() => listener.lag() > 0);
    expect([listener.healthy(), listener.lag(), await lagOf(topic, 'a')]).toEqual([false, 5, 5]);
    broken = false;
    await until(() => listener.lag() === 0);
    expect([listener.healthy(), await lagOf(topic, 'a')]).toEqual([true, 0]);
  });

  it.concurrent('refuses a record that the broker cannot take, and goes on', async (context) => {
    const { bus, topic } = open(context);
    // Random, since a large record is compressed.
    const large = numbered(topic, 1).map((record) => Object.assign(record, { value: randomBytes(2_000_000) }));
    await expect(bus.publish(large)).rejects.toThrow(/larger than/);
    await bus.publish(numbered(topic, 1, { from: 1 }));
    expect(texts(await read(topic))).toEqual(['1']);
  });

  it.concurrent('gives up on a broker that never answers, naming its address', async ({ onTestFinished }) => {
    const silent = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
    onTestFinished(() => void silent.close());
    await once(silent, 'listening');
    const broker = `127.0.0.1:${(silent.address() as AddressInfo).port}`;
    const bus = createKafkaBus({
      brokers: [broker],
      clientId: 'test',
      topics: ['t'],
      partitions: 1,
      log: { warn() {} },
    });
    await expect(bus.publish(numbered('t', 1))).rejects.toThrow(`Could not publish to Kafka at ${broker}`);
    await bus.close();
  });

  it.concurrent('reads a topic up to where it ended, even an empty one', async (context) => {
    const { bus, topic, otherTopic } = open(context);
    await bus.publish(numbered(topic, 20, { keys: 5 }));
    const seen: number[] = [];
    for await (const record of readTopic({ brokers: kafka.brokers, topic, follow: false })) {
      if (seen.push(Number(text(record))) === 1) await bus.publish(numbered(topic, 5, { from: 20, keys: 5 }));
    }
    expect(seen.sort((a, b) => a - b)).toEqual([...Array(20).keys()]);
    expect(await read(otherTopic)).toEqual([]);
    await expect(read('absent')).rejects.toThrow('Kafka has no topic named absent');
  });

  it.concurrent('follows a topic until told to stop', async (context) => {
    const { bus, topic } = open(context);
    await bus.publish(numbered(topic, 1));
    const stop = new AbortController();
    const seen: string[] = [];
    for await (const record of readTopic({ brokers: kafka.brokers, topic, follow: true, signal: stop.signal })) {
      if (seen.push(text(record)) === 1) await bus.publish(numbered(topic, 1, { from: 1 }));
      else setImmediate(() => stop.abort());
    }
    expect(seen).toEqual(['0', '1']);
  });

  describe.skipIf(!hasKcat).concurrent('beside another client (needs kcat)', () => {
    async function kcat(topic: string, args: string[], input = '') {
      const run = promisify(execFile)('kcat', ['-b', kafka.brokers.join(), '-q', '-t', topic, ...args]);
      run.child.stdin!.end(input);
      return (await run).stdout;
    }

    it("chooses partitions as Java's murmur2 does", async (context) => {
      const { bus, topic, otherTopic } = open(context);
      const keys = Array.from({ length: 60 }, (_, index) => `sé_${index}${'x'.repeat(index % 7)}`);
      await bus.publish(keys.map((key) => ({ topic, key, headers: {}, value: Buffer.from('v') })));
      await kcat(
        otherTopic,
        ['-P', '-K:', '-X', 'partitioner=murmur2_random'],
        keys.map((key) => `${key}:v\n`).join(''),
      );
      const placement = async (name: string) =>
        (await kcat(name, ['-C', '-e', '-f', '%k %p\n'])).trim().split('\n').sort();
      const ours = await placement(topic);
      expect(ours).toHaveLength(60);
      expect(ours).toEqual(await placement(otherTopic));
    });

    it('reads null keys and values as empty ones', async (context) => {
      const { bus, topic, otherTopic } = open(context);
      await bus.publish(numbered(otherTopic, 1));
      await kcat(topic, ['-P', '-p', '0', '-K:', '-Z'], 'keyless\nvalueless:\n');
      const received = await listen(bus, topic, 'a').received(2);
      expect(received.map((record) => `${record.key}:${text(record)}`)).toEqual([':keyless', 'valueless:']);
    });
  });

  it('loses no record when the broker is killed and restarted', async (context) => {
    const { bus, topic } = open(context);
    const early = listen(bus, topic, 'early');
    await bus.publish(numbered(topic, 50));
    await early.received(50);

    await kafka.kill();
    const late = listen(bus, topic, 'late');
    const bystander = open(context);
    listen(bystander.bus, bystander.topic, 'a');
    const abandoned = expect(bystander.bus.publish(numbered(bystander.topic, 1))).rejects.toThrow('The bus is closed');
    await bystander.bus.close();
    await abandoned;
    await until(() => !early.healthy());

    const publishing = vi.waitFor(() => bus.publish(numbered(topic, 50, { from: 50 })), { timeout: 90_000 });
    await Promise.all([kafka.start(), publishing]);
    for (const listener of [early, late]) {
      const distinct = () => [...new Set(texts(listener.batches.flat()))];
      await until(() => distinct().length === 100);
      expect(distinct()).toEqual(texts(numbered(topic, 100)));
    }
  });
});
