/** `legato up --accounts` and `legato verify`, as commands. A second sandbox stands in for the providers' test systems. */
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Endpoints, readEndpoints } from '@legato/cli/endpoints';
import { type SandboxControl, sandboxControl } from '@legato/cli/sandbox-control';
import { type Sandbox, startSandbox } from '@legato/sandbox';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { compileCommand } from './compiled.ts';

let command: Awaited<ReturnType<typeof compileCommand>>;
let root: string;
let providers: Sandbox;
let control: SandboxControl;
let up: ChildProcess;
let endpoints: Endpoints;
const welcome: string[] = [];

function legato(...args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [...command.main, ...args], { env: {} }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

const local = (...args: string[]) => legato(...args, '--dir', join(root, 'stack'));

async function fileOf(name: string, accounts: object) {
  await writeFile(join(root, name), JSON.stringify(accounts));
  return join(root, name);
}

function accountAt(name: string, more = {}) {
  const { provider, settings } = providers.accounts[name]!;
  return { provider, settings: { ...settings, ...more } };
}

beforeAll(async () => {
  [root, providers] = await Promise.all([mkdtemp(join(tmpdir(), 'legato-accounts-')), startSandbox({ port: 0 })]);
  command = await compileCommand();
  control = sandboxControl(providers.url);
  const file = await fileOf('test.json', { 'my-adyen': accountAt('adyen'), titreo: accountAt('titreo') });
  const options = ['--accounts', file, '--random-ports', '--dir', join(root, 'stack')];
  up = spawn(process.execPath, [...command.main, 'up', ...options], { env: {}, stdio: ['ignore', 'pipe', 'ignore'] });
  for await (const line of createInterface(up.stdout!)) if (welcome.push(line) && line.includes(' verify ')) break;
  endpoints = readEndpoints(join(root, 'stack'));
  providers.setWebhookTarget('adyen', endpoints.webhooks['my-adyen']);
});

afterAll(async () => {
  if (up.kill('SIGINT')) await once(up, 'exit');
  await Promise.all([providers.close(), command.remove()]);
  await rm(root, { recursive: true });
});

it('names the shop first, and the webhook URL of each account that has one', () => {
  expect(welcome[1]).toContain(`Shop      ${endpoints.shop} `);
  expect(welcome).toContain(`  Webhooks  ${endpoints.webhooks['my-adyen']}`);
  expect(Object.keys(endpoints.webhooks).sort().join(' ')).toBe('adyen adyen-gift my-adyen nexo paypal stripe');
});

it("pays through the file's accounts, with an order's details, and keeps their secrets to itself", async () => {
  const { number, pin } = await control.issue('titreo', 4000);
  const details =
    '--line 2:55.00:Socks --line 1:-10:Discount --buyer email=a@example.com --buyer shipping_address.country=NL';
  const paid = await local(
    ...`pay 100 EUR --gift-card titreo:${number}:${pin} --psp my-adyen --card sandbox_ok ${details}`.split(' '),
  );

  expect(paid).toMatchObject({ code: 0, stdout: expect.stringContaining('COMPLETED') });
  expect(await control.books('adyen')).toEqual({ held: 0, captured: 6000, refunded: 0 });
  expect((await control.books('titreo')).captured).toBe(4000);
  const logs = (await readdir(join(root, 'stack/logs'))).map((name) => `logs/${name}`);
  const texts = await Promise.all(['endpoints.json', ...logs].map((name) => readFile(join(root, 'stack', name))));
  expect([...texts, ...welcome].join()).not.toMatch(/adyen_sandbox|titreo-sandbox-key|5a5a5a5a5a5a/);
});

it.concurrent("pay hands the order's details to Legato, which names a field that is wrong", async () => {
  const { code, stderr } = await local(
    ...'pay 1 EUR --card sandbox_ok --buyer billing_address.postal_code=1011'.split(' '),
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining('buyer.billing_address.country')]);
});

it.concurrent("verify passes on an account of the stack's file, and says so in JSON", async () => {
  const { code, stdout, stderr } = await local('verify', 'my-adyen', '--json');
  expect([code, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout)).toMatchObject({ account: 'my-adyen', provider: 'adyen', ok: true, leftOver: [] });
});

it.concurrent('verify exits with 1 and gives the reason, and leaves the stack no case or dead letter', async () => {
  await sandboxControl(endpoints.sandbox).fault('stripe', 'refund', 'ignore_key', { times: 1000 });
  const { code, stdout } = await local('verify', 'stripe');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^FAILED +A refund that is sent twice takes effect once\n +.* was made twice/m);
  expect(stdout).toMatch(/^held +A release ends the hold/m);

  const [letters, cases] = await Promise.all([local('dead-letters'), local('reconcile', '--provider', 'stripe')]);
  expect(letters.stdout).toContain('There are no dead letters');
  expect(cases.stdout).toMatch(/^stripe +0 +0 /m);
});

it.concurrent.for(['up', 'verify mine'])('%s refuses a live key, and does not print it', async (line) => {
  const dir = join(root, 'never');
  const file = await fileOf(`live-${line}.json`, { mine: accountAt('stripe', { secretKey: 'sk_live_hunter2' }) });
  const { code, stdout, stderr } = await legato(...line.split(' '), '--accounts', file, '--dir', dir);

  expect([code, stderr]).toEqual([1, expect.stringContaining('mine: settings.secretKey is a live key')]);
  expect(stdout + stderr).not.toContain('hunter2');
  expect(existsSync(dir)).toBe(false);
});
