/** Orders that wait for a capture, and money that goes back some other way. The PSPs' own parts are in fulfilment.test.ts. */
import {
  CaptureMode,
  NextAction,
  RefundDestination,
  RefundStatus,
  type Session,
  SessionStatus,
  toMs,
} from '@legato/client';
import * as reconciliation from '@legato/contracts/reconciliation';
import { DAY } from '@legato/machine';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { about, DECLINED, errorOf, eur, type Harness, newOrder, startHarness, VISA } from './harness.ts';

const MANUAL = { captureMode: CaptureMode.MANUAL };
let legato: Harness;

beforeAll(async () => void (legato = await startHarness()));
afterAll(() => legato.stop());

const capture = (session: Session, amount: number, keepHold = true) =>
  legato.merchant.captureSession({ ...about(session), amount: eur(amount), keepHold });
const refund = (session: Session, amount: number, more = {}) =>
  legato.settled(legato.merchant.refundSession({ ...about(session), amount: eur(amount), ...more }));
const reasonOf = async (call: Promise<unknown>) => (await errorOf(call)).reason;
const typesOf = async (session: Session) =>
  (await legato.events(session)).map(({ type }) => type.replace('legato.session.', ''));

describe('a manual order paid by gift cards alone', () => {
  it('is authorized, captured in parts, and gives the rest back', async () => {
    const giftCards = [await legato.giftCard(4000), await legato.giftCard(6000)];
    const session = await legato.pay({ ...MANUAL, giftCards });
    expect(session).toMatchObject({ nextAction: NextAction.CAPTURE, captureTotal: eur(0), refundable: eur(0) });

    expect(await legato.settled(capture(session, 5000))).toMatchObject({
      captureTotal: eur(5000),
      refundable: eur(5000),
    });
    await refund(session, 4500);
    expect(await legato.balances(...giftCards)).toEqual([4000, 500]);
    const done = await legato.settled(capture(session, 7000, false));
    expect(done).toMatchObject({ status: SessionStatus.PARTIALLY_REFUNDED, amount: eur(7000), refundable: eur(2500) });
    expect(await legato.balances(...giftCards)).toEqual([4000, 3500]);
    await expect
      .poll(async () => (await typesOf(session)).filter((type) => /^(authorized|captured|completed)$/.test(type)))
      .toEqual(['authorized', 'captured', 'completed']);
  });

  it.each([
    [0, SessionStatus.FAILED, 10_000],
    [3000, SessionStatus.COMPLETED, 7000],
  ])('is cancelled after %i was captured', async (captured, status, balance) => {
    const card = await legato.giftCard(10_000);
    const session = await legato.pay({ ...MANUAL, giftCards: [card] });
    if (captured) await legato.settled(capture(session, captured));
    expect((await legato.settled(legato.merchant.cancelSession(about(session)))).status).toBe(status);
    expect(await legato.balances(card)).toEqual([balance]);
  });
});

it('refuses a capture that cannot be made, and changes nothing', async () => {
  const psp = { provider: 'iso8583', paymentMethod: 'sandbox_ok' };
  const session = await legato.pay({ ...MANUAL, giftCards: [await legato.giftCard(4000)], psp });
  const before = await legato.settled(capture(session, 3000));
  const raise = (buyerAgreed: boolean) =>
    legato.merchant.updateAmount({ ...about(session), amount: eur(11_000), buyerAgreed });
  expect([
    await reasonOf(capture(session, 2999, false)),
    await reasonOf(capture(session, 3000)),
    await reasonOf(capture(session, 10_001)),
    await reasonOf(capture(session, 7000)),
    await reasonOf(legato.merchant.refundSession({ ...about(session), amount: eur(3001) })),
    await reasonOf(raise(false)),
    await reasonOf(raise(true)),
    await reasonOf(legato.merchant.reauthorizeSession(about(session))),
    await reasonOf(legato.operator.reauthorizeSession({ ...about(session), psp: VISA })),
  ]).toEqual([
    'AMOUNT_BELOW_CAPTURED',
    'AMOUNT_BELOW_CAPTURED',
    'CAPTURE_TOO_LARGE',
    'MULTIPLE_CAPTURES_UNSUPPORTED',
    'REFUND_TOO_LARGE',
    'BUYER_MUST_AGREE',
    'INCREMENT_UNSUPPORTED',
    'NO_SAVED_METHOD',
    'PERMISSION_DENIED',
  ]);
  expect((await legato.merchant.getSession({ sessionId: session.id })).session).toEqual(before);
});

it('waits for days after a hold lapses, as stuck, and goes on with a new one', async () => {
  const card = await legato.giftCard(4000);
  const session = await legato.pay({ ...MANUAL, giftCards: [card], psp: VISA });
  await legato.sandbox.call('POST', 'expire-hold', {
    provider: 'stripe',
    reference: session.legs[1]!.providerReference,
  });
  const lapsed = await legato.reaches(session, SessionStatus.COLLECTING);
  expect(toMs(lapsed.expiresAt!)).toBeGreaterThan(Date.now() + 6 * DAY);
  const office = legato.operator.service(reconciliation.ReconciliationServiceService, reconciliation);
  const counted = async () =>
    (await office.getIndicators({ hours: 1 })).samples
      .at(-1)
      ?.readings.filter(({ labels }) => labels.kind === 'hold_lapsed');
  const { payments } = await office.listStuck({ kind: reconciliation.StuckKind.HOLD_LAPSED });
  expect(payments).toMatchObject([{ sessionId: session.id, amount: eur(6000) }]);
  expect(await counted()).toMatchObject([{ name: 'legato.stuck.count', value: 1 }]);

  await legato.settled(legato.merchant.reauthorizeSession({ ...about(session), psp: VISA }));
  expect(await counted()).toEqual([]);
  expect((await legato.settled(capture(session, 10_000))).status).toBe(SessionStatus.COMPLETED);
  expect([await legato.pspBooks(session), await legato.balances(card)]).toEqual([
    { held: 0, captured: 6000, refunded: 0 },
    [0],
  ]);
});

describe('a refund that goes elsewhere', () => {
  async function owing() {
    const card = await legato.giftCard(4000);
    const session = await legato.pay({ giftCards: [card], psp: VISA });
    await legato.sandbox.expire(card);
    expect((await refund(session, 3000)).owedToBuyer).toEqual(eur(3000));
    const [from, to] = session.legs.map(({ id }) => id);
    return {
      session,
      move: () =>
        legato.operator.resolveLeg({ ...about(session), legId: from, moveToLegId: to, note: 'To the bank card' }),
    };
  }

  it('moves a debt to the bank card, and counts it once', async () => {
    const { session, move } = await owing();
    const moved = await legato.settled(move());
    expect(moved).toMatchObject({ refunded: eur(3000), owedToBuyer: eur(0), refundable: eur(7000) });
    expect(moved.refunds.map(({ status }) => status)).toEqual([RefundStatus.MOVED, RefundStatus.SUCCEEDED]);
    expect((await legato.pspBooks(session)).refunded).toBe(3000);
    expect(await reasonOf(move())).toBe('NOTHING_OWED');
  });

  it('moves no debt to a leg that cannot refund it', async () => {
    const { session, move } = await owing();
    await refund(session, 0, { amount: undefined, shares: [{ legId: session.legs[1]!.id, amount: eur(3001) }] });
    expect(await reasonOf(move())).toBe('REFUND_TOO_LARGE');
  });

  it('moves no debt of a card that was removed, which would leave the order short of its refund', async () => {
    const card = await legato.giftCard(4000);
    const session = await legato.pay({ giftCards: [card], psp: DECLINED });
    await legato.sandbox.expire(card);
    await legato.settled(legato.merchant.removeLeg({ ...about(session), legId: session.legs[0]!.id }));
    await legato.merchant.setPspLeg({ ...about(session), psp: VISA });
    const { legs } = await legato.settled(legato.merchant.submitSession(about(session)));
    const move = { ...about(session), legId: legs[0]!.id, moveToLegId: legs[2]!.id, note: 'To the bank card' };
    expect(await reasonOf(legato.operator.resolveLeg(move))).toBe('DEBT_NOT_MOVABLE');
  });

  it('records one that was paid outside, and sends nothing', async () => {
    const card = await legato.giftCard(4000);
    const session = await legato.pay({ giftCards: [card], psp: VISA });
    const after = await refund(session, 5000, { destination: RefundDestination.OUTSIDE });
    expect(after).toMatchObject({
      refunded: eur(5000),
      refundable: eur(5000),
      refunds: [{ status: RefundStatus.SUCCEEDED }],
    });
    expect([(await legato.pspBooks(session)).refunded, await legato.balances(card)]).toEqual([0, [0]]);
  });
});

it('debits no gift card for a decline when the hold comes first', async () => {
  const card = await legato.giftCard(4000);
  const session = await legato.pay({ giftCards: [card], psp: DECLINED, authorizeFirst: true });
  expect([session.status, await legato.balances(card)]).toEqual([SessionStatus.COLLECTING, [4000]]);
  await legato.merchant.setPspLeg({ ...about(session), psp: VISA });
  expect((await legato.settled(legato.merchant.submitSession(about(session)))).status).toBe(SessionStatus.COMPLETED);
  expect([(await legato.pspBooks(session)).captured, await legato.balances(card)]).toEqual([6000, [0]]);
});

it('keeps meal vouchers under their shared cap', async () => {
  const cards = await Promise.all([1900, 1900, 1900, 1000].map(legato.giftCard));
  const under = (index: number, cap: number) => ({ ...cards[index], sharedCap: { name: 'food', maxAmount: eur(cap) } });
  const disagreeing = legato.merchant.pay({ ...newOrder(), giftCards: [under(0, 2500), under(1, 2600)], psp: VISA });
  expect((await errorOf(disagreeing)).message).toContain('gift_cards[1].shared_cap.max_amount');
  const session = await legato.pay({
    giftCards: [under(0, 2500), under(1, 2500), under(2, 2500), cards[3]!],
    psp: VISA,
  });
  expect([await legato.balances(...cards), (await legato.pspBooks(session)).captured]).toEqual([
    [0, 1300, 1900, 0],
    6500,
  ]);
});
