import { SECOND, systemClock } from '@legato/machine';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { GIFT_CARD_LIFE } from '../../../services/gift-card/src/life.ts';
import { Dispatcher } from './dispatcher.ts';
import type { Outcome, Provider, Verb } from './provider.ts';
import { redacted } from './redact.ts';
import { AMOUNT, eur, given, ISSUER, lookAgain, REFUSED, SUCCEEDED, succeeds } from './rules/leg.fixture.ts';

const UNKNOWN: Outcome = { result: 'unknown', code: 'reset' };
const never = () => new Promise<Outcome>(() => {});

function setUp(verb: Verb<string>, { maxCalls = 2, endpoint = ISSUER.endpoint } = {}) {
  const debit = vi.fn(verb);
  const provider: Provider<string> = {
    abilities: ISSUER,
    limits: () => undefined,
    debit,
    refund: never,
    lookUp: { call: () => Promise.resolve({ result: 'found', reports: [] }) },
  };
  const { leg, now } = given(GIFT_CARD_LIFE, ISSUER);
  vi.setSystemTime(now);
  const clock = { ...systemClock, now: () => Date.now() };
  const account = new Dispatcher(provider, { ...ISSUER, endpoint }, maxCalls, clock);
  return { account, debit, leg, send: () => account.call(leg, leg.call!, 'card') };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe('an account', () => {
  it('sends the operation under its key', async () => {
    const { send, debit, leg } = setUp(() => Promise.resolve(SUCCEEDED));
    expect(await send()).toEqual(SUCCEEDED);
    expect(debit.mock.calls).toMatchObject([
      [{ operationId: leg.operations[0]!.id, amount: eur(AMOUNT), payment: { tender: 'card' } }],
    ]);
  });

  it('times out as unknown, and frees the place once even if the reply comes later', async () => {
    const lateMs = 2 * ISSUER.timeoutMs;
    const { send, account } = setUp(() => new Promise((resolve) => setTimeout(resolve, lateMs, SUCCEEDED)));
    const answer = send();
    await vi.advanceTimersByTimeAsync(ISSUER.timeoutMs - 1);
    expect(account.callsUnderWay).toBe(1);
    await vi.advanceTimersByTimeAsync(1);
    expect(await answer).toEqual({ result: 'unknown', code: 'timeout' });
    await vi.advanceTimersByTimeAsync(lateMs);
    expect(account.callsUnderWay).toBe(0);
  });

  it('reads an adapter that throws as unknown', async () => {
    const { send } = setUp(() => {
      throw new Error('Unreadable');
    });
    expect(await send()).toEqual({ result: 'unknown', code: 'adapter_error' });
  });

  it('hands over what an adapter threw, with the tender that no log may show', async () => {
    const { send, account } = setUp(() => Promise.reject(new Error('Cannot debit card')));
    const logged: string[] = [];
    account.onThrow = (error, secrets) => void logged.push(redacted(error, secrets).message);
    await send();
    expect(logged).toEqual(['Cannot debit …']);
  });

  it('reads a question that throws at once as unknown', async () => {
    const answer = setUp(never).account.ask(() => {
      throw new Error('Unreadable');
    });
    expect(await answer).toEqual({ result: 'unknown', code: 'adapter_error' });
  });

  it('defers calls past its limit', async () => {
    const { send, debit } = setUp(never, { maxCalls: 1 });
    void send();
    expect(await send()).toEqual({ result: 'deferred', code: 'too_many_calls' });
    expect(debit).toHaveBeenCalledOnce();
  });

  it('sends nothing while paused, but still looks up', async () => {
    const { send, debit, account } = setUp(() => Promise.resolve(SUCCEEDED));
    account.pausedBy = 'operator';
    expect(await send()).toEqual({ result: 'deferred', code: 'paused' });
    const { leg } = given(GIFT_CARD_LIFE, ISSUER, succeeds, lookAgain);
    expect(await account.call(leg, leg.call!, 'card')).toMatchObject({ result: 'found' });
    expect(debit).not.toHaveBeenCalled();
    account.pausedBy = undefined;
    expect(await send()).toEqual(SUCCEEDED);
  });

  it('never sends a key to another endpoint', async () => {
    expect(await setUp(never, { endpoint: 'other' }).send()).toEqual({ result: 'deferred', code: 'endpoint_changed' });
  });

  it('makes no call that could outlast its lease', async () => {
    const { send } = setUp(never);
    vi.advanceTimersByTime(2 * SECOND);
    expect(await send()).toEqual({ result: 'deferred', code: 'lease_too_short' });
  });

  it('opens its breaker after 20 failures in a row, probes every 2 seconds, and closes on an answer', async () => {
    const { account } = setUp(never);
    const ask = (outcome: Outcome) => account.ask(() => Promise.resolve(outcome));
    const open = { result: 'deferred', code: 'breaker_open' };
    for (let count = 0; count < 19; count++) await ask(UNKNOWN);
    await ask(REFUSED);
    for (let count = 0; count < 20; count++) expect(await ask(UNKNOWN)).toEqual(UNKNOWN);
    expect(await ask(SUCCEEDED)).toMatchObject(open);

    vi.advanceTimersByTime(2 * SECOND);
    expect(await ask(UNKNOWN)).toEqual(UNKNOWN);
    expect(await ask(SUCCEEDED)).toMatchObject(open);

    vi.advanceTimersByTime(2 * SECOND);
    expect([await ask(SUCCEEDED), await ask(SUCCEEDED)]).toEqual([SUCCEEDED, SUCCEEDED]);
  });
});
