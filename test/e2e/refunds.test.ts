import {
  LegStatus,
  OperationOutcome,
  OperationStatus,
  Party,
  RefundStrategy,
  type Session,
  SessionStatus,
} from '@legato/client';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { about, errorOf, eur, type Harness, newOrder, sessionOf, startHarness, VISA } from './harness.ts';
import { adminOf, atStripe, becomes, books, movements, paymentOf, pspLeg, published, refund } from './outcomes.ts';

let shop: Harness;

beforeAll(async () => void (shop = await startHarness()));
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

/** 40.00 from a gift card, and 60.00 from a card. */
async function paySplit(issuer = 'square') {
  const card = await shop.sandbox.issue(issuer, 4000);
  const session = await shop.pay({ giftCards: [card], psp: VISA });
  const givenBack = async () => ({
    gift: await shop.sandbox.balance(card),
    psp: (await shop.pspBooks(session)).refunded,
  });
  return { card, session, givenBack };
}

const aboutGiftCard = (session: Session) => ({ ...about(session), legId: session.legs[0]?.id });

describe('RefundSession', () => {
  it.for([
    { strategy: 'UNSPECIFIED', amount: 5000, gift: 4000, psp: 1000 },
    { strategy: 'PSP_FIRST', amount: 7000, gift: 1000, psp: 6000 },
    { strategy: 'PRO_RATA', amount: 1001, gift: 400, psp: 601 },
  ] as const)('spreads $amount by $strategy, as its preview said', async ({ strategy, amount, gift, psp }) => {
    const { session, givenBack } = await paySplit();
    const size = { amount: eur(amount), strategy: RefundStrategy[strategy] };

    const { shares } = await shop.merchant.previewRefund({ sessionId: session.id, ...size });
    const previewed = session.legs.map(({ id }) => shares.find(({ legId }) => legId === id)?.amount);
    expect(previewed).toEqual([eur(gift), eur(psp)]);
    expect(await shop.settled({ session })).toMatchObject({ refunds: [], refundable: eur(10_000) });

    const refunded = await shop.settled(shop.merchant.refundSession({ ...about(session), ...size }));
    expect(refunded).toMatchObject({ status: SessionStatus.PARTIALLY_REFUNDED, refunded: eur(amount) });
    expect(await givenBack()).toEqual({ gift, psp });
  });

  it('refunds a named leg, up to what that leg took', async () => {
    const { session, givenBack } = await paySplit();
    const share = (amount: number) => ({
      ...about(session),
      shares: [{ legId: pspLeg(session).id, amount: eur(amount) }],
    });

    expect((await errorOf(shop.merchant.refundSession(share(6001)))).reason).toBe('REFUND_TOO_LARGE');
    await shop.settled(shop.merchant.refundSession(share(6000)));
    expect(await givenBack()).toEqual({ gift: 0, psp: 6000 });
  });

  it('lets no race pass the cap, even at an issuer that has none', async () => {
    const { session, givenBack } = await paySplit('titreo');
    const rivals = await Promise.allSettled(Array.from({ length: 8 }, () => refund(shop, session, 3000)));

    const refusals = rivals.flatMap((rival) => (rival.status === 'rejected' ? [rival.reason.reason] : []));
    expect(refusals).toEqual(Array(5).fill('REFUND_TOO_LARGE'));
    expect(await givenBack()).toEqual({ gift: 4000, psp: 5000 });
  });

  it('adopts a dashboard refund of 25, and then sends the card only the other 35', async () => {
    const { session, givenBack } = await paySplit();
    await atStripe(shop, 'refunds', paymentOf(session), { amount: 2500 });

    const adopted = await shop.reaches(session, SessionStatus.PARTIALLY_REFUNDED);
    expect(adopted.refunds).toMatchObject([{ external: true, amount: eur(2500) }]);
    expect(pspLeg(adopted).status).toBe(LegStatus.CAPTURED);
    expect(await givenBack()).toEqual({ gift: 0, psp: 2500 });

    await shop.sandbox.fault('stripe', 'refund', 'lose_reply');
    const refunded = await shop.settled(shop.merchant.refundSession({ ...about(session), all: true }));
    expect(refunded).toMatchObject({ status: SessionStatus.FULLY_REFUNDED, refunds: [{}, {}] });
    expect(await givenBack()).toEqual({ gift: 4000, psp: 6000 });
    expect(await published(shop, session, 'refund_succeeded')).toBe(3);
    expect(await published(shop, session, 'fully_refunded')).toBe(1);
  });
});

describe('a refund that has failed', () => {
  let session: Session;
  beforeAll(async () => {
    session = await shop.pay({ psp: VISA });
    await shop.sandbox.fault('stripe', 'refund', 'refuse');
    await becomes(shop, await refund(shop, session, 10_000), { owedToBuyer: eur(10_000) });
    await atStripe(shop, 'refunds', paymentOf(session), { amount: 2500 });
    session = await becomes(shop, session, { refunded: eur(2500) });
  });

  // The whole refund is rejected, as it no longer fits, and so nothing is shown as owed.
  it('is still owed in part when the dashboard gives back only some of it', () => {
    expect(session.owedToBuyer).toEqual(eur(7500));
  });
});

describe('an operator', () => {
  it.for(['titreo', 'square'])('retries, then settles, what an expired %s card is owed', async (issuer) => {
    const { card, session, givenBack } = await paySplit(issuer);
    await shop.sandbox.expire(card);
    const owing = (attempts: number) => ({
      owedToBuyer: eur(4000),
      waitingOn: Party.OPERATOR,
      legs: [
        {
          status: LegStatus.REFUND_FAILED,
          failureReason: 'card_expired',
          operations: [
            {},
            ...Array.from({ length: attempts }, () => ({ status: OperationStatus.REFUSED, attempts: 1 })),
          ],
        },
        { status: LegStatus.REFUNDED },
      ],
    });

    expect(await refund(shop, session, 10_000)).toMatchObject(owing(1));
    expect(await published(shop, session, 'refund_failed')).toBe(1);
    expect((await errorOf(refund(shop, session, 1))).reason).toBe('REFUND_TOO_LARGE');
    expect((await errorOf(shop.merchant.retryLeg(aboutGiftCard(session)))).code).toBe('PERMISSION_DENIED');
    expect(await shop.settled(shop.operator.retryLeg(aboutGiftCard(session)))).toMatchObject(owing(2));

    const resolve = (more: object) => shop.operator.resolveLeg({ ...aboutGiftCard(session), ...more });
    const note = 'Sent a new card';
    expect((await errorOf(resolve({}))).reason).toBe('INVALID_FIELD');
    expect((await errorOf(resolve({ note, amount: eur(3000) }))).reason).toBe('OWED_DIFFERS');
    expect(await shop.settled(resolve({ note, amount: eur(4000) }))).toMatchObject({
      status: SessionStatus.FULLY_REFUNDED,
      owedToBuyer: eur(0),
      legs: [{ settledOutside: eur(4000) }, {}],
    });
    expect((await errorOf(shop.operator.retryLeg(aboutGiftCard(session)))).reason).toBe('NOTHING_OWED');
    expect(await givenBack()).toEqual({ gift: 0, psp: 6000 });
  });

  it.for([
    { fault: 'lose_reply', outcome: 'SUCCEEDED', status: SessionStatus.COMPLETED, left: 0, captured: 6000 },
    { fault: 'error', outcome: 'NOT_EXECUTED', status: SessionStatus.COLLECTING, left: 4000, captured: 0 },
  ] as const)('resolves an unknown titreo debit as $outcome', async ({ fault, outcome, status, left, captured }) => {
    await shop.sandbox.fault('titreo', 'debit', fault);
    const { card, session } = await paySplit('titreo');
    const debit = session.legs[0]?.operations[0];
    expect(session).toMatchObject({ status: SessionStatus.PROCESSING, waitingOn: Party.OPERATOR });
    expect(debit).toMatchObject({ status: OperationStatus.UNKNOWN, attempts: 1 });
    expect(await shop.pspBooks(session)).toEqual(books());

    const resolution = {
      note: 'Asked the issuer',
      operationId: debit?.id,
      outcome: OperationOutcome[outcome],
      providerReference: (await shop.entries('titreo')).find(({ key }) => key === debit?.id)?.reference,
    };
    const resolved = await shop.settled(shop.operator.resolveLeg({ ...aboutGiftCard(session), ...resolution }));
    expect(resolved.status).toBe(status);
    expect(await shop.balances(card)).toEqual([left]);
    expect(await shop.pspBooks(session)).toEqual(books({ captured }));
  });

  it('cannot pay again, by any means, while a titreo credit may have gone through', async () => {
    const { session, givenBack } = await paySplit('titreo');
    await shop.sandbox.fault('titreo', 'credit', 'lose_reply');
    const operationId = (await refund(shop, session, 4000)).legs[0]?.operations[1]?.id;
    const resolve = (more?: object) =>
      shop.operator.resolveLeg({ ...aboutGiftCard(session), note: 'Checked', ...more });

    expect((await errorOf(shop.operator.retryLeg(aboutGiftCard(session)))).reason).toBe('OUTCOME_UNKNOWN');
    expect((await errorOf(resolve())).reason).toBe('OUTCOME_UNKNOWN');
    const resolved = await shop.settled(resolve({ operationId, outcome: OperationOutcome.SUCCEEDED }));
    expect(resolved).toMatchObject({ refunded: eur(4000), owedToBuyer: eur(0) });
    expect(await givenBack()).toEqual({ gift: 4000, psp: 0 });
  });

  it('pauses one account: its work waits without using attempts, and other accounts go on', async () => {
    const admin = adminOf(shop);
    const paid = await shop.pay({ psp: VISA });
    await admin.setProviderPaused({ name: 'stripe', paused: true });
    const { accounts } = await admin.listProviders({});
    expect(accounts.filter(({ pausedBy }) => pausedBy).map(({ name }) => name)).toEqual(['stripe']);

    const waiting = await sessionOf(shop.merchant.pay({ ...newOrder(), psp: VISA }));
    await shop.merchant.refundSession({ ...about(paid), amount: eur(2000) });
    await becomes(shop, paid, { legs: [{ status: LegStatus.REFUNDING }] });
    expect((await shop.pay({ giftCards: [await shop.giftCard(10_000)] })).status).toBe(SessionStatus.COMPLETED);
    expect(await movements(shop, 'stripe', paymentOf(paid))).toHaveLength(2);
    expect(await shop.pspBooks(waiting)).toEqual(books());

    await admin.setProviderPaused({ name: 'stripe', paused: false });
    const sent = [
      await shop.reaches(waiting, SessionStatus.COMPLETED),
      await becomes(shop, paid, { refunded: eur(2000) }),
    ];
    expect(sent.flatMap((session) => pspLeg(session).operations).filter(({ attempts }) => attempts > 1)).toEqual([]);
    expect(await shop.pspBooks(waiting)).toEqual(books({ captured: 10_000 }));
    expect(await shop.pspBooks(paid)).toEqual(books({ captured: 10_000, refunded: 2000 }));
  });
});
