import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CaptureMode, Session, SessionStatus } from '@legato/client';
import Papa from 'papaparse';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { compileCommand } from './compiled.ts';
import { about, eur, type Harness, newOrder, startHarness, until, VISA } from './harness.ts';

const command = await compileCommand();
afterAll(command.remove);

let shop: Harness;
beforeAll(async () => {
  shop = await startHarness();
});
afterAll(() => shop.stop());

/** Nothing of this process's environment reaches it, so it can only find the stack that it is told of. */
function legato(args: string[], env = {}): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [...command.main, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

const local = (line: string) => legato([...line.split(' '), '--dir', shop.stack.dir]);

it.concurrent('--help names the commands', async () => {
  const { code, stdout } = await legato(['--help']);

  expect(code).toBe(0);
  for (const name of [
    'up',
    'demo',
    'serve',
    'migrate',
    'keys',
    'pay',
    'sessions',
    'show',
    'capture',
    'cancel',
    'events',
  ])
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

it.concurrent("sessions --csv lists a merchant's payments by amount and day, and a support key gets its limits", async () => {
  const { secret } = JSON.parse((await local('keys create shop --role merchant --merchant florist --json')).stdout);
  const pay = async (amount: number) =>
    (await shop.clientWith(secret).createSession({ ...newOrder(), amount: eur(amount) })).session?.id;
  const [, large] = [await pay(500), await pay(5000)];

  const { stdout } = await local('sessions --merchant florist --currency eur --min 10.00 --from yesterday --csv');
  expect(stdout.trim().split('\r\n')).toEqual([
    expect.stringMatching(/^"session","merchant"/),
    expect.stringContaining(`"${large}","florist"`),
  ]);
  const { key } = JSON.parse(
    (await local('keys create desk --role support --merchant florist --refund-limit 50.00EUR --json')).stdout,
  );
  expect(key).toMatchObject({ merchantIds: ['florist'], refundLimits: [{ minorUnits: '5000', currency: 'EUR' }] });
});

it.concurrent('sessions filters by order and status, and pages', async () => {
  const first = await shop.create({ orderReference: 'listed' });
  expect((await local(`cancel ${first.id}`)).code).toBe(0);
  const second = await shop.pay({ orderReference: 'listed', psp: VISA });
  const list = async (options: string) => JSON.parse((await local(`sessions --order listed ${options} --json`)).stdout);

  const { stdout } = await local('sessions --order listed --status failed');
  expect(stdout.trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(`^${first.id} +listed +100.00 EUR +FAILED`),
  ]);
  const page = await list('--limit 1');
  expect(page.sessions).toMatchObject([{ id: second.id }]);
  expect((await list(`--page ${page.nextPageToken}`)).sessions).toMatchObject([{ id: first.id }]);
});

it.concurrent.each([
  ['capture ID', { held: 0, captured: 6000 }, 0],
  ['capture ID 70.00', { held: 0, captured: 3000 }, 0],
  ['cancel ID', { held: 0, captured: 0 }, 4000],
])('%s ends a manual payment', async (line, books, balance) => {
  const card = await shop.giftCard(4000);
  const session = await shop.pay({ giftCards: [card], psp: VISA, captureMode: CaptureMode.MANUAL });

  expect(await local(line.replace('ID', session.id))).toMatchObject({ code: 0, stderr: '' });
  expect(await shop.pspBooks(session)).toMatchObject(books);
  expect(await shop.balances(card)).toEqual([balance]);
});

it.concurrent('cancel exits with 1 when money cannot go back, and show says who must act', async () => {
  const card = await shop.giftCard(4000);
  const { id } = await shop.pay({ giftCards: [card], psp: VISA, captureMode: CaptureMode.MANUAL });
  await shop.sandbox.call('POST', `gift-cards/${card.number}/expire`);

  expect((await local(`cancel ${id}`)).code).toBe(1);
  const { stdout } = await local(`show ${id}`);
  expect(stdout).toContain('owes 40.00 EUR');
  expect(stdout).toContain('Waits on OPERATOR.');
});

it.concurrent('resolve --amount states what the provider took, which then goes back', async () => {
  const card = await shop.sandbox.issue('titreo', 5000);
  await shop.sandbox.fault('titreo', 'debit', 'lose_reply');
  const { id, legs } = await shop.pay({ amount: eur(3000), giftCards: [card] });
  const [, operation] = /^(\S+) +\S+ +DEBIT +30\.00 EUR +UNKNOWN/m.exec((await local(`show ${id}`)).stdout) ?? [];
  const [debit] = await shop.entries('titreo');
  expect(operation).toBe(debit?.key);

  // Less than the books show, so that only the stated amount can explain the balance.
  const stated = `--operation ${operation} --outcome succeeded --reference ${debit?.payment} --amount 20.00`;
  expect(await local(`resolve ${id} ${legs[0]?.id} ${stated} --note phoned`)).toMatchObject({ code: 0, stderr: '' });
  expect(await shop.balances(card)).toEqual([4000]);
});

async function stripeFile(name: string, ...rows: string[]) {
  const path = join(shop.stack.dir, name);
  const header = 'balance_transaction_id,reporting_category,source_id,currency,gross,fee,net,created';
  await writeFile(path, [header, ...rows, ''].join('\n'));
  return path;
}

it.concurrent('settlement import --dry-run needs no stack, and prints no line of a refused file', async () => {
  const rows = [
    't1,charge,ch_1,eur,10.00,0.25,9.75,2026-01-05 10:00:00',
    't2,refund,re_1,jpy,-500,0,-500,2026-07-05 10:00:00',
  ];
  const read = (path: string) =>
    legato([...'settlement import --provider stripe --dry-run --time-zone Europe/Paris --json'.split(' '), path]);

  expect(JSON.parse((await read(await stripeFile('good.csv', ...rows))).stdout)).toEqual({
    lines: [
      {
        kind: 'capture',
        reference: 'ch_1',
        currency: 'EUR',
        gross: '1000',
        fee: '25',
        net: '975',
        bookedAt: '2026-01-05T09:00:00.000Z',
      },
      {
        kind: 'refund',
        reference: 're_1',
        currency: 'JPY',
        gross: '-500',
        fee: '0',
        net: '-500',
        bookedAt: '2026-07-05T08:00:00.000Z',
      },
    ],
  });
  const refused = await read(await stripeFile('bad.csv', ...rows, 't3,charge,ch_3,eur,ten,0,10,2026-01-05 10:00:00'));
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/line 4/i) });
});

it.concurrent('an imported difference is a case, which is assigned, exported without formulas, and resolved', async () => {
  const path = await stripeFile('total.csv', 'txn_fee,fee,,eur,-1.00,0.00,-2.00,2026-01-05 10:00:00');
  expect((await local(`settlement import --provider stripe ${path}`)).stdout).toMatch(/1 new.*Cases: 1 opened/s);
  const [{ id }] = JSON.parse((await local('cases --kind broken-total --provider stripe --json')).stdout).cases;

  expect((await local(`cases assign ${id} =1+1`)).stdout).toMatch(/Owner +=1\+1/);
  expect((await local(`cases resolve ${id} --note explained`)).stdout).toContain('RESOLVED');
  const { stdout } = await local('cases --closed --kind BROKEN_TOTAL --csv');
  expect(Papa.parse(stdout.trim(), { header: true }).data).toMatchObject([
    { case: id, kind: 'BROKEN_TOTAL', family: '', reference: 'total.csv', owner: "'=1+1" },
  ]);
  expect((await local(`cases show ${id}`)).stdout).toMatch(/local operator \(key_\w+\) +.*explained/);
});

it.concurrent('stuck lists a debt, and reconcile reads the listing of the days that it is given', async () => {
  const card = await shop.giftCard(4000);
  const session = await shop.pay({
    orderReference: '@owed',
    giftCards: [card],
    psp: VISA,
    captureMode: CaptureMode.MANUAL,
  });
  await shop.sandbox.call('POST', `gift-cards/${card.number}/expire`);
  await shop.settled(shop.merchant.cancelSession(about(session)));

  const run = await local('reconcile --rebuild --provider square --from yesterday --to today');
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/^square +[1-9]/m) });
  const { stdout } = await local('stuck --kind money_owed --csv');
  expect(stdout).toMatch(new RegExp(`^"MONEY_OWED","${session.id}",.*,"'@owed","square","40.00","EUR"`, 'm'));
});

it.concurrent.each([
  ['reconcile --from 03/04/2026', 'Write a date such as 2026-03-31'],
  ['settlement import --provider stripe none.csv', 'There is no file at none.csv'],
  ['pay 10 EUR --key again --new-gift-card 10', 'cannot be repeated under --key'],
  ['sessions --status paid', 'It must be one of created, collecting'],
  ['sessions --limit 201', 'from 1 to 200'],
  ['show ses_none', '(SESSION_NOT_FOUND)'],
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

it.concurrent('gift-cards issues a card that pays, and imports a file whole or not at all', async () => {
  const json = async (line: string) => JSON.parse((await local(`${line} --json`)).stdout);
  const card = await json('gift-cards issue 50.00 CHF');
  expect(Object.keys(card)).toEqual(['id', 'provider', 'number', 'pin']);
  expect((await local(`pay 30.00 CHF --gift-card ${card.provider}:${card.number}:${card.pin}`)).code).toBe(0);
  expect((await local(`gift-cards show ${card.id}`)).stdout).toMatch(/20.00 CHF +ACTIVE[^]*DEBITED +-30.00 CHF/);

  const file = join(shop.stack.dir, 'cards.csv');
  const lines = Array.from({ length: 600 }, (_, n) => `${70_000_000 + n};1,50;CHF\n`).join('');
  await writeFile(file, `Number;Balance;Currency\n${lines}70009999;much;CHF\n`);
  expect((await local(`gift-cards import ${file}`)).stderr).toMatch(/Line 602, column balance.*Nothing was imported/);
  await writeFile(file, `Number;Balance;Currency\n${lines}`);
  expect((await local(`gift-cards import ${file}`)).stdout).toBe('Imported: 600 cards, with 900.00 CHF.\n');
  expect((await local('gift-cards totals')).stdout).toMatch(/950.00 CHF +30.00 CHF +0.00 CHF +920.00 CHF/);
});
