/** A whole Legato on this machine, with the sandbox. */
import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startConsole } from '@legato/console';
import { Role } from '@legato/contracts/admin/key_service';
import type { Database } from '@legato/machine/postgres';
import type { Environment } from '@legato/platform/config';
import { startSandbox } from '@legato/sandbox';
import { storedKeys } from '@legato/session/keys';
import { withDatabase } from '../databases.ts';
import { type Endpoints, removeEndpoints, writeEndpoints } from '../endpoints.ts';
import { sandboxControl } from '../sandbox-control.ts';
import { SERVICE_NAMES, type ServiceName } from '../services.ts';
import { lockFolder } from './folder-lock.ts';
import type { Mesh, Wiring } from './mesh.ts';
import type { ModeOptions } from './mode.ts';
import { choosePorts, loopback, type PortName, type Ports } from './ports.ts';
import { removePostgres } from './postgres.ts';
import { loadSecrets, saveSecrets, type Secrets } from './secrets.ts';
import { checkNames, type Layout, settingsFor, webhookUrls } from './settings.ts';
import type { LocalTls } from './tls.ts';

export interface StackOptions {
  /** Without it the stack is a throw-away one, on random ports. */
  readonly dir?: string | undefined;
  readonly mesh?: boolean | undefined;
  readonly randomPorts?: boolean | undefined;
  readonly webhooks?: boolean;
  /** A file of providers' test accounts, to serve beside the sandbox's. */
  readonly accountsFile?: string | undefined;
  readonly replaceExpiredCards?: boolean | undefined;
  /** Serves the example shop too. */
  readonly shop?: boolean;
  /** For the mesh: how many of each service, and of `kafka`. */
  readonly replicas?: Partial<Record<ServiceName | 'kafka', number>>;
  /** For the mesh: Node's arguments for running another build of the `legato` command than this one. */
  readonly main?: readonly string[];
  /** For the mesh: secures PostgreSQL and Kafka. The services' own TLS and SASL settings go in `env`. */
  readonly tls?: LocalTls;
  readonly wiring?: Wiring;
  /** Without the mesh: the folder of an empty PGlite, of which new databases are copies. */
  readonly template?: string | undefined;
  readonly timing?: Layout['timing'];
  /** Given to every service. It is read again whenever the stack starts. */
  readonly env?: Environment;
  readonly onProgress?: (message: string) => void;
}

export interface Stack {
  readonly dir: string;
  readonly ports: Ports;
  readonly endpoints: Endpoints;
  /** True unless the folder already held a stack. */
  readonly isNew: boolean;
  /** The names of the accounts from `accountsFile`. */
  readonly testAccounts: readonly string[];
  readonly mesh: Mesh | undefined;
  /** The rest of the stack goes on. */
  readonly stopSandbox: () => Promise<void>;
  readonly stop: () => Promise<void>;
}

export async function startStack(options: StackOptions): Promise<Stack> {
  const stops: (() => unknown)[] = [];
  async function stop(): Promise<void> {
    for (const action of stops.splice(0).reverse()) await action();
  }
  try {
    return { ...(await assemble(options, (action) => void stops.push(action))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function assemble(options: StackOptions, defer: ModeOptions['defer']): Promise<Omit<Stack, 'stop'>> {
  const { accountsFile, timing, replaceExpiredCards } = options;
  // First, so that a file that is refused leaves nothing behind.
  const testAccounts =
    accountsFile === undefined ? [] : (await import('../accounts/file.ts')).readAccountsFile(accountsFile);
  const dir = await claimFolder(options, defer);
  const count = options.replicas ?? {};
  const companions: Partial<Record<PortName, number>> = {
    webhooks: count['leg-psp'],
    'issuer-webhooks': count['gift-card'],
    controller: count.kafka,
  };
  const countOf = (name: PortName): number => ({ ...count, ...companions })[name] ?? 1;
  const ports = await choosePorts(options.randomPorts || options.dir === undefined, countOf);
  let secrets = loadSecrets(dir);
  const isNew = secrets.merchantKey === undefined;

  const sandbox = await startSandbox({ port: ports.sandbox[0], dir: options.dir && join(dir, 'sandbox') });
  const stopSandbox = (): Promise<void> => sandbox.close();
  defer(stopSandbox);
  const layout = { ports, accounts: sandbox.accounts, testAccounts, timing, replaceExpiredCards };
  checkNames(layout);

  let publish = (): void => undefined;
  const modeOptions: ModeOptions = {
    dir,
    ports,
    defer,
    envOf: (name, replica) => ({
      ...settingsFor(name, replica, { ...layout, secrets }),
      ...options.env,
    }),
    onChange: () => publish(),
    onProgress: options.onProgress ?? (() => undefined),
  };
  const mesh = options.mesh
    ? await (await import('./mesh.ts')).openMesh({ ...modeOptions, main: options.main }, options.tls, options.wiring)
    : undefined;
  const mode = mesh ?? (await (await import('./embedded.ts')).openEmbedded(modeOptions, options.template));

  for (const name of SERVICE_NAMES) {
    await withDatabase(name, mode.databaseOf(name), async (database) => {
      await database.migrate();
      if (name === 'session' && isNew) secrets = saveSecrets(dir, { ...secrets, ...(await firstKeys(database)) });
    });
  }
  await mode.startServices();
  const webhooks = webhookUrls(layout);
  const isOfSandbox = (account: string): boolean =>
    Object.hasOwn(sandbox.accounts, account) && !testAccounts.some(({ name }) => name === account);
  for (const [name, url] of Object.entries(webhooks)) {
    if (isOfSandbox(name) && options.webhooks !== false) sandbox.setWebhookTarget(name, url);
  }

  const web = await startConsole(
    {
      LEGATO_LISTEN: loopback(ports.console[0]),
      LEGATO_SESSION: ports.session.map(loopback).join(),
      LEGATO_CONSOLE_SECRET: randomBytes(32).toString('hex'),
      LEGATO_TRACE_URL: options.env?.LEGATO_TRACE_URL ?? process.env.LEGATO_TRACE_URL,
    },
    join(dir, 'logs', 'console.log'),
  );
  defer(web.stop);

  const shop = options.shop
    ? await (
        await import('@legato/shop')
      ).startShop({
        port: ports.shop[0],
        legato: { address: loopback(ports.session[0]), apiKey: secrets.merchantKey ?? '' },
        issueTestCard: ['square', 'titreo'].every(isOfSandbox) ? sandboxControl(sandbox.url).issue : undefined,
      })
    : undefined;
  if (shop) defer(shop.stop);

  const endpoints = (): Endpoints => ({
    grpc: loopback(ports.session[0]),
    sandbox: sandbox.url,
    console: web.url,
    shop: shop?.url ?? null,
    webhooks,
    accountsFile: accountsFile && resolve(accountsFile),
    kafka: mode.kafka,
    merchantKey: secrets.merchantKey ?? '',
    operatorKey: secrets.operatorKey ?? '',
    pids: mode.pids(),
  });
  publish = () => writeEndpoints(dir, endpoints());
  publish();
  defer(() => {
    publish = () => undefined;
    removeEndpoints(dir);
  });
  return {
    dir,
    ports,
    endpoints: endpoints(),
    isNew,
    testAccounts: testAccounts.map(({ name }) => name),
    mesh,
    stopSandbox,
  };
}

async function claimFolder({ dir: given, mesh }: StackOptions, defer: ModeOptions['defer']): Promise<string> {
  if (given === undefined) {
    const dir = await mkdtemp(join(tmpdir(), 'legato-'));
    defer(() => removePostgres(dir).then(() => rm(dir, { recursive: true, force: true })));
    return dir;
  }

  const dir = resolve(given);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await lockFolder(dir, defer);
  removeEndpoints(dir);
  if (existsSync(join(dir, mesh ? 'pglite' : 'kafka.cluster'))) {
    throw new Error(`${dir} holds a stack that was started ${mesh ? 'without' : 'with'} --mesh. Choose another --dir.`);
  }
  return dir;
}

async function firstKeys(database: Database): Promise<Pick<Secrets, 'merchantKey' | 'operatorKey'>> {
  const { create } = storedKeys(database);
  const merchant = await create(
    { name: 'local merchant', role: Role.MERCHANT, merchantId: 'local', revealsCards: true },
    'legato up',
  );
  const operator = await create({ name: 'local operator', role: Role.OPERATOR, revealsCards: true }, 'legato up');
  return { merchantKey: merchant.secret, operatorKey: operator.secret };
}
