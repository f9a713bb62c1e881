import { describe, expect, it } from 'vitest';
import { createSquareModel, createStripeModel, type Params, type Twist } from './models.ts';

const NOW = Date.UTC(2026, 0, 2, 3, 4, 5);
const rowsOf = (file: string) => file.trimEnd().split('\n').slice(1);

describe('Stripe', () => {
  function setUp() {
    const model = createStripeModel({ holdLifeMs: 1000 });
    const post = (path: string, params: Params, twist?: Twist) =>
      model.handle({ method: 'POST', path: `/v1/${path}`, params }, NOW, twist).body.id as string;
    const pay = (amount: number, currency = 'eur', capture_method = 'automatic') =>
      post('payment_intents', { amount, currency, capture_method, confirm: true, payment_method: 'sandbox_ok' });
    const list = (what: string) => model.handle({ method: 'GET', path: `/v1/${what}`, params: {} }, NOW).body.data;
    return { model, post, pay, list };
  }

  it('settles each movement once, in payouts that tie out', () => {
    const { model, pay } = setUp();
    const id = pay(6000);
    pay(900, 'eur', 'manual');
    pay(100_000, 'isk');
    model.dashboardRefund(id, 1000, NOW);
    model.finishRefund(id, 'failed', NOW);
    model.dispute(id, 2000, NOW);
    const rows = rowsOf(model.settle(NOW)).map((row) => row.split(','));
    expect(rows.map((cells) => [cells[1], ...cells.slice(5, 9), cells[11]].join(' '))).toEqual([
      'charge eur 60.00 0.90 59.10 po_1',
      'refund eur -10.00 0.00 -10.00 po_1',
      'refund_failure eur 10.00 0.00 10.00 po_1',
      'dispute eur -20.00 0.00 -20.00 po_1',
      'payout eur -39.10 0.00 -39.10 po_1',
      'charge isk 1000 15 985 po_2',
      'payout isk -985 0 -985 po_2',
    ]);
    expect(new Set(rows.map(([transaction]) => transaction)).size).toBe(rows.length);
    expect(rows[1]!.join()).toMatch(new RegExp(`,re_\\d+,${id},ch_\\d+,.*,2026-01-02 03:04:05,`));
    expect(rowsOf(model.settle(NOW))).toEqual([]);

    model.closeDispute(id, 'won', NOW);
    expect(model.settle(NOW)).toMatch(/dispute_reversal,du_.*,20.00,0.00,20.00,.*po_3/);
  });

  it('forgets a payment with its past and future refunds and disputes', () => {
    const { model, pay, list } = setUp();
    const [kept, id] = [pay(6000), pay(7000)];
    model.dashboardRefund(id, 100, NOW);
    model.forget(id);
    model.forget(id);
    model.dashboardRefund(id, 100, NOW);
    model.dispute(id, 100, NOW);
    expect(['payment_intents', 'refunds', 'disputes'].map(list)).toMatchObject([[{ id: kept }], [], []]);
    expect(model.settle(NOW).match(/pi_\d+/g)).toEqual([kept]);
  });

  it('keeps the capture when a remainder lapses', () => {
    const { model, post, pay, list } = setUp();
    post(`payment_intents/${pay(6000, 'eur', 'manual')}/capture`, { amount_to_capture: 2500 }, 'keep_remainder');
    expect(model.books('EUR').held).toBe(3500);
    model.advance(NOW + 1000);
    expect(model.books('EUR')).toEqual({ held: 0, captured: 2500, refunded: 0 });
    expect(list('payment_intents')).toMatchObject([{ status: 'succeeded', amount_received: 2500 }]);
  });
});

it('an issuer lists and settles a stray credit, but no forgotten debit', () => {
  const model = createSquareModel({ locationId: 'L' });
  const path = '/v2/gift-cards/activities';
  model.issueCard({ number: '1', pin: '', balance: 9000, currency: 'EUR' }, NOW);
  const debit = (idempotency_key: string) => {
    const redeem_activity_details = { amount_money: { amount: 4000, currency: 'EUR' } };
    const gift_card_activity = { type: 'REDEEM', location_id: 'L', gift_card_gan: '1', redeem_activity_details };
    model.handle({ method: 'POST', path, params: { idempotency_key, gift_card_activity } }, NOW);
  };
  debit('a');
  model.dashboardRefund('gcact_1', 100, NOW);
  model.forget('gcact_1');
  model.dashboardRefund('gcact_1', 100, NOW);
  debit('b');
  model.strayCredit({ minorUnits: 250, currency: 'EUR' }, NOW);

  expect(
    model.handle({ method: 'GET', path, params: { location_id: 'L' } }, NOW).body.gift_card_activities,
  ).toMatchObject([{ id: 'gcact_5', refund_activity_details: { redeem_activity_id: 'gcact_X5' } }, { id: 'gcact_4' }]);
  expect(model.settle(NOW).split('\n')).toEqual([
    'id,type,reference,movement,currency,gross,fee,net,booked_at,payout',
    'line_4,capture,gcact_4,,EUR,40.00,0.00,40.00,2026-01-02T03:04:05.000Z,payout_1',
    'line_5,refund,gcact_X5,gcact_5,EUR,-2.50,0.00,-2.50,2026-01-02T03:04:05.000Z,payout_1',
    'payout_1,payout,,,EUR,-37.50,0.00,-37.50,2026-01-02T03:04:05.000Z,payout_1',
    '',
  ]);
});
