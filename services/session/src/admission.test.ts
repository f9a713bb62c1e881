import { describe, expect, it } from 'vitest';
import { createAdmission, nextLimit } from './admission.ts';
import { createFloods } from './floods.ts';

it.each([
  ['falls when timers are late', [750, 750, 300, 100], 360],
  ['stops falling where the processor would idle', [200, 750, 140, 100], 192],
  ['ignores a stall that little work cannot have caused', [750, 750, 10, 5000], 750],
  ['rises while the work only waits for providers', [200, 750, 200, 1], 210],
  ['never passes the configured limit', [3, 3, 3, 1], 3],
] as const)('the limit on work in flight %s', (_, [limit, most, inFlight, latenessMs], expected) => {
  expect(nextLimit(limit, most, inFlight, latenessMs)).toBe(expected);
});

describe('of 750 places', () => {
  /** Each call offers work that never ends until it is refused, and returns how much was taken. */
  function replica() {
    const host = { every: () => undefined, telemetry: { meter: { createCounter: () => undefined } } };
    const { requireRoom, hold } = createAdmission(host as never, 750);
    return (merchantId: string, account: string, { most = Infinity, weight = 1 } = {}) => {
      const work = { merchantId, accounts: [account], weight };
      let taken = 0;
      try {
        for (; taken < most; taken++) void (requireRoom(work), hold(work, () => new Promise(() => undefined)));
      } catch (error) {
        expect(error).toMatchObject({ reason: 'OVERLOADED' });
      }
      return taken;
    };
  }

  it('a merchant gets 500 at one account, and leaves room at that account and at its own others', () => {
    const fill = replica();
    expect(fill('noisy', 'slow')).toBe(500);
    expect([fill('other', 'slow', { most: 100 }), fill('other', 'fast', { most: 50 })]).toEqual([100, 50]);

    const alone = replica();
    expect([alone('noisy', 'slow'), alone('noisy', 'fast')]).toEqual([500, 63]);
  });

  it('a slow account leaves room for the others, however many merchants use it', () => {
    const fill = replica();
    for (let merchant = 0; merchant < 1000; merchant++) fill(`shop-${merchant}`, 'slow', { most: 1 });
    expect([fill('late', 'slow'), fill('late', 'fast')]).toEqual([0, 84]);
  });

  it('a large order takes several', () => {
    expect(replica()('shop', 'fast', { weight: 7 })).toBe(72);
  });
});

it.each([
  ['is held back while another waits for the processor', { other: true, utilization: 1, refused: 90 }, false],
  ['is not while it is alone', { other: false, utilization: 1, refused: 90 }, true],
  ['is not while the processor has time', { other: true, utilization: 0.3, refused: 90 }, true],
  ['is not while most of its calls are taken', { other: true, utilization: 1, refused: 30 }, true],
])('a merchant who is turned away %s', (_, { other, utilization, refused }, isAllowed) => {
  const floods = createFloods(() => 100);
  if (other) floods.offered('other', 0);
  for (let call = 0; call < 100; call++) floods.offered('noisy', 0);
  for (let call = 0; call < refused; call++) floods.refused('noisy');
  floods.review(200, utilization);
  expect([floods.allows('noisy'), floods.allows('other')]).toEqual([isAllowed, true]);

  for (let pulse = 2; pulse < 12; pulse++) floods.review(200 * pulse, 0.1);
  expect(floods.allows('noisy')).toBe(true);
});
