// Ways in which payment systems are known to lose or double money. Faults strike a whole provider, so tests take turns.
import { CaptureMode, fromMs, LegStatus, OperationStatus, SessionStatus, toMs } from '@legato/client';
import { HOUR, MINUTE, SECOND } from '@legato/machine';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import {
  about,
  CHALLENGED,
  DECLINED,
  errorOf,
  eur,
  type Harness,
  newOrder,
  sessionOf,
  startHarness,
  until,
  VISA,
} from './harness.ts';
import { adminOf, atStripe, becomes, books, movements, paymentOf, pspLeg, published, refund } from './outcomes.ts';
import { gate, openReplicas, type Replicas } from './replicas.ts';
import { altered, openStripeSide, send, type StripeSide } from './stripe-side.ts';

let shop: Harness;
let stripe: StripeSide;

beforeAll(async () => {
  // No slow poll falls due, so Legato learns only what a test lets it.
  shop = await startHarness({ webhooks: false, timing: { slowPollMs: HOUR, timeoutMs: 2000, actionMs: 1500 } });
  stripe = await openStripeSide(shop);
});
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(async () => {
  await shop.stop();
  stripe.close();
});

const kinds = async (provider: string, payment: string | undefined) =>
  (await movements(shop, provider, payment)).map(({ kind, amount }) => `${kind} ${amount}`);

describe('a payment', () => {
  it('takes no second card while the first authorization is unknown', async () => {
    await shop.sandbox.fault('stripe', 'authorize', 'lose_reply');
    await shop.sandbox.fault('stripe', 'look_up', 'delay', { delayMs: 2000 });
    const order = { ...newOrder(), amount: eur(6000), psp: VISA };
    const session = await sessionOf(shop.merchant.pay(order));
    await becomes(shop, session, { legs: [{ operations: [{}, { status: OperationStatus.UNKNOWN }] }] });

    const psp = { ...VISA, paymentMethod: 'sandbox_ok' };
    expect((await errorOf(shop.merchant.setPspLeg({ ...about(session), psp }))).reason).toBe('WRONG_STATE');
    expect((await errorOf(shop.pay({ orderReference: order.orderReference, psp }))).reason).toBe('ORDER_HAS_SESSION');

    const paid = await shop.reaches(session, SessionStatus.COMPLETED);
    expect(await kinds('stripe', paymentOf(paid))).toEqual(['hold 6000', 'capture 6000']);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000 }));
  });

  it('completes once when the reply, the webhook and a poll all tell of its capture', async () => {
    const session = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    const payment = paymentOf(session);
    const authorized = await stripe.event('payment_intent.amount_capturable_updated', payment);
    await shop.merchant.captureSession(about(session));
    const captured = await stripe.event('payment_intent.succeeded', payment);
    // An event that disagrees about the amount makes the leg poll.
    const events = [captured, altered(captured, {}), altered(authorized, { amount: 1 })];
    await Promise.all(events.map(stripe.deliver));

    await refund(shop, await shop.reaches(session, SessionStatus.COMPLETED), 100);
    expect(await kinds('stripe', payment)).toEqual(['hold 10000', 'capture 10000', 'refund 100']);
    expect(await published(shop, session, 'completed')).toBe(1);
  });

  it('stays expired when its refused card is authorized after all, and voids that hold', async () => {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: DECLINED, ttl: fromMs(SECOND) });
    const payment = paymentOf(await shop.reaches(session, SessionStatus.EXPIRED));

    await stripe.post(`payment_intents/${payment}/confirm`, { payment_method: VISA.paymentMethod });
    expect(await shop.pspBooks(session)).toEqual(books({ held: 6000 }));
    await stripe.deliver(await stripe.event('payment_intent.amount_capturable_updated', payment));

    expect(await published(shop, session, 'late_money_returned')).toBe(1);
    expect(await shop.settled({ session })).toMatchObject({ status: SessionStatus.EXPIRED, owedToBuyer: eur(0) });
    expect(await kinds('stripe', payment)).toEqual(['hold 6000', 'release 6000']);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('counts a hold that has lapsed as released when it is cancelled', async () => {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: VISA, captureMode: CaptureMode.MANUAL });
    await atStripe(shop, 'expire-hold', paymentOf(session));

    const cancelled = await shop.settled(shop.merchant.cancelSession(about(session)));
    expect(cancelled).toMatchObject({ status: SessionStatus.FAILED, owedToBuyer: eur(0) });
    expect(pspLeg(cancelled).status).toBe(LegStatus.RELEASED);
    expect(await shop.pspBooks(session)).toEqual(books());
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it("stays completed when an earlier card's failure is delivered again", async () => {
    const session = await shop.pay({ psp: DECLINED });
    const failure = await stripe.event('payment_intent.payment_failed', paymentOf(session));
    await stripe.deliver(failure);
    await shop.merchant.setPspLeg({ ...about(session), psp: VISA });
    await shop.settled(shop.merchant.submitSession(about(session)));

    await stripe.deliver(failure);
    await stripe.deliver(altered(failure, {}));

    expect((await shop.settled({ session })).status).toBe(SessionStatus.COMPLETED);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000 }));
    expect(await published(shop, session, 'reopened')).toBe(1);
  });

  it('changes no total when a second event reports its capture for more, and shows that event', async () => {
    const session = await shop.pay({ amount: eur(6000), psp: VISA });
    const captured = await stripe.event('payment_intent.succeeded', paymentOf(session));
    const more = { amount: 6500, amount_received: 6500 };
    await stripe.deliver(captured);
    await stripe.deliver(altered(captured, more, captured.id));
    await stripe.deliver(altered(captured, more));

    const { letters } = await adminOf(shop).listDeadLetters({});
    expect(letters.map(({ body }) => JSON.parse(body).data.object)).toMatchObject([
      { id: paymentOf(session), ...more },
    ]);
    const refunded = await shop.settled(shop.merchant.refundSession({ ...about(session), all: true }));
    expect(refunded).toMatchObject({ captured: eur(6000), refunded: eur(6000), owedToBuyer: eur(0) });
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000, refunded: 6000 }));
  });

  it("credits a keyless issuer once when a cancel, the PSP's cancel event and expiry come together", async () => {
    const card = await shop.sandbox.issue('titreo', 4000);
    const session = await shop.pay({ giftCards: [card], psp: DECLINED, ttl: fromMs(SECOND) });
    await stripe.post(`payment_intents/${paymentOf(session)}/cancel`);
    const cancelled = await stripe.event('payment_intent.canceled', paymentOf(session));
    await shop.sandbox.fault('titreo', 'credit', 'delay', { delayMs: 300 });

    await until('it is about to expire', () => !session.expiresAt || Date.now() >= toMs(session.expiresAt) - 25);
    const [status] = await Promise.all([
      send(stripe.webhookUrl, cancelled),
      Promise.allSettled([shop.merchant.cancelSession(about(session)), shop.merchant.cancelSession(about(session))]),
    ]);

    expect(status).toBe(200);
    await becomes(shop, session, { legs: [{ status: LegStatus.CANCELED }, {}], owedToBuyer: eur(0) });
    expect(await kinds('titreo', session.legs[0]?.providerReference)).toEqual(['debit 4000', 'refund 4000']);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('restores each gift card when the buyer walks away at 3-D Secure', async () => {
    const giftCards = [await shop.giftCard(2550), await shop.sandbox.issue('titreo', 1450)];
    const session = await shop.pay({ giftCards, psp: CHALLENGED, ttl: fromMs(SECOND) });

    const expired = await shop.settled({ session: await shop.reaches(session, SessionStatus.EXPIRED) });
    expect(pspLeg(expired).failureReason).toBe('action_expired');
    expect(await kinds('square', expired.legs[0]?.providerReference)).toEqual(['debit 2550', 'refund 2550']);
    expect(await kinds('titreo', expired.legs[1]?.providerReference)).toEqual(['debit 1450', 'refund 1450']);
    expect(await shop.balances(...giftCards)).toEqual([2550, 1450]);
    expect(await shop.pspBooks(session)).toEqual(books());
  });

  it.for([
    { currency: 'KWD', total: 18_600, gift: 5000, fromGift: 5000 },
    { currency: 'KWD', total: 18_605, gift: 5000, fromGift: 4995 },
    { currency: 'UGX', total: 75_001, gift: 5000, fromGift: 5000 },
  ])('takes exactly $total minor units of $currency', async ({ currency, total, gift, fromGift }) => {
    const card = await shop.sandbox.issue('square', gift, currency);
    const session = await shop.pay({ amount: { minorUnits: BigInt(total), currency }, giftCards: [card], psp: VISA });

    expect(await shop.balances(card)).toEqual([gift - fromGift]);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: total - fromGift }));
  });

  it('is refused before any debit where the PSP cannot express its amount', async () => {
    const card = await shop.sandbox.issue('square', 3, 'KWD');
    const amount = { minorUnits: 18_605n, currency: 'KWD' };

    expect((await errorOf(shop.pay({ amount, giftCards: [card], psp: VISA }))).reason).toBe('AMOUNT_NOT_PAYABLE');
    expect(await shop.balances(card)).toEqual([3]);
  });
});

describe('a refund', () => {
  it("is made once, and keeps the provider's id, when its reply is lost and its webhook follows", async () => {
    const session = await shop.pay({ psp: VISA });
    await shop.sandbox.fault('stripe', 'refund', 'lose_reply');
    await shop.sandbox.fault('stripe', 'look_up', 'delay', { delayMs: 1000 });
    await shop.merchant.refundSession({ ...about(session), amount: eur(2000) });
    const created = await stripe.event('refund.created', paymentOf(session));
    await stripe.deliver(created);

    const refunded = await becomes(shop, session, { refunded: eur(2000), refunds: [{ external: false }] });
    expect(pspLeg(refunded).operations.at(-1)?.providerReference).toBe(created.data.object.id);
    expect(await kinds('stripe', paymentOf(session))).toEqual(['hold 10000', 'capture 10000', 'refund 2000']);
    expect(await published(shop, session, 'refund_succeeded')).toBe(1);
  });

  it('counts once when its success is replayed, and is owed when it then fails', async () => {
    const session = await shop.pay({ psp: VISA });
    const first = pspLeg(await refund(shop, session, 1000)).operations.at(-1)?.providerReference ?? '';
    expect((await refund(shop, session, 1500)).refunded).toEqual(eur(2500));

    const succeeded = await stripe.event('refund.created', first);
    await stripe.deliver(succeeded);
    expect((await shop.settled({ session })).refunded).toEqual(eur(2500));

    await atStripe(shop, 'refunds/finish', first, { status: 'failed' });
    await stripe.deliver(await stripe.event('refund.failed', first));
    await stripe.deliver(altered(succeeded, {}));

    expect(await published(shop, session, 'refund_failed')).toBe(1);
    expect(await shop.settled({ session })).toMatchObject({ refunded: eur(1500), owedToBuyer: eur(1000) });
    expect(await published(shop, session, 'refund_succeeded')).toBe(2);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 1500 }));
  });

  it.for([
    { type: 'charge.refunded', claim: { amount_refunded: 10_000 } },
    { type: 'refund.created', claim: { id: 're_unheard_of', amount: 10_000, metadata: {} } },
  ])('of 30 is not added to the 100 that $type reports: the provider is asked', async ({ type, claim }) => {
    const session = await shop.pay({ psp: VISA });
    await refund(shop, session, 3000);
    const event = await stripe.event(type, paymentOf(session));
    // Only a look-up can find this one.
    await atStripe(shop, 'refunds', paymentOf(session), { amount: 500 });
    await stripe.deliver(altered(event, claim));

    await becomes(shop, session, { refunded: eur(3500), refundable: eur(6500) });
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 3500 }));
  });

  it('cannot take what a chargeback has taken, and says so', async () => {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: VISA });
    await stripe.deliver(
      await stripe.event('charge.dispute.created', await atStripe(shop, 'disputes', paymentOf(session))),
    );
    expect(await published(shop, session, 'disputed')).toBe(1);

    expect(await errorOf(refund(shop, session, 10_000))).toMatchObject({
      reason: 'REFUND_TOO_LARGE',
      message: expect.stringContaining('disputed'),
      metadata: { refundable: '4000' },
    });
    await refund(shop, session, 4000);
    expect(await shop.balances(card)).toEqual([4000]);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000 }));
  });
});

describe('replicas', () => {
  let replicas: Replicas;
  beforeEach(() => void (replicas = openReplicas(shop)));
  afterEach(() => replicas.stop());

  const captured = () => replicas.leg('is captured', ({ status }) => status === 'CAPTURED');
  const atRest = () => replicas.leg('is at rest', (leg) => !leg.call && !leg.lookUp);

  it('undo nothing when the slower of two fails to capture', async () => {
    const thaw = gate();
    const slow = replicas.start({
      async call(name, make) {
        if (name !== 'capture') return make();
        await thaw.opened;
        return { result: 'refused', reason: 'provider_refused' };
      },
    });
    await slow.pay();
    await replicas.leg('is being captured', ({ operations }) => operations.at(-1)?.kind === 'CAPTURE');
    const stopped = slow.runtime.stop();
    replicas.start();
    replicas.skip(MINUTE);
    await captured();

    thaw.open();
    await stopped;

    const leg = await atRest();
    expect(leg.transitions.map(({ status }) => status)).toEqual(['HELD', 'CAPTURED']);
    expect(await kinds('stripe', leg.reference)).toEqual(['hold 6000', 'capture 6000']);
  });

  it.for(['before', 'after'])('take over a webhook from one that died %s applying it', async (when) => {
    const died = gate();
    const doomed = replicas.start({
      async delivery(deliver) {
        if (when === 'after') await deliver();
        died.open();
        return new Promise(() => undefined);
      },
    });
    await doomed.pay();
    const { reference = '' } = await captured();
    await doomed.receive(
      await stripe.event('refund.created', await atStripe(shop, 'refunds', reference, { amount: 2000 })),
    );
    await died.opened;
    void doomed.inbox.runtime.stop();
    await doomed.runtime.stop();

    replicas.skip(5 * SECOND);
    replicas.start();
    await until('the letter is done', () => replicas.letters()[0]?.status === 'DONE');

    expect(replicas.letters()).toMatchObject([{ attempts: 2 }]);
    expect((await atRest()).transitions.filter(({ kind }) => kind === 'REFUND_SUCCEEDED')).toHaveLength(1);
    expect(await shop.pspBooks(replicas)).toEqual(books({ captured: 6000, refunded: 2000 }));
  });

  it('apply a webhook that beats its reply, and let the reply move nothing back', async () => {
    const reply = gate();
    const caller = replicas.start({
      async call(name, make) {
        const answer = await make();
        if (name === 'authorize') await reply.opened;
        return answer;
      },
    });
    await caller.pay();
    const { reference = '' } = await replicas.leg('is prepared', (leg) => leg.reference !== undefined);
    await replicas.start().receive(await stripe.event('payment_intent.amount_capturable_updated', reference));
    await captured();

    reply.open();
    await caller.runtime.stop();

    expect((await atRest()).transitions).toMatchObject([{ status: 'HELD', origin: 'WEBHOOK' }, { status: 'CAPTURED' }]);
    expect(await kinds('stripe', reference)).toEqual(['hold 6000', 'capture 6000']);
  });
});
