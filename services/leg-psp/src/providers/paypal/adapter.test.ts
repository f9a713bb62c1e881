import { DAY, HOUR } from '@legato/machine';
import { CURRENCIES } from '@legato/money';
import { paypal as face } from '@legato/sandbox/paypal/face';
import { describe, expect, it } from 'vitest';
import { limits } from './amounts.ts';
import { readEvent, trimEvent } from './events.ts';
import { dispute } from './objects.ts';
import { reply, setUp, START } from './paypal.fixture.ts';
import { disputeReport } from './reports.ts';

describe('the access token', () => {
  it('is fetched again after a fetch that failed', async () => {
    const { faults, order, sent } = setUp();
    faults.set('token', reply(500, {}));
    expect((await order()).prepared).toMatchObject({ result: 'not_executed', code: 'token_500', retry: true });
    expect((await order()).prepared.result).toBe('succeeded');
    expect(sent).toEqual(['token', 'token', 'orders']);
  }, 30_000);

  it('is shared, and replaced after a 401', async () => {
    const { faults, order, sent } = setUp();
    await Promise.all([order(), order()]);
    faults.set('orders', reply(401, { error: 'invalid_token' }));
    expect((await order()).prepared).toMatchObject({ result: 'not_executed', retry: true });
    expect((await order()).prepared.result).toBe('succeeded');
    expect(sent).toEqual(['token', 'orders', 'orders', 'orders', 'token', 'orders']);
  });
});

it('books the exact amount in every currency that it takes', async () => {
  const { model, psp, order } = setUp();
  for (const currency of CURRENCIES.filter(limits)) {
    const { maximum = 0 } = limits(currency) ?? {};
    await psp.authorize((await order('sandbox_ok', { minorUnits: maximum, currency })).request());
    expect(model.books(currency).held).toBe(maximum);
  }
  expect(model.entries).toHaveLength(24);
  const { prepared } = await order('sandbox_ok', { minorUnits: 1050, currency: 'HUF' });
  expect(prepared).toMatchObject({ result: 'not_executed', reason: 'amount_not_supported' });
});

it('reads a decline under either of its codes', async () => {
  const { psp, order, faults } = setUp();
  const { request } = await order('sandbox_refused');
  const declined = { result: 'refused', reason: 'card_declined' };
  expect(await psp.authorize(request())).toEqual({ ...declined, code: 'PAYER_CANNOT_PAY' });
  faults.set('authorize', reply(422, { name: 'UNPROCESSABLE_ENTITY', details: [{ issue: 'INSTRUMENT_DECLINED' }] }));
  expect(await psp.authorize(request())).toEqual({ ...declined, code: 'INSTRUMENT_DECLINED' });
});

it('refunds once, although the reply is lost and the key forgotten', async () => {
  const { model, psp, order, faults, clock } = setUp();
  const { request } = await order();
  await psp.authorize(request());
  await psp.capture(request());
  const refund = request(1000);
  faults.set('refund', { kind: 'lost', code: 'timeout' });
  expect((await psp.refund(refund)).result).toBe('unknown');
  clock.now += 7 * HOUR;
  expect((await psp.refund(refund)).result).toBe('succeeded');
  expect(model.books('EUR').refunded).toBe(1000);
});

it('reverses an order with no authorization only once none can land', async () => {
  const { psp, order } = setUp();
  const vaulted = (await order()).request();
  expect((await psp.reverse.call(vaulted)).result).toBe('unknown');
  expect((await psp.reverse.call({ ...vaulted, mayStillLand: false })).result).toBe('succeeded');
  expect((await psp.reverse.call((await order('paypal')).request())).result).toBe('succeeded');
});

it('believes that a buyer cancelled only while the order is not approved', async () => {
  const { model, psp, order } = setUp();
  const { id, request } = await order('paypal');
  const canceled = () => psp.resume(request(), { paypal_canceled: 'true' });
  expect(await canceled()).toMatchObject({ result: 'refused', reason: 'authentication_failed' });
  model.finishChallenge(id, 'approve', START);
  expect(await psp.lookUp.call(request().payment)).toEqual({ result: 'found', reports: [{ about: 'action_done' }] });
  expect((await canceled()).result).toBe('succeeded');
});

it('lists three hours late, and 31 days at a time', async () => {
  const { psp, order, clock } = setUp();
  const { request } = await order();
  await psp.authorize(request());
  await psp.capture(request());
  const window = { from: START - 40 * DAY, to: START + HOUR };
  const first = await psp.list(window, undefined);
  const rest = () => psp.list(window, 'cursor' in first ? first.cursor : undefined);
  expect(await rest()).toEqual({ result: 'listed', records: [] });
  clock.now += 3 * HOUR;
  expect(await rest()).toMatchObject({ records: [{ kind: 'CAPTURE', amount: 6000, legId: 'leg_1' }] });
});

it('takes a range after the last refresh as empty, unless the refresh is overdue', async () => {
  const { psp, faults } = setUp();
  expect(await psp.list({ from: START - HOUR, to: START }, undefined)).toEqual({ result: 'listed', records: [] });
  const message = 'Data for the given start date is not available.';
  faults.set('transactions', reply(404, { name: 'INVALID_REQUEST', message }));
  expect(await psp.list({ from: START - 4 * HOUR, to: START }, undefined)).toMatchObject({ code: 'listing_is_late' });
  faults.set('transactions', reply(404, { name: 'RESOURCE_NOT_FOUND' }));
  expect((await psp.list({ from: START - HOUR, to: START }, undefined)).result).toBe('unknown');
});

describe('after the capture', () => {
  async function captured() {
    const { model, psp, order } = setUp();
    const { id, request } = await order();
    await psp.authorize(request());
    await psp.capture(request());
    model.takeEvents();
    const notices = () => model.takeEvents().map((event) => readEvent(trimEvent(event)!.body));
    async function lookUp() {
      const found = await psp.lookUp.call(request().payment);
      // The first three are the authorization, the capture and the end of the hold.
      return found.result === 'found' ? found.reports.slice(3) : found;
    }
    return { model, id, notices, lookUp, captureId: model.entries[1]!.reference };
  }
  const amount = { minorUnits: 2000, currency: 'EUR' };

  it("a reversal that names only the capture is a notice under the capture's id", async () => {
    const { model, id, notices, captureId } = await captured();
    model.dispute(id, 2000, START, { bareStages: true });
    expect(notices()).toMatchObject([
      { legId: undefined, reference: captureId, reports: [{ kind: 'TAKE_BACK', amount }] },
    ]);
  });

  it('a reversal that the order lists as a refund is one take-back, by webhook and by look-up', async () => {
    const { model, id, notices, lookUp } = await captured();
    model.dispute(id, 2000, START, { alsoAsRefund: true });
    const takeBack = { about: 'clawback', kind: 'TAKE_BACK', reference: model.entries[2]!.reference, amount };
    expect(notices().at(-1)?.reports).toMatchObject([takeBack]);
    expect(await lookUp()).toMatchObject([takeBack, { kind: 'DISPUTE', state: 'LOST', amount }]);
    expect(model.entries.slice(2)).toMatchObject([{ kind: 'dispute', amount: 2000 }]);
  });

  it('a dispute in another currency is passed on as it is', async () => {
    const { model, id, notices, lookUp } = await captured();
    model.dispute(id, 2000, START, { currency: 'GBP' });
    const reports = [{ kind: 'DISPUTE', amount: { minorUnits: 1650, currency: 'GBP' } }];
    expect(notices()).toMatchObject([{ legId: 'leg_1', reports }]);
    expect(await lookUp()).toMatchObject(reports);
    expect(model.entries.slice(2)).toMatchObject([{ amount: 2000, currency: 'EUR' }]);
  });

  it("a refund from the dashboard has the order's invoice id, which is not taken for an operation's", async () => {
    const { model, id, lookUp } = await captured();
    model.dashboardRefund(id, 2000, START);
    expect(await lookUp()).toMatchObject([{ kind: 'REFUND', operationId: undefined, verdict: { amount } }]);
  });
});

it.for([
  ['RESOLVED', 'RESOLVED_BUYER_FAVOUR', 'EUR', 'LOST', 1000],
  ['RESOLVED', 'RESOLVED_BUYER_FAVOUR', 'USD', 'LOST', 6000],
  ['RESOLVED', 'RESOLVED_BUYER_FAVOUR', undefined, 'LOST', 6000],
  ['RESOLVED', 'RESOLVED_WITH_PAYOUT', 'EUR', 'WON', 6000],
  ['UNDER_REVIEW', 'RESOLVED_BUYER_FAVOUR', 'EUR', 'OPEN', 6000],
] as const)(
  'counts a dispute that is %s, %s, with a part paid in %s, as %s for %i',
  ([status, outcome_code, currency_code, state, minorUnits]) => {
    const resource = {
      dispute_id: 'D1',
      status,
      dispute_amount: { currency_code: 'EUR', value: '60.00' },
      dispute_outcome: { outcome_code, amount_refunded: currency_code && { currency_code, value: '10.00' } },
      disputed_transactions: [],
    };
    const stored = trimEvent({ id: 'WH-1', event_type: 'CUSTOMER.DISPUTE.UPDATED', resource })?.body ?? '';
    expect(readEvent(stored)?.reports).toMatchObject([{ state, amount: { minorUnits, currency: 'EUR' } }]);
  },
);

describe('a dispute of 20.00 that the merchant settles by a refund', () => {
  const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });
  const resource = (outcome_reason: string) => ({
    dispute_id: 'D1',
    status: 'RESOLVED',
    dispute_amount: { currency_code: 'EUR', value: '20.00' },
    dispute_outcome: { outcome_code: 'RESOLVED_BUYER_FAVOUR', outcome_reason },
    refund_details: { transactions: [{ id: 'R1' }] },
  });

  it.for([
    ['SELLER_ISSUED_REFUND', {}, 'WON', 2000],
    ['SELLER_ISSUED_REFUND', { amount: eur(1500) }, 'LOST', 500],
    ['SELLER_ISSUED_REFUND', { id: 'R2' }, 'LOST', 2000],
    ['SELLER_ISSUED_REFUND', { status: 'PENDING' }, 'LOST', 2000],
    ['SELLER_ISSUED_REFUND', { note_to_payer: 'Payment reversed' }, 'LOST', 2000],
    ['NO_SELLER_RESPONSE', {}, 'LOST', 2000],
  ] as const)('ends by %s, beside the refund %j, as %s for %i', ([reason, differs, state, minorUnits]) => {
    const refund = { id: 'R1', status: 'COMPLETED', amount: eur(2000), ...differs } as const;
    expect(disputeReport(dispute.parse(resource(reason)), [refund])).toMatchObject({ state, amount: eur(minorUnits) });
  });

  it('is looked up when its webhook comes', () => {
    const event = { id: 'WH-1', event_type: 'CUSTOMER.DISPUTE.RESOLVED', resource: resource('SELLER_ISSUED_REFUND') };
    expect(readEvent(trimEvent(event)?.body ?? '')?.reports).toEqual([{ about: 'changed' }]);
  });
});

describe('a webhook', () => {
  const resource = { id: 'R1', custom_id: 'legato.leg_1', amount: { currency_code: 'EUR', value: '-12.00' } };
  const body = JSON.stringify({
    id: 'WH-1',
    event_type: 'PAYMENT.CAPTURE.REVERSED',
    resource: { ...resource, payer: 'Buyer' },
  });
  const headers = face.signWebhook?.(body, START) ?? {};

  it('is taken if PayPal confirms it, and stored without the buyer', async () => {
    const { webhooks } = setUp();
    const stored = (await webhooks.verify(Buffer.from(body), headers, START))?.[0]?.body ?? '';
    expect(stored).not.toContain('Buyer');
    expect(readEvent(stored)).toMatchObject({
      legId: 'leg_1',
      reports: [{ kind: 'TAKE_BACK', amount: { minorUnits: 1200 } }],
    });
    expect(await webhooks.verify(Buffer.from(body.replace('12.00', '13.00')), headers, START)).toBeUndefined();
  });

  it('is refused with no call if its certificate is not at PayPal', async () => {
    const { webhooks, sent } = setUp();
    const foreign = { ...headers, 'paypal-cert-url': 'https://api.paypal.com.invalid/cert' };
    expect(await webhooks.verify(Buffer.from(body), foreign, START)).toBeUndefined();
    expect(sent).toEqual([]);
  });

  it('is not called forged when the check fails', async () => {
    const { webhooks, faults } = setUp();
    faults.set('verify-webhook-signature', reply(503, {}));
    await expect(webhooks.verify(Buffer.from(body), headers, START)).rejects.toThrow('http_503');
  });
});
