// A month of payments on a controlled clock, and then its books. The tests take turns, and build on each other.
import { execFile, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import {
  CaptureMode,
  finance as api,
  journalPieces,
  RefundDestination,
  RefundStatus,
  type Session,
  type Stub,
} from '@legato/client';
import { Role } from '@legato/contracts/admin/key_service';
import * as cardApi from '@legato/contracts/cards';
import { MINUTE } from '@legato/machine';
import { sum } from '@legato/money';
import { DateTime } from 'luxon';
import Papa from 'papaparse';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { type BackOffice, backOffice, genericFile } from './back-office.ts';
import { CHROMIUM, launch, press, signIn, textOf } from './console-browser.ts';
import { about, DECLINED, errorOf, eur, type Harness, newOrder, startHarness, until, VISA } from './harness.ts';
import { becomes, paymentOf, pspLeg, refund } from './outcomes.ts';

// Before the imports, because the system clock keeps the `Date.now` that it finds.
vi.hoisted(() => vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true }));

const ZONE = 'Europe/Paris';
const MARCH = { from: '2031-03-01', to: '2031-03-31' };
const ALL = { from: '2031-03-01', to: '2031-04-30' };
const PSPS = ['stripe', 'adyen', 'paypal'];
const HOSTILE = '=1+1; "é" (x) | a,b';
const HAS_HLEDGER = Boolean(process.env.CI) || !spawnSync('hledger', ['--version']).error;

interface JsonEntry {
  id: string;
  date: string;
  postings: { account: string; currency: string; amount: string }[];
}

let shop: Harness;
let office: BackOffice;
let finance: Stub<api.FinanceServiceService>;
let first: Session;
const files: [provider: string, text: string][] = [];

const on = (time: string) => vi.setSystemTime(DateTime.fromISO(`2031-${time}`, { zone: ZONE }).toMillis());
const cardAt = (provider: string) => (provider === 'stripe' ? VISA : { provider, paymentMethod: 'sandbox_ok' });
const split = async (request: object) => shop.pay({ giftCards: [await shop.giftCard(4000)], psp: VISA, ...request });
const atPsp = (session: Session, path: string, more = {}) =>
  shop.sandbox.call('POST', path, { provider: pspLeg(session).provider, reference: paymentOf(session), ...more });

async function exported(format: api.JournalFormat, period: Partial<api.Period> = ALL) {
  const chunks: Uint8Array[] = [];
  for await (const { chunk } of journalPieces(finance, { period, format })) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}
const journal = async (period: Partial<api.Period> = ALL) =>
  (JSON.parse(await exported(api.JournalFormat.JSON, period)) as { entries: JsonEntry[] }).entries;
async function balance(account: string, currency = 'EUR') {
  const { balances } = await finance.getReport({ period: ALL });
  return Number(
    balances.find((one) => one.account === account && one.balance?.currency === currency)?.balance?.minorUnits ?? 0,
  );
}
const reaches = (account: string, amount: number) =>
  until(`${account} is ${amount}`, async () => (await balance(account)) === amount);

async function settleAll() {
  for (const provider of [...PSPS, 'square']) {
    const text = await office.settle(provider);
    files.push([provider, text]);
    await office.importFile(provider, text);
  }
}

beforeAll(async () => {
  on('03-01T00:30');
  const LEGATO_CHART = JSON.stringify({ bank: '512 Banque {currency}', 'fees:adyen': '627 Frais Adyen' });
  shop = await startHarness({ env: { LEGATO_BUSINESS_TIME_ZONE: ZONE, LEGATO_CHART } });
  office = backOffice(shop);
  finance = shop.operator.service(api.FinanceServiceService, api);
});
afterAll(() => shop.stop());

it('books a month, with what is owed and disputed on the way', async () => {
  const paid: Session[] = [];
  for (const provider of PSPS) paid.push(await split({ psp: cardAt(provider) }));
  const [stripe, adyen, paypal] = paid as [Session, Session, Session];
  first = await split({ orderReference: HOSTILE });
  on('03-04T12:00');
  await shop.pay({ psp: VISA, orderReference: '0012345678901234567', amount: { minorUnits: 5000n, currency: 'JPY' } });
  await shop.pay({ psp: cardAt('adyen'), amount: { minorUnits: 1000n, currency: 'KWD' } });
  await shop.settled(shop.merchant.cancelSession(about(await split({ psp: DECLINED }))));
  const parcels = await split({ captureMode: CaptureMode.MANUAL });
  await shop.settled(shop.merchant.captureSession({ ...about(parcels), amount: eur(5500), keepHold: true }));
  on('03-06T12:00');
  await shop.settled(shop.merchant.captureSession({ ...about(parcels), amount: eur(7000) }));
  on('03-09T12:00');
  await refund(shop, paypal, 7000);
  await settleAll();

  on('03-12T12:00');
  await atPsp(stripe, 'disputes');
  await atPsp(adyen, 'disputes', { amount: 2500 });
  await reaches('assets:disputed', 8500);
  on('03-18T12:00');
  await atPsp(stripe, 'disputes/close', { status: 'lost' });
  await atPsp(adyen, 'disputes/close', { status: 'won' });
  await reaches('assets:disputed', 0);
  expect(await balance('expenses:disputes')).toBe(6000);

  on('03-24T12:00');
  const owing = await shop.pay({ psp: VISA });
  await refund(shop, owing, 1500);
  await atPsp(owing, 'refunds/finish', { status: 'failed' });
  await becomes(shop, owing, { refunds: [{ status: RefundStatus.FAILED }] });
  await reaches('liabilities:owed to buyers', -1500);
  on('03-25T12:00');
  await shop.operator.resolveLeg({ ...about(owing), legId: pspLeg(owing).id, note: 'Paid by transfer' });
  await reaches('assets:paid outside', -1500);
  expect(await balance('liabilities:owed to buyers')).toBe(0);
  expect(await balance('income:refunds')).toBe(8500);

  on('03-27T12:00');
  const cards = shop.merchant.service(cardApi.CardServiceService, cardApi);
  const { card } = await cards.issueCard({ idempotencyKey: randomUUID(), amount: eur(12_000) });
  const { number, pin } = await cards.revealCard({ cardId: card?.id });
  await refund(shop, await shop.pay({ giftCards: [{ provider: 'house', number, pin }] }), 500);
  await reaches('liabilities:gift cards', -2500);
  await cards.topUpCard({ idempotencyKey: randomUUID(), cardId: card?.id, amount: eur(1000) });
  // The clocks go forward on the 30th.
  on('03-30T23:50');
  const destination = RefundDestination.NEW_GIFT_CARD;
  await shop.merchant.refundSession({ ...about(parcels), amount: eur(2000), destination });
  await cards.topUpCard({ idempotencyKey: randomUUID(), cardId: card?.id, amount: eur(100) });
  await until(
    'the new card is issued',
    async () => (await cards.getCardTotals({})).totals[0]?.outstanding?.minorUnits === 5600n,
  );
  await reaches('liabilities:gift cards', -5600);
  const issues = (await journal()).filter(({ id }) => id.startsWith('cards_'));
  expect(issues.map(({ date, postings }) => `${date} ${postings[0]?.amount}`)).toEqual([
    '2031-03-27 12000',
    '2031-03-27 1000',
    '2031-03-30 100',
  ]);

  on('03-31T23:30');
  const { secret } = await shop.keys.createKey({ name: 'outlet', role: Role.MERCHANT, merchantId: 'outlet' });
  const outlet = shop.clientWith(secret);
  const { session } = await outlet.pay({ ...newOrder(), psp: cardAt('adyen') });
  await outlet.awaitSession({ sessionId: session?.id });
  await until('it is booked', async () => (await journal({ ...ALL, merchantIds: ['outlet'] })).length > 0);
  await settleAll();
});

it("reports what the providers' books have, day by day in the business time zone", async () => {
  const FIGURES = { capture: ['captured', 1], debit: ['captured', 1], refund: ['refunded', 1] } as const;
  const MORE = { refund_failed: ['refunded', -1], dispute: ['disputed', 1], dispute_won: ['disputed', -1] } as const;
  const [theirs, ours] = [new Map<string, number>(), new Map<string, number>()];
  const add = (to: typeof ours, key: string, amount: number) => to.set(key, (to.get(key) ?? 0) + amount);
  for (const provider of [...PSPS, 'square']) {
    for (const { kind, at, amount, currency } of await shop.entries(provider)) {
      if (kind === 'hold' || kind === 'increment' || kind === 'renew' || kind === 'release') continue;
      const [figure, sign] = { ...FIGURES, ...MORE }[kind];
      add(
        theirs,
        `${DateTime.fromMillis(at, { zone: ZONE }).toISODate()} ${provider} ${currency} ${figure}`,
        sign * amount,
      );
    }
  }
  const { rows } = await finance.getReport({ period: MARCH, byDay: true });
  for (const row of rows.filter(({ provider }) => provider !== 'house'))
    for (const figure of ['captured', 'refunded', 'disputed'] as const)
      add(ours, `${row.day} ${row.provider} ${row.currency} ${figure}`, Number(row[figure]));
  const moved = (all: typeof ours) => Object.fromEntries([...all].filter(([, amount]) => amount !== 0));
  expect(moved(ours)).toEqual(moved(theirs));
  expect(moved(ours)).toMatchObject({
    '2031-03-01 square EUR captured': 16_000,
    '2031-03-04 stripe EUR captured': 1500,
    '2031-03-06 stripe EUR captured': 1500,
    '2031-03-31 adyen EUR captured': 10_000,
  });

  const atStripe = files
    .filter(([provider]) => provider === 'stripe')
    .flatMap(([, text]) => Papa.parse<Record<string, string>>(text, { header: true }).data)
    .filter(({ currency }) => currency === 'eur');
  const own = rows.filter(({ provider, currency }) => provider === 'stripe' && currency === 'EUR');
  const cents = (cell = '') => Math.round(100 * Number(cell));
  expect(sum(own, ({ fees }) => Number(fees))).toBe(sum(atStripe, ({ fee }) => cents(fee)));
  expect(sum(own, ({ paidOut }) => Number(paidOut))).toBe(
    sum(atStripe, (row) => (row.reporting_category === 'payout' ? -cents(row.gross) : 0)),
  );
  const { rows: ofOutlet } = await finance.getReport({ period: { ...MARCH, merchantIds: ['outlet'] } });
  expect(ofOutlet).toMatchObject([{ provider: 'adyen', captured: 10_000n, fees: 120n, paidOut: 0n }]);
});

it('brings each clearing account back to zero once it is paid out', async () => {
  const { balances } = await finance.getReport({ period: MARCH });
  const clearing = balances.filter(({ account }) => account.startsWith('assets:clearing'));
  expect(clearing).toHaveLength(6);
  // The sandbox's PayPal keeps its balance.
  const { captured, refunded } = await shop.sandbox.books('paypal');
  expect(clearing.filter((one) => one.balance?.minorUnits !== 0n)).toEqual([
    { account: 'assets:clearing:paypal', balance: eur(captured - refunded - 174) },
  ]);
  expect(balances.map(({ account }) => account)).toEqual(expect.arrayContaining(['512 Banque JPY', '627 Frais Adyen']));
});

it.skipIf(!HAS_HLEDGER)('exports a journal in which hledger finds the same balances', async () => {
  const input = await exported(api.JournalFormat.HLEDGER);
  const hledger = (...args: string[]) => {
    const env = { ...process.env, LC_ALL: 'C.UTF-8' };
    const { status, stdout, stderr } = spawnSync('hledger', ['-f', '-', ...args], { input, encoding: 'utf8', env });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return stdout;
  };
  hledger('check', 'ordereddates');
  const [, ...rows] = Papa.parse<string[]>(hledger('balance', '-N', '--layout=bare', '-O', 'csv').trim()).data;
  const { balances } = await finance.getReport({ period: ALL });
  expect(
    rows.map(([account, currency, amount = '']) => `${account} ${currency} ${Number(amount.replace('.', ''))}`).sort(),
  ).toEqual(
    balances
      .flatMap(({ account, balance: one }) => (one?.minorUnits ? `${account} ${one.currency} ${one.minorUnits}` : []))
      .sort(),
  );
  expect(hledger('stats')).toMatch(new RegExp(`Transactions +: ${(await journal()).length} `));
});

it('exports CSV in which no text becomes a formula or a number', async () => {
  for (const [format, delimiter, debit] of [
    [api.JournalFormat.CSV, ',', '40.00'],
    [api.JournalFormat.CSV_SEMICOLON, ';', '40,00'],
  ] as const) {
    const text = await exported(format);
    const { data, errors } = Papa.parse<Record<string, string>>(text, {
      header: true,
      delimiter,
      skipEmptyLines: true,
    });
    expect([text[0], errors]).toEqual(['\uFEFF', []]);
    expect(data).toHaveLength((await journal()).flatMap(({ postings }) => postings).length);
    expect(data).toContainEqual(
      expect.objectContaining({ order: `'${HOSTILE}`, account: 'assets:clearing:square', debit }),
    );
    expect(data).toContainEqual(expect.objectContaining({ order: '="0012345678901234567"', credit: '5000' }));
  }
});

it('prints the report and the journal', async () => {
  const legato = async (...command: string[]) => {
    const period = ['--from', MARCH.from, '--to', MARCH.to, '--dir', shop.stack.dir];
    const args = ['--import', 'tsx', 'packages/cli/src/main.ts', ...command, ...period];
    return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  };
  const [report, printed] = await Promise.all([legato('report', '--json'), legato('journal', '--format', 'json')]);
  const figures = { captured: '5000', refunded: '0', disputed: '0', fees: '75', paidOut: '4925' };
  expect(report.rows).toContainEqual({ merchant: 'local', provider: 'stripe', currency: 'JPY', ...figures });
  expect(printed).toEqual({ entries: await journal(MARCH) });
});

it('opens a payout into its orders, refunds and fees', async () => {
  const { payouts } = await finance.listPayouts({ period: { from: '2031-03-31', to: '2031-03-31' } });
  const payout = payouts.find(({ provider }) => provider === 'stripe');
  const { totals, lines } = await finance.getPayout({ provider: 'stripe', payoutId: payout?.payoutId });
  expect(payout?.amount).toEqual(eur(10_000 - 150 - 6000));
  expect(totals.map(({ kind, net }) => `${kind} ${net}`)).toEqual([
    'capture 9850',
    'dispute -6000',
    'refund -1500',
    'refund_reversal 1500',
    'payout -3850',
  ]);
  expect(lines.filter(({ sessionId }) => !sessionId).map(({ kind }) => kind)).toEqual(['payout']);
  expect((await errorOf(finance.getPayout({ provider: 'stripe', payoutId: 'po_none' }))).code).toBe('NOT_FOUND');
});

it.skipIf(!CHROMIUM && !process.env.CI)('shows it all on the Finance page', async () => {
  const browser = await launch();
  try {
    const page = await signIn(browser, shop.stack.endpoints.console, shop.stack.endpoints.operatorKey);
    await press(page, 'Finance');
    expect(await textOf(page)).toMatch(/Paid out\s+4,925 JPY/);
    expect(await page.locator('.days title').allTextContents()).toContain('2031-03-01, square: 160.00 EUR');
    const download = await page.request.get(
      (await page.getByRole('link', { name: 'hledger' }).getAttribute('href')) ?? '',
    );
    expect(await download.text()).toBe(await exported(api.JournalFormat.HLEDGER, MARCH));
    await page.getByRole('link', { name: /^po_/ }).first().click();
    await page.getByText('Its lines add up to what was paid out.').waitFor();
  } finally {
    await browser.close();
  }
});

it('changes no entry when files are imported again, a buyer is erased or the view is rebuilt', async () => {
  const before = await journal();
  for (const [provider, text] of files) await office.importFile(provider, `${text}\n`);
  await shop.merchant.eraseSession({ sessionId: first.id });
  await office.rebuildView({});
  expect(await journal()).toEqual(before);
});

it('never changes a closed month, and books what comes late in the open one', async () => {
  expect((await errorOf(finance.closeBooks({ through: MARCH.to }))).reason).toBe('DAY_NOT_ENDED');
  vi.setSystemTime(Date.now() + 31 * MINUTE);
  const fee = (gross: string) => genericFile(`f1,fee,,EUR,${gross},0,2031-03-15T10:00:00Z,`);
  await office.importFile('square', fee('-3.00'));
  expect(await finance.closeBooks({ through: 'yesterday' })).toMatchObject({ closedThrough: MARCH.to });
  expect(await finance.closeBooks({ through: '2031-03-10' })).toMatchObject({ closedThrough: MARCH.to });
  const closed = () => Promise.all([journal(MARCH), finance.getReport({ period: MARCH, byDay: true })]);
  const before = await closed();

  const { importId } = await office.importFile('square', fee('-5.00'));
  expect(await balance('expenses:fees:square')).toBe(500);
  await office.withdrawImport({ importId, note: 'The wrong file' });
  const late = await journal({ from: '2031-04-01', to: ALL.to });
  const fees = late.map(({ date, postings }) => [
    date,
    postings.find(({ account }) => account.includes('fees'))?.amount,
  ]);
  expect(fees).toEqual(['-300', '500', '-500', '300'].map((amount) => ['2031-04-01', amount]));
  expect(await closed()).toEqual(before);
});

it('exports a long journal in pieces, as it was when the export began', async () => {
  const fees = (from: number, count: number) =>
    genericFile(...Array.from({ length: count }, (_, n) => `g${from + n},fee,,EUR,-0.01,0,2031-04-02T10:00:00Z,`));
  const period = { from: '2031-04-02', to: '2031-04-02' };
  await office.importFile('square', fees(0, 2001));
  const start = await finance.exportJournal({ period });
  await office.importFile('square', fees(2001, 1));
  await finance.getReport({ period });
  const second = await finance.exportJournal({ period, pageToken: start.nextPageToken });
  const { entries } = JSON.parse(Buffer.concat([start.chunk, second.chunk]).toString()) as { entries: JsonEntry[] };
  expect([entries.length, new Set(entries.map(({ id }) => id)).size, second.nextPageToken]).toEqual([2001, 2001, '']);
});

it('shows a key that is limited to a merchant nothing of the others', async () => {
  const { secret } = await shop.keys.createKey({ name: 'auditor', role: Role.OPERATOR, merchantIds: ['outlet'] });
  const limited = shop.clientWith(secret).service(api.FinanceServiceService, api);
  const { rows, balances } = await limited.getReport({ period: MARCH });
  expect(rows.map(({ merchantId }) => merchantId)).toEqual(['outlet']);
  expect(balances).toContainEqual({ account: 'assets:receivable', balance: eur(-10_000) });
  expect(JSON.parse((await limited.exportJournal({ period: MARCH })).chunk.toString()).entries).toHaveLength(2);
  const refused = [
    limited.getReport({ period: { merchantIds: ['local'] } }),
    limited.listPayouts({}),
    limited.getPayout({ provider: 'adyen', payoutId: '1' }),
    limited.closeBooks({ through: MARCH.to }),
  ];
  for (const { code } of await Promise.all(refused.map(errorOf))) expect(code).toBe('PERMISSION_DENIED');
});

it("refuses days that are none, and a merchant's key", async () => {
  for (const period of [{ from: '01/03/2031' }, { from: '2031-02-30' }, { from: MARCH.to, to: MARCH.from }])
    expect((await errorOf(finance.getReport({ period }))).reason).toBe('INVALID_FIELD');
  const asMerchant = shop.merchant.service(api.FinanceServiceService, api);
  expect((await errorOf(asMerchant.getReport({}))).code).toBe('PERMISSION_DENIED');
});
