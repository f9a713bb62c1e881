// One leg's rules, the adapter and the sandbox's model, on a clock that jumps from timer to timer.
import type { AdyenApi } from '@legato/adyen/api';
import { eventReader, trimItem } from '@legato/adyen/events';
import { HOUR, MINUTE } from '@legato/machine';
import { Dispatcher } from '@legato/operations/dispatcher';
import { policyOf } from '@legato/operations/rules';
import { given, nextTimer, undo, webhook } from '@legato/operations/rules/leg.fixture';
import { createAdyenModel } from '@legato/sandbox/adyen/model';
import { MERCHANT_ACCOUNT } from '@legato/sandbox/adyen/state';
import type { Params } from '@legato/sandbox/models';
import { expect, it } from 'vitest';
import { PSP_LIFE } from '../../life.ts';
import type { PspTender } from '../psp.ts';
import { createAdyen } from './adapter.ts';

const TENDER = { paymentMethod: 'sandbox_redirect_unasked', returnUrl: '' };

const IDEAL = { ...TENDER, paymentData: '{"paymentMethod":{"type":"ideal"}}', methodType: 'ideal' };

async function redirected(lostEvent: string, tender: PspTender = TENDER) {
  const model = createAdyenModel();
  const post = async (path: string, params: object, idempotencyKey?: string) => {
    const request = { method: 'POST', path: `/v72${path}`, params: params as Params, idempotencyKey };
    return { kind: 'reply', ...model.handle(request, scenario.now) } as const;
  };
  const api: Partial<AdyenApi> = {
    pay: (params, key) => post('/payments', params, key),
    cancel: (payment, params, key) => post(`/payments/${payment}/cancels`, params, key),
    refund: (payment, params, key) => post(`/payments/${payment}/refunds`, params, key),
    cancelByReference: (params) => post('/cancels', params),
  };
  const adyen = createAdyen(api as AdyenApi, {
    merchantAccount: MERCHANT_ACCOUNT,
    returnUrl: 'https://shop.invalid',
    redirectMs: 15 * MINUTE,
    serials: async () => ({ number: 1, at: start, repeat: false }),
  });
  const scenario = given(PSP_LIFE, {
    ...policyOf(adyen, 'adyen'),
    verbs: tender === IDEAL ? ['resume'] : ['authorize', 'resume'],
  });
  const start = scenario.now;
  const account = new Dispatcher(adyen, scenario.policy, 1, { now: () => scenario.now, after: () => () => {} });

  /** Stops early once the leg has ended, since the order can then be paid again. */
  async function runFor(durationMs: number): Promise<void> {
    const until = scenario.now + durationMs;
    for (;;) {
      const { call } = scenario.leg;
      if (call) scenario.feed({ type: 'answer', call, answer: await account.call(scenario.leg, call, tender) });
      for (const { type, item } of model.takeEvents?.() ?? []) {
        const notice = type === lostEvent ? undefined : eventReader('card')(trimItem(item as Params).body);
        if (notice) scenario.when(webhook(...notice.reports));
      }
      if (scenario.leg.call) continue;
      if (scenario.atRest) return;
      if (scenario.machine.next(scenario.leg)!.at > until) return void (scenario.now = until);
      scenario.when(nextTimer);
    }
  }

  await runFor(MINUTE);
  const payment = scenario.snapshot.actionUrl.split('/').at(-1)!;
  return { model, scenario, runFor, pass: () => model.finishChallenge(payment, 'approve', scenario.now) };
}

it.for([
  { how: 'runs out of time', steps: [], lost: '' },
  { how: 'runs out of time', steps: [], lost: 'OFFER_CLOSED' },
  { how: 'is cancelled', steps: [undo], lost: '' },
  { how: 'is cancelled', steps: [undo], lost: 'OFFER_CLOSED' },
])('lets no hold arise once a redirect that $how has ended its leg (lost: $lost)', async ({ steps, lost }) => {
  const { model, scenario, runFor, pass } = await redirected(lost);
  scenario.when(...steps);
  await runFor(HOUR);
  expect(scenario.snapshot).toMatchObject({ mayHold: false });
  pass();
  expect(model.entries).toEqual([]);
});

it('keeps a cancelled leg open while its buyer can finish, and frees the hold even without its webhook', async () => {
  const { model, scenario, runFor, pass } = await redirected('AUTHORISATION');
  scenario.when(undo);
  await runFor(13 * MINUTE);
  pass();
  expect(model.books('EUR').held).toBe(6000);
  expect(scenario.snapshot).toMatchObject({ mayHold: true });

  await runFor(HOUR);
  expect(model.entries.map(({ kind }) => kind)).toEqual(['hold', 'release']);
  expect(scenario.snapshot).toMatchObject({ mayHold: false });
});

it('holds for a buyer who passes the challenge and never comes back', async () => {
  const { model, scenario, runFor, pass } = await redirected('');
  pass();
  await runFor(HOUR);
  expect([scenario.leg.status, model.books('EUR').held]).toEqual(['HELD', 6000]);
});

it.for([TENDER, IDEAL])('frees an abandoned order as soon as its offer has closed: %#', async (tender) => {
  const { model, scenario, runFor, pass } = await redirected('', tender);
  scenario.when(undo);
  await runFor(13 * MINUTE);
  expect(scenario.snapshot).toMatchObject({ mayHold: true });
  await runFor(MINUTE);
  model.advance(scenario.now);
  await runFor(0);
  expect(scenario.snapshot).toMatchObject({ mayHold: false });
  pass();
  expect(model.entries).toEqual([]);
});

it('ends an abandoned iDEAL payment without OFFER_CLOSED, once nobody can pay it', async () => {
  const { model, scenario, runFor, pass } = await redirected('OFFER_CLOSED', IDEAL);
  scenario.when(undo);
  await runFor(HOUR);
  pass();
  expect([scenario.snapshot.mayHold, model.entries]).toEqual([false, []]);
});
