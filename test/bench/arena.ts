/** One mesh, one PostgreSQL and one sandbox, on which the contenders take turns. */
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { databaseName, type Mesh } from '@legato/cli/local/mesh';
import { type Stack, type StackOptions, startStack } from '@legato/cli/local/stack';
import { pathIn } from '@legato/cli/installation';
import { type SandboxControl, sandboxControl } from '@legato/cli/sandbox-control';
import { connect } from '@legato/client';
import * as admin from '@legato/contracts/admin/admin_service';
import { DEFAULT_TIMING } from '@legato/operations/rules';
import pg from 'pg';
import type { ContenderName } from './driver.ts';
import type { Load, Tally } from './load.ts';
import { busyMs, cpuMsOf, rssMbOf, treeCpuMsOf } from './machine.ts';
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

  async query<Row extends object>(service: string, sql: string): Promise<Row[]> {
    const pool =
      this.#pools.get(service) ?? new pg.Pool({ connectionString: this.#mesh.postgres.url(databaseName(service)) });
    this.#pools.set(service, pool);
    return (await pool.query<Row>(sql)).rows;
  }

  /** The clock stops when the last payment has ended and, for Legato, every record has been published and consumed. */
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
    if (name === 'legato') await this.caughtUp();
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
    this.#payments += tally.completed;
    await this.#checkBooks();
    return measure;
  }

  /** Runs each merchant's load at once, each from a process of its own. */
  async together(loadsByKey: Readonly<Record<string, Load>>): Promise<Tally[]> {
    const parts = Object.entries(loadsByKey);
    const run = (ready: boolean): Promise<Tally[]> =>
      Promise.all(parts.map(async ([key, load]) => ask(await this.#driver('legato', key), { load, ready })));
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

  async caughtUp(): Promise<void> {
    const { grpc: address, operatorKey: apiKey } = this.stack.endpoints;
    const client = connect({ address, apiKey });
    const pending = async (service: string, sql: string): Promise<boolean> =>
      (await this.query(service, `${sql} limit 1`)).length > 0;
    const isBehind = async (): Promise<boolean> => {
      for (const service of ['gift-card', 'leg-psp', 'session'])
        if (await pending(service, 'select from outbox')) return true;
      const [newest] = await this.query<{ id: string }>(
        'leg-psp',
        "select max(id) as id from instance where id like 'leg%'",
      );
      if (!(await pending('reconciliation', `select from leg where id = '${newest?.id}' and status = 'CAPTURED'`)))
        return true;
      if (await pending('reconciliation', 'select from concern')) return true;
      const { readings } = await client.service(admin.AdminServiceService, admin).getReadings({});
      return readings.some(({ name, value }) => name === 'legato.consumer.lag' && value > 0);
    };
    while (await isBehind()) await delay(20);
    client.close();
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
