import type * as local from '@legato/cli/local/settings';
import { type Session, SessionStatus } from '@legato/client';
import * as api from '@legato/contracts/admin/explain_service';
import { service as legPsp } from '@legato/leg-psp';
import { PROVIDERS } from '@legato/leg-psp/providers/index';
import { routesSetting, routingHandlers } from '@legato/leg-psp/routing';
import { accountsSetting } from '@legato/operations/service/accounts';
import type { Totals } from '@legato/sandbox';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { errorOf, eur, type Harness, newOrder, sessionOf, startHarness, until } from './harness.ts';
import { books } from './outcomes.ts';

// The local stack, with more Stripe accounts. Each has its own breaker, so one test's outage is not the next one's.
vi.mock('@legato/cli/local/settings', async (original) => {
  const { settingsFor } = await original<typeof local>();
  const withMore: typeof settingsFor = (name, ...rest) => {
    const env = settingsFor(name, ...rest);
    if (name !== 'leg-psp') return env;
    const accounts = JSON.parse(env.LEGATO_ACCOUNTS ?? '');
    const thenAdyen = (account: string, more?: object) => [
      { account, ...more },
      { account: 'adyen', tier: 2 },
    ];
    return {
      ...env,
      LEGATO_ACCOUNTS: JSON.stringify({
        ...accounts,
        'stripe-2': accounts.stripe,
        'stripe-lenient': { ...accounts.stripe, failoverOn: ['insufficient_funds'] },
        'stripe-acme': { ...accounts.stripe, merchants: ['acme'] },
      }),
      LEGATO_ROUTES: JSON.stringify({
        ...JSON.parse(env.LEGATO_ROUTES ?? ''),
        second: thenAdyen('stripe-2'),
        lenient: thenAdyen('stripe-lenient'),
        scoped: thenAdyen('stripe-acme'),
        dollars: thenAdyen('stripe', { currencies: ['USD'] }),
        small: thenAdyen('stripe', { maxAmount: 9999 }),
        acme: [{ account: 'stripe-acme' }],
      }),
    };
  };
  return { ...(await original<typeof local>()), settingsFor: withMore };
});

const ALWAYS = { times: 1_000_000 };

let shop: Harness;
beforeAll(async () => {
  shop = await startHarness({ timing: { attempts: 3, normalMs: 1000, patientAttempts: 100_000, landingMs: 500 } });
});
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

const via = (provider: string, stripe = 'pm_card_visa') => ({
  provider,
  paymentMethods: { stripe, adyen: 'sandbox_ok' },
});
const tried = ({ legs }: Session) => legs.map(({ provider, failureReason }) => `${provider} ${failureReason}`.trim());

/** What Adyen's books have gained since this was called. */
async function watchAdyen(): Promise<() => Promise<Totals>> {
  const read = () => shop.sandbox.call<Totals>('GET', 'books/adyen/EUR');
  const before = await read();
  return async () => {
    const { held, captured, refunded } = await read();
    return { held: held - before.held, captured: captured - before.captured, refunded: refunded - before.refunded };
  };
}

async function completes(request: Parameters<Harness['pay']>[0]): Promise<Session> {
  return shop.reaches(await shop.pay(request), SessionStatus.COMPLETED);
}

it('uses the first PSP alone while it is up', async () => {
  const adyen = await watchAdyen();
  const session = await completes({ psp: via('cards') });

  expect([await shop.pspBooks(session), await adyen()]).toEqual([books({ captured: 10_000 }), books()]);
});

it.each([
  ['cards', 'pm_card_chargeDeclinedInsufficientFunds', ['stripe insufficient_funds'], 0],
  ['lenient', 'pm_card_chargeDeclined', ['stripe-lenient card_declined'], 0],
  ['lenient', 'pm_card_chargeDeclinedInsufficientFunds', ['stripe-lenient insufficient_funds', 'adyen'], 10_000],
])('fails over after a decline only if it is listed: %s, %s', async (route, method, legs, captured) => {
  const adyen = await watchAdyen();
  const status = captured ? SessionStatus.COMPLETED : SessionStatus.COLLECTING;
  const session = await shop.reaches(await shop.pay({ psp: via(route, method) }), status);

  expect(tried(session)).toEqual(legs);
  expect([await shop.pspBooks(session), await adyen()]).toEqual([books(), books({ captured })]);
});

it.each(['scoped', 'dollars', 'small'])('leaves out an account that is not for this payment: %s', async (route) => {
  const adyen = await watchAdyen();

  expect(tried(await completes({ psp: via(route) }))).toEqual(['adyen']);
  expect(await adyen()).toEqual(books({ captured: 10_000 }));
});

it.each([
  ["another merchant's account", via('stripe-acme'), 'INVALID_FIELD'],
  ["another merchant's route", via('acme'), 'INVALID_FIELD'],
  [
    "to give one provider's token to another",
    { provider: 'dollars', paymentMethod: 'pm_card_visa' },
    'AMOUNT_NOT_PAYABLE',
  ],
])('refuses %s, before any debit', async (_, psp, reason) => {
  const card = await shop.giftCard(4000);

  expect(await errorOf(shop.pay({ giftCards: [card], psp }))).toMatchObject({ reason });
  expect(await shop.balances(card)).toEqual([4000]);
});

it('completes on the second PSP while the first is certainly down', async () => {
  const adyen = await watchAdyen();
  await shop.sandbox.fault('stripe', 'authorize', 'rate_limit', ALWAYS);
  const card = await shop.giftCard(4000);
  const session = await completes({ giftCards: [card], psp: via('cards') });

  expect(tried(session)).toEqual(['square', 'stripe provider_unavailable', 'adyen']);
  expect([await shop.pspBooks(session), await adyen()]).toEqual([books(), books({ captured: 6000 })]);
  expect(await shop.balances(card)).toEqual([0]);
});

it('does not try the second PSP until a lost reply of the first is resolved', async () => {
  const { sandbox, merchant, operator } = shop;
  const adyen = await watchAdyen();
  await sandbox.fault('stripe', 'authorize', 'lose_reply', ALWAYS);
  await sandbox.fault('stripe', 'webhook', 'drop', ALWAYS);
  for (const operation of ['look_up', 'release']) await sandbox.fault('stripe', operation, 'error', ALWAYS);
  const session = await sessionOf(merchant.pay({ ...newOrder(), psp: via('second') }));

  await until('the reversal has failed twice', async () => {
    const { timeline } = await operator.service(api.ExplainServiceService, api).explain({ id: session.id });
    return timeline.filter(({ text }) => text.includes('reverse →')).length >= 2;
  });
  expect(tried(await sessionOf(merchant.getSession({ sessionId: session.id })))).toHaveLength(1);
  expect([await shop.pspBooks(session), await adyen()]).toEqual([books({ held: 10_000 }), books()]);

  await sandbox.call('DELETE', 'faults');
  const paid = await shop.reaches(session, SessionStatus.COMPLETED);

  // A look-up may find the hold before the reversal frees it. Either way, one PSP has it all.
  const once = [books({ captured: 10_000 }), books()];
  expect(paid.captured).toEqual(eur(10_000));
  expect([await shop.pspBooks(session), await adyen()]).toEqual(paid.legs.length === 1 ? once : once.toReversed());
});

describe('at start', () => {
  const check = (routes: object, failoverOn: string[] = []) => {
    const all = [{ name: 'stripe', settings: { failoverOn } }];
    const accounts = { all, find: (name: string) => all.find((one) => one.name === name) };
    return () => routingHandlers(accounts as never, routesSetting.parse(JSON.stringify(routes)));
  };

  it('refuses an account that does not say which merchants may use it', () => {
    const parse = (more: object) =>
      accountsSetting(PROVIDERS).safeParse(
        JSON.stringify({
          main: { provider: 'stripe', settings: { secretKey: 'sk_test_1', webhookSecret: 'whsec_1' }, ...more },
        }),
      );
    expect(parse({}).error?.issues).toContainEqual(expect.objectContaining({ path: ['main', 'merchants'] }));
    expect(parse({ merchants: 'all' }).error?.issues ?? []).not.toContainEqual(
      expect.objectContaining({ path: ['main', 'merchants'] }),
    );
  });

  it.each([
    [{ cards: [{ account: 'strype' }] }, 'strype, which is not in LEGATO_ACCOUNTS'],
    [{ stripe: [{ account: 'stripe' }] }, 'also the name of an account'],
    [{ cards: [{ account: 'stripe', minAmount: 2, maxAmount: 1 }] }, 'minAmount above its maxAmount'],
  ])('refuses the routes %j', (routes, message) => {
    expect(check(routes)).toThrow(message);
  });

  it.each([[[]], [[{ account: 'stripe', weight: 0 }]], [[{ account: 'stripe', currencies: ['EURO'] }]]])(
    'refuses the malformed route %j',
    async (cards) => {
      await expect(legPsp.start({ LEGATO_ROUTES: JSON.stringify({ cards }) })).rejects.toThrow(/LEGATO_ROUTES.*cards/);
    },
  );

  it('refuses to fail over on a rejection that is only presumed', () => {
    expect(check({}, ['presumed_rejected'])).toThrow('stripe cannot fail over on presumed_rejected');
  });
});
