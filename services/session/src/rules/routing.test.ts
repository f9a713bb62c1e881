import { Candidate } from '@legato/contracts/leg-service';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inOrder } from './routing.ts';
import { after, ask, cancel, order, psp, repaid, says, submit } from './session.fixture.ts';
import type { Order, Session } from './session.ts';

const SEEDED = { seed: 1, numRuns: 250 };
const candidate = (fields: Partial<Candidate>) => Candidate.create({ tier: 1, weight: 1, maxAmount: 100, ...fields });

function seeded(count: number): () => number {
  const draws = fc.sample(fc.noBias(fc.nat(2 ** 30 - 1)), { seed: 1, numRuns: count });
  return () => (draws.pop() ?? 0) / 2 ** 30;
}

describe('inOrder', () => {
  it('gives, tier by tier, just the accounts that take the amount', () => {
    const small = fc.integer({ min: 1, max: 5 });
    const routes = fc.array(fc.record({ tier: small, weight: small, minAmount: small, maxAmount: small }));
    const random = seeded(5000);
    const property = fc.property(routes, small, (fields, amount) => {
      const route = fields.map((one, index) => candidate({ ...one, account: String(index) }));
      const ordered = inOrder(route, amount, random);
      const tiers = ordered.map(({ tier }) => tier);

      expect(tiers).toEqual(tiers.toSorted((a, b) => a - b));
      expect(new Set(ordered)).toEqual(new Set(route.filter((c) => c.minAmount <= amount && amount <= c.maxAmount)));
    });
    fc.assert(property, SEEDED);
  });

  it('puts an account first in proportion to its weight within the tier', () => {
    const route = [...[1, 3, 6].map((weight) => candidate({ weight })), candidate({ tier: 2, weight: 1000 })];
    const random = seeded(40_000);
    const firsts = Array.from({ length: 10_000 }, () => inOrder(route, 50, random)[0]);
    const shares = route.map((one) => firsts.filter((first) => first === one).length / firsts.length);

    expect(shares).toEqual([expect.closeTo(0.1, 1.5), expect.closeTo(0.3, 1.5), expect.closeTo(0.6, 1.5), 0]);
  });
});

describe('failOver', () => {
  const DOWN = { failureReason: 'provider_unavailable' };
  const accountsOf = ({ legs }: Session) => legs.map(({ tender }) => tender.account);

  function paying(captureMode: Order['captureMode'], ...others: Parameters<typeof psp>[0][]): Session {
    const fallbacks = others.map((terms, index) => ({
      account: `#${index + 2}`,
      token: `vault_${index + 2}`,
      terms: psp(terms).terms,
    }));
    const tender = { ...psp({ failoverOn: ['provider_unavailable'] }), account: '#1', fallbacks };
    const create = ask({ type: 'create', order: order(10_000, captureMode) });
    return after(undefined, create, ask({ type: 'set_psp', psp: tender }), submit);
  }

  it('does not take the reason of a debt for that of the payment', () => {
    const owing = after(
      paying('AUTOMATIC', {}),
      says(0, 'HOLD_FAILED', { ...DOWN, ...repaid(10_000, 'FAILED', 'LATE') }),
    );

    expect([accountsOf(owing), owing.status]).toEqual([['#1'], 'COLLECTING']);
  });

  it('waits while the failed leg may hold money', () => {
    const holding = after(paying('AUTOMATIC', {}), says(0, 'HOLD_FAILED', { ...DOWN, mayHold: true }));

    expect(accountsOf(holding)).toEqual(['#1']);
    expect(accountsOf(after(holding, says(0, 'HOLD_FAILED', DOWN)))).toEqual(['#1', '#2']);
  });

  it('keeps track of the secrets of the accounts that it no longer tries, for an erasure', () => {
    const declined = after(paying('AUTOMATIC', {}), says(0, 'HOLD_FAILED', { failureReason: 'card_declined' }));

    expect(declined.unusedSecrets).toEqual([{ kind: 'PSP', token: 'vault_2', dataToken: '' }]);
  });

  it('does not follow a cancel', () => {
    expect(accountsOf(after(paying('AUTOMATIC', {}), cancel, says(0, 'HOLD_FAILED', DOWN)))).toEqual(['#1']);
  });

  it.each([
    ['skips an account that cannot take the share', 'AUTOMATIC', { maximum: 9999 }, '#3'],
    ['skips a rail with no hold when the capture is manual', 'MANUAL', { holds: false }, '#3'],
    ['uses that rail when it is automatic', 'AUTOMATIC', { holds: false }, '#2'],
  ] as const)('%s', (_, captureMode, terms, next) => {
    expect(accountsOf(after(paying(captureMode, terms, {}), says(0, 'HOLD_FAILED', DOWN)))).toEqual(['#1', next]);
  });
});
