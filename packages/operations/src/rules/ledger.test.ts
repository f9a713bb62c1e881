import { expect, it } from 'vitest';
import { clawedBack } from './ledger.ts';
import type { Clawback, Leg } from './leg.ts';

const clawback = (kind: Clawback['kind'], minorUnits: number) =>
  ({
    about: 'clawback',
    kind,
    reference: `${kind} ${minorUnits}`,
    amount: { minorUnits, currency: 'EUR' },
    state: 'LOST',
  }) as const;
const lost = (...clawbacks: Clawback[]) => clawedBack({ clawbacks } as Partial<Leg> as Leg);

it('counts a chargeback once, though it is reported as a dispute and as a take-back', () => {
  expect(lost(clawback('DISPUTE', 40), clawback('TAKE_BACK', 40))).toBe(40);
  expect(lost(clawback('DISPUTE', 40), clawback('DISPUTE', 10))).toBe(50);
});
