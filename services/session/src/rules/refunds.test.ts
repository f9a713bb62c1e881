import { sum } from '@legato/money';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { planRefund, refundable } from './refunds.ts';
import { after, ask, card, decide, eur, order, outcome, psp, says } from './session.fixture.ts';
import type { RefundSize, RefundStrategy, Session } from './session.ts';

function paid(balances: readonly number[], pspShare: number, multiple = 1, cardMultiple = 1): Session {
  const cards = balances.map((balance, index) => card(balance, `card-${index}`, cardMultiple));
  const whole = order(sum(balances, (balance) => balance) + pspShare, 'AUTOMATIC');
  const tender = psp({ minimum: 1, multiple, holds: false });
  const session = after(undefined, ask({ type: 'pay', order: whole, cards, psp: tender }));
  return session.legs.reduce((current, _, place) => after(current, says(place, 'CAPTURED')), session);
}

const by = (amount: number, strategy: RefundStrategy): RefundSize => ({ by: 'amount', amount: eur(amount), strategy });
const refund = (size: RefundSize) => ask({ type: 'refund', size, reason: '' });

/** Each leg's share, or the reason of the refusal. */
function plan(session: Session, size: RefundSize): number[] | string {
  const shares = planRefund(session, size);
  if ('reason' in shares) return shares.reason;
  return session.legs.map(({ id }) => shares.find(({ legId }) => legId === id)?.amount ?? 0);
}

describe('a refund of an order paid 10.00 + 30.00 by gift cards and 60.00 by PSP', () => {
  it.each<[number, RefundStrategy, number, number[] | string]>([
    [5000, 'GIFT_CARDS_FIRST', 1, [1000, 3000, 1000]],
    [7500, 'PSP_FIRST', 1, [1000, 500, 6000]],
    [5000, 'PRO_RATA', 1, [500, 1500, 3000]],
    [1, 'PRO_RATA', 1, [0, 0, 1]],
    [10_001, 'PRO_RATA', 1, 'REFUND_TOO_LARGE'],
    [4050, 'GIFT_CARDS_FIRST', 100, [1000, 2950, 100]],
    [150, 'PSP_FIRST', 100, [50, 0, 100]],
  ])('%i, %s, PSP in steps of %i', (amount, strategy, multiple, expected) => {
    expect(plan(paid([1000, 3000], 6000, multiple), by(amount, strategy))).toEqual(expected);
  });

  it("refuses a share that a card's issuer cannot express", () => {
    const session = paid([1000, 3000], 6000, 1, 100);
    expect(plan(session, by(1050, 'GIFT_CARDS_FIRST'))).toBe('AMOUNT_NOT_PAYABLE');
    expect(plan(session, by(1050, 'PSP_FIRST'))).toEqual([0, 0, 1050]);
  });

  it('stays pro rata among the gift cards when the PSP share is rounded', () => {
    expect(plan(paid([1000, 3000], 6000, 100), by(2040, 'PRO_RATA'))).toEqual([210, 630, 1200]);
  });
});

describe('any run of refunds that no leg has acknowledged', () => {
  const strategies = fc.constantFrom<RefundStrategy>('GIFT_CARDS_FIRST', 'PSP_FIRST', 'PRO_RATA');
  const cents = fc.integer({ min: 1, max: 300 });

  it('gives each what was asked, passes no capture, and leaves the rest refundable', () => {
    const property = fc.property(
      fc.array(cents, { maxLength: 4 }),
      fc.integer({ min: 1, max: 50 }),
      fc.constantFrom(1, 10),
      fc.array(fc.tuple(cents, strategies), { minLength: 1, maxLength: 8 }),
      (balances, steps, multiple, requests) => {
        let session = paid(balances, steps * multiple, multiple);
        let left = session.amount;
        for (const [amount, strategy] of requests) {
          const decision = decide(session, refund(by(amount, strategy)));
          if (decision.type !== 'change') {
            expect(outcome(decision)).toBe(amount > left ? 'REFUND_TOO_LARGE' : multiple > 1 && 'AMOUNT_NOT_PAYABLE');
            continue;
          }
          session = decision.state;
          left -= amount;
          expect(sum(session.refunds.at(-1)?.shares ?? [], (share) => share.amount)).toBe(amount);
          expect(refundable(session)).toBe(left);
        }
        if (left > 0) session = after(session, refund({ by: 'all' }));
        for (const { commands, amount, tender } of session.legs) {
          const sent = commands.map(({ action }) => (action.$case === 'refund' ? action.value.amount : NaN));
          expect(sum(sent, (share) => share)).toBe(amount);
          expect(sent.filter((share) => share <= 0 || share % (tender.kind === 'PSP' ? multiple : 1) > 0)).toEqual([]);
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 120 });
  });
});

it('refunds the rest after 100 refunds of 0.01, though no other part', () => {
  let session = paid([4000], 6000);
  while (session.refunds.length < 100) session = after(session, refund(by(1, 'GIFT_CARDS_FIRST')));

  expect(outcome(decide(session, refund(by(9899, 'PRO_RATA'))))).toBe('TOO_MANY_REFUNDS');
  for (const rest of [{ by: 'all' } as const, by(9900, 'PRO_RATA')]) {
    const { refunds } = after(session, refund(rest));
    expect(refunds.at(-1)?.shares.map(({ amount }) => amount)).toEqual([3900, 6000]);
  }
});
