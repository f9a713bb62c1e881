/** One merchant, buyer or order cannot spoil the stack for the others. */
import { setMaxListeners } from 'node:events';
import { type Client, type LegatoError, RefundStrategy, Session, SessionStatus } from '@legato/client';
import * as admin from '@legato/contracts/admin/admin_service';
import * as explaining from '@legato/contracts/admin/explain_service';
import { Role } from '@legato/contracts/admin/key_service';
import { PaymentEvent } from '@legato/contracts/payment-event';
import * as reconciling from '@legato/contracts/reconciliation';
import type * as vaults from '@legato/operations/service/vault';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { about, errorOf, eur, type Harness, newOrder, sessionOf, startHarness, until, VISA } from './harness.ts';
import { books } from './outcomes.ts';

/** Counts the rows of each vault, through the one connection that an embedded database has. */
const vaultRows = vi.hoisted((): Record<string, () => Promise<number>> => ({}));
vi.mock('@legato/operations/service/vault', async (original) => {
  const real = await original<typeof vaults>();
  const openVault: typeof real.openVault = (host, config) => {
    vaultRows[host.name] = async () => (await host.database.query('select token from vault', [])).length;
    return real.openVault(host, config);
  };
  return { ...real, openVault };
});
const secrets = () => Promise.all(['gift-card', 'leg-psp'].map((name) => vaultRows[name]!()));

const ONCE = { retry: false };
const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
const reasonOf = (call: Promise<unknown>) =>
  call.then(() => 'OK').catch(({ reason, code }: LegatoError) => reason || code);

let shop: Harness;
beforeAll(async () => {
  shop = await startHarness({
    mesh: false,
    webhooks: false,
    timing: { timeoutMs: 20_000, slowPollMs: 3_600_000 },
    env: { LEGATO_MAX_IN_FLIGHT: '30', LEGATO_MISSES_PER_MERCHANT: '60' },
  });
});
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

async function newMerchant(merchantId: string): Promise<Client> {
  return shop.clientWith((await shop.keys.createKey({ name: merchantId, role: Role.MERCHANT, merchantId })).secret);
}

describe('a merchant who tries one card again and again at a slow issuer', () => {
  it('fills only its own share, and its work is dropped when it leaves', async () => {
    const [noisy, card, good] = [await newMerchant('noisy'), await shop.giftCard(100_000), await shop.giftCard(4000)];
    const before = await secrets();
    await shop.sandbox.fault('square', 'look_up', 'delay', { delayMs: 3000, times: 1 });
    const caller = new AbortController();
    setMaxListeners(50, caller.signal);
    const reasons: string[] = [];
    const attempt = () =>
      noisy.pay({ ...newOrder(), amount: eur(100), giftCards: [card] }, { ...ONCE, signal: caller.signal });
    const calls = times(50, async () => reasons.push(await reasonOf(attempt())));
    await until('the share is full', () => reasons.length === 30);
    expect(new Set(reasons)).toEqual(new Set(['OVERLOADED']));

    expect(await errorOf(attempt())).toMatchObject({ code: 'RESOURCE_EXHAUSTED', retryAfterMs: 1000 });

    const other = shop.merchant.pay({ ...newOrder(), giftCards: [good], psp: VISA }, ONCE);
    await other;
    caller.abort();
    await Promise.all(calls);
    expect((await shop.settled(other)).status).toBe(SessionStatus.COMPLETED);

    // This waits its turn behind every look-up that was still wanted.
    await noisy.checkGiftCard({ giftCard: card });
    expect((await noisy.listSessions({})).sessions).toEqual([]);
    expect(await shop.balances(card, good)).toEqual([100_000, 0]);
    expect(await secrets()).toEqual([before[0]! + 1, before[1]]);
  });
});

it('a slow PSP leaves room for payments at another, and finishes those that it took', async () => {
  const merchants = await Promise.all(times(4, (index) => newMerchant(`shop-${index}`)));
  const pay = (client: Client, psp = VISA) => client.pay({ ...newOrder(), psp }, ONCE);
  const before = await shop.sandbox.books('stripe');
  await shop.sandbox.fault('stripe', 'authorize', 'delay', { delayMs: 3000, times: 100 });
  const reasons = await Promise.all(merchants.flatMap((client) => times(10, () => reasonOf(pay(client)))));

  expect(reasons).toContain('OVERLOADED');
  const elsewhere = await shop.settled(pay(shop.merchant, { provider: 'paypal', paymentMethod: 'sandbox_ok' }));
  expect(elsewhere.status).toBe(SessionStatus.COMPLETED);
  await until('the slow payments have ended', async () => {
    return (await shop.operator.listSessions({ status: SessionStatus.PROCESSING })).sessions.length === 0;
  });
  const taken = reasons.filter((reason) => reason === 'OK');
  expect((await shop.sandbox.books('stripe')).captured).toBe(before.captured + taken.length * 10_000);
});

it('completes the payments that came while the breaker was open', async () => {
  const before = await shop.sandbox.books('paypal');
  const psp = { provider: 'paypal', paymentMethod: 'sandbox_ok' };
  const pay = () => sessionOf(shop.merchant.pay({ ...newOrder(), psp }));
  const providers = shop.operator.service(admin.AdminServiceService, admin);
  await shop.sandbox.fault('paypal', 'prepare', 'rate_limit', { times: 1_000_000 });
  await shop.sandbox.fault('paypal', 'authorize', 'rate_limit', { times: 1_000_000 });
  const early = await Promise.all(times(5, pay));
  await until('the breaker opens', async () =>
    (await providers.listProviders({})).accounts.some((one) => one.breakerOpen),
  );

  const late = await Promise.all(times(5, pay));
  await until('each has been held back more often than it has attempts', async () => {
    const { explain } = shop.operator.service(explaining.ExplainServiceService, explaining);
    const stories = await Promise.all(late.map(({ id }) => explain({ id })));
    return stories.every(({ timeline }) => timeline.filter(({ text }) => text.includes('breaker_open')).length > 8);
  });
  await shop.sandbox.call('DELETE', 'faults');

  await Promise.all(late.map((session) => shop.reaches(session, SessionStatus.COMPLETED)));
  const ended = await Promise.all([...early, ...late].map((session) => shop.settled({ session })));
  const completed = ended.filter(({ status }) => status === SessionStatus.COMPLETED);
  expect((await shop.sandbox.books('paypal')).captured).toBe(before.captured + completed.length * 10_000);
});

describe('guessing numbers', () => {
  let guesses = 0;
  const wrong = () => times(20, () => ({ provider: 'square', number: String(7_783_320_000_000_000 + guesses++) }));

  it('is stopped for that buyer, even in a burst, and for nobody else', async () => {
    const [merchant, card] = [await newMerchant('guessed'), await shop.giftCard(10_000)];
    const buyer = { id: 'guest-1', ip: '203.0.113.7' };
    const reasons = await Promise.all(
      times(16, () => reasonOf(merchant.pay({ ...newOrder(), buyer, giftCards: wrong() }, ONCE))),
    );
    expect(reasons.toSorted()).toEqual(['GIFT_CARD_NOT_FOUND', ...times(15, () => 'TOO_MANY_FAILED_LOOKUPS')]);

    const check = (who: object) => reasonOf(merchant.checkGiftCard({ giftCard: card, buyer: who }, ONCE));
    expect(await check({ ...buyer, id: 'guest-2' })).toBe('TOO_MANY_FAILED_LOOKUPS');
    expect(await check({ id: 'guest-3', ip: '203.0.113.8' })).toBe('OK');
  });

  it('is slowed for a merchant who names no buyer, and a good card still pays', async () => {
    const [merchant, card] = [await newMerchant('anonymous'), await shop.giftCard(10_000)];
    const guess = (giftCards = wrong(), timeoutMs?: number) =>
      reasonOf(merchant.pay({ ...newOrder(), giftCards }, { ...ONCE, timeoutMs }));
    expect(await Promise.all(times(3, () => guess()))).toEqual(times(3, () => 'GIFT_CARD_NOT_FOUND'));

    // At 60 a minute, a miss now keeps one of the ten lanes for 10 seconds.
    expect(await guess(wrong(), 1000)).toBe('DEADLINE_EXCEEDED');
    const { id } = await sessionOf(merchant.pay({ ...newOrder(), giftCards: [card] }, ONCE));
    await shop.reaches({ id }, SessionStatus.COMPLETED);
    expect(await shop.balances(card)).toEqual([0]);
  });
});

it('keeps no card number, order details or payment data of a refused Pay', async () => {
  const order = { ...newOrder(), buyer: { email: 'buyer@shop.example' }, giftCards: [await shop.giftCard(4000)] };
  const paymentData = JSON.stringify({ paymentMethod: { type: 'ideal' } });
  const request = { ...order, psp: { provider: 'adyen', paymentData, returnUrl: 'https://shop.example/return' } };
  await shop.create({ orderReference: order.orderReference });
  const before = await secrets();

  expect((await errorOf(shop.merchant.pay(request))).reason).toBe('ORDER_HAS_SESSION');
  await vi.waitFor(async () => expect(await secrets()).toEqual(before), { timeout: 20_000 });

  await shop.merchant.pay({ ...request, ...newOrder() });
  expect(await secrets()).toEqual([before[0]! + 1, expect.toBeOneOf([before[1]! + 1, before[1]! + 2])]);
});

it('cuts pages by bytes, and loses no session between them', async () => {
  const merchant = await newMerchant('wordy');
  const metadata = Object.fromEntries(times(50, (index) => [`key-${index}`, '語'.repeat(500)]));
  const made: string[] = [];
  while (made.length < 30) made.unshift((await sessionOf(merchant.createSession({ ...newOrder(), metadata }))).id);

  const listed: string[] = [];
  for (let pageToken: string | undefined; pageToken !== '';) {
    const { sessions, nextPageToken } = await merchant.listSessions({ pageSize: 200, pageToken });
    expect(Buffer.concat(sessions.map((one) => Session.encode(one).finish())).length).toBeLessThanOrEqual(2 ** 20);
    listed.push(...sessions.map(({ id }) => id));
    pageToken = nextPageToken;
  }
  expect(listed.toSorted()).toEqual(made.toSorted());
});

it('stops events growing with a long history, and keeps their totals', async () => {
  const card = await shop.giftCard(4000);
  const session = await shop.pay({ giftCards: [card], psp: VISA });
  const refund = (fields: object) => shop.merchant.refundSession({ ...about(session), ...fields });
  for (let count = 0; count < 25; count++)
    await shop.settled(refund({ amount: eur(10), strategy: RefundStrategy.PRO_RATA }));

  const events = await until('the last refund is published', async () => {
    const all = await shop.events(session);
    return all.at(-1)?.session.refunded?.minorUnits === 250n && all;
  });
  const sizes = events.filter(({ abridged }) => abridged).map((event) => PaymentEvent.encode(event).finish().length);
  expect(events[0]?.abridged).toBe(false);
  expect(sizes).not.toEqual([]);
  expect(Math.max(...sizes)).toBeLessThan(3000);
  for (const {
    refundId,
    session: { refunds },
  } of events.filter((event) => event.refundId))
    expect(refunds.map(({ id }) => id)).toContain(refundId);

  // By now the legs' snapshots are only announced. This one has no command to reply to, so it can come no other way.
  const reference = session.legs.at(-1)?.providerReference;
  await shop.sandbox.call('POST', 'refunds', { provider: 'stripe', reference, amount: 50 });
  await until('the session has heard', async () => {
    await shop.operator
      .service(reconciling.ReconciliationServiceService, reconciling)
      .reconcile({ provider: 'stripe' });
    return (await shop.settled({ session })).refunded?.minorUnits === 300n;
  });
  expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000, refunded: 200 }));
});
