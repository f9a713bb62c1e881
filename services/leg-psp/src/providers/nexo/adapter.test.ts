import { HOUR, MINUTE, systemClock } from '@legato/machine';
import { Dispatcher } from '@legato/operations/dispatcher';
import { policyOf } from '@legato/operations/rules';
import * as s from '@legato/operations/rules/leg.fixture';
import { createNexoModel } from '@legato/sandbox/nexo/model';
import { describe, expect, it } from 'vitest';
import { PSP_LIFE } from '../../life.ts';
import type { Psp } from '../psp.ts';
import { createNexo } from './adapter.ts';
import { connect, settings, timing } from './index.ts';

const serials = async (key: string) => ({ number: Number(key.slice(-1)), at: 0, repeat: false });

function till(terminal: string, refundsByWebhook = true) {
  const model = createNexoModel();
  const clock = { now: 0, callMs: 0 };
  const sent: unknown[] = [];
  const nexo = createNexo(
    async ({ method, path, params }) => {
      const message = { method, path, params: { ...params } };
      sent.push(model.operationOf(message));
      clock.now += clock.callMs;
      return { kind: 'reply', ...model.handle(message, clock.now) };
    },
    { saleId: 'Till', refundsByWebhook, serials, now: () => clock.now },
  ) as Required<Psp>;
  function request(operationId: string, more: { mayStillLand?: boolean; reference?: string } = {}) {
    const { mayStillLand = false, reference } = more;
    const amount = { minorUnits: 1999, currency: 'EUR' };
    const operations = [
      {
        id: operationId,
        kind: reference ? 'REFUND' : 'DEBIT',
        amount: 1999,
        reference: undefined,
        sentAt: 0,
        inDoubt: true,
      } as const,
    ];
    const tender = { paymentMethod: terminal, returnUrl: '' };
    const payment = {
      legId: 'leg',
      sessionId: 'session',
      orderReference: 'order',
      amount,
      tender,
      reference,
      startedAt: 0,
      operations,
    };
    return { operationId, amount, payment, mayStillLand };
  }
  return { model, clock, sent, nexo, request };
}

describe('a terminal', () => {
  it('takes one payment at a time: another is given up, and a refund waits', async () => {
    const { nexo, request, model, clock } = till('sandbox_slow');
    expect(await nexo.debit(request('0001'))).toMatchObject({ result: 'unknown' });
    expect(await nexo.debit(request('0002'))).toMatchObject({ result: 'not_executed', code: 'Busy', retry: false });
    expect(await nexo.refund(request('0003', { reference: 'earlier' }))).toMatchObject({ code: 'Busy', retry: true });
    expect(await nexo.lookUp.call(request('0001').payment)).toMatchObject({
      reports: [{ verdict: { result: 'pending' } }],
    });

    clock.now = 2000;
    expect(await nexo.lookUp.call(request('0001').payment)).toMatchObject({
      reports: [{ verdict: { result: 'succeeded' } }],
    });
    expect(model.entries).toMatchObject([{ kind: 'debit', key: '0001', amount: 1999 }]);
  });

  it('is not taken to have found nothing when it is busy, or may have forgotten', async () => {
    const { nexo, request, clock } = till('sandbox_busy');
    await nexo.debit(request('0001'));
    expect(await nexo.lookUp.call(request('0001').payment)).toEqual({ result: 'unknown', code: 'Busy', local: true });
    expect(await nexo.lookUp.call(request('0002').payment)).toEqual({ result: 'found', reports: [] });
    clock.now = 48 * HOUR;
    expect(await nexo.lookUp.call(request('0002').payment)).toEqual({
      result: 'unknown',
      code: 'too_old_to_ask',
      local: true,
    });
  });

  it('that stays busy does not stop the others of its account', async () => {
    const { nexo, request, model } = till('sandbox_unattended');
    const account = new Dispatcher(nexo, policyOf(nexo, 'nexo'), 1, systemClock);
    await nexo.debit(request('0001'));
    for (let count = 0; count < 25; count++) {
      await account.ask(() => nexo.refund(request('0002', { reference: 'earlier' })));
    }
    await account.ask(() => nexo.debit(till('sandbox_ok').request('0003')));
    expect(model.entries).toMatchObject([{ kind: 'debit', key: '0003' }]);
  });

  it('must be given its whole time', () => {
    const account = settings.parse({ baseUrl: 'http://127.0.0.1', apiKey: 'key', refundResults: 'terminal' });
    expect(() => connect(account, { timeoutMs: 10_000, serials })).toThrow(/below its terminalClockMs/);
  });
});

describe('an offline terminal', () => {
  it('is sent no payment', async () => {
    const { nexo, request, sent } = till('sandbox_offline');
    const outcome = await nexo.debit(request('0001'));
    expect(outcome).toMatchObject({ result: 'not_executed', code: 'terminal_offline', retry: false, local: true });
    expect(sent).toEqual(['look_up']);
  });

  it('is sent none after a check that took long, since the call may be over by then', async () => {
    const { nexo, request, clock, model } = till('sandbox_ok');
    clock.callMs = 11_000;
    expect(await nexo.debit(request('0001'))).toMatchObject({ result: 'not_executed', code: 'terminal_slow' });
    expect(model.entries).toEqual([]);
  });

  it('is not taken to have declined a payment that it had been sent, and tells of it once it is back', async () => {
    const { nexo, request, clock } = till('sandbox_unplugged');
    const offline = { result: 'unknown', code: 'terminal_offline', local: true };
    expect((await nexo.debit(request('0001'))).result).toBe('unknown');
    expect(await nexo.reverse.call(request('0001'))).toEqual(offline);
    expect(await nexo.lookUp.call(request('0001').payment)).toEqual(offline);
    clock.now = HOUR;
    expect(await nexo.lookUp.call(request('0001').payment)).toMatchObject({
      reports: [{ verdict: { result: 'succeeded' } }],
    });
  });

  it('brings such a payment to an operator within a quarter of an hour', () => {
    const leg = s.given(PSP_LIFE, policyOf(till('sandbox_ok').nexo, 'nexo', timing));
    const startedAt = leg.now;
    while (leg.snapshot.waitingOn !== 'OPERATOR' && leg.now - startedAt < HOUR) {
      const { call } = leg.leg;
      if (call) leg.feed({ type: 'answer', call, answer: { result: 'unknown', code: 'terminal_offline' } });
      else leg.when(s.nextTimer);
    }
    expect(leg.asked).toContain('reverse DEBIT');
    expect(leg.now - startedAt).toBeLessThan(15 * MINUTE);
  });
});

describe('a refund', () => {
  it.for([
    { byWebhook: true, result: 'pending' },
    { byWebhook: false, result: 'succeeded' },
  ])('is $result by its response and by its status (webhook: $byWebhook)', async ({ byWebhook, result }) => {
    const { nexo, request, model } = till('sandbox_ok', byWebhook);
    await nexo.debit(request('0001'));
    const refund = request('0002', { reference: model.entries[0]!.payment });
    const outcome = await nexo.refund(refund);
    expect(outcome).toMatchObject({ result, reference: model.entries[1]!.reference });
    expect(await nexo.lookUp.call(refund.payment)).toMatchObject({ reports: [{ verdict: outcome }] });
  });

  it('has no default for who tells its result', () => {
    expect(() => settings.parse({ baseUrl: 'http://127.0.0.1', apiKey: 'key' })).toThrow(/how refunds end/);
  });
});

describe('reverse', () => {
  it.for([
    { at: 1000, result: 'succeeded', captured: 0 },
    { at: 2000, result: 'refused', captured: 1999 },
  ])('has $result $at ms into a payment of 2000 ms', async ({ at, result, captured }) => {
    const { nexo, request, model, clock } = till('sandbox_slow');
    await nexo.debit(request('0001'));
    clock.now = at;
    expect(await nexo.reverse.call(request('0001', { mayStillLand: true }))).toMatchObject({ result });
    model.advance(HOUR);
    expect(model.books('EUR').captured).toBe(captured);
  });

  it('believes NotFound only once the payment can no longer land', async () => {
    const { nexo, request } = till('sandbox_ok');
    expect(await nexo.reverse.call(request('0001', { mayStillLand: true }))).toMatchObject({ result: 'unknown' });
    expect(await nexo.reverse.call(request('0001'))).toEqual({ result: 'succeeded' });
  });
});
