/** One mesh, one PostgreSQL and one sandbox, on which the contenders take turns. */
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { databaseName, type Mesh } from '@legato/cli/local/mesh';
import { type Stack, type StackOptions, startStack } from '@legato/cli/local/stack';
import { pathIn } from '@legato/cli/installation';
import { type SandboxControl, sandboxControl } from '@legato/cli/sandbox-control';
import { LEGS_TOPIC } from '@legato/contracts/topics';
import { DEFAULT_TIMING } from '@legato/operations/rules';
import { groupLag } from '@legato/platform/bus/kafka/index';
import pg from 'pg';
import type { ContenderName } from './driver.ts';
import type { Load, Tally } from './load.ts';
import { busyMs, cpuMsOf, peakRssMbOf, rssMbOf, treeCpuMsOf } from './machine.ts';
import { CARD_SHARE, GIFT_SHARE } from './terms.ts';

export interface Measure extends Tally {
  readonly perSecond: number;
  /** For each payment, of every process on the machine. */
  readonly cpuMs: number;
  readonly rssMb: number;
  /** For each payment, of Legato's services, the driver, the sandbox, Kafka and PostgreSQL. */
  readonly cpuMsBy: Readonly<Record<string, number>>;
}

export const DRIVER = pathIn('test/bench/node_modules/.cache/driver.js');

export class Arena {
  readonly stack: Stack;
  readonly sandbox: SandboxControl;
  readonly #drivers = new Map<string, ChildProcess>();
  readonly #pools = new Map<string, pg.Pool>();
  #payments = 0;

  private constructor(stack: Stack) {
    this.stack = stack;
    this.sandbox = sandboxControl(stack.endpoints.sandbox);
  }

  static async open(options: StackOptions = {}): Promise<Arena> {
    const arena = new Arena(
      await startStack({ mesh: true, webhooks: false, timing: { ...DEFAULT_TIMING }, ...options }),
    );
    await arena.query('session', 'create database rivals');
    return arena;
  }

  get #mesh(): Mesh {
    return this.stack.mesh as Mesh;
  }

  async query<Row extends object>(service: string, sql: string, values?: unknown[]): Promise<Row[]> {
    const pool =
      this.#pools.get(service) ?? new pg.Pool({ connectionString: this.#mesh.postgres.url(databaseName(service)) });
    this.#pools.set(service, pool);
    return (await pool.query<Row>(sql, values)).rows;
  }

  /** The clock stops when the last payment has ended and, for Legato, every record has been published and reconciled. */
  async measure(name: ContenderName, load: Load): Promise<Measure> {
    const driver = await this.#driver(name);
    await ask(driver, { load, ready: false });
    const own = { ...(name === 'legato' && this.#mesh.pids()), driver: driver.pid as number };
    const pids = Object.entries({ ...own, sandbox: process.pid, kafka: this.#mesh.broker.pid() });
    const spent = (): [string, number][] => [
      ...pids.map(([who, pid]): [string, number] => [who, cpuMsOf(pid)]),
      ['postgres', treeCpuMsOf(this.#mesh.postgres.pid())],
    ];
    const [start, busy, before] = [performance.now(), busyMs(), spent()];
    const tally = await ask(driver, { load, ready: true });
    if (name === 'legato') await this.#published();
    const seconds = (performance.now() - start) / 1000;
    const measure = {
      ...tally,
      perSecond: tally.completed / seconds,
      cpuMs: (busyMs() - busy) / tally.completed,
      rssMb: Object.values(own).reduce((total, pid) => total + rssMbOf(pid), 0),
      cpuMsBy: Object.fromEntries(
        spent().map(([who, ms], index) => [who, (ms - (before[index]?.[1] ?? 0)) / tally.completed]),
      ),
    };
    if (name === 'legato') await this.caughtUp();
    this.#payments += tally.completed;
    await this.#checkBooks();
    return measure;
  }

  /** Of each service, since it started. */
  peakRssMb(): Record<string, number> {
    return Object.fromEntries(Object.entries(this.#mesh.pids()).map(([name, pid]) => [name, peakRssMbOf(pid)]));
  }

  /** Runs one merchant's load, and meanwhile another's flood, each from a process of its own. */
  async together(merchantKey: string, load: Load, flood?: Load): Promise<Tally[]> {
    const parts: [ChildProcess, Load][] = [[await this.#driver('legato', merchantKey), load]];
    if (flood) parts.push([await this.#driver('flood'), flood]);
    const run = (ready: boolean): Promise<Tally[]> =>
      Promise.all(parts.map(([driver, own]) => ask(driver, { load: own, ready })));
    await run(false);
    const tallies = await run(true);
    await this.caughtUp();
    for (const { completed } of tallies) this.#payments += completed;
    await this.#checkBooks();
    return tallies;
  }

  async #driver(name: ContenderName, merchantKey = this.stack.endpoints.merchantKey): Promise<ChildProcess> {
    const known = this.#drivers.get(name + merchantKey);
    if (known) return known;
    const setting = {
      endpoints: { ...this.stack.endpoints, merchantKey },
      databaseUrl: this.#mesh.postgres.url('rivals'),
    };
    const driver = fork(DRIVER, [name, JSON.stringify(setting)], {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.#drivers.set(name + merchantKey, driver);
    await ask(driver);
    return driver;
  }

  /** Until the outboxes are empty, and reconciliation has the last leg at its end. */
  async #published(): Promise<void> {
    const has = async (service: string, sql: string): Promise<boolean> =>
      (await this.query(service, `${sql} limit 1`)).length > 0;
    const [newest] = await this.query<{ id: string }>('leg-psp', 'select max(id) as id from leg');
    while (!(await has('reconciliation', `select from leg where id = '${newest?.id}' and status = 'CAPTURED'`)))
      await delay(20);
    for (const service of ['gift-card', 'leg-psp', 'session'])
      while (await has(service, 'select from outbox')) await delay(20);
    while (await has('reconciliation', 'select from concern')) await delay(20);
  }

  /** The broker learns of the consumers' progress only every second, so no clock waits for this. */
  async caughtUp(): Promise<void> {
    await this.#published();
    const brokers = this.#mesh.broker.brokers;
    for (const group of ['legato-session', 'legato-reconciliation'])
      while ((await groupLag({ brokers, group, topic: LEGS_TOPIC })) > 0) await delay(200);
  }

  async #checkBooks(): Promise<void> {
    for (const [provider, share] of Object.entries({ square: GIFT_SHARE, stripe: CARD_SHARE })) {
      const { held, captured, refunded } = await this.sandbox.books(provider);
      if (held === 0 && refunded === 0 && captured === share * this.#payments) continue;
      throw new Error(
        `After ${this.#payments} payments ${provider} has ${JSON.stringify({ held, captured, refunded })}`,
      );
    }
  }

  async close(): Promise<void> {
    for (const driver of this.#drivers.values()) driver.kill();
    await Promise.all([...this.#pools.values()].map((pool) => pool.end()));
    await this.stack.stop();
  }
}

async function ask(driver: ChildProcess, message?: object): Promise<Tally> {
  const answered = new AbortController();
  const { signal } = answered;
  if (message) driver.send(message);
  const died = once(driver, 'exit', { signal }).then(() => Promise.reject(new Error('The driver died')));
  const [reply] = await Promise.race([once(driver, 'message', { signal }), died]).finally(() => answered.abort());
  return reply as Tally;
}
