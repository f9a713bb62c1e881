// The steps of docs/restoring.md. The sandbox keeps its books while Legato's databases go back in time.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CaptureMode, SessionStatus } from '@legato/client';
import { HOUR } from '@legato/machine';
import { afterAll, expect, it, vi } from 'vitest';
import { backOffice, classOf, outlast } from './back-office.ts';
import { about, errorOf, eur, type Harness, newOrder, sessionOf, startHarness, VISA } from './harness.ts';
import { adminOf, becomes, books, refund } from './outcomes.ts';

const LAG_MS = 200;
const PROVIDERS = ['stripe', 'square', 'titreo'];
/** Reconciliation's is left as it is, so its view has to lose what the others lost. */
const RESTORED = ['session', 'leg-psp', 'gift-card'];
const dir = mkdtempSync(join(tmpdir(), 'legato-restore-'));
let shop: Harness;

afterAll(async () => {
  await shop.stop();
  rmSync(dir, { recursive: true });
});

const start = async (env = {}) =>
  void (shop = await startHarness({ dir, env, timing: { slowPollMs: HOUR, lagMs: LAG_MS, settlementMs: HOUR } }));
const setPaused = (paused: boolean) =>
  Promise.all(PROVIDERS.map((name) => adminOf(shop).setProviderPaused({ name, paused })));
const entries = () => Promise.all(PROVIDERS.map(shop.entries));

function copyDatabases(from: string, to: string): void {
  for (const name of RESTORED) {
    rmSync(join(dir, to, name), { recursive: true, force: true });
    cpSync(join(dir, from, name), join(dir, to, name), { recursive: true });
  }
}

it('learns what the providers did after the backup, and names what it cannot take back in', async () => {
  await start();
  const [squareCard, titreoCard] = [await shop.giftCard(4000), await shop.sandbox.issue('titreo', 10_000)];
  const refunded = await shop.pay({ giftCards: [squareCard], psp: VISA });
  const captured = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
  const keyless = await shop.pay({ giftCards: [titreoCard] });
  const underWay = await shop.pay({ psp: VISA });
  const collecting = await shop.create();
  const [debitedCard, creditedCard] = [
    await shop.sandbox.issue('titreo', 25_000),
    await shop.sandbox.issue('titreo', 10_000),
  ];
  const creditWaits = await shop.pay({ giftCards: [creditedCard] });
  await setPaused(true);
  const debitWaits = await sessionOf(shop.merchant.pay({ ...newOrder(), giftCards: [debitedCard] }));
  await shop.merchant.refundSession({ ...about(creditWaits), amount: eur(3000) });
  await becomes(shop, creditWaits, { legs: [{ status: expect.stringContaining('REFUNDING') }] });
  await becomes(shop, debitWaits, { legs: [{ operations: [{}] }] });
  await shop.merchant.refundSession({ ...about(underWay), amount: eur(1500) });
  await becomes(shop, underWay, { legs: [{ status: expect.stringContaining('REFUNDING') }] });
  await shop.stop();
  copyDatabases('pglite', 'backup');

  await start();
  await setPaused(false);
  await becomes(shop, underWay, { refunded: eur(1500) });
  await becomes(shop, creditWaits, { refunded: eur(3000) });
  const debitedLater = await shop.reaches(debitWaits, SessionStatus.COMPLETED);
  await refund(shop, refunded, 5000);
  await refund(shop, keyless, 2000);
  await shop.settled(shop.merchant.captureSession(about(captured)));
  await shop.merchant.setPspLeg({ ...about(collecting), psp: VISA });
  const paidLater = await shop.settled(shop.merchant.submitSession(about(collecting)));
  const richCard = await shop.giftCard(25_000);
  const order = { ...newOrder(), giftCards: [richCard] };
  const lost = await shop.pay(order);
  await backOffice(shop).rebuildView({});
  const moved = await entries();
  const announced = await vi.waitUntil(async () => {
    const events = await shop.events(captured);
    return events.some(({ type }) => type === 'legato.session.completed') && events.length;
  }, 20_000);
  await shop.stop();
  copyDatabases('backup', 'pglite');

  await start({ LEGATO_START_PAUSED: 'true' });
  const office = backOffice(shop);
  expect((await errorOf(shop.merchant.getSession({ sessionId: lost.id }))).code).toBe('NOT_FOUND');
  expect(await office.rebuildView({})).toMatchObject({ legs: 7 });
  await becomes(shop, debitWaits, { inDoubt: eur(10_000) });
  await becomes(shop, creditWaits, { inDoubt: eur(3000) });
  await outlast(LAG_MS);
  await office.importFile('titreo', await office.settle('titreo'));

  const unknown = [...lost.legs, ...paidLater.legs, ...debitedLater.legs].map(
    (leg) => `UNKNOWN_PAYMENT ${leg.providerReference}`,
  );
  await vi.waitFor(async () => {
    await office.run();
    const open = (await office.cases()).map((one) => `${classOf(one)} ${one.reference}`);
    expect(open.sort()).toEqual(unknown.sort());
    expect((await sessionOf(shop.merchant.getSession({ sessionId: underWay.id }))).refunded).toEqual(eur(1500));
  }, 20_000);
  await becomes(shop, refunded, { refunded: eur(5000), refundable: eur(5000) });
  await becomes(shop, underWay, { refunded: eur(1500), refunds: [{ external: false }] });
  await becomes(shop, captured, { status: SessionStatus.COMPLETED, captured: eur(10_000) });
  await becomes(shop, keyless, { refunded: eur(2000) });

  // Left open, this session could be paid a second time.
  await shop.settled(shop.operator.cancelSession(about(collecting)));
  for (const { id } of await office.cases()) await office.resolveCase({ caseId: id, note: 'Lost in the restore' });
  await setPaused(false);
  expect(await office.run()).toMatchObject({ opened: 0 });
  expect(await entries()).toEqual(moved);
  expect(await shop.balances(debitedCard, creditedCard)).toEqual([15_000, 3000]);
  // A consumer that drops repeats by their sequence is told of the capture afresh.
  await vi.waitFor(async () => {
    const later = (await shop.events(captured)).slice(announced);
    expect(later.map(({ type }) => type)).toContain('legato.session.completed');
  }, 20_000);

  await shop.settled(shop.merchant.refundSession({ ...about(refunded), all: true }));
  expect(await shop.pspBooks(refunded)).toEqual(books({ captured: 6000, refunded: 6000 }));
  expect(await shop.balances(squareCard, titreoCard)).toEqual([4000, 2000]);
  // Its idempotency key went with its session.
  await shop.pay(order);
  expect(await shop.balances(richCard)).toEqual([5000]);
});
