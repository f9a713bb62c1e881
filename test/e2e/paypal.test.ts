// No poll falls due, so whatever Legato learns unasked came by a verified webhook.
import { CaptureMode, type Session, SessionStatus } from '@legato/client';
import { HOUR } from '@legato/machine';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { backOffice } from './back-office.ts';
import { about, eur, type Harness, startHarness, until } from './harness.ts';

const VAULTED = { provider: 'paypal', paymentMethod: 'sandbox_ok' };
const WALLET = { provider: 'paypal', paymentMethod: 'paypal', returnUrl: 'https://shop.example/return' };

let shop: Harness;
beforeAll(async () => {
  shop = await startHarness({ timing: { pollMs: HOUR, slowPollMs: HOUR, maxDelayMs: HOUR } });
});
afterAll(() => shop.stop());

const orderOf = ({ legs }: Session) => legs.at(-1)?.providerReference;
const booked = async (session: Session) =>
  (await shop.entries('paypal'))
    .filter(({ payment }) => payment === orderOf(session))
    .map(({ kind, amount }) => `${kind} ${amount}`);
const answer = ({ legs }: Session, outcome: string) =>
  fetch(legs.at(-1)?.actionUrl ?? '', { method: 'POST', body: `outcome=${outcome}`, redirect: 'manual' });

it('takes the payment of a buyer who approves and never returns', async () => {
  const session = await shop.pay({ giftCards: [await shop.giftCard(4000)], psp: WALLET });
  expect(await booked(session)).toEqual([]);
  await answer(session, 'approve');
  await shop.reaches(session, SessionStatus.COMPLETED);
  expect(await booked(session)).toEqual(['hold 6000', 'capture 6000']);
});

it('names the reason when PayPal declines, and holds nothing', async () => {
  const session = await shop.pay({ psp: { ...VAULTED, paymentMethod: 'sandbox_refused' } });
  expect(session.legs.at(-1)?.failureReason).toBe('card_declined');
  expect(await booked(session)).toEqual([]);
});

it('moves money once when replies are lost', async () => {
  for (const operation of ['authorize', 'capture', 'refund'])
    await shop.sandbox.fault('paypal', operation, 'lose_reply');
  const session = await shop.reaches(await shop.pay({ psp: VAULTED }), SessionStatus.COMPLETED);
  await shop.settled(shop.merchant.refundSession({ ...about(session), amount: eur(2500) }));
  expect(await booked(session)).toEqual(['hold 10000', 'capture 10000', 'refund 2500']);
});

it('voids what a partial capture leaves held', async () => {
  const session = await shop.pay({ psp: VAULTED, captureMode: CaptureMode.MANUAL });
  await shop.sandbox.fault('paypal', 'capture', 'keep_remainder');
  await shop.merchant.captureSession({ ...about(session), amount: eur(7000) });
  await until('the remainder is voided', async () => (await booked(session)).length === 3);
  expect(await booked(session)).toEqual(['hold 10000', 'capture 7000', 'release 3000']);
});

it('hears of a dispute, and agrees with the listing and the settlement report', async () => {
  const session = await shop.pay({ psp: VAULTED, amount: { minorUnits: 150_000n, currency: 'HUF' } });
  expect(await booked(session)).toEqual(['hold 150000', 'capture 150000']);
  await shop.sandbox.call('POST', 'disputes', { provider: 'paypal', reference: orderOf(session) });
  await until('the dispute is published', async () =>
    (await shop.events(session)).some(({ type }) => type.includes('disput')),
  );

  const office = backOffice(shop);
  await office.rebuildView({});
  const moved = (await shop.entries('paypal')).filter(({ kind }) => kind !== 'hold' && kind !== 'release');
  const listed = async () =>
    (await office.reconcile({})).accounts.find(({ provider }) => provider === 'paypal')?.listed;
  await until('the listing has caught up', async () => (await listed()) === moved.length);
  const imported = await office.importFile('paypal', await office.settle('paypal'));
  expect(imported).toMatchObject({ created: moved.length, findings: [] });
  await office.run();
  expect(await office.cases()).toEqual([]);
});
