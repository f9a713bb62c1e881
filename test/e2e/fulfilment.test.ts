// An order of 150.00, with 40.00 on a gift card, that ships in parcels.
import { CaptureMode, type Session, SessionStatus } from '@legato/client';
import { CaseKind } from '@legato/contracts/reconciliation';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type BackOffice, backOffice, nextSecond, outlast } from './back-office.ts';
import { about, eur, type Harness, startHarness, until } from './harness.ts';
import { becomes, paymentOf, pspLeg } from './outcomes.ts';

const ADYEN_CARD = {
  type: 'scheme',
  encryptedCardNumber: 'test_4111111111111111',
  encryptedExpiryMonth: 'test_03',
  encryptedExpiryYear: 'test_2030',
};

const PROVIDERS = [
  {
    provider: 'stripe',
    paymentMethod: 'pm_card_visa',
    saved: { paymentMethod: 'pm_card_visa', customer: 'cus_sandbox', savePaymentMethod: true },
    raises: true,
  },
  {
    provider: 'adyen',
    paymentMethod: 'sandbox_ok',
    saved: { paymentData: JSON.stringify({ paymentMethod: ADYEN_CARD }), customer: 'buyer-1', savePaymentMethod: true },
    raises: true,
  },
  {
    provider: 'paypal',
    paymentMethod: 'sandbox_ok',
    saved: { paymentMethod: 'sandbox_ok', customer: 'buyer-1' },
    raises: false,
  },
];

const SHIPPED = ['hold 11000', 'capture 3000', 'refund 1000', 'capture 5000', 'release 3000'];

let shop: Harness;
let office: BackOffice;
beforeAll(async () => {
  shop = await startHarness({ timing: { lagMs: 1000, settlementMs: 1 } });
  office = backOffice(shop);
});
afterAll(() => shop.stop());

describe.for(PROVIDERS)('at $provider', ({ provider, paymentMethod, saved, raises }) => {
  const psp = { provider, paymentMethod };

  async function order(method: object = psp) {
    const card = await shop.giftCard(4000);
    const request = { amount: eur(15_000), giftCards: [card], captureMode: CaptureMode.MANUAL };
    return shop.pay({ ...request, psp: { provider, ...method } });
  }
  const capture = (session: Session, total: number, keepHold = false) =>
    shop.settled(shop.merchant.captureSession({ ...about(session), amount: eur(total), keepHold }));
  async function ship(session: Session, total: number, keepHold = false) {
    await capture(session, total, keepHold);
    return becomes(shop, session, { captured: eur(total) });
  }
  const refundCard = (session: Session, amount: number) =>
    shop.settled(
      shop.merchant.refundSession({ ...about(session), shares: [{ legId: pspLeg(session).id, amount: eur(amount) }] }),
    );
  const update = (session: Session, amount: number) =>
    shop.settled(shop.merchant.updateAmount({ ...about(session), amount: eur(amount), buyerAgreed: true }));
  const loseReply = (operation: string) => shop.sandbox.fault(provider, operation, 'lose_reply');

  /** Waits until the provider's books show just this for the session's latest card leg. */
  async function booked(session: Session, expected: readonly string[]) {
    const read = async () =>
      (await shop.entries(provider))
        .filter(({ payment }) => payment === paymentOf(session))
        .map(({ kind, amount }) => `${kind} ${amount}`);
    await until('the books are that long', async () => (await read()).length >= expected.length, 15_000);
    expect(await read()).toEqual(expected);
  }

  it.for(['no', 'every'])('ships two parcels with a return between them, with %s reply lost', async (lost) => {
    const before = async (operation: string) => lost === 'every' && (await loseReply(operation));
    await before('authorize');
    const session = await order();
    await before('capture');
    await ship(session, 7000, true);
    await before('refund');
    await refundCard(session, 1000);
    await becomes(shop, session, { refunded: eur(1000) });
    await before('capture');
    if (provider === 'adyen') await before('release');
    await ship(session, 12_000);
    await shop.reaches(session, SessionStatus.PARTIALLY_REFUNDED);
    await booked(session, SHIPPED);
  });

  it('refunds more than either capture took', async () => {
    const session = await order();
    await ship(session, 7000, true);
    await refundCard(session, 1000);
    await becomes(shop, session, { refunded: eur(1000) });
    await ship(session, 10_000);
    await refundCard(session, 5000);
    await becomes(shop, session, { refunded: eur(6000) });
    const rest = provider === 'paypal' ? ['refund 2000', 'refund 3000'] : ['refund 5000'];
    await booked(session, ['hold 11000', 'capture 3000', 'refund 1000', 'capture 3000', 'release 5000', ...rest]);
  });

  it.for(['another', 'the saved'])('takes the rest from %s method once the hold has lapsed', async (which) => {
    const session = await order(which === 'another' ? psp : saved);
    await ship(session, 7000, true);
    await shop.sandbox.call('POST', 'expire-hold', { provider, reference: paymentOf(session) });
    await shop.reaches(session, SessionStatus.COLLECTING);
    await shop.settled(shop.merchant.reauthorizeSession({ ...about(session), ...(which === 'another' && { psp }) }));
    const shipped = await ship(session, 12_000);
    await booked(session, ['hold 11000', 'capture 3000', 'release 8000']);
    await booked(shipped, ['hold 8000', 'capture 5000', 'release 3000']);
  });

  it('leaves the first capture standing when the second is refused', async () => {
    const session = await order();
    await ship(session, 7000, true);
    await shop.sandbox.fault(provider, 'capture', 'refuse');
    await capture(session, 12_000);
    await becomes(shop, session, { status: SessionStatus.COLLECTING, captured: eur(7000), refunded: eur(0) });
    await booked(session, ['hold 11000', 'capture 3000', 'release 8000']);
  });

  it('frees only the rest on a cancel after the first parcel', async () => {
    const session = await order();
    await ship(session, 7000, true);
    await shop.settled(shop.merchant.cancelSession(about(session)));
    await becomes(shop, session, { status: SessionStatus.COMPLETED, captured: eur(7000), refunded: eur(0) });
    await booked(session, ['hold 11000', 'capture 3000', 'release 8000']);
  });

  it('lowers the amount, and raises it where the provider can', async () => {
    const session = await order();
    expect(await update(session, 13_000)).toMatchObject({ amount: eur(13_000) });
    if (!raises) {
      await expect(update(session, 17_000)).rejects.toMatchObject({ reason: 'INCREMENT_UNSUPPORTED' });
      await ship(session, 13_000);
      return booked(session, ['hold 11000', 'capture 9000', 'release 2000']);
    }
    await loseReply('increment');
    await update(session, 17_000);
    await becomes(shop, session, { amount: eur(17_000) });
    await ship(session, 5000, true);
    await ship(session, 17_000);
    return booked(session, ['hold 11000', 'increment 2000', 'capture 1000', 'capture 12000']);
  });
});

it('takes back each capture that fails at Adyen by itself', async () => {
  const psp = { provider: 'adyen', paymentMethod: 'sandbox_capture_fails' };
  const session = await shop.pay({ psp, captureMode: CaptureMode.MANUAL });
  await shop.settled(shop.merchant.captureSession({ ...about(session), amount: eur(3000), keepHold: true }));
  await becomes(shop, session, { captured: eur(3000), refundable: eur(0) });
  await shop.settled(shop.merchant.captureSession({ ...about(session), amount: eur(6000) }));
  await becomes(shop, session, { captured: eur(6000), refundable: eur(0) });
});

it('matches each capture to its own listing and line, and misses a second line that is left out', async () => {
  await outlast(1100);
  await office.rebuildView({});
  expect((await office.run()).opened).toBe(0);

  for (const { provider } of PROVIDERS) await office.importFile(provider, await office.settle(provider));
  await office.run();
  const takenBack = { kind: CaseKind.CAPTURE_REVERSED, provider: 'adyen', amount: eur(3000) };
  expect(await office.cases()).toMatchObject([takenBack, takenBack]);

  const twoParcels = async (first: number) => {
    const psp = { provider: 'stripe', paymentMethod: 'pm_card_visa' };
    const session = await shop.pay({ psp, captureMode: CaptureMode.MANUAL });
    await shop.settled(shop.merchant.captureSession({ ...about(session), amount: eur(first), keepHold: true }));
    await shop.settled(shop.merchant.captureSession(about(session)));
    return session;
  };
  const short = await twoParcels(5000);
  await nextSecond();
  await twoParcels(2000);
  const rows = (await office.settle('stripe')).split('\n').filter((row) => !row.includes(',payout,'));
  const second = rows.findLastIndex((row) => row.includes(`,${paymentOf(short)},`));
  await office.rebuildView({});
  await office.importFile('stripe', rows.toSpliced(second, 1).join('\n'));
  await office.run();
  expect(await office.cases({ kind: CaseKind.MISSING_FROM_SETTLEMENT })).toMatchObject([
    { sessionId: short.id, amount: eur(5000) },
  ]);
});
