import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Session, SessionStatus } from '@legato/client';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Harness, startHarness, until, VISA } from './harness.ts';

const MAIN = fileURLToPath(new URL('../../packages/cli/src/main.ts', import.meta.url));

let shop: Harness;
beforeAll(async () => {
  shop = await startHarness();
});
afterAll(() => shop.stop());

/** Nothing of this process's environment reaches it, so it can only find the stack that it is told of. */
function legato(args: string[], env = {}): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, ['--import', 'tsx', MAIN, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

const local = (line: string) => legato([...line.split(' '), '--dir', shop.stack.dir]);

it.concurrent('--help names the commands', async () => {
  const { code, stdout } = await legato(['--help']);

  expect(code).toBe(0);
  for (const name of ['up', 'demo', 'serve', 'migrate', 'keys', 'pay', 'events'])
    expect(stdout).toContain(`\n  ${name} `);
});

it.concurrent('pay --json prints the session alone, and pays once under one key', async () => {
  const card = await shop.giftCard(20_000);
  const line = `pay 100.00 eur --gift-card square:${card.number} --key once --json`;
  const first = await local(line);

  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(Session.fromJSON(JSON.parse(first.stdout)).status).toBe(SessionStatus.COMPLETED);
  expect(await local(line)).toEqual(first);
  expect(await shop.balances(card)).toEqual([10_000]);
});

it.concurrent('pay shows a refusal, and exits with 1', async () => {
  const { code, stdout } = await local('pay 100 EUR --new-gift-card 25.50 --card pm_card_chargeDeclined');

  expect(code).toBe(1);
  expect(stdout).toMatch(/25\.50 EUR +CAPTURED/);
  expect(stdout).toMatch(/74\.50 EUR +HOLD_FAILED/);
});

it.concurrent("events prints one session's events in order", async () => {
  await shop.create();
  const session = await shop.pay({ psp: VISA });
  const published = await until('the completion is published', async () => {
    const found = await shop.events(session);
    return found.at(-1)?.type === 'legato.session.completed' && found;
  });
  const { code, stdout } = await local(`events --session ${session.id} --json`);

  const lines = stdout.trim().split('\n');
  expect(code).toBe(0);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject(
    published.map(({ id, type }, index) => ({ id, type, sequence: String(index + 1) })),
  );
});

it.concurrent('keys makes a key that pays from the environment, revokes it, and never lists its secret', async () => {
  const { key, secret } = JSON.parse((await local('keys create till --role merchant --merchant bakery --json')).stdout);
  const env = { LEGATO_ADDRESS: shop.stack.endpoints.grpc, LEGATO_API_KEY: secret };
  const paid = JSON.parse((await legato('pay 12.34 EUR --card pm_card_visa --json'.split(' '), env)).stdout);
  expect(paid.merchantId).toBe('bakery');
  expect((await shop.pspBooks(paid)).captured).toBe(1234);

  expect((await local(`keys revoke ${key.id}`)).code).toBe(0);
  const { stdout } = await local('keys list');
  expect(stdout).toMatch(/till +merchant +bakery +revoked/);
  expect(stdout).not.toContain(secret);
});

it.concurrent.each([
  ['pay 1.234 EUR --card pm_card_visa', '"1.234" is not an amount of EUR'],
  ['pay 10 EUX --card pm_card_visa', 'EUX is not an ISO 4217 currency code'],
  ['pay 10 EUR', '10.00 EUR remains to be covered. (AMOUNT_NOT_COVERED)'],
  ['keys create till --role merchant', 'merchant_id is required for a merchant key'],
  ['paye', "unknown command 'paye'"],
])('%s fails, and says why', async (line, message) => {
  const { code, stdout, stderr } = await local(line);

  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

it.concurrent('says how to start a stack where there is none', async () => {
  const { code, stderr } = await legato(['events', '--dir', join(shop.stack.dir, 'elsewhere')]);

  expect(code).toBe(1);
  expect(stderr).toContain('Start one with "legato up"');
});
