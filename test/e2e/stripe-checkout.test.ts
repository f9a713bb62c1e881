// Every order is 100.00, of which a gift card pays 40.00. No poll falls due, so what Legato learns unasked came by webhook.
import { CaptureMode, LegStatus, type Part, type PayRequest, type Session, SessionStatus } from '@legato/client';
import { HOUR } from '@legato/machine';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';
import Stripe from 'stripe';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { backOffice } from './back-office.ts';
import { about, errorOf, eur, type Harness, newOrder, sessionOf, startHarness, until, VISA } from './harness.ts';

type Psp = NonNullable<Part<PayRequest>['psp']>;

const ORDER = {
  description: 'Two lamps',
  statementDescriptor: 'Lampes "Éclair" 2 pièces et plus',
  lines: [
    { name: 'Lamp', quantity: 2, unitAmount: eur(5500), unitTax: eur(955), sku: 'LAMP-1' },
    { name: 'Voucher', quantity: 1, unitAmount: eur(-1000) },
  ],
  buyer: {
    email: 'buyer@shop.example',
    name: 'Test Buyer',
    shippingAddress: { line1: 'Teststraat 1', city: 'Amsterdam', postalCode: '1011 AA', country: 'NL' },
  },
};
const HELD_AND_CAPTURED = ['hold 6000', 'capture 6000'];

let shop: Harness;
let stripe: Stripe;
beforeAll(async () => {
  shop = await startHarness({ timing: { pollMs: HOUR, slowPollMs: HOUR, maxDelayMs: HOUR } });
  const { hostname: host, port } = new URL(shop.stack.endpoints.sandbox);
  stripe = new Stripe(SANDBOX_CREDENTIALS.stripe.secretKey, { host, port, protocol: 'http', telemetry: false });
});
afterAll(() => shop.stop());

const legOf = ({ legs }: Session) => legs.findLast(({ provider }) => provider === 'stripe')!;
const intentOf = (session: Session) => stripe.paymentIntents.retrieve(legOf(session).providerReference);
const booked = async (session: Session) =>
  (await shop.entries('stripe'))
    .filter(({ payment }) => payment === legOf(session).providerReference)
    .map(({ kind, amount }) => `${kind} ${amount}`);
const pspOf = (psp: Psp) => ({ provider: 'stripe', returnUrl: 'https://shop.example/return', ...psp });
const sandboxToken = (name: string, more?: Psp) => ({ paymentMethod: `ctoken_sandbox_${name}`, ...more });
const legWhen = (session: Session, status: LegStatus) =>
  until(`the leg is ${status}`, async () => {
    const { legs } = await sessionOf(shop.merchant.getSession({ sessionId: session.id }));
    return legs.find((leg) => leg.id === legOf(session).id && leg.status === status);
  });

async function pay(psp: Psp, more?: Part<PayRequest>) {
  const card = await shop.giftCard(4000);
  const { id } = await sessionOf(
    shop.merchant.pay({ ...newOrder(), ...ORDER, giftCards: [card], psp: pspOf(psp), ...more }),
  );
  // A direct debit keeps Legato waiting on Stripe for days.
  const session = await until('Stripe has answered', async () => {
    const { session: now } = await shop.merchant.awaitSession({ sessionId: id, timeout: { seconds: 0n, nanos: 2e8 } });
    const leg = legOf(now!);
    return (
      (leg.status !== LegStatus.PENDING || leg.operations.some(({ status }) => status.endsWith('_PENDING'))) && now
    );
  });
  return { card, session };
}

/** Plays the buyer at Stripe's page or in Stripe.js, or the bank that is asked for a debit. */
async function act(session: Session, outcome: 'approve' | 'fail') {
  const { actionUrl, clientAction, providerReference: reference } = legOf(session);
  if (!actionUrl && !clientAction) {
    const status = outcome === 'approve' ? 'succeeded' : 'failed';
    return shop.sandbox.call('POST', 'payments/finish', { provider: 'stripe', reference, status });
  }
  const intent = clientAction && JSON.parse(clientAction).clientSecret.split('_secret_')[0];
  const url = actionUrl || `${shop.stack.endpoints.sandbox}/challenge/stripe/${intent}`;
  return fetch(url, { method: 'POST', body: `outcome=${outcome}`, redirect: 'manual' });
}

async function expectPaidAndRefundable({ card, session }: Awaited<ReturnType<typeof pay>>, entries: string[]) {
  await shop.reaches(session, SessionStatus.COMPLETED);
  expect([await booked(session), await shop.balances(card)]).toEqual([entries, [0]]);
  await shop.settled(shop.merchant.refundSession({ ...about(session), all: true }));
  expect([await booked(session), await shop.balances(card)]).toEqual([[...entries, 'refund 6000'], [4000]]);
}

async function expectRefused({ card, session }: Awaited<ReturnType<typeof pay>>, reason: string) {
  expect((await legWhen(session, LegStatus.HOLD_FAILED)).failureReason).toBe(reason);
  await shop.settled(shop.merchant.cancelSession(about(session)));
  expect([await booked(session), await shop.balances(card)]).toEqual([[], [4000]]);
}

describe.for(['ok', 'apple_pay', 'link'])('ctoken_sandbox_%s', (name) => {
  it('completes, and is refunded', async () => {
    await expectPaidAndRefundable(await pay(sandboxToken(name)), HELD_AND_CAPTURED);
  });

  it('is refused', async () => {
    await shop.sandbox.fault('stripe', 'authorize', 'refuse');
    await expectRefused(await pay(sandboxToken(name)), 'card_declined');
  });
});

const WITH_ACTION: [string, Psp, string[], string][] = [
  ['3-D Secure by redirect', sandboxToken('3ds'), HELD_AND_CAPTURED, 'authentication_failed'],
  ['native 3-D Secure', sandboxToken('3ds', { nativeActions: true }), HELD_AND_CAPTURED, 'authentication_failed'],
  ['Klarna', sandboxToken('klarna'), HELD_AND_CAPTURED, 'card_declined'],
  ['iDEAL', sandboxToken('ideal'), ['debit 6000'], 'card_declined'],
  ['Bancontact', sandboxToken('bancontact', { nativeActions: true }), ['debit 6000'], 'card_declined'],
];

describe.for<(typeof WITH_ACTION)[number]>([
  ...WITH_ACTION,
  ['SEPA debit', sandboxToken('sepa_debit'), ['debit 6000'], 'insufficient_funds'],
])('%s', ([, psp, entries, reason]) => {
  it('completes, and is refunded', async () => {
    const payment = await pay(psp);
    expect(await booked(payment.session)).toEqual([]);
    expect(legOf(payment.session).clientAction !== '').toBe(psp.nativeActions === true);
    await act(payment.session, 'approve');
    await expectPaidAndRefundable(payment, entries);
  });

  it('is refused', async () => {
    const payment = await pay(psp);
    await act(payment.session, 'fail');
    await expectRefused(payment, reason);
  });
});

describe.for(WITH_ACTION)('%s is abandoned', ([, psp]) => {
  it('for a card', async () => {
    const { card, session } = await pay(psp);
    await shop.merchant.setPspLeg({ ...about(session), psp: VISA });
    await shop.merchant.submitSession(about(session));
    const paid = await shop.reaches(session, SessionStatus.COMPLETED);
    expect((await intentOf(session)).status).toBe('canceled');
    expect([await booked(session), await booked(paid), await shop.balances(card)]).toEqual([
      [],
      HELD_AND_CAPTURED,
      [0],
    ]);
  });

  it('for nothing yet', async () => {
    const { card, session } = await pay(psp);
    const left = await shop.settled(shop.merchant.removeLeg({ ...about(session), legId: legOf(session).id }));
    expect(left).toMatchObject({ status: SessionStatus.COLLECTING, remaining: eur(6000) });
    await until('the intent is cancelled', async () => (await intentOf(session)).status === 'canceled');
    expect([await booked(session), await shop.balances(card)]).toEqual([[], [0]]);
  });
});

it('lets nobody abandon a SEPA debit that has gone to the bank', async () => {
  const payment = await pay(sandboxToken('sepa_debit'));
  const { session } = payment;
  await errorOf(shop.merchant.cancelSession(about(session)));
  await errorOf(shop.merchant.setPspLeg({ ...about(session), psp: VISA }));
  await errorOf(shop.merchant.removeLeg({ ...about(session), legId: legOf(session).id }));
  await act(session, 'approve');
  await expectPaidAndRefundable(payment, ['debit 6000']);
});

it('gives back an iDEAL payment that the buyer finishes just after abandoning it', async () => {
  const { session } = await pay(sandboxToken('ideal'));
  await shop.sandbox.fault('stripe', 'release', 'stall');
  await shop.merchant.removeLeg({ ...about(session), legId: legOf(session).id });
  await act(session, 'approve');
  await shop.sandbox.resume('stripe');
  await until('it is refunded', async () => (await booked(session)).length === 2);
  expect(await booked(session)).toEqual(['debit 6000', 'refund 6000']);
});

it('captures part of a Klarna hold, whose lines add up to all of it', async () => {
  const { session } = await pay(sandboxToken('klarna'), { captureMode: CaptureMode.MANUAL });
  await act(session, 'approve');
  await legWhen(session, LegStatus.HELD);
  await shop.settled(shop.merchant.captureSession({ ...about(session), amount: eur(7000) }));
  expect(await booked(session)).toEqual(['hold 6000', 'capture 3000', 'release 3000']);
});

it('tells Stripe about the order, however many lines it has', async () => {
  const lines = Array.from({ length: 1000 }, () => ({ name: 'é'.repeat(50), quantity: 1, unitAmount: eur(10) }));
  const { session } = await pay(sandboxToken('ok'), { lines });
  expect(await intentOf(await shop.reaches(session, SessionStatus.COMPLETED))).toMatchObject({
    description: 'Two lamps',
    statement_descriptor_suffix: 'Lampes Eclair 2 pieces',
    shipping: { name: 'Test Buyer', address: { line1: 'Teststraat 1', postal_code: '1011 AA' } },
    metadata: { legato_order_reference: session.orderReference, legato_buyer_email: 'buyer@shop.example' },
  });
});

it('saves a card, which then pays for its customer and for no other', async () => {
  const { id: customer } = await stripe.customers.create();
  const first = await pay(sandboxToken('3ds', { customer, savePaymentMethod: true }));
  await act(first.session, 'approve');
  const paymentMethod = (await legWhen(first.session, LegStatus.CAPTURED)).savedPaymentMethod;

  const second = await pay({ paymentMethod, customer });
  await act(second.session, 'approve');
  await expectPaidAndRefundable(second, HELD_AND_CAPTURED);
  const error = await errorOf(pay({ paymentMethod, customer: 'cus_sandbox' }));
  expect(error.violations).toMatchObject([{ field: 'psp.customer' }]);
});

it('takes what Stripe.js gave once, and replays that request', async () => {
  const confirmationToken = await stripe.testHelpers.confirmationTokens.create({ payment_method: 'pm_card_visa' });
  const request = { ...newOrder(), psp: pspOf({ paymentData: JSON.stringify({ confirmationToken }) }) };
  const session = await shop.reaches(await sessionOf(shop.merchant.pay(request)), SessionStatus.COMPLETED);
  expect((await sessionOf(shop.merchant.pay(request))).id).toBe(session.id);
  expect((await errorOf(pay(request.psp))).violations).toMatchObject([{ field: 'psp.payment_data' }]);
});

it('names the payment method when it is used a second time', async () => {
  const { id: paymentMethod } = await stripe.paymentMethods.create({ type: 'card', card: { token: 'tok_visa' } });
  await shop.reaches((await pay({ paymentMethod })).session, SessionStatus.COMPLETED);
  await expectRefused(await pay({ paymentMethod }), 'invalid_payment_method');
});

it.for(['pm_card_threeDSecure2Required', 'ctoken_sandbox_3ds'])(
  'fails %s at once when the buyer has no way to act',
  async (paymentMethod) => {
    await expectRefused(await pay({ paymentMethod, returnUrl: '' }), 'action_unavailable');
  },
);

it.for<[string, Psp]>([
  ['psp.payment_data', { paymentData: '{"paymentMethod":{"type":"scheme","encryptedCardNumber":"test_4111"}}' }],
  ['psp.payment_method', { paymentMethod: 'ctoken_of_another_account' }],
  ['psp.payment_method', { paymentMethod: 'tok_visa' }],
])('refuses a wrong %s before any debit', async ([field, psp]) => {
  const card = await shop.giftCard(4000);
  const debits = (await shop.entries('square')).length;
  const error = await errorOf(shop.pay({ giftCards: [card], psp: pspOf(psp) }));
  expect(error).toMatchObject({ reason: 'INVALID_FIELD', violations: [{ field }] });
  expect(await shop.entries('square')).toHaveLength(debits);
});

it('agrees with the listing and the settlement report on all of these', async () => {
  const office = backOffice(shop);
  await office.rebuildView({});
  const moved = (await shop.entries('stripe')).filter(({ kind }) => kind !== 'hold' && kind !== 'release');
  const imported = await office.importFile('stripe', await office.settle('stripe'));
  expect(imported).toMatchObject({ created: moved.length + 1, findings: [] });
  await office.run();
  expect(await office.cases()).toEqual([]);
});
