import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createAdmission, nextLimit } from './admission.ts';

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

it('a limit that has fallen turns away the merchant who holds most places, and not the one who holds few', () => {
  const pulses: (() => unknown)[] = [];
  const host = {
    every: (_: number, pulse: () => unknown) => pulses.push(pulse),
    telemetry: { meter: { createCounter: () => undefined } },
  };
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const { gate, hold, requireRoom } = createAdmission(host as never, 750);
  const workOf = (merchantId: string) => ({ merchantId, accounts: ['stripe'], weight: 500 });
  for (const merchantId of ['noisy', 'other']) void gate({ merchantId } as never, 100, async () => undefined);
  void hold(workOf('noisy'), () => new Promise(() => undefined));

  for (const lateAt of [1000, 2000, 3000]) void (now.mockReturnValue(lateAt), pulses[0]!());
  expect(() => requireRoom(workOf('noisy'))).toThrow('more work than it can take');
  expect(() => requireRoom(workOf('other'))).not.toThrow();
});
