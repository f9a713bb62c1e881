import {
  CaptureMode,
  fromMs,
  type GiftCard,
  type LegatoError,
  type Part,
  type PayRequest,
  SessionStatus,
} from '@legato/client';
import { DAY } from '@legato/machine';
import { MAX_MINOR_UNITS } from '@legato/money';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { about, DECLINED, errorOf, eur, type Harness, newOrder, startHarness, VISA } from './harness.ts';

const ONCE = { retry: false };

let shop: Harness;
beforeAll(async () => {
  // With no webhooks and no polls, nothing changes a settled session but a request.
  shop = await startHarness({
    webhooks: false,
    timing: { slowPollMs: DAY, timeoutMs: 10_000 },
  });
});
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

/** The error of a call, which must leave the sessions and the providers' books as they were. */
async function harmless(call: () => Promise<unknown>): Promise<LegatoError> {
  const look = () =>
    Promise.all([shop.operator.listSessions({ pageSize: 200 }), ...['stripe', 'square', 'titreo'].map(shop.entries)]);
  const before = await look();
  const error = await errorOf(call());
  expect(await look()).toEqual(before);
  return error;
}

const badField = (field: string) => ({ code: 'INVALID_ARGUMENT', reason: 'INVALID_FIELD', violations: [{ field }] });
const precondition = (reason: string) => ({ code: 'FAILED_PRECONDITION', reason });

describe('bad input', () => {
  const card = { provider: 'square', number: '7783320000000000' };
  const pairs = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, 'v']));

  it.each<[string, string, Part<PayRequest>]>([
    ['no amount', 'amount', { amount: undefined }],
    ['a zero amount', 'amount.minor_units', { amount: eur(0) }],
    ['a negative amount', 'amount.minor_units', { amount: eur(-1) }],
    ['an amount past the maximum', 'amount.minor_units', { amount: eur(MAX_MINOR_UNITS + 1) }],
    ['the largest int64', 'amount.minor_units', { amount: { minorUnits: 2n ** 63n - 1n, currency: 'EUR' } }],
    ['an unknown currency', 'amount.currency', { amount: { minorUnits: 100n, currency: 'EUX' } }],
    ['too many gift cards', 'gift_cards', { giftCards: Array.from({ length: 21 }, () => card) }],
    ['a short card number', 'gift_cards[0].number', { giftCards: [{ ...card, number: '12' }] }],
    ['an unknown issuer', 'gift_cards.provider', { giftCards: [{ ...card, provider: 'nobody' }] }],
    ['an unknown PSP', 'psp.provider', { psp: { ...VISA, provider: 'nobody' } }],
    ['a card number for a token', 'psp.payment_method', { psp: { ...VISA, paymentMethod: '4242 4242 4242 4242' } }],
    ['a relative return URL', 'psp.return_url', { psp: { ...VISA, returnUrl: '/back' } }],
    ['too many metadata keys', 'metadata', { metadata: pairs(51) }],
    ['a long metadata key', 'metadata', { metadata: { ['k'.repeat(41)]: 'v' } }],
    ['a long metadata value', 'metadata', { metadata: { note: 'v'.repeat(501) } }],
    ['an oversized message', 'request', { metadata: { note: 'v'.repeat(5_000_000) } }],
    ['no order reference', 'order_reference', { orderReference: '' }],
    ['NUL in the order reference', 'order_reference', { orderReference: 'a\0b' }],
    ['NUL in metadata', 'metadata', { metadata: { note: 'a\0b' } }],
    ['NUL in a PIN', 'gift_cards[0].pin', { giftCards: [{ ...card, pin: '1\0' }] }],
    ['no idempotency key', 'idempotency_key', { idempotencyKey: '' }],
    ['a long idempotency key', 'idempotency_key', { idempotencyKey: 'k'.repeat(256) }],
    ['an idempotency key outside ASCII', 'idempotency_key', { idempotencyKey: 'clé' }],
    ['a ttl of zero', 'ttl', { ttl: fromMs(0) }],
    ['a ttl of eight days', 'ttl', { ttl: fromMs(8 * DAY) }],
    ['an unknown capture mode', 'capture_mode', { captureMode: CaptureMode.UNRECOGNIZED }],
  ])('refuses %s, naming %s', async (_, field, bad) => {
    const giftCards = [await shop.giftCard(1000)];
    const error = await harmless(() => shop.merchant.pay({ ...newOrder(), giftCards, psp: VISA, ...bad }));

    expect(error).toMatchObject(badField(field));
    expect(error.message).toContain(field);
  });

  it('is refused by the other calls too', async () => {
    const { merchant } = shop;
    const session = await shop.create();
    const dollars = { minorUnits: 100n, currency: 'USD' };
    const calls: [string, () => Promise<unknown>][] = [
      ['amount.minor_units', () => merchant.updateAmount({ ...about(session), amount: eur(0) })],
      ['amount.currency', () => merchant.updateAmount({ ...about(session), amount: dollars })],
      ['gift_card', () => merchant.addGiftCard(about(session))],
      ['psp', () => merchant.setPspLeg(about(session))],
      ['session_id', () => merchant.getSession({ sessionId: 'a\0b' })],
      ['timeout', () => merchant.awaitSession({ sessionId: session.id, timeout: fromMs(61_000) })],
      ['page_size', () => merchant.listSessions({ pageSize: -1 })],
      ['page_token', () => merchant.listSessions({ pageToken: 'page two' })],
    ];
    for (const [field, call] of calls) expect(await harmless(call)).toMatchObject(badField(field));
  });

  it('fails in the client, with no retry, when it does not fit on the wire', async () => {
    const amount = { minorUnits: 2n ** 63n, currency: 'EUR' };
    const error = await shop.pay({ amount, psp: VISA }).catch((failure: unknown) => failure);

    expect(error).toMatchObject({ name: 'Error', message: expect.stringContaining('minorUnits') });
  });

  it('uses up neither the key nor the order', async () => {
    const request = { ...newOrder(), psp: VISA };
    await errorOf(shop.pay({ ...request, amount: eur(0) }));
    await errorOf(shop.pay({ ...request, psp: undefined }));

    expect((await shop.pspBooks(await shop.pay(request))).captured).toBe(10_000);
  });

  it.each([' ', '-'])('is not a lower-case currency, or a number grouped with "%s"', async (separator) => {
    const card = await shop.giftCard(4000);
    const plain = { ...newOrder(), giftCards: [card], psp: VISA };
    const session = await shop.pay({
      ...plain,
      amount: { minorUnits: 10_000n, currency: 'eur' },
      giftCards: [{ ...card, number: card.number.replace(/.{4}(?=.)/g, `$&${separator}`) }],
    });

    expect(session).toMatchObject({ status: SessionStatus.COMPLETED, amount: eur(10_000) });
    expect(await shop.balances(card)).toEqual([0]);
    expect((await shop.merchant.pay(plain)).replayed).toBe(true);
  });
});

describe('the error table', () => {
  it('a key that is reused for another request', async () => {
    const request = { ...newOrder(), psp: VISA };
    await shop.pay(request);

    expect(await harmless(() => shop.pay({ ...request, amount: eur(10_001) }))).toMatchObject({
      code: 'INVALID_ARGUMENT',
      reason: 'IDEMPOTENCY_KEY_REUSED',
    });
  });

  it('a key in progress, once too many repeats wait for the first', async () => {
    const card = await shop.giftCard(25_000);
    const { session } = await shop.merchant.createSession(newOrder());
    const request = { idempotencyKey: 'add-once', sessionId: session?.id, giftCard: card };
    await shop.sandbox.fault('square', 'look_up', 'stall');
    const calls = Array.from({ length: 210 }, () => shop.merchant.addGiftCard(request, ONCE));

    expect(await Promise.any(calls.map(errorOf))).toMatchObject({
      code: 'ABORTED',
      reason: 'IDEMPOTENCY_KEY_IN_PROGRESS',
      retryAfterMs: expect.any(Number),
    });
    await shop.sandbox.resume('square');
    await Promise.allSettled(calls);
    await shop.settled(await shop.merchant.submitSession({ idempotencyKey: 'submit-once', sessionId: session?.id }));
    expect(await shop.balances(card)).toEqual([15_000]);
  });

  it('an order that has a session', async () => {
    const { id, orderReference } = await shop.pay({ psp: VISA });

    expect(await harmless(() => shop.pay({ orderReference, psp: VISA }))).toMatchObject({
      code: 'ALREADY_EXISTS',
      reason: 'ORDER_HAS_SESSION',
      metadata: { session_id: id },
    });
  });

  it('a request that the state of the session does not allow', async () => {
    const { merchant } = shop;
    const paid = await shop.pay({ psp: VISA });
    const held = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    const reopened = await shop.pay({ giftCards: [await shop.giftCard(4000)], psp: DECLINED });
    const calls: [string, () => Promise<unknown>][] = [
      ['WRONG_STATE', () => merchant.cancelSession(about(paid))],
      ['WRONG_STATE', () => merchant.submitSession(about(paid))],
      ['WRONG_STATE', () => merchant.captureSession(about(paid))],
      ['WRONG_STATE', () => merchant.updateAmount({ ...about(paid), amount: eur(5000) })],
      ['REFUND_TOO_LARGE', () => merchant.refundSession({ ...about(paid), amount: eur(10_001) })],
      ['CAPTURE_TOO_LARGE', () => merchant.captureSession({ ...about(held), amount: eur(10_001) })],
      ['NO_ACTION_REQUIRED', () => merchant.confirmAction({ ...about(held), legId: held.legs[0]?.id })],
      ['AMOUNT_NOT_COVERED', () => merchant.submitSession(about(reopened))],
      ['AMOUNT_BELOW_DEBITED', () => merchant.updateAmount({ ...about(reopened), amount: eur(3999) })],
      ['AMOUNT_NOT_PAYABLE', () => shop.pay({ amount: eur(49), psp: VISA })],
    ];
    for (const [reason, call] of calls) expect(await harmless(call)).toMatchObject(precondition(reason));
  });

  it('a gift card that cannot be used', async () => {
    const [good, expired] = [await shop.giftCard(1000), await shop.sandbox.issue('titreo', 1000)];
    await shop.sandbox.expire(expired);
    const cards = {
      GIFT_CARD_EXPIRED: expired,
      GIFT_CARD_EMPTY: await shop.giftCard(0),
      GIFT_CARD_CURRENCY: await shop.sandbox.issue('square', 1000, 'USD'),
      GIFT_CARD_DUPLICATE: good,
    };
    for (const [reason, card] of Object.entries(cards)) {
      expect(await harmless(() => shop.pay({ giftCards: [good, card], psp: VISA }))).toMatchObject({
        ...precondition(reason),
        metadata: { last_four: card.number.slice(-4) },
      });
    }
  });

  it('one gift card too many', async () => {
    const session = await shop.create();
    for (let count = 0; count < 20; count++) {
      await shop.merchant.addGiftCard({ ...about(session), giftCard: await shop.giftCard(100) });
    }
    const giftCard = await shop.giftCard(100);

    expect(await harmless(() => shop.merchant.addGiftCard({ ...about(session), giftCard }))).toMatchObject(
      precondition('TOO_MANY_LEGS'),
    );
  });

  it('no such session, or leg', async () => {
    const session = await shop.create();
    const noSession = await errorOf(shop.merchant.getSession({ sessionId: 'ses_missing' }));
    const noLeg = await errorOf(shop.merchant.removeLeg({ ...about(session), legId: 'leg_missing' }));

    expect(noSession).toMatchObject({ code: 'NOT_FOUND', reason: 'SESSION_NOT_FOUND' });
    expect(noLeg).toMatchObject({ code: 'NOT_FOUND', reason: 'LEG_NOT_FOUND' });
  });

  it('an outage, after which the same request succeeds', async () => {
    const card = await shop.giftCard(10_000);
    const request = { ...newOrder(), giftCards: [card] };
    await shop.sandbox.fault('square', 'look_up', 'error');

    expect(await harmless(() => shop.merchant.pay(request, ONCE))).toMatchObject({
      code: 'UNAVAILABLE',
      retryAfterMs: expect.any(Number),
    });
    await shop.pay(request);
    expect(await shop.balances(card)).toEqual([0]);
  });
});

describe('guessing a gift card', () => {
  const TRIES = 5;

  async function answer(giftCard: Part<GiftCard>) {
    const { code, reason, message, metadata, retryAfterMs } = await errorOf(
      shop.merchant.checkGiftCard({ giftCard }, ONCE),
    );
    return { code, reason, message, metadata, retryAfterMs };
  }

  it('gets the same answer for a wrong number as for a wrong PIN', async () => {
    const card = await shop.sandbox.issue('titreo', 1000);
    const forPin = await answer({ ...card, pin: 'wrong' });

    expect(forPin).toMatchObject(precondition('GIFT_CARD_NOT_FOUND'));
    expect(await answer({ ...card, number: card.number.slice(-4).padStart(card.number.length, '1') })).toEqual(forPin);
  });

  it('is limited, after which even the right PIN is refused', async () => {
    const card = await shop.sandbox.issue('titreo', 1000);
    for (const giftCard of [
      { ...card, pin: 'wrong' },
      { ...card, number: '1111222233334444' },
    ]) {
      for (let tries = 0; tries < TRIES; tries++) expect((await answer(giftCard)).reason).toBe('GIFT_CARD_NOT_FOUND');
      expect(await answer({ ...giftCard, pin: card.pin })).toMatchObject({
        code: 'RESOURCE_EXHAUSTED',
        reason: 'TOO_MANY_FAILED_LOOKUPS',
        retryAfterMs: expect.any(Number),
      });
    }
  });
});
