// What Drop-in sends, beside a gift card of 40.00, through Adyen's SDK. Each test reads only its own session's entries.
import { CaptureMode, NextAction, type Part, type Psp, type Session, SessionStatus } from '@legato/client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { about, errorOf, eur, type Harness, sessionOf, startHarness, until } from './harness.ts';
import { pspLeg } from './outcomes.ts';

let shop: Harness;

beforeAll(async () => {
  shop = await startHarness({ timing: { timeoutMs: 3000, landingMs: 100 } });
});
afterAll(() => shop.stop());

const address = { line1: 'Teststraat 1', city: 'Amsterdam', postalCode: '1011 AA', country: 'NL' };
const ORDER = {
  description: 'Two lamps',
  statementDescriptor: 'Café Lumière & Co, Amsterdam',
  lines: [
    { name: 'Lamp', quantity: 2, unitAmount: eur(5500), unitTax: eur(955), sku: 'L-1' },
    { name: 'Discount', quantity: 1, unitAmount: eur(-1000), unitTax: eur(-174) },
  ],
  buyer: {
    email: 'buyer@shop.invalid',
    name: 'Test Buyer',
    ip: '192.0.2.1',
    locale: 'nl-NL',
    billingAddress: address,
    shippingAddress: address,
  },
};
const BROWSER = {
  origin: 'https://shop.invalid',
  clientStateDataIndicator: true,
  riskData: { clientData: 'eyJ2ZXJzaW9uIjoiMSJ9' },
  browserInfo: {
    acceptHeader: '*/*',
    userAgent: 'Mozilla/5.0',
    language: 'nl-NL',
    colorDepth: 24,
    screenHeight: 800,
    screenWidth: 600,
    timeZoneOffset: -60,
    javaEnabled: false,
  },
};

const card = (number: string) => ({
  type: 'scheme',
  encryptedCardNumber: `test_${number}`,
  encryptedExpiryMonth: 'test_03',
  encryptedExpiryYear: 'test_2030',
  encryptedSecurityCode: 'test_737',
});
const VISA = card('4111111111111111');
const ENROLLED = card('4917610000000000');
const SEPA = { type: 'sepadirectdebit', iban: 'NL13 TEST 0123 4567 89', ownerName: 'Test Buyer' };

const dropIn = (paymentMethod: object, more?: Part<Psp>, data?: object) => ({
  provider: 'adyen',
  returnUrl: 'https://shop.invalid/return?order=1',
  paymentData: JSON.stringify({ paymentMethod, ...BROWSER, ...data }),
  ...more,
});

async function pay(psp: Part<Psp>, more?: object) {
  const giftCard = await shop.sandbox.issue('adyen-gift', 4000);
  const session = await shop.pay({ ...ORDER, giftCards: [giftCard], psp, ...more });
  return { session, balance: () => shop.sandbox.balance(giftCard) };
}

async function booked({ id }: Session): Promise<string[]> {
  const entries = (await shop.entries('adyen')).filter(({ metadata }) => metadata?.legato_session_id === id);
  return entries.map(({ kind, amount }) => `${kind} ${amount}`);
}

const completed = (session: Session) => shop.reaches(session, SessionStatus.COMPLETED);
const confirm = (session: Session, details: Record<string, string>) =>
  shop.settled(shop.merchant.confirmAction({ ...about(session), legId: pspLeg(session).id, details }));

async function answer(url: string, outcome: string): Promise<Record<string, string>> {
  const back = await fetch(url, { method: 'POST', body: `outcome=${outcome}`, redirect: 'manual' });
  return Object.fromEntries(new URL(back.headers.get('location') ?? '').searchParams);
}

type Buyer = (session: Session, outcome: 'approve' | 'fail') => Promise<unknown>;

const redirected: Buyer = async (session, outcome) => {
  const { actionUrl, actionForm } = pspLeg(session);
  const page = await fetch(actionUrl, actionForm && { method: 'POST', body: new URLSearchParams(actionForm.fields) });
  expect(await page.text()).toContain('60.00');
  return confirm(session, await answer(actionUrl, outcome));
};

const natively: Buyer = async (session, outcome) => {
  const { subtype, paymentData } = JSON.parse(pspLeg(session).clientAction);
  const next = await confirm(session, { 'threeds2.fingerprint': btoa('{"threeDSCompInd":"Y"}'), paymentData });
  const { subtype: nextSubtype, authorisationToken } = JSON.parse(pspLeg(next).clientAction);
  expect([subtype, nextSubtype]).toEqual(['fingerprint', 'challenge']);
  const transStatus = outcome === 'approve' ? 'Y' : 'N';
  return confirm(session, { threeDSResult: btoa(JSON.stringify({ transStatus, authorisationToken })) });
};

const scanning: Buyer = (session, outcome) => answer(JSON.parse(pspLeg(session).clientAction).qrCodeData, outcome);

const HELD = ['hold 6000', 'capture 6000'];
const TAKEN = ['debit 6000'];
const NATIVE = { nativeActions: true };

describe.for([
  { name: '3-D Secure by redirect', psp: dropIn(ENROLLED), buyer: redirected, paid: HELD },
  { name: 'native 3-D Secure', psp: dropIn(ENROLLED, NATIVE), buyer: natively, paid: HELD },
  { name: 'iDEAL', psp: dropIn({ type: 'ideal' }), buyer: redirected, paid: TAKEN },
  { name: 'Bancontact', psp: dropIn({ ...card('6703444444444449'), type: 'bcmc' }), buyer: redirected, paid: TAKEN },
  { name: 'the Bancontact app', psp: dropIn({ type: 'bcmc_mobile' }, NATIVE), buyer: scanning, paid: TAKEN },
  { name: 'Klarna', psp: dropIn({ type: 'klarna' }), buyer: redirected, paid: HELD },
])('$name', { concurrent: true }, ({ psp, buyer, paid }) => {
  it('completes, and is refunded in parts', async () => {
    const { session, balance } = await pay(psp);
    await buyer(session, 'approve');
    await completed(session);
    expect([await booked(session), await balance()]).toEqual([paid, 0]);

    const shares = [{ legId: pspLeg(session).id, amount: eur(1000) }];
    await shop.settled(shop.merchant.refundSession({ ...about(session), shares }));
    await shop.merchant.refundSession({ ...about(session), all: true });
    await shop.reaches(session, SessionStatus.FULLY_REFUNDED);
    expect([await booked(session), await balance()]).toEqual([[...paid, 'refund 1000', 'refund 5000'], 4000]);
  });

  it('is refused', async () => {
    const { session, balance } = await pay(psp);
    await buyer(session, 'fail');
    const refused = await shop.reaches(session, SessionStatus.COLLECTING);
    expect(pspLeg(refused).failureReason).toMatch(/authentication_failed|card_declined/);
    await shop.settled(shop.merchant.cancelSession(about(session)));
    expect([await booked(session), await balance()]).toEqual([[], 4000]);
  });
});

// Each waits for the landing time, so they all wait together.
it('lets a buyer leave any action for a card', async () => {
  const left = [
    dropIn(ENROLLED),
    dropIn(ENROLLED, NATIVE),
    dropIn({ type: 'ideal' }),
    dropIn({ ...card('6703444444444449'), type: 'bcmc' }),
    dropIn({ type: 'bcmc_mobile' }, NATIVE),
    dropIn({ type: 'klarna' }),
  ];
  const orders = left.flatMap((psp) =>
    [false, true].map(async (removes) => {
      const { session, balance } = await pay(psp);
      if (removes) await shop.merchant.removeLeg({ ...about(session), legId: pspLeg(session).id });
      const changed = await sessionOf(shop.merchant.setPspLeg({ ...about(session), psp: dropIn(VISA) }));
      expect(changed.status).toBe(SessionStatus.COLLECTING);
      await shop.merchant.submitSession(about(session));
      await completed(session);
      expect([await booked(session), await balance()]).toEqual([HELD, 0]);
    }),
  );
  await Promise.all(orders);
});

it.for([
  ['ideal', ['debit 6000', 'refund 6000']],
  ['klarna', ['hold 6000', 'release 6000']],
] as const)('gives back what is paid by %s in a tab that was left', async ([type, entries]) => {
  const { session } = await pay(dropIn({ type }));
  await shop.merchant.removeLeg({ ...about(session), legId: pspLeg(session).id });
  await answer(pspLeg(session).actionUrl, 'approve');
  await until('it has gone back', async () => (await booked(session)).length === 2);
  expect(await booked(session)).toEqual(entries);
});

describe('a SEPA debit', { concurrent: true }, () => {
  async function pending(ownerName: string) {
    const giftCard = await shop.sandbox.issue('adyen-gift', 4000);
    const session = await shop.create(ORDER);
    await shop.merchant.addGiftCard({ ...about(session), giftCard });
    await shop.merchant.setPspLeg({ ...about(session), psp: dropIn({ ...SEPA, ownerName }) });
    await shop.merchant.submitSession(about(session));
    const received = await until('Adyen has it', async () => {
      const now = await sessionOf(shop.merchant.getSession({ sessionId: session.id }));
      return pspLeg(now).providerReference !== '' && now;
    });
    expect([received.nextAction, await booked(session)]).toEqual([NextAction.WAIT, []]);
    return { session, balance: () => shop.sandbox.balance(giftCard) };
  }

  it('completes later, and is refunded', async () => {
    const { session, balance } = await pending('Test Buyer');
    await completed(session);
    await shop.merchant.refundSession({ ...about(session), all: true });
    await shop.reaches(session, SessionStatus.FULLY_REFUNDED);
    expect([await booked(session), await balance()]).toEqual([['debit 6000', 'refund 6000'], 4000]);
  });

  it('is refused later', async () => {
    const { session } = await pending('DECLINED');
    expect(pspLeg(await shop.reaches(session, SessionStatus.COLLECTING)).failureReason).toBe('card_declined');
    expect(await booked(session)).toEqual([]);
  });

  it('cannot be left while the bank collects it', async () => {
    const { session } = await pending('Test Buyer');
    await errorOf(shop.merchant.setPspLeg({ ...about(session), psp: dropIn(VISA) }));
    expect((await errorOf(shop.merchant.cancelSession(about(session)))).reason).toBe('ALREADY_COMMITTED');
    expect(await booked(await completed(session))).toEqual(TAKEN);
  });
});

it.for([VISA, { type: 'applepay', applePayToken: 'token' }, { type: 'googlepay', googlePayToken: 'token' }])(
  'lets no browser choose the amount, the account or the capture of $type',
  async (paymentMethod) => {
    const forged = {
      amount: { value: 1, currency: 'EUR' },
      merchantAccount: 'Other',
      captureDelayHours: 0,
      additionalData: { manualCapture: 'false' },
      riskData: { clientData: 'x', fraudOffset: -100 },
    };
    const { session } = await pay(dropIn(paymentMethod, {}, forged), { captureMode: CaptureMode.MANUAL });
    expect(await booked(session)).toEqual(['hold 6000']);
  },
);

it('captures a part of a Klarna payment', async () => {
  const { session } = await pay(dropIn({ type: 'klarna' }), { captureMode: CaptureMode.MANUAL });
  await redirected(session, 'approve');
  await shop.merchant.captureSession({ ...about(session), amount: eur(7000) });
  await completed(session);
  expect(await booked(session)).toEqual(['hold 6000', 'capture 3000', 'release 3000']);
});

it('saves a card, which then pays for its shopper alone', async () => {
  const customer = 'shopper-7';
  const first = await pay(dropIn(VISA, { customer, savePaymentMethod: true }));
  const { savedPaymentMethod: id } = pspLeg(first.session);
  for (const psp of [
    { provider: 'adyen', customer, paymentMethod: id },
    { provider: 'adyen', paymentMethod: `${customer}:${id}` },
    dropIn({ type: 'scheme', storedPaymentMethodId: id, encryptedSecurityCode: 'test_737' }, { customer }),
  ]) {
    expect(await booked(await completed((await pay(psp)).session))).toEqual(HELD);
  }
  const stolen = dropIn(
    { type: 'scheme', storedPaymentMethodId: id },
    { customer: 'other' },
    { shopperReference: customer },
  );
  expect(pspLeg((await pay(stolen)).session).failureReason).toBe('invalid_payment_method');
});

it.for([
  [{ ...VISA, holderName: 'NOT_ENOUGH_BALANCE' }, 'insufficient_funds'],
  [card('135410014004955'), 'invalid_payment_method'],
] as const)('says at once why a card cannot pay: %#', async ([paymentMethod, reason]) => {
  const { session } = await pay(dropIn(paymentMethod));
  expect([pspLeg(session).failureReason, await booked(session)]).toEqual([reason, []]);
});

it('offers the action again after details that are missing, wrong or of another payment', async () => {
  const [{ session }, other] = await Promise.all([pay(dropIn(ENROLLED)), pay(dropIn({ type: 'ideal' }))]);
  const theirs = await answer(pspLeg(other.session).actionUrl, 'approve');
  for (const details of [{}, { redirectResult: 'wrong' }, theirs] as Record<string, string>[]) {
    const again = await confirm(session, details);
    expect([again.nextAction, pspLeg(again).actionUrl]).toEqual([NextAction.REDIRECT, pspLeg(session).actionUrl]);
  }
  await redirected(session, 'approve');
  expect(await booked(await completed(session))).toEqual(HELD);
});

it('refuses a raw card number before the gift card is debited', async () => {
  const giftCard = await shop.sandbox.issue('adyen-gift', 4000);
  const psp = dropIn({ type: 'scheme', number: '4111111111111111', cvc: '737' });
  const error = await errorOf(shop.pay({ giftCards: [giftCard], psp }));
  expect([error.reason, await shop.balances(giftCard)]).toEqual(['INVALID_FIELD', [4000]]);
  expect(error.message).not.toContain('4111');
});
