import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CaptureMode, fromMs, LegStatus, NextAction, Origin, type Session, SessionStatus } from '@legato/client';
import { HOUR } from '@legato/machine';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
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

const NOTHING = { held: 0, captured: 0, refunded: 0 };
const charged = (captured: number) => ({ ...NOTHING, captured });
const shares = ({ legs }: Session) => legs.filter((leg) => !leg.withdrawn).map((leg) => Number(leg.amount?.minorUnits));

let dir: string;
let shop: Harness;
// No poll falls due, so only a webhook or ConfirmAction can bring news of a challenge.
const start = () => startHarness({ dir, timing: { pollMs: HOUR, slowPollMs: HOUR, maxDelayMs: HOUR } });

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'legato-payments-'));
  shop = await start();
});
afterAll(async () => {
  await shop.stop();
  await rm(dir, { recursive: true });
});

describe('Pay', () => {
  it('takes two gift cards and a card, and tells of it in order', async () => {
    const giftCards = [await shop.giftCard(2550), await shop.sandbox.issue('titreo', 1450)];
    const session = await shop.pay({ giftCards, psp: VISA, metadata: { basket: '42' } });

    expect(session).toMatchObject({ status: SessionStatus.COMPLETED, captured: eur(10_000), remaining: eur(0) });
    expect(await shop.balances(...giftCards)).toEqual([0, 0]);
    expect(await shop.pspBooks(session)).toEqual(charged(6000));

    const events = await until('the completion is published', async () => {
      const found = await shop.events(session);
      return found.some(({ type }) => type === 'legato.session.completed') && found;
    });
    expect(events.map(({ sequence }) => Number(sequence))).toEqual(events.map((_, index) => index + 1));
    expect(events[0]).toMatchObject({ type: 'legato.session.created', session: { metadata: { basket: '42' } } });
  });

  it('leaves out the tenders that it does not need, and keeps to max_amount', async () => {
    const [capped, large, spare] = [await shop.giftCard(5000), await shop.giftCard(20_000), await shop.giftCard(500)];
    const session = await shop.pay({ giftCards: [{ ...capped, maxAmount: eur(1000) }, large, spare], psp: VISA });

    expect(session.status).toBe(SessionStatus.COMPLETED);
    expect(session.legs).toHaveLength(2);
    expect(await shop.balances(capped, large, spare)).toEqual([4000, 11_000, 500]);
    expect(await shop.pspBooks(session)).toEqual(NOTHING);
  });

  it("takes less from a gift card rather than go under the PSP's minimum", async () => {
    const card = await shop.giftCard(9990);
    const session = await shop.pay({ giftCards: [card], psp: VISA });

    expect(await shop.balances(card)).toEqual([40]);
    expect(await shop.pspBooks(session)).toEqual(charged(50));
  });

  it('gives an order one session at a time', async () => {
    const { orderReference } = newOrder();
    const first = await shop.create({ orderReference });
    expect((await errorOf(shop.pay({ orderReference, psp: VISA }))).metadata).toEqual({ session_id: first.id });

    await shop.settled(shop.merchant.cancelSession(about(first)));
    const before = await shop.sandbox.books('stripe');
    const rivals = await Promise.allSettled(Array.from({ length: 5 }, () => shop.pay({ orderReference, psp: VISA })));

    expect(rivals.flatMap((rival) => (rival.status === 'rejected' ? [rival.reason.reason] : []))).toEqual(
      Array(4).fill('ORDER_HAS_SESSION'),
    );
    expect(await shop.sandbox.books('stripe')).toEqual({ ...before, captured: before.captured + 10_000 });
  });
});

describe('step by step', () => {
  it('moves no money until the session is submitted', async () => {
    const { merchant } = shop;
    const [kept, removed] = [await shop.giftCard(3000), await shop.giftCard(2000)];
    expect(await merchant.checkGiftCard({ giftCard: kept })).toMatchObject({
      balance: eur(3000),
      lastFour: kept.number.slice(-4),
    });

    const session = await shop.create();
    expect(session).toMatchObject({ status: SessionStatus.CREATED, nextAction: NextAction.ADD_TENDER });
    await merchant.addGiftCard({ ...about(session), giftCard: kept });
    const two = await sessionOf(merchant.addGiftCard({ ...about(session), giftCard: removed }));
    expect(two).toMatchObject({ status: SessionStatus.COLLECTING, remaining: eur(5000) });

    expect(shares(await sessionOf(merchant.setPspLeg({ ...about(session), psp: VISA })))).toEqual([3000, 2000, 5000]);
    const legId = two.legs[1]?.id;
    expect(shares(await sessionOf(merchant.removeLeg({ ...about(session), legId })))).toEqual([3000, 7000]);
    const ready = await shop.settled(merchant.updateAmount({ ...about(session), amount: eur(8000) }));
    expect(ready.nextAction).toBe(NextAction.SUBMIT);
    expect(await shop.balances(kept, removed)).toEqual([3000, 2000]);
    expect(await shop.pspBooks(session)).toEqual(NOTHING);

    expect((await shop.settled(merchant.submitSession(about(session)))).status).toBe(SessionStatus.COMPLETED);
    expect(await shop.balances(kept, removed)).toEqual([0, 2000]);
    expect(await shop.pspBooks(session)).toEqual(charged(5000));
  });

  it('lists every session once, newest first, in pages', async () => {
    const made = [];
    for (let count = 0; count < 5; count++) made.unshift(await shop.create());
    const all = (await shop.merchant.listSessions({})).sessions.map(({ id }) => id);
    expect(all.slice(0, 5)).toEqual(made.map(({ id }) => id));

    const paged = [];
    let pageToken = '';
    do {
      const page = await shop.merchant.listSessions({ pageSize: 2, pageToken });
      expect(page.sessions).toHaveLength(Math.min(2, all.length - paged.length));
      paged.push(...page.sessions.map(({ id }) => id));
      pageToken = page.nextPageToken;
    } while (pageToken);
    expect(paged).toEqual(all);

    const orderReference = made[2]?.orderReference;
    expect((await shop.merchant.listSessions({ orderReference })).sessions).toEqual([made[2]]);
    expect((await shop.merchant.listSessions({ orderReference, status: SessionStatus.FAILED })).sessions).toEqual([]);
  });
});

describe('after a refused card', () => {
  async function refused(request = {}) {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: DECLINED, ...request });
    expect(session.legs.map(({ status }) => status)).toEqual([LegStatus.CAPTURED, LegStatus.HOLD_FAILED]);
    return { card, session };
  }

  it('keeps the gift card, and a second card completes the order', async () => {
    const { card, session } = await refused();
    expect(session).toMatchObject({ status: SessionStatus.COLLECTING, remaining: eur(6000) });
    expect(await shop.balances(card)).toEqual([0]);

    await shop.merchant.setPspLeg({ ...about(session), psp: VISA });
    expect((await shop.settled(shop.merchant.submitSession(about(session)))).status).toBe(SessionStatus.COMPLETED);
    expect(await shop.pspBooks(session)).toEqual(charged(6000));
    const moves = (await shop.entries('square')).filter(
      ({ payment }) => payment === session.legs[0]?.providerReference,
    );
    expect(moves).toMatchObject([{ kind: 'debit', amount: 4000 }]);
  });

  it('credits a gift card that is removed', async () => {
    const { card, session } = await refused();
    const after = await shop.settled(shop.merchant.removeLeg({ ...about(session), legId: session.legs[0]?.id }));

    expect(after.remaining).toEqual(eur(10_000));
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('gives everything back when the order is cancelled', async () => {
    const { card, session } = await refused();

    expect((await shop.settled(shop.merchant.cancelSession(about(session)))).status).toBe(SessionStatus.FAILED);
    expect(await shop.balances(card)).toEqual([4000]);
    expect(await shop.pspBooks(session)).toEqual(NOTHING);
  });

  it('gives everything back when the session expires', async () => {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: DECLINED, ttl: fromMs(2000) });
    await shop.settled({ session: await shop.reaches(session, SessionStatus.EXPIRED) });

    const moves = (await shop.entries('square')).filter(
      ({ payment }) => payment === session.legs[0]?.providerReference,
    );
    expect(moves.map(({ kind }) => kind)).toEqual(['debit', 'refund']);
    expect(await shop.balances(card)).toEqual([4000]);
    expect(await shop.pspBooks(session)).toEqual(NOTHING);
  });
});

describe('capture', () => {
  async function held() {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: VISA, captureMode: CaptureMode.MANUAL });
    expect(session).toMatchObject({ status: SessionStatus.PROCESSING, nextAction: NextAction.CAPTURE });
    expect(await shop.pspBooks(session)).toEqual({ ...NOTHING, held: 6000 });
    return { card, session };
  }

  it.each([
    { what: 'all', amount: undefined, psp: 6000, balance: 0 },
    { what: 'part of the hold', amount: eur(7000), psp: 3000, balance: 0 },
    { what: 'less than the gift card gave', amount: eur(2500), psp: 0, balance: 1500 },
  ])('keeps $what, and gives the rest back', async ({ amount, psp, balance }) => {
    const { card, session } = await held();
    const after = await shop.settled(shop.merchant.captureSession({ ...about(session), amount }));

    expect(after).toMatchObject({ status: SessionStatus.COMPLETED, captured: amount ?? eur(10_000) });
    expect(await shop.pspBooks(session)).toEqual(charged(psp));
    expect(await shop.balances(card)).toEqual([balance]);
  });

  it('releases the hold of a cancelled session', async () => {
    const { card, session } = await held();
    await shop.settled(shop.merchant.cancelSession(about(session)));

    expect(await shop.pspBooks(session)).toEqual(NOTHING);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('gives everything back when it is refused', async () => {
    const giftCards = [await shop.giftCard(2500), await shop.sandbox.issue('titreo', 1500)];
    await shop.sandbox.fault('stripe', 'capture', 'refuse');
    const session = await shop.pay({ giftCards, psp: VISA });

    expect(session).toMatchObject({ status: SessionStatus.FAILED, owedToBuyer: eur(0) });
    expect(await shop.balances(...giftCards)).toEqual([2500, 1500]);
    expect(await shop.pspBooks(session)).toEqual(NOTHING);
  });
});

describe('3-D Secure', () => {
  async function challenge(outcome: 'approve' | 'fail', webhooks: boolean) {
    const url = webhooks ? `http://127.0.0.1:${shop.stack.ports.webhooks[0]}/webhooks/stripe` : null;
    await shop.sandbox.call('PUT', 'webhooks/stripe', { url });
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: CHALLENGED });
    const { id: legId, actionUrl = '' } = session.legs[1] ?? {};
    expect(session.nextAction).toBe(NextAction.REDIRECT);
    expect(await shop.pspBooks(session)).toEqual(NOTHING);

    const back = await fetch(actionUrl, { method: 'POST', body: `outcome=${outcome}`, redirect: 'manual' });
    expect(back.headers.get('location')).toContain(CHALLENGED.returnUrl);
    return { card, session, confirm: () => shop.settled(shop.merchant.confirmAction({ ...about(session), legId })) };
  }

  it('completes on ConfirmAction alone', async () => {
    const { card, session, confirm } = await challenge('approve', false);

    expect((await confirm()).status).toBe(SessionStatus.COMPLETED);
    expect(await shop.pspBooks(session)).toEqual(charged(6000));
    expect(await shop.balances(card)).toEqual([0]);
  });

  it('reopens the session when the challenge fails', async () => {
    const { card, session, confirm } = await challenge('fail', false);

    expect(await confirm()).toMatchObject({ status: SessionStatus.COLLECTING, remaining: eur(6000) });
    expect(await shop.pspBooks(session)).toEqual(NOTHING);
    expect(await shop.balances(card)).toEqual([0]);
  });

  it('completes on the webhook alone, and a late ConfirmAction is harmless', async () => {
    const { session, confirm } = await challenge('approve', true);
    await shop.reaches(session, SessionStatus.COMPLETED);

    expect((await confirm()).status).toBe(SessionStatus.COMPLETED);
    expect(await shop.pspBooks(session)).toEqual(charged(6000));
    const authorized = await until('the authorization is published', async () =>
      (await shop.events(session)).find(({ type }) => type === 'legato.session.authorized'),
    );
    expect(authorized.origin).toBe(Origin.WEBHOOK);
    const urls = (await shop.events(session)).flatMap((event) => event.session.legs.map((leg) => leg.actionUrl));
    expect(new Set(urls)).toEqual(new Set(['']));
  });
});

it('keeps sessions, keys and vaulted cards across a restart', async () => {
  const [spent, waiting] = [await shop.giftCard(4000), await shop.giftCard(10_000)];
  const request = { ...newOrder(), giftCards: [spent], psp: VISA };
  const reply = await shop.merchant.pay(request);
  const paid = await shop.settled(reply);
  const open = await sessionOf(shop.merchant.addGiftCard({ ...about(await shop.create()), giftCard: waiting }));
  const { merchantKey } = shop.stack.endpoints;

  await shop.stop();
  shop = await start();

  const merchant = shop.clientWith(merchantKey);
  expect(await sessionOf(merchant.getSession({ sessionId: paid.id }))).toEqual(paid);
  expect(await merchant.pay(request)).toEqual({ ...reply, replayed: true });
  expect((await shop.settled(merchant.submitSession(about(open)))).status).toBe(SessionStatus.COMPLETED);
  expect(await shop.balances(spent, waiting)).toEqual([0, 0]);
  expect(await shop.pspBooks(paid)).toEqual(charged(6000));
});

it('gives the outcome in one call with wait, and again to a repeat that waits otherwise', async () => {
  const request = { ...newOrder(), giftCards: [await shop.giftCard(4000)], psp: VISA };
  const session = await sessionOf(shop.merchant.pay({ ...request, wait: fromMs(30_000) }));
  expect(session.status).toBe(SessionStatus.COMPLETED);
  expect(await sessionOf(shop.merchant.pay({ ...request, wait: fromMs(1000) }))).toEqual(session);
  expect(await sessionOf(shop.merchant.pay(request))).toMatchObject({
    id: session.id,
    status: SessionStatus.PROCESSING,
  });
  expect(await shop.pspBooks(session)).toEqual(charged(6000));
});
