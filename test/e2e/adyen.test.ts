// Adyen's SDK against the sandbox, with signed webhooks. The tests share one account's books, so they run in turn.
import { CaptureMode, type Session, SessionStatus } from '@legato/client';
import { CaseKind } from '@legato/contracts/reconciliation';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { backOffice } from './back-office.ts';
import { about, errorOf, eur, type Harness, startHarness } from './harness.ts';
import { becomes, paymentOf, pspLeg, published } from './outcomes.ts';

let shop: Harness;

beforeAll(async () => {
  shop = await startHarness({ timing: { normalMs: 8000, attempts: 1000 } });
});
afterAll(() => shop.stop());

const psp = (paymentMethod = 'sandbox_ok') => ({ provider: 'adyen', paymentMethod });
const completed = (session: Session) => shop.reaches(session, SessionStatus.COMPLETED);

async function booked({ id }: Session): Promise<string[]> {
  const entries = (await shop.entries('adyen')).filter(({ metadata }) => metadata?.legato_session_id === id);
  return entries.map(({ kind, amount }) => `${kind} ${amount}`);
}

it('splits an order over a gift card and a card, and refunds both', async () => {
  const card = await shop.sandbox.issue('adyen-gift', 4000);
  const session = await completed(await shop.pay({ giftCards: [card], psp: psp('shopper-1:sandbox_ok') }));
  expect(await shop.balances(card)).toEqual([0]);

  await shop.merchant.refundSession({ ...about(session), all: true });
  await shop.reaches(session, SessionStatus.FULLY_REFUNDED);
  expect(await shop.balances(card)).toEqual([4000]);
  expect(await booked(session)).toEqual(['hold 6000', 'capture 6000', 'refund 6000']);
});

it('gives the reason for a refusal, and the gift card back after a cancel', async () => {
  const card = await shop.sandbox.issue('adyen-gift', 4000);
  const session = await shop.pay({ giftCards: [card], psp: psp('sandbox_no_funds') });
  expect(pspLeg(session).failureReason).toBe('insufficient_funds');
  await shop.settled(shop.merchant.cancelSession(about(session)));
  expect(await shop.balances(card)).toEqual([4000]);
});

it('turns down a wrong PIN and an expired gift card', async () => {
  const card = await shop.sandbox.issue('adyen-gift', 10_000);
  const reasonFor = async (pin: string) => (await errorOf(shop.pay({ giftCards: [{ ...card, pin }] }))).reason;
  expect(await reasonFor(`${card.pin}0`)).toBe('GIFT_CARD_NOT_FOUND');
  await shop.sandbox.expire(card);
  expect(await reasonFor(card.pin)).toBe('GIFT_CARD_EXPIRED');
});

it('completes a redirect', async () => {
  const session = await shop.pay({ psp: psp('sandbox_redirect') });
  const { id: legId, actionUrl } = pspLeg(session);
  const back = await fetch(actionUrl, { method: 'POST', body: 'outcome=approve', redirect: 'manual' });
  const details = Object.fromEntries(new URL(back.headers.get('location') ?? '').searchParams);
  await shop.merchant.confirmAction({ ...about(session), legId, details });
  await completed(session);
  expect(await booked(session)).toEqual(['hold 10000', 'capture 10000']);
});

it('learns by webhook of an authorization whose every reply is an error', async () => {
  await shop.sandbox.fault('adyen', 'authorize', 'cached_error_applied');
  const session = await completed(await shop.pay({ psp: psp() }));
  expect(await booked(session)).toEqual(['hold 10000', 'capture 10000']);
});

it('cancels by its own reference when the webhook is lost too', async () => {
  await shop.sandbox.fault('adyen', 'authorize', 'cached_error_applied');
  await shop.sandbox.fault('adyen', 'webhook', 'drop');
  const session = await shop.pay({ psp: psp() });
  expect(pspLeg(session).failureReason).toBe('no_answer');
  expect(await booked(session)).toEqual(['hold 10000', 'release 10000']);
});

it('releases a hold on a cancel', async () => {
  const session = await shop.pay({ psp: psp(), captureMode: CaptureMode.MANUAL });
  await shop.settled(shop.merchant.cancelSession(about(session)));
  expect(await booked(session)).toEqual(['hold 10000', 'release 10000']);
});

it('doubts a refund that fails afterwards, since Adyen may retry it', async () => {
  const session = await completed(await shop.pay({ psp: psp() }));
  await shop.settled(shop.merchant.refundSession({ ...about(session), amount: eur(2500) }));
  await shop.sandbox.call('POST', 'refunds/finish', {
    provider: 'adyen',
    reference: paymentOf(session),
    status: 'failed',
  });
  await becomes(shop, session, { inDoubt: eur(2500), owedToBuyer: eur(0) });
  expect(await booked(session)).toEqual(['hold 10000', 'capture 10000', 'refund 2500', 'refund_failed 2500']);
});

it('tells of a chargeback, and of a capture that fails afterwards', async () => {
  const disputed = await completed(await shop.pay({ psp: psp() }));
  await shop.sandbox.call('POST', 'disputes', { provider: 'adyen', reference: paymentOf(disputed) });
  expect(await published(shop, disputed, 'disputed')).toBe(1);
  const failed = await shop.pay({ psp: psp('sandbox_capture_fails') });
  expect(await published(shop, failed, 'capture_reversed')).toBe(1);
});

it.for(['adyen', 'adyen-gift'])('matches the settlement details report of %s', async (provider) => {
  const office = backOffice(shop);
  const card = await shop.sandbox.issue('adyen-gift', 4000);
  await completed(await shop.pay({ giftCards: [card], psp: psp() }));
  await office.rebuildView({});
  const file = await office.settle(provider);
  const { days } = await office.importFile(provider, file);
  // A chargeback is compared with its leg, and not with an operation.
  const movements = file.match(/,(Settled|CaptureFailed|Refunded|RefundedReversed),/g);
  expect(days.reduce((total, { matched }) => total + matched, 0)).toBe(movements?.length);
  await office.run();
  expect((await office.cases()).filter(({ kind }) => kind !== CaseKind.CAPTURE_REVERSED)).toEqual([]);
});
