import { expect, it } from 'vitest';
import { ask, decide, order, outcome, psp } from './session.fixture.ts';

it.each([
  ['MANUAL', 'HOLD_UNSUPPORTED'],
  ['AUTOMATIC', 'PROCESSING'],
] as const)('%s capture on a rail with no hold gives %s', (mode, expected) => {
  const pay = ask({ type: 'pay', order: order(10_000, mode), cards: [], psp: psp({ holds: false }) });
  expect(outcome(decide(undefined, pay))).toBe(expected);
});
