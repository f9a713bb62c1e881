// Money that moves behind Legato's back. Each order is 40.00 on a gift card and 60.00 on a card, and tests take turns.
import { CaptureMode, LegStatus, MovementKind, NextAction, Party, RefundStatus, SessionStatus } from '@legato/client';
import { type Session, toMs } from '@legato/client';
import * as explainApi from '@legato/contracts/admin/explain_service';
import { CaseKind } from '@legato/contracts/reconciliation';
import { HOUR } from '@legato/machine';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { backOffice, outlast } from './back-office.ts';
import { about, DECLINED, eur, type Harness, startHarness, until, VISA } from './harness.ts';
import { becomes, books, movements, paymentOf, pspLeg, published, refund } from './outcomes.ts';

const LAG_MS = 100;
const PSPS = ['stripe', 'adyen', 'paypal'];
let shop: Harness;

beforeAll(async () => {
  // No slow poll falls due, so Legato learns only what a test lets it.
  const timing = { slowPollMs: HOUR, timeoutMs: 2500, patientAttempts: 3, landingMs: 100, lagMs: LAG_MS };
  shop = await startHarness({ timing });
});
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

const cardAt = (provider: string) => (provider === 'stripe' ? VISA : { provider, paymentMethod: 'sandbox_ok' });

async function start(issuer: string, request: object) {
  const card = await shop.sandbox.issue(issuer, 4000);
  const session = await shop.pay({ giftCards: [card], psp: VISA, ...request });
  const refundAtIssuer = () =>
    shop.sandbox.call('POST', 'refunds', { provider: issuer, reference: session.legs[0]?.providerReference });
  return { card, session, refundAtIssuer, balance: () => shop.sandbox.balance(card) };
}

async function paid(provider: string) {
  const session = await shop.reaches(
    (await start('square', { psp: cardAt(provider) })).session,
    SessionStatus.COMPLETED,
  );
  const reference = paymentOf(session);
  return {
    session,
    atPsp: (path: string, more = {}) => shop.sandbox.call('POST', path, { provider, reference, ...more }),
    cardIs: (fields: object) => becomes(shop, session, { legs: [{}, fields] }),
    /** What the merchant has of the card's 60.00, by the provider's books. */
    kept: async () => {
      const signs: Record<string, number> = { capture: 1, refund: -1, refund_failed: 1, dispute: -1, dispute_won: 1 };
      return (await movements(shop, provider, reference)).reduce(
        (all, one) => all + (signs[one.kind] ?? 0) * one.amount,
        0,
      );
    },
  };
}

const refundAll = (session: Session) => shop.settled(shop.merchant.refundSession({ ...about(session), all: true }));
const cancel = (session: Session) => shop.settled(shop.merchant.cancelSession(about(session)));
const typesOf = async (session: Session) => (await shop.events(session)).map(({ type }) => type);
const hasCase = ({ id }: Session, kind: CaseKind) =>
  until(`${id} has a case`, async () => (await backOffice(shop).cases({ sessionId: id, kind })).length > 0);

describe('a dispute', () => {
  it('that is won makes due again the refund that failed under it', async () => {
    const { session, atPsp, cardIs, kept } = await paid('stripe');
    await refundAll(session);
    await atPsp('disputes');
    await cardIs({ clawedBack: eur(6000) });
    await atPsp('refunds/finish', { status: 'failed' });
    await becomes(shop, session, { refunds: [{ status: RefundStatus.SUSPENDED }], owedToBuyer: eur(0) });

    await atPsp('disputes/close', { status: 'won' });
    await becomes(shop, session, { refunds: [{ status: RefundStatus.FAILED }], owedToBuyer: eur(6000) });
    expect(await kept()).toBe(6000);
    await shop.operator.retryLeg({ ...about(session), legId: pspLeg(session).id });
    await becomes(shop, session, { refunded: eur(10_000), owedToBuyer: eur(0) });
    expect(await kept()).toBe(0);
  });

  it.for(PSPS)('in another currency holds back the refund at %s, and opens a case', async (provider) => {
    const { session, atPsp, cardIs, kept } = await paid(provider);
    await atPsp('disputes', { habits: { currency: 'USD' } });
    await cardIs({ unbookedReports: [{ atStake: eur(6000) }] });

    await refundAll(session);
    await becomes(shop, session, { refunded: eur(4000), inDoubt: eur(6000), owedToBuyer: eur(0) });
    await hasCase(session, CaseKind.UNBOOKED_REPORT);
    expect(await kept()).toBe(0);
  });

  it('that is lost beside an equal refund counts as well as it, and opens a case', async () => {
    const { session, atPsp, cardIs } = await paid('paypal');
    await atPsp('refunds', { amount: 2000 });
    await atPsp('disputes', { amount: 2000 });
    await atPsp('disputes/close', { status: 'lost' });
    await cardIs({ refunded: eur(2000), clawedBack: eur(2000) });
    await hasCase(session, CaseKind.MAY_BE_SAME_MONEY);
  });

  it('at Adyen is one dispute, though its later stages name only the payment', async () => {
    const { session, atPsp, cardIs, kept } = await paid('adyen');
    await atPsp('disputes', { amount: 2000, habits: { bareStages: true } });
    await cardIs({ clawedBack: eur(2000) });
    await atPsp('disputes/close', { status: 'won' });
    await cardIs({ clawedBack: eur(0) });
    await atPsp('disputes/close', { status: 'lost' });
    await cardIs({ clawedBack: eur(2000) });

    await refundAll(session);
    await cardIs({ clawedBack: eur(2000), refunded: eur(4000) });
    expect(await kept()).toBe(0);
  });

  it.for([
    { provider: 'stripe', habit: 'alsoAsRefund', owed: 0 },
    // PayPal refuses to refund a capture that was charged back, so the rest is owed.
    { provider: 'paypal', habit: 'alsoAsRefund', owed: 4000 },
    { provider: 'paypal', habit: 'bareStages', owed: 4000 },
  ])('at $provider counts once with the habit $habit', async ({ provider, habit, owed }) => {
    const { session, atPsp, cardIs, kept } = await paid(provider);
    await atPsp('disputes', { amount: 2000, habits: { [habit]: true } });
    await cardIs({ clawedBack: eur(2000), refunded: eur(0) });

    await refundAll(session);
    await becomes(shop, session, { refunded: eur(8000 - owed), owedToBuyer: eur(owed), inDoubt: eur(0) });
    await cardIs({ clawedBack: eur(2000) });
    expect(await kept()).toBe(owed);
  });
});

describe('a gift card that is refunded at its issuer', () => {
  it.for(['square', 'titreo'])('stops a resubmission from completing short (%s)', async (issuer) => {
    const { session, refundAtIssuer, balance } = await start(issuer, { psp: DECLINED });
    await refundAtIssuer();
    await shop.merchant.setPspLeg({ ...about(session), psp: VISA });

    const after = await shop.settled(shop.merchant.submitSession(about(session)));
    expect(after.status).not.toBe(SessionStatus.COMPLETED);
    expect([await balance(), await shop.pspBooks(session)]).toEqual([4000, books()]);
  });

  it.for(['square', 'titreo'])('stops a manual capture from completing short (%s)', async (issuer) => {
    const { session, refundAtIssuer, balance } = await start(issuer, { captureMode: CaptureMode.MANUAL });
    await refundAtIssuer();

    const after = await shop.settled(shop.merchant.captureSession(about(session)));
    expect(after.status).not.toBe(SessionStatus.COMPLETED);
    expect([await balance(), (await shop.pspBooks(session)).captured]).toEqual([4000, 0]);
  });

  it.for([
    { name: 'cancel', psp: DECLINED, undo: cancel },
    { name: 'refund', psp: VISA, undo: refundAll },
  ])('is not credited again at Titréo by a $name', async ({ psp, undo }) => {
    const { session, refundAtIssuer, balance } = await start('titreo', { psp });
    await refundAtIssuer();
    await undo(session);

    await becomes(shop, session, { inDoubt: eur(4000), owedToBuyer: eur(0), waitingOn: Party.OPERATOR });
    expect(await balance()).toBe(4000);
  });
});

it('doubts nothing when one Titréo card pays two orders, and both are refunded', async () => {
  const card = await shop.sandbox.issue('titreo', 10_000);
  const order = () => shop.pay({ amount: eur(4000), giftCards: [card] });
  const sessions = [await order(), await order()];
  for (const session of sessions)
    expect(await refundAll(session)).toMatchObject({ refunded: eur(4000), inDoubt: eur(0) });
  expect(await shop.balances(card)).toEqual([10_000]);
});

describe('money that is not owed', () => {
  it("is in doubt when Titréo's credit loses its reply", async () => {
    const { session, balance } = await start('titreo', { psp: DECLINED });
    await shop.sandbox.fault('titreo', 'credit', 'lose_reply');
    await cancel(session);

    await published(shop, session, 'in_doubt');
    await becomes(shop, session, { inDoubt: eur(4000), owedToBuyer: eur(0) });
    expect(await typesOf(session)).not.toContain('legato.session.cancel_failed');
    expect(await balance()).toBe(4000);
  });

  it('is still held when a hold will not release, until a retry frees it', async () => {
    const { session } = await start('square', { captureMode: CaptureMode.MANUAL });
    await shop.sandbox.fault('stripe', 'release', 'refuse');
    await cancel(session);

    await published(shop, session, 'still_held');
    await becomes(shop, session, { stillHeld: eur(6000), owedToBuyer: eur(0) });
    expect(await typesOf(session)).not.toContain('legato.session.cancel_failed');
    expect(await shop.pspBooks(session)).toEqual(books({ held: 6000 }));

    await shop.operator.retryLeg({ ...about(session), legId: pspLeg(session).id });
    await becomes(shop, session, { stillHeld: eur(0) });
    expect(await shop.pspBooks(session)).toEqual(books());
  });

  it('is in doubt while Adyen may retry a failed refund, so that it is paid once', async () => {
    const { session, atPsp, kept } = await paid('adyen');
    await refundAll(session);
    await becomes(shop, session, { refunded: eur(10_000) });
    await atPsp('refunds/finish', { status: 'failed' });
    await becomes(shop, session, {
      inDoubt: eur(6000),
      owedToBuyer: eur(0),
      refunds: [{ status: RefundStatus.IN_DOUBT }],
    });

    await Promise.allSettled([shop.operator.retryLeg({ ...about(session), legId: pspLeg(session).id })]);
    await shop.settled({ session });
    expect(await kept()).toBe(6000);
    await atPsp('refunds/retry');
    await becomes(shop, session, { refunded: eur(10_000), inDoubt: eur(0) });
    expect(await kept()).toBe(0);
  });
});

describe('reconciliation', () => {
  it('tells a leg of a debit that landed after it had given up, and the money goes back', async () => {
    await shop.sandbox.fault('square', 'debit', 'stall');
    await shop.sandbox.fault('square', 'debit', 'error', { times: 1000 });
    const { session, balance } = await start('square', {});
    await shop.reaches(session, SessionStatus.COLLECTING);
    await shop.sandbox.resume('square');
    await until('the debit lands', async () => (await balance()) === 0);

    await outlast(LAG_MS);
    await backOffice(shop).reconcile({ provider: 'square' });
    await published(shop, session, 'late_money_returned');
    expect(await balance()).toBe(4000);
    expect(await backOffice(shop).cases({ kind: CaseKind.UNKNOWN_PAYMENT })).toEqual([]);
  });

  it("brings a settlement line to a leg when Adyen's webhook never came", async () => {
    const { session, atPsp, cardIs, kept } = await paid('adyen');
    await shop.sandbox.fault('adyen', 'webhook', 'drop', { times: 1000 });
    await atPsp('refunds', { amount: 2500 });

    const office = backOffice(shop);
    await office.rebuildView({});
    await outlast(LAG_MS);
    await office.importFile('adyen', await office.settle('adyen'));
    await cardIs({ refunded: eur(2500) });

    await shop.sandbox.call('DELETE', 'faults');
    await refundAll(session);
    await cardIs({ refunded: eur(6000) });
    expect(await kept()).toBe(0);
  });
});

it('shows each movement with its time, in the API and in explain', async () => {
  const began = Date.now();
  const session = await refund(shop, (await paid('stripe')).session, 5000);
  const shown = session.legs.map((leg) => leg.movements);
  expect(shown).toMatchObject([
    [
      { kind: MovementKind.DEBIT, amount: eur(4000) },
      { kind: MovementKind.REFUND, amount: eur(4000) },
    ],
    [
      { kind: MovementKind.HOLD, amount: eur(6000) },
      { kind: MovementKind.CAPTURE, amount: eur(6000) },
      { kind: MovementKind.REFUND, amount: eur(1000) },
    ],
  ]);
  const times = shown.flat().map(({ bookedAt }) => (bookedAt ? toMs(bookedAt) : 0));
  expect(times.filter((at) => at < began || at > Date.now())).toEqual([]);

  const explained = await shop.operator
    .service(explainApi.ExplainServiceService, explainApi)
    .explain({ id: session.id });
  expect(explained.session?.legs.map((leg) => leg.movements)).toEqual(shown);
});

it("never grows a card's share when a gift card's debit is refused", async () => {
  await shop.sandbox.fault('square', 'debit', 'refuse');
  const session = await shop.pay({ giftCards: [await shop.giftCard(9000)], psp: VISA });
  expect(session).toMatchObject({ remaining: eur(9000), nextAction: NextAction.ADD_TENDER });
  expect(pspLeg(session)).toMatchObject({ status: LegStatus.PENDING, amount: eur(1000) });
  await expect(shop.merchant.submitSession(about(session))).rejects.toThrow();
  expect(await shop.pspBooks(session)).toEqual(books());

  await shop.merchant.setPspLeg({ ...about(session), psp: VISA });
  await shop.settled(shop.merchant.submitSession(about(session)));
  expect(await shop.pspBooks(session)).toEqual(books({ captured: 10_000 }));
});
