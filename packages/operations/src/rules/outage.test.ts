import { MINUTE, SECOND } from '@legato/machine';
import { expect, it } from 'vitest';
import { PSP_LIFE } from '../../../../services/leg-psp/src/life.ts';
import * as s from './leg.fixture.ts';

const blocked = s.answer({ result: 'deferred', code: 'breaker_open' });
const POLICY = { ...s.PSP, attempts: 2, patientAttempts: 2, retryDelayMs: 50, maxDelayMs: 2000 };

/** The breaker blocks every call until that much time has passed, or the leg stops calling. */
const blockedFor =
  (durationMs: number): s.Step =>
  (scenario) => {
    const until = scenario.now + durationMs;
    while (scenario.now < until && !scenario.when(blocked).atRest) scenario.when(s.nextTimer);
  };

it('authorizes after an outage, on its first attempt', () => {
  const { leg, calls } = s.given(PSP_LIFE, POLICY, blockedFor(20 * SECOND), s.succeeds);
  expect(calls.length).toBeGreaterThan(10);
  expect(leg).toMatchObject({ status: 'HELD', operations: [{ sends: 1 }] });
});

it('does not keep the buyer waiting through a long one', () => {
  const { leg, snapshot, now } = s.given(PSP_LIFE, POLICY, blockedFor(10 * MINUTE));
  expect(snapshot).toMatchObject({ status: 'HOLD_FAILED', failureReason: 'provider_unavailable' });
  expect(now - leg.createdAt).toBe(POLICY.outageMs);
});

it('gives way at once to the next account of a route', () => {
  const start = { $case: 'start', value: { ...s.START.value, hasFallback: true } } as typeof s.START;
  const { snapshot } = new s.Scenario(PSP_LIFE, POLICY).when(s.command(start), blocked);
  expect(snapshot).toMatchObject({ status: 'HOLD_FAILED', failureReason: 'provider_unavailable' });
});

it('never takes a blocked resend for proof that the first send failed', () => {
  const start = { $case: 'start', value: { ...s.START.value, hasFallback: true } } as typeof s.START;
  const scenario = new s.Scenario(PSP_LIFE, POLICY).when(s.command(start), s.timesOut, s.nextTimer, s.finds(), blocked);
  expect(scenario.leg).toMatchObject({ status: 'PENDING', operations: [{ phase: { is: 'UNKNOWN' }, sends: 1 }] });
});

it('captures after an outage of any length', () => {
  const { leg } = s.given(PSP_LIFE, POLICY, s.succeeds, s.capture(), blockedFor(3 * MINUTE), s.succeeds);
  expect(leg.status).toBe('CAPTURED');
});
