/** What a person can do for an order that is charged on shipment: from a shell, and in the console. */
import { execFile } from 'node:child_process';
import { CaptureMode, Session, SessionStatus } from '@legato/client';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { compileCommand } from './compiled.ts';
import { CHROMIUM, launch, press, signIn, textOf } from './console-browser.ts';
import { eur, type Harness, startHarness, VISA } from './harness.ts';

const command = await compileCommand();
let shop: Harness;
beforeAll(async () => void (shop = await startHarness()));
afterAll(() => Promise.all([shop.stop(), command.remove()]));

function legato(line: string): Promise<string> {
  const args = [...command.main, ...line.split(' '), '--dir', shop.stack.dir];
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, { env: {} }, (error, stdout) => (error ? reject(error) : resolve(stdout)));
  });
}

it('is taken to its end from a shell', async () => {
  const card = await shop.giftCard(5000);
  const tenders = `--gift-card square:${card.number}:${card.pin} --gift-card-cap 40.00 --card pm_card_visa`;
  const session = Session.fromJSON(
    JSON.parse(await legato(`pay 150.00 EUR ${tenders} --manual --authorize-first --json`)),
  );
  const { id, legs } = session;
  expect(await legato(`capture ${id} 70.00 --keep-hold`)).toContain('captured so far: 70.00 EUR');
  await shop.sandbox.call('POST', 'expire-hold', { provider: 'stripe', reference: legs[1]!.providerReference });
  await shop.reaches(session, SessionStatus.COLLECTING);
  expect(await legato(`explain ${id}`)).toContain(`legato reauthorize ${id}`);
  await legato(`reauthorize ${id} --card pm_card_visa`);
  await legato(`amount ${id} 120.00`);
  await legato(`capture ${id}`);

  await legato(`refund ${id} 5.00 --to outside`);
  await shop.sandbox.expire(card);
  await expect(legato(`refund ${id} 20.00`)).rejects.toMatchObject({ code: 1 });
  await legato(`resolve ${id} ${legs[0]!.id} --move-to ${legs[1]!.id} --note moved`);
  expect(await legato(`refund ${id} 10.00 --to new-gift-card`)).toMatch(/new card \w+/);
  expect([await shop.pspBooks(session), await shop.balances(card)]).toEqual([
    { held: 0, captured: 8000, refunded: 2000 },
    [1000],
  ]);
});

it.skipIf(!CHROMIUM && !process.env.CI)('is taken to its end in the console', async () => {
  const card = await shop.giftCard(4000);
  const psp = { ...VISA, customer: 'cus_sandbox' };
  const session = await shop.pay({ amount: eur(15_000), captureMode: CaptureMode.MANUAL, giftCards: [card], psp });
  const browser = await launch();
  onTestFinished(() => browser.close());
  const page = await signIn(browser, shop.stack.endpoints.console, shop.stack.endpoints.operatorKey);
  async function act(opener: string, verb: string, fill = async () => {}) {
    await shop.settled({ session });
    await page.goto(`/sessions/${session.id}`);
    await press(page, opener);
    await fill();
    await press(page, verb);
  }

  await act('Capture…', 'Capture', async () => {
    await page.getByLabel('Total to keep').fill('70.00');
    await page.getByLabel('More will follow').check();
  });
  await act('Change the amount…', 'Change the amount', () => page.getByLabel('now costs').fill('120.00'));
  await act('Reauthorize…', 'Reauthorize');
  await shop.settled({ session });
  expect(await shop.pspBooks(session)).toEqual({ held: 5000, captured: 3000, refunded: 0 });
  await page.goto(`/sessions/${session.id}`);
  expect(await textOf(page)).toContain('70.00 EUR of 120.00 EUR');
  await act('Cancel the rest…', 'Cancel the rest');

  await shop.sandbox.expire(card);
  await shop.settled(
    shop.merchant.refundSession({ idempotencyKey: session.id, sessionId: session.id, amount: eur(2000) }),
  );
  await act('Pay it another way…', 'Pay 20.00 EUR', () => page.getByLabel('Why').fill('The card has expired'));
  await shop.settled({ session });
  expect(await shop.pspBooks(session)).toEqual({ held: 0, captured: 3000, refunded: 2000 });
});
