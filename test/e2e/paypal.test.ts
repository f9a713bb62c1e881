// No poll falls due, so whatever Legato learns unasked came by a verified webhook.
import { CaptureMode, NextAction, type Session, SessionStatus } from '@legato/client';
import { HOUR } from '@legato/machine';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { backOffice } from './back-office.ts';
import { about, errorOf, eur, type Harness, startHarness, until } from './harness.ts';
import { becomes, pspLeg, refund } from './outcomes.ts';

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

describe("a gift card and PayPal's buttons", () => {
  const BUTTONS = { provider: 'paypal', paymentMethod: 'paypal', nativeActions: true };
  const shippingAddress = { line1: 'Teststraat 1', city: 'Amsterdam', postalCode: '1011 AA', country: 'NL' };
  const ORDER = {
    lines: [{ name: 'Mug', quantity: 2, unitAmount: eur(5000), unitTax: eur(868) }],
    buyer: { name: 'Test Buyer', shippingAddress },
  };

  async function click() {
    const card = await shop.giftCard(4000);
    return { card, session: await shop.pay({ ...ORDER, giftCards: [card], psp: BUTTONS }) };
  }
  /** The sandbox's page stands in for the window that the buttons open. */
  function inWindow(session: Session, outcome: string) {
    const { orderId } = JSON.parse(pspLeg(session).clientAction);
    const page = `${shop.stack.endpoints.sandbox}/challenge/paypal/${orderId}`;
    return fetch(page, { method: 'POST', body: `outcome=${outcome}` });
  }
  const confirm = (session: Session, details = {}) =>
    shop.settled(shop.merchant.confirmAction({ ...about(session), legId: pspLeg(session).id, details }));
  const submit = (session: Session) => shop.settled(shop.merchant.submitSession(about(session)));

  it('complete on ConfirmAction alone, and are refunded', async () => {
    const { card, session } = await click();
    expect(pspLeg(session)).toMatchObject({ requiresAction: true, actionUrl: '' });
    await shop.sandbox.fault('paypal', 'webhook', 'drop');
    await inWindow(session, 'approve');
    expect((await confirm(session)).status).toBe(SessionStatus.COMPLETED);
    expect(await shop.balances(card)).toEqual([0]);

    expect((await refund(shop, session, 10_000)).status).toBe(SessionStatus.FULLY_REFUNDED);
    expect(await booked(session)).toEqual(['hold 6000', 'capture 6000', 'refund 6000']);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('keep the gift card when PayPal declines, and give it back on a cancel', async () => {
    const { card, session } = await click();
    await inWindow(session, 'fail');
    const declined = await shop.reaches(session, SessionStatus.COLLECTING);
    expect(pspLeg(declined).failureReason).toBe('card_declined');
    expect(await shop.balances(card)).toEqual([0]);
    await shop.settled(shop.merchant.cancelSession(about(session)));
    expect([await booked(session), await shop.balances(card)]).toEqual([[], [4000]]);
  });

  it('offer the approval again until the buyer closes the window', async () => {
    const { session } = await click();
    expect(pspLeg(await confirm(session)).clientAction).toBe(pspLeg(session).clientAction);
    const closed = await confirm(session, { paypal_canceled: 'true' });
    expect([closed.nextAction, pspLeg(closed).failureReason]).toEqual([NextAction.ADD_TENDER, 'authentication_failed']);
    expect(await booked(session)).toEqual([]);
  });

  it.for(['SetPspLeg', 'RemoveLeg'])('take nothing from a window that was left through %s', async (call) => {
    const { card, session } = await click();
    if (call === 'RemoveLeg') {
      await shop.settled(shop.merchant.removeLeg({ ...about(session), legId: pspLeg(session).id }));
      await becomes(shop, session, { status: SessionStatus.COLLECTING, remaining: eur(6000) });
    }
    await shop.settled(shop.merchant.setPspLeg({ ...about(session), psp: BUTTONS }));
    const second = await submit(session);
    expect((await inWindow(session, 'approve')).status).toBe(200);
    await inWindow(second, 'approve');
    await shop.reaches(session, SessionStatus.COMPLETED);
    expect([await booked(session), await booked(second)]).toEqual([[], ['hold 6000', 'capture 6000']]);
    expect(await shop.balances(card)).toEqual([0]);
  });

  it.for([
    { psp: { provider: 'paypal', paymentData: '{"paymentMethod":{"type":"ideal"}}' } },
    { psp: { provider: 'paypal', paymentMethod: 'pm_card_visa' } },
    { psp: { ...BUTTONS, nativeActions: false } },
    { psp: BUTTONS, buyer: { shippingAddress: { ...shippingAddress, postalCode: '' } } },
  ])('debit nothing for what PayPal cannot take (%#)', async (request) => {
    const card = await shop.giftCard(4000);
    expect((await errorOf(shop.pay({ ...request, giftCards: [card] }))).reason).toBe('INVALID_FIELD');
    expect(await shop.balances(card)).toEqual([4000]);
  });
});

it('charges a saved wallet, and leaves out an address that PayPal would refuse', async () => {
  const buyer = { shippingAddress: { line1: 'Teststraat 1', city: 'Amsterdam', country: 'NL' } };
  const session = await shop.pay({ giftCards: [await shop.giftCard(4000)], psp: VAULTED, buyer });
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

it('sees each of several captures made in the dashboard, and gives each back', async () => {
  const session = await shop.pay({ psp: VAULTED, captureMode: CaptureMode.MANUAL });
  const capture = (amount: number) =>
    shop.sandbox.call('POST', 'captures', { provider: 'paypal', reference: orderOf(session), amount });
  await shop.sandbox.fault('paypal', 'webhook', 'drop');
  await capture(1000);
  await capture(2500);

  await until(
    'both are refunded',
    async () => (await booked(session)).filter((entry) => entry.startsWith('refund')).length === 2,
  );
  expect((await booked(session)).toSorted()).toEqual([
    'capture 1000',
    'capture 2500',
    'hold 10000',
    'refund 1000',
    'refund 2500',
    'release 6500',
  ]);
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
