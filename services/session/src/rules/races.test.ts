/** Word that crosses a request, or never comes. */
import { describe, expect, it } from 'vitest';
import { sessionMachine } from './machine.ts';
import {
  after,
  ask,
  CARD,
  decide,
  HOLD_DEADLINE,
  psp,
  repaid,
  resolve,
  retry,
  says,
  SESSIONS,
} from './session.fixture.ts';

describe('a repair that the leg has not acknowledged', () => {
  const resolved = after(SESSIONS.failed_owing, resolve);
  const retried = after(SESSIONS.failed_owing, retry);

  it('bars a retry of what was just settled outside', () => {
    expect(decide(resolved, retry).type).toBe('refusal');
  });

  it('bars settling outside what is being retried', () => {
    expect(decide(retried, resolve).type).toBe('refusal');
  });
});

describe('a gift card whose debit goes back at the issuer while the session collects', () => {
  it.each([
    ['refunded', says(CARD, 'REFUNDED', repaid(4000))],
    ['taken back', says(CARD, 'CAPTURED', { clawedBack: 4000 })],
  ])('no longer covers its share once %s', (_, word) => {
    const { legs } = after(SESSIONS.reopened, word, ask({ type: 'set_psp', psp: psp() }));
    expect(legs.at(-1)?.amount).toBe(10_000);
  });
});

describe('a hold that waits for a manual capture', () => {
  it('is asked about at its deadline, in case no snapshot tells of its end', () => {
    expect(sessionMachine.next(SESSIONS.held)?.at ?? Infinity).toBeLessThanOrEqual(HOLD_DEADLINE);
  });
});
