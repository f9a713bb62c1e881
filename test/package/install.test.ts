/** Installs the packed tarball in an empty folder, and uses it as its owner would. One stack serves every example. */
import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { type Endpoints, readEndpoints } from '@legato/cli/endpoints';
import { removePostgres } from '@legato/cli/local/postgres';
import { missingForMesh } from '@legato/cli/local/programs';
import { sandboxControl } from '@legato/cli/sandbox-control';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const ROOT = resolve(import.meta.dirname, '../..');
const hasKafka = missingForMesh().length === 0 || Boolean(process.env.CI);
const hasGrpcio = spawnSync('python3', ['-c', 'import grpc, grpc_tools']).status === 0 || Boolean(process.env.CI);

const children: ChildProcess[] = [];
let shop: string;
let installed: string;

async function run(command: string, args: string[], env = {}, cwd = shop) {
  const running = promisify(execFile)(command, args, { cwd, env: { ...process.env, ...env } });
  const { stdout } = await running.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)));
  return stdout.trim();
}

/** Starts a program that keeps running, and waits until it prints a line that holds `text`. */
async function startUntil(text: string, args: string[], env = {}) {
  const child = spawn('node', args, {
    cwd: shop,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.unshift(child);
  for await (const line of createInterface(child.stdout)) if (line.includes(text)) return line;
  throw new Error(`${args.join(' ')} ended before it printed "${text}"`);
}

beforeAll(async () => {
  shop = await mkdtemp(join(tmpdir(), 'legato-shop-'));
  installed = join(shop, 'node_modules/legato');
  await writeFile(join(shop, 'package.json'), '{ "type": "module" }');
  const tarball = await run('npm', ['pack', '--silent', '--pack-destination', shop], {}, ROOT);
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`, '@types/node@20']);
});

afterAll(async () => {
  for (const child of children) if (child.kill('SIGINT')) await once(child, 'exit');
  await removePostgres(join(shop, '.legato'));
  await rm(shop, { recursive: true, force: true });
});

it('holds no test, and no path of the checkout', async () => {
  const files = (await readdir(installed, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(installed.length + 1))
    .filter((file) => !file.startsWith('node_modules/'));
  expect(files).toContain('proto/legato/session/v1/session.proto');
  expect(files.filter((file) => /^dist\/test-|\.(test|fixture)\./.test(file))).toEqual([]);
  for (const file of files) expect((await readFile(join(installed, file))).includes(`${ROOT}/`), file).toBe(false);
});

it('passes "npx legato demo"', async () => {
  expect(await run('npx', ['--no', 'legato', 'demo'])).toContain('right to the cent');
});

describe('with a stack', () => {
  let stack: Endpoints;
  const access = () => ({ LEGATO_ADDRESS: stack.grpc, LEGATO_API_KEY: stack.merchantKey });

  /** Runs a checkout twice. By the sandbox's books, the buyer has then paid once. */
  async function expectOnePayment(command: string, script: string, order: string) {
    const sandbox = sandboxControl(stack.sandbox);
    const before = await sandbox.books('stripe');
    const card = await sandbox.issue('square', 4000);
    const checkout = () => run(command, [script, order, card.number, card.pin], access());
    expect([await checkout(), await checkout()]).toEqual([`Paid ${order}`, `Paid ${order}`]);
    expect(await sandbox.balance(card)).toBe(0);
    expect((await sandbox.books('stripe')).captured - before.captured).toBe(6000);
  }

  beforeAll(async () => {
    await cp(join(installed, 'examples'), shop, { recursive: true });
    const strictly = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
    await run(join(ROOT, 'node_modules/.bin/tsc'), [...strictly, 'checkout.ts', 'consumer.ts', 'fulfilment.ts']);
    const options = ['--random-ports', '--no-examples', ...(hasKafka ? ['--mesh'] : [])];
    await startUntil('Legato is serving', ['node_modules/.bin/legato', 'up', ...options]);
    stack = readEndpoints(join(shop, '.legato'));
  });

  it('serves the console', async () => {
    expect(await (await fetch(stack.console)).text()).toContain('action="/sign-in"');
    expect((await fetch(`${stack.console}/console.css`)).headers.get('content-type')).toContain('text/css');
  });

  it('serves the shop, which takes an order', async () => {
    const html = await (await fetch(`${stack.shop}/`)).text();
    const fields = [...html.matchAll(/<input[^>]*name="(\w+)"[^>]*value="([^"]*)"/g)].map(([, name, value]) => [
      name,
      value,
    ]);
    const body = new URLSearchParams({ ...Object.fromEntries(fields), country: 'NL' });
    const headers = { origin: stack.shop!, cookie: 'shop_buyer=one' };
    const order = await fetch(`${stack.shop}/orders`, { method: 'POST', body, headers });
    expect(await order.text()).toContain('Pay €100.00');
  });

  it('passes "npx legato verify"', async () => {
    expect(await run('npx', ['--no', 'legato', 'verify', 'adyen'])).toContain(' 0 failed, 0 could not be checked');
  });

  it('takes a payment from TypeScript', () => expectOnePayment('node', 'checkout.js', 'order-ts'));

  it('ships the order of docs/fulfilment.md in two parcels', async () => {
    const sandbox = sandboxControl(stack.sandbox);
    const [before, card] = [await sandbox.books('stripe'), await sandbox.issue('square', 4000)];
    expect(
      (await run('node', ['fulfilment.js', 'order-parcels', card.number, card.pin], access())).split('\n'),
    ).toEqual([
      'Ordered: captured 0, refunded 0',
      'First parcel: captured 7000, refunded 0',
      'A return: captured 7000, refunded 2000',
      'Last parcel: captured 12000, refunded 2000',
    ]);
    expect(await sandbox.balance(card)).toBe(2000);
    expect(await sandbox.books('stripe')).toEqual({ ...before, captured: before.captured + 8000 });
  });

  it('gives TypeScript the reason of an error', async () => {
    const refused = run('node', ['checkout.js', 'order-bad', 'x', 'x'], { ...access(), LEGATO_API_KEY: 'wrong' });
    await expect(refused).rejects.toThrow(/^\w*(UNAUTHENTICATED|KEY)\w*: /m);
  });

  it.skipIf(!hasGrpcio)('takes a payment from Python (needs grpcio)', async () => {
    const protos = ['session', 'session_service'].map((name) => `legato/session/v1/${name}.proto`);
    const outputs = ['--python_out=.', '--grpc_python_out=.'];
    await run('python3', ['-m', 'grpc_tools.protoc', '-I', join(installed, 'proto'), ...outputs, ...protos]);
    await expectOnePayment('python3', 'checkout.py', 'order-py');
  });

  it.skipIf(!hasKafka)('tells the consumer of a payment (needs Kafka)', async () => {
    await expectOnePayment('node', 'checkout.js', 'order-shipped');
    const line = await startUntil('order-shipped', ['consumer.js'], { KAFKA_BROKERS: stack.kafka });
    expect(line).toBe('Ship order-shipped');
  });
});
