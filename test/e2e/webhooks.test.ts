import { choosePorts, loopback } from '@legato/cli/local/ports';
import { CaptureMode, LegStatus, OperationStatus, Origin, Party, RefundStatus, SessionStatus } from '@legato/client';
import { LetterStatus } from '@legato/contracts/admin/admin_service';
import { createWebhooks } from '@legato/leg-psp/providers/stripe/webhooks';
import { serveWebhooks, type WebhookServerOptions } from '@legato/operations/service/webhook-server';
import { createLog } from '@legato/platform/log';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  about,
  CHALLENGED,
  DECLINED,
  errorOf,
  eur,
  type Harness,
  sessionOf,
  startHarness,
  until,
  VISA,
} from './harness.ts';
import { adminOf, atStripe, becomes, books, movements, paymentOf, pspLeg, published, refund } from './outcomes.ts';
import {
  altered,
  letterIdOf,
  openStripeSide,
  send,
  signature,
  type StripeEvent,
  type StripeSide,
} from './stripe-side.ts';

let shop: Harness;

beforeAll(async () => {
  const timing = { timeoutMs: 1500, attempts: 4, patientAttempts: 4, actionMs: 8000, slowPollMs: 200, landingMs: 100 };
  shop = await startHarness({ webhooks: false, timing });
});
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

describe('with every webhook lost', () => {
  const answer = (url: string, outcome: string) =>
    fetch(url, { method: 'POST', body: new URLSearchParams({ outcome }), redirect: 'manual' });

  it('a refused card reopens the session', async () => {
    const session = await shop.pay({ psp: DECLINED });
    expect(session.status).toBe(SessionStatus.COLLECTING);
    expect(await shop.pspBooks(session)).toEqual(books());
  });

  it.for([
    { outcome: 'approve', status: SessionStatus.COMPLETED, captured: 10_000, failureReason: '' },
    { outcome: 'fail', status: SessionStatus.COLLECTING, captured: 0, failureReason: 'authentication_failed' },
  ])('3-D Secure ends after "$outcome", though the buyer never returns', async ({ outcome, status, ...end }) => {
    const session = await shop.pay({ psp: CHALLENGED });
    await answer(pspLeg(session).actionUrl, outcome);

    expect(pspLeg(await shop.reaches(session, status)).failureReason).toBe(end.failureReason);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: end.captured }));
  });

  it('a challenge that nobody answers is abandoned, and cannot be approved afterwards', async () => {
    const session = await shop.pay({ psp: CHALLENGED });
    expect(pspLeg(await shop.reaches(session, SessionStatus.COLLECTING)).failureReason).toBe('action_expired');

    await answer(pspLeg(session).actionUrl, 'approve');
    expect(await movements(shop, 'stripe', paymentOf(session))).toEqual([]);
  });

  const SILENCES = ['lose_reply', 'error', 'rate_limit', 'cached_error_applied'];
  const across = (operations: string[]) =>
    operations.flatMap((operation) => SILENCES.map((fault) => ({ operation, fault })));

  it.for(across(['authorize', 'capture', 'refund']).concat({ operation: 'prepare', fault: 'lose_reply' }))(
    '$fault on $operation moves the money once',
    async ({ operation, fault }) => {
      await shop.sandbox.fault('stripe', operation, fault);
      const session = await shop.pay({ psp: VISA });

      expect(await refund(shop, session, 2000)).toMatchObject({ captured: eur(10_000), refunded: eur(2000) });
      expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 2000 }));
    },
  );

  it.for(SILENCES)('%s on release frees the hold', async (fault) => {
    const session = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    await shop.sandbox.fault('stripe', 'release', fault);

    const cancelled = await shop.settled(shop.merchant.cancelSession(about(session)));
    expect(cancelled).toMatchObject({ status: SessionStatus.FAILED, owedToBuyer: eur(0) });
    expect(await shop.pspBooks(session)).toEqual(books());
  });

  it('an authorization stuck on a stored error is reversed', async () => {
    await shop.sandbox.fault('stripe', 'authorize', 'cached_error');
    const session = await shop.reaches(await shop.pay({ psp: VISA }), SessionStatus.COLLECTING);
    expect(pspLeg(session).failureReason).toBe('no_answer');
    expect(await shop.pspBooks(session)).toEqual(books());
  });

  it('a capture stuck on a stored error rolls back, and such a release is still held, and such a refund owed, until it is retried', async () => {
    const manual = { psp: VISA, captureMode: CaptureMode.MANUAL };
    const [captured, released, refunded] = [
      await shop.pay(manual),
      await shop.pay(manual),
      await shop.pay({ psp: VISA }),
    ];
    for (const operation of ['capture', 'release', 'refund'])
      await shop.sandbox.fault('stripe', operation, 'cached_error');
    await shop.merchant.cancelSession(about(released));
    await shop.merchant.captureSession(about(captured));
    await shop.merchant.refundSession({ ...about(refunded), all: true });

    await becomes(shop, captured, { status: SessionStatus.FAILED, waitingOn: Party.NOBODY });
    for (const session of [released, refunded]) {
      const operations = [{}, {}, ...(session === refunded ? [{}] : []), { status: OperationStatus.NOT_EXECUTED }];
      await becomes(shop, session, {
        [session === refunded ? 'owedToBuyer' : 'stillHeld']: eur(10_000),
        legs: [{ operations }],
      });
      await shop.settled(shop.operator.retryLeg({ ...about(session), legId: pspLeg(session).id }));
    }
    expect(await shop.pspBooks(captured)).toEqual(books());
    expect(await shop.pspBooks(released)).toEqual(books());
    expect(await shop.pspBooks(refunded)).toEqual(books({ captured: 10_000, refunded: 10_000 }));
  });

  it('a partial capture frees the rest of the hold', async () => {
    const session = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    await shop.sandbox.fault('stripe', 'capture', 'lose_reply');
    await shop.merchant.captureSession({ ...about(session), amount: eur(7000) });

    await shop.reaches(session, SessionStatus.COMPLETED);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 7000 }));
  });

  it('a hold that lapses reopens the session, and cancelling it restores the gift card', async () => {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({
      giftCards: [card],
      psp: VISA,
      captureMode: CaptureMode.MANUAL,
    });
    await atStripe(shop, 'expire-hold', paymentOf(session));
    await shop.reaches(session, SessionStatus.COLLECTING);
    await shop.merchant.cancelSession(about(session));

    const legs = [{ status: LegStatus.CANCELED }, { status: LegStatus.RELEASED, failureReason: 'hold_expired' }];
    await becomes(shop, session, { status: SessionStatus.FAILED, legs });
    expect(await published(shop, session, 'reopened')).toBe(1);
    expect(await shop.balances(card)).toEqual([4000]);
    expect(await shop.pspBooks(session)).toEqual(books());
  });

  it.for([
    { status: 'succeeded', refunded: 2000, owed: 0 },
    { status: 'failed', refunded: 0, owed: 2000 },
  ])('a pending refund is found to have $status', async ({ status, refunded, owed }) => {
    const session = await shop.pay({ psp: VISA });
    await shop.sandbox.fault('stripe', 'refund', 'pending');
    const asked = await sessionOf(shop.merchant.refundSession({ ...about(session), amount: eur(2000) }));
    expect(asked.refunds).toMatchObject([{ status: RefundStatus.PENDING }]);
    await until('Stripe has the refund', async () => (await shop.pspBooks(session)).refunded === 2000);
    await atStripe(shop, 'refunds/finish', paymentOf(session), { status });

    await becomes(shop, session, { refunded: eur(refunded), owedToBuyer: eur(owed) });
    expect(await published(shop, session, `refund_${status}`)).toBe(1);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000, refunded }));
  });

  it('a refund that fails afterwards is owed, and a retry pays it', async () => {
    const session = await shop.pay({ psp: VISA });
    expect((await refund(shop, session, 10_000)).status).toBe(SessionStatus.FULLY_REFUNDED);
    await atStripe(shop, 'refunds/finish', paymentOf(session), { status: 'failed' });

    const owing = { status: SessionStatus.PARTIALLY_REFUNDED, owedToBuyer: eur(10_000), waitingOn: Party.OPERATOR };
    await becomes(shop, session, owing);
    await shop.operator.retryLeg({ ...about(session), legId: pspLeg(session).id });

    await shop.reaches(session, SessionStatus.FULLY_REFUNDED);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 10_000 }));
  });

  it('a dashboard refund is found when a refund through Legato no longer fits, and the rest is sent', async () => {
    const session = await shop.pay({ psp: VISA });
    await atStripe(shop, 'refunds', paymentOf(session), { amount: 2500 });

    const after = { refunded: eur(10_000), refundable: eur(0), owedToBuyer: eur(0) };
    expect(await refund(shop, session, 10_000)).toMatchObject(after);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 10_000 }));
  });
});

describe('intake', () => {
  let stripe: StripeSide;
  beforeAll(async () => void (stripe = await openStripeSide(shop)));
  afterAll(() => stripe.close());

  /** A completed payment is not polled, so only this event can tell Legato of the refund. */
  async function dashboardRefund() {
    const session = await shop.pay({ psp: VISA });
    const reference = await atStripe(shop, 'refunds', paymentOf(session), { amount: 2500 });
    return { session, event: await stripe.event('refund.created', reference) };
  }

  const deadLetters = async () => (await adminOf(shop).listDeadLetters({})).letters;
  const deadLetter = (error: string) =>
    until('the letter is dead', async () => (await deadLetters()).find((letter) => letter.error.includes(error)));

  it('stores nothing that is unsigned, wrongly signed, changed or over five minutes old', async () => {
    const { session, event } = await dashboardRefund();
    const { webhookUrl } = stripe;

    expect(await send(webhookUrl, event, '')).toBe(400);
    expect(await send(webhookUrl, event, signature(event, { secret: 'whsec_other' }))).toBe(400);
    expect(await send(webhookUrl, altered(event, { amount: 1 }, event.id), signature(event))).toBe(400);
    expect(await send(webhookUrl, event, signature(event, { ageSeconds: 310 }))).toBe(400);
    expect(await send(`${webhookUrl}-other`, event)).toBe(404);
    const unknown = await errorOf(adminOf(shop).replayDeadLetter({ letterId: letterIdOf(event) }));
    expect(unknown.reason).toBe('LETTER_NOT_FOUND');

    expect(await send(webhookUrl, event, signature(event, { ageSeconds: 240 }))).toBe(200);
    await becomes(shop, session, { refunded: eur(2500) });
  });

  it('gives duplicates no effect', async () => {
    const { session, event } = await dashboardRefund();
    await Promise.all([event, event, event, altered(event, {})].map(stripe.deliver));

    await becomes(shop, session, { refunded: eur(2500), refunds: [{ external: true }] });
    expect(await published(shop, session, 'refund_succeeded')).toBe(1);
    const events = await shop.events(session);
    expect(events.find(({ type }) => type.endsWith('refund_succeeded'))?.origin).toBe(Origin.WEBHOOK);
    expect(await deadLetters()).toEqual([]);
  });

  it('keeps a duplicate that disagrees as a dead letter, and applies it when it is replayed', async () => {
    const { session, event } = await dashboardRefund();
    await stripe.deliver({ ...event, type: 'customer.created' });
    await stripe.deliver(event);
    const { id: letterId, ...letter } = await deadLetter('same event id');
    expect(letter).toMatchObject({ service: 'leg-psp', source: 'webhook:stripe' });
    expect((await shop.settled({ session })).refunded).toEqual(eur(0));

    expect((await adminOf(shop).replayDeadLetter({ letterId })).letter?.status).toBe(LetterStatus.DONE);
    await becomes(shop, session, { refunded: eur(2500) });
    expect(await deadLetters()).toEqual([]);
  });

  it('keeps an unreadable event, which blocks no other, until it is dismissed with a note', async () => {
    const admin = adminOf(shop);
    const { session, event } = await dashboardRefund();
    expect(await send(stripe.webhookUrl, altered(event, { amount: 'plenty' }))).toBe(200);
    const { id: letterId, body } = await deadLetter('Unreadable Stripe event: amount');
    expect(body).toContain('plenty');

    await stripe.deliver(event);
    await becomes(shop, session, { refunded: eur(2500) });

    expect((await admin.replayDeadLetter({ letterId })).letter?.status).toBe(LetterStatus.DEAD);
    expect((await errorOf(admin.dismissDeadLetter({ letterId }))).reason).toBe('INVALID_FIELD');
    const { letter } = await admin.dismissDeadLetter({ letterId, note: 'A readable copy followed' });
    expect(letter?.status).toBe(LetterStatus.DISMISSED);
    expect(await deadLetters()).toEqual([]);
  });
});

describe('the listener', () => {
  const event: StripeEvent = { id: 'evt_1', type: 'customer.created', data: { object: {} } };
  const signed = (secret: string) => signature(event, { secret });

  /** Apart from the stack, whose account has one secret. */
  async function listen(options: Partial<WebhookServerOptions> = {}) {
    const address = loopback((await choosePorts(true, () => 1)).webhooks[0]);
    const stored: string[] = [];
    const { stop } = await serveWebhooks({
      listen: address,
      tls: {} as WebhookServerOptions['tls'],
      sources: undefined,
      webhooksOf: () => createWebhooks(['whsec_new', 'whsec_old']),
      inbox: { receive: async (_, id) => void stored.push(id) },
      log: createLog('leg-psp', 'silent'),
      ...options,
    });
    onTestFinished(stop);
    return { url: `http://${address}/webhooks/stripe`, stored };
  }

  it('takes either secret during a rotation, and one good signature among several', async () => {
    const { url, stored } = await listen();
    expect(await send(url, event, signed('whsec_new'))).toBe(200);
    expect(await send(url, event, signed('whsec_old'))).toBe(200);
    expect(await send(url, event, signed('whsec_old').replace(',', `,v1=${'0'.repeat(64)},`))).toBe(200);
    expect(await send(url, event, signed('whsec_retired'))).toBe(400);
    expect(stored).toHaveLength(3);
  });

  it('asks for an event again when it cannot store it', async () => {
    const { url } = await listen({ inbox: { receive: () => Promise.reject(new Error('The database is down')) } });
    expect(await send(url, event, signed('whsec_new'))).toBe(503);
  });

  it('refuses a source outside the allow-list, however well it signs', async () => {
    const { url, stored } = await listen({ sources: ['192.0.2.0/24'] });
    expect(await send(url, event, signed('whsec_new'))).toBe(403);
    expect(stored).toEqual([]);
  });
});
