import { expect, it } from 'vitest';
import { remaining } from './legs.ts';
import { after, ask, CARD, card, decide, order, outcome, PSP, psp, says, submit } from './session.fixture.ts';

it.each([
  ['MANUAL', 'HOLD_UNSUPPORTED'],
  ['AUTOMATIC', 'PROCESSING'],
] as const)('%s capture on a rail with no hold gives %s', (mode, expected) => {
  const pay = ask({ type: 'pay', order: order(10_000, mode), cards: [], psp: psp({ holds: false }) });
  expect(outcome(decide(undefined, pay))).toBe(expected);
});

it('never grows a PSP share that was submitted, until it is set again', () => {
  const pay = ask({ type: 'pay', order: order(), cards: [card(9000)], psp: psp() });
  const refused = after(undefined, pay, says(CARD, 'DEBIT_FAILED'));
  expect([refused.legs[PSP]?.amount, remaining(refused), outcome(decide(refused, submit))]).toEqual([
    1000,
    9000,
    'AMOUNT_NOT_COVERED',
  ]);
  expect(after(refused, ask({ type: 'set_psp', psp: psp() })).legs.at(-1)?.amount).toBe(10_000);
});
