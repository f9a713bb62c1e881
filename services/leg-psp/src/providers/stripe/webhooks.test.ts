import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { createWebhooks } from './webhooks.ts';

const SIGNED_AT = 1000;
const webhooks = createWebhooks(['whsec_new', 'whsec_old']);
const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });

function event(type: string, object: object, fields = {}) {
  return JSON.stringify({ id: 'evt_1', object: 'event', type, created: 900, data: { object }, ...fields });
}

function sign(payload: string, secret = 'whsec_new') {
  const signature = createHmac('sha256', secret).update(`${SIGNED_AT}.${payload}`).digest('hex');
  return { 'stripe-signature': `t=${SIGNED_AT},v1=${'0'.repeat(64)},v1=${signature}` };
}

async function stored(payload: string) {
  const events = await webhooks.verify(Buffer.from(payload), sign(payload), SIGNED_AT * 1000);
  return events![0]!.body;
}

const INTENT = { id: 'pi_1', amount: 6000, currency: 'eur', metadata: { legato_leg_id: 'leg' } };
const OF_INTENT = { payment_intent: 'pi_1', amount: 2500, currency: 'eur', metadata: {} };

describe('verify', () => {
  const payload = event('payment_intent.canceled', { ...INTENT, status: 'canceled' });

  test.for<[string, Record<string, string>, number, boolean]>([
    ['the new secret', sign(payload), 0, true],
    ['the old secret', sign(payload, 'whsec_old'), 0, true],
    ['five minutes old', sign(payload), 300, true],
    ['older', sign(payload), 301, false],
    ['another secret', sign(payload, 'whsec_other'), 0, false],
    ['other bytes', sign(`${payload} `), 0, false],
    ['an empty signature', { 'stripe-signature': `t=${SIGNED_AT},v1=` }, 0, false],
    ['no signature', {}, 0, false],
  ])('%s', async ([, headers, ageSeconds, holds]) => {
    const events = await webhooks.verify(Buffer.from(payload), headers, (SIGNED_AT + ageSeconds) * 1000);
    expect(events?.map(({ id }) => id)).toEqual(holds ? ['evt_1'] : undefined);
  });

  test('keeps nothing private, and nothing that differs between copies', async () => {
    const last_payment_error = {
      code: 'card_declined',
      payment_method: { id: 'pm_1', billing_details: { name: 'A' } },
    };
    const object = { ...INTENT, client_secret: 'pi_1_secret', receipt_email: 'a@shop.example', last_payment_error };
    const body = await stored(event('payment_intent.payment_failed', object, { pending_webhooks: 2 }));
    expect(JSON.parse(body)).toEqual({
      type: 'payment_intent.payment_failed',
      created: 900,
      data: { object: { ...INTENT, last_payment_error: { code: 'card_declined', payment_method: { id: 'pm_1' } } } },
    });
    const reordered = Object.fromEntries(Object.entries(object).reverse());
    expect(await stored(event('payment_intent.payment_failed', reordered, { pending_webhooks: 1 }))).toBe(body);
  });

  test('keeps no object of an event that it will not read', async () => {
    const body = await stored(event('file_link.created', { id: 'link_1', url: 'https://files.example' }));
    expect(JSON.parse(body)).toEqual({ type: 'file_link.created', created: 900 });
  });
});

describe('read', () => {
  const operation = (kind: string, verdict: object) => ({ about: 'operation', kind, verdict, at: 900_000 });
  const clawback = (state: string) => ({ about: 'clawback', reference: 'dp_1', amount: eur(2500), state, at: 900_000 });
  const dispute = (status: string) => ({ ...OF_INTENT, id: 'dp_1', status });
  const ours = { legato_leg_id: 'leg', legato_operation_id: 'op' };

  test.for<[string, object, string | undefined, object[]]>([
    [
      'payment_intent.requires_action',
      { ...INTENT, status: 'requires_action', next_action: { redirect_to_url: { url: 'https://bank.example' } } },
      'leg',
      [operation('AUTHORIZE', { result: 'pending', actionUrl: 'https://bank.example' })],
    ],
    [
      'payment_intent.payment_failed',
      { ...INTENT, status: 'requires_payment_method', last_payment_error: { decline_code: 'fraudulent' } },
      'leg',
      [operation('AUTHORIZE', { result: 'refused', reason: 'fraud_suspected' })],
    ],
    [
      'payment_intent.succeeded',
      { ...INTENT, status: 'succeeded', amount_received: 2500 },
      'leg',
      [operation('AUTHORIZE', { amount: eur(6000) }), operation('CAPTURE', { result: 'succeeded', amount: eur(2500) })],
    ],
    ['payment_intent.canceled', { ...INTENT, status: 'canceled' }, 'leg', [{ about: 'hold_ended' }]],
    [
      'refund.created',
      { ...OF_INTENT, id: 're_1', status: 'pending' },
      undefined,
      [operation('REFUND', { result: 'pending', reference: 're_1', amount: eur(2500) })],
    ],
    [
      'refund.failed',
      { ...OF_INTENT, id: 're_1', status: 'failed', failure_reason: 'lost_or_stolen_card', metadata: ours },
      'leg',
      [{ ...operation('REFUND', { result: 'refused', reason: 'card_blocked', reference: 're_1' }), operationId: 'op' }],
    ],
    [
      'charge.refunded',
      { ...OF_INTENT, captured: true, amount_refunded: 500 },
      undefined,
      [{ about: 'refunded_total', amount: eur(500) }],
    ],
    ['charge.dispute.created', dispute('needs_response'), undefined, [clawback('OPEN')]],
    ['charge.dispute.updated', dispute('appeal_under_review'), undefined, [clawback('OPEN')]],
    ['charge.dispute.closed', dispute('won'), undefined, [clawback('WON')]],
  ])('%s', async ([type, object, legId, reports]) => {
    expect(webhooks.read(await stored(event(type, object)))).toMatchObject({ legId, reference: 'pi_1', reports });
  });

  test.for<[string, string, object]>([
    ['another kind of object', 'customer.created', { id: 'cus_1' }],
    ['an intent made by another program', 'payment_intent.canceled', { ...INTENT, status: 'canceled', metadata: {} }],
    ['an intent never confirmed', 'payment_intent.created', { ...INTENT, status: 'requires_payment_method' }],
    ['a void', 'charge.refunded', { ...OF_INTENT, captured: false, amount_refunded: 2500 }],
    ['an inquiry', 'charge.dispute.created', dispute('warning_needs_response')],
  ])('ignores %s', async ([, type, object]) => {
    expect(webhooks.read(await stored(event(type, object)))).toBeUndefined();
  });

  const OF_CHARGE = { ...OF_INTENT, payment_intent: null, charge: 'ch_1', metadata: {} };
  test.for<[string, object, string]>([
    ['refund.created', { ...OF_CHARGE, id: 're_1', status: 'succeeded' }, 'ch_1'],
    ['charge.dispute.created', { ...OF_CHARGE, id: 'dp_1', status: 'lost' }, 'ch_1'],
    ['charge.refunded', { ...OF_CHARGE, charge: null, id: 'ch_1', captured: true, amount_refunded: 1 }, 'ch_1'],
    ['payment_intent.succeeded', { ...INTENT, status: 'succeeded', amount_received: 1, metadata: {} }, 'pi_1'],
  ])('passes on a %s that names no leg', async ([type, object, reference]) => {
    expect(webhooks.read(await stored(event(type, object)))).toMatchObject({ legId: undefined, reference });
  });

  test('leaves an action that needs the client secret to a look-up', async () => {
    const object = {
      ...INTENT,
      status: 'requires_action',
      client_secret: 'x',
      next_action: { type: 'use_stripe_sdk' },
    };
    const notice = webhooks.read(await stored(event('payment_intent.requires_action', object)));
    expect(notice?.reports).toEqual([{ about: 'changed' }]);
  });

  test('counts a prevented dispute as lost only if it took money', async () => {
    const prevented = async (...amounts: number[]) => {
      const dispute = {
        ...OF_INTENT,
        id: 'dp_1',
        status: 'prevented',
        balance_transactions: amounts.map((amount) => ({ amount })),
      };
      return webhooks.read(await stored(event('charge.dispute.created', dispute)))?.reports;
    };
    expect(await prevented(-2500)).toMatchObject([{ about: 'clawback', state: 'LOST' }, { about: 'changed' }]);
    expect([await prevented(), await prevented(-2500, 2500)]).toEqual([undefined, undefined]);
  });

  test.for<[object, RegExp]>([
    [{ ...INTENT, status: 'novel' }, /status/],
    [{ ...INTENT, status: 'succeeded', currency: 'isk', amount_received: 1 }, /exactly/],
  ])('stores what it cannot read, then names the cause', async ([object, cause]) => {
    const body = await stored(event('payment_intent.succeeded', object));
    expect(() => webhooks.read(body)).toThrow(cause);
  });
});
