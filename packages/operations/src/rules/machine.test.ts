import { DAY, HOUR } from '@legato/machine';
import { describe, expect, it } from 'vitest';
import { GIFT_CARD_LIFE } from '../../../../services/gift-card/src/life.ts';
import { PSP_LIFE } from '../../../../services/leg-psp/src/life.ts';
import type { Report } from '../provider.ts';
import * as s from './leg.fixture.ts';
import { AMOUNT, eur, REFUSED, type Step, SUCCEEDED } from './leg.fixture.ts';
import type { Policy } from './policy.ts';

const NO_LOOK_UP = { lookUp: undefined };
const NO_KEYS = { keyRetentionMs: 0 };
const card = (policy: Partial<Policy>, ...steps: Step[]) =>
  s.given(GIFT_CARD_LIFE, { ...s.ISSUER, ...policy }, ...steps);
const psp = (policy: Partial<Policy>, ...steps: Step[]) => s.given(PSP_LIFE, { ...s.PSP, ...policy }, ...steps);
const paid = (policy: Partial<Policy>, ...steps: Step[]) => psp(policy, s.succeeds, s.capture(), s.succeeds, ...steps);
const refunded = s.answer({ result: 'succeeded', reference: 're_1' });
const refundFailed = (at?: number) =>
  s.about('REFUND', { result: 'refused', reason: 'card_expired', reference: 're_1' }, at);

describe('commands', () => {
  it('are obeyed once, and never across a gap', () => {
    const scenario = card({}, s.succeeds, s.refund(1000));
    const { leg } = scenario;
    const action = { $case: 'refund', value: { amount: 1000, refundId: 'ref_1' } } as const;
    scenario.feed({ type: 'commands', commands: [{ number: 2, origin: 'API', action }] });
    expect(scenario.refusal).toBeUndefined();
    scenario.feed({ type: 'commands', commands: [{ number: 4, origin: 'API', action }] });
    expect(scenario.refusal).toBe('COMMAND_MISSING');
    expect(scenario.leg).toBe(leg);
  });

  it('create no leg without a start', () => {
    expect(new s.Scenario(PSP_LIFE, s.PSP).when(s.undo).refusal).toBe('UNKNOWN_LEG');
  });
});

describe('an unknown outcome', () => {
  it('is looked up, then resent under the same key', () => {
    const { asked, calls, leg } = card({}, s.timesOut, s.nextTimer, s.finds());
    expect(asked).toEqual(['send DEBIT', 'look up', 'send DEBIT']);
    expect(calls[2]!.operationId).toBe(calls[0]!.operationId);
    expect(leg.status).toBe('PENDING');
  });

  it('is not resent once a look-up finds it', () => {
    const { asked, leg } = card({}, s.timesOut, s.nextTimer, s.finds(s.about('DEBIT', SUCCEEDED)));
    expect([leg.status, asked]).toEqual(['CAPTURED', ['send DEBIT', 'look up']]);
  });

  it.each([
    ['well inside the retention', {}, 20 * HOUR, 2],
    ['in the margin of the retention', {}, 23 * HOUR, 1],
    ['past the retention', {}, DAY, 1],
    ['with no keys', NO_KEYS, 0, 1],
  ])('%s is sent as often as is safe', (_, policy, downMs, sends) => {
    const { calls } = card({ ...NO_LOOK_UP, ...policy }, s.timesOut, s.outage(downMs), s.nextTimer);
    expect(calls).toHaveLength(sends);
  });

  it('stays unknown when the resends are not executed', () => {
    const { snapshot } = card(NO_LOOK_UP, s.timesOut, s.toRest(s.notExecuted(true)));
    expect(snapshot).toMatchObject({ status: 'PENDING', waitingOn: 'OPERATOR', operations: [{ status: 'UNKNOWN' }] });
  });

  it('counts as not executed only when a look-up began after it could land', () => {
    const scenario = card(NO_KEYS, s.timesOut, s.nextTimer, s.outage(HOUR), s.finds());
    expect(scenario.leg.status).toBe('PENDING');
    expect(scenario.when(s.toRest(s.timesOut)).leg.status).toBe('DEBIT_FAILED');
    expect(scenario.snapshot.operations).toMatchObject([{ status: 'NOT_EXECUTED', sends: 1 }]);
  });

  it('is reversed past its normal duration until acknowledged, and never resent after that', () => {
    const scenario = psp(NO_LOOK_UP, s.timesOut, s.outage(s.PSP.normalMs), s.nextTimer, s.timesOut, s.nextTimer);
    expect(scenario.when(s.succeeds).asked).toEqual(['send AUTHORIZE', 'reverse AUTHORIZE', 'reverse AUTHORIZE']);
    expect(scenario.snapshot).toMatchObject({ status: 'HOLD_FAILED', failureReason: 'no_answer', mayHold: false });
  });

  it('goes to an operator when the window for reversals closes', () => {
    const { snapshot, calls } = psp(NO_LOOK_UP, s.toRest(s.timesOut));
    expect(snapshot).toMatchObject({ status: 'PENDING', waitingOn: 'OPERATOR' });
    expect(calls.at(-1)!.leaseUntil - calls[0]!.startedAt).toBeLessThan(s.PSP.reverse!.windowMs);
  });

  describe('whose reversal is never acknowledged', () => {
    const unacknowledged = (...first: Step[]) =>
      psp(
        { ...NO_LOOK_UP, ...NO_KEYS, reverse: { windowMs: 30 * DAY, kinds: ['AUTHORIZE'] } },
        s.timesOut,
        s.nextTimer,
        ...first,
      ).when(s.outage(s.PSP.pendingMs), s.timesOut, s.nextTimer, s.nextTimer);

    it('goes to an operator, and is still reversed meanwhile', () => {
      const { snapshot, leg } = unacknowledged();
      expect([snapshot.waitingOn, leg.call?.type]).toEqual(['OPERATOR', 'reverse']);
    });

    it('stands on the word of an operator, but not while a reversal is on its way', () => {
      const scenario = unacknowledged().when(s.resolveOperation(true));
      expect(scenario.leg.status).toBe('PENDING');
      expect(scenario.when(s.timesOut, s.resolveOperation(true)).leg.status).toBe('HELD');
    });

    it('fails on the word of an operator, whatever success was kept back before', () => {
      const scenario = unacknowledged(s.webhook(s.about('AUTHORIZE', SUCCEEDED))).when(s.resolveOperation(false));
      expect(scenario.snapshot).toMatchObject({ status: 'HOLD_FAILED', mayHold: false });
    });
  });

  it.each([
    [true, [AMOUNT]],
    [false, []],
  ])('that was presumed rejected, and is never answered, ends on the word of an operator (%s)', (succeeded, sent) => {
    const rail = {
      ...NO_KEYS,
      verbs: [],
      reverse: undefined,
      lookUp: { railClock: { ms: 10_000, enquiryMs: 10_000 } },
    };
    const scenario = psp(rail, s.timesOut);
    for (let steps = 0; steps < 40; steps++) {
      const { call } = scenario.leg;
      if (call) scenario.feed({ type: 'answer', call, answer: { result: 'unknown', code: 'ACWP' } });
      else scenario.when(s.nextTimer);
    }
    expect(scenario.snapshot).toMatchObject({
      failureReason: 'presumed_rejected',
      waitingOn: 'OPERATOR',
      operations: [{ status: 'UNKNOWN' }],
    });

    scenario.when(s.resolveOperation(succeeded), s.toRest(s.succeeds));
    expect([scenario.refundsSent, scenario.snapshot.waitingOn]).toEqual([sent, 'NOBODY']);
  });

  it.each([
    [true, 'CAPTURED'],
    [false, 'DEBIT_FAILED'],
  ])('ends on the word of an operator (succeeded: %s) as %s', (succeeded, status) => {
    const { leg } = card({ ...NO_LOOK_UP, ...NO_KEYS }, s.toRest(s.timesOut), s.resolveOperation(succeeded));
    expect(leg.status).toBe(status);
  });

  it('of a credit is in doubt, and is neither retried nor settled outside once its key is unsafe', () => {
    const scenario = card(NO_LOOK_UP, s.succeeds, s.undo, s.toRest(s.timesOut), s.outage(DAY));
    const calls = scenario.calls.length;
    scenario.when(s.retry, s.command(s.resolution(AMOUNT)));
    expect(scenario.snapshot).toMatchObject({ status: 'CANCEL_FAILED', owed: 0, inDoubt: AMOUNT });
    expect(scenario.calls).toHaveLength(calls);
  });
});

describe('a certain non-execution', () => {
  it('is a refusal once attempts run out, and a deferral uses up none', () => {
    const { leg, calls } = card({}, s.defers, s.toRest(s.notExecuted(true)));
    expect([leg.status, calls.length]).toEqual(['DEBIT_FAILED', s.ISSUER.attempts + 1]);
  });
});

describe('late money', () => {
  const debited = s.about('DEBIT', SUCCEEDED);
  const authorized = s.about('AUTHORIZE', SUCCEEDED);

  it.each([
    ['a debit', () => card({}, s.refuses, s.webhook(debited), s.finds(debited)), 'DEBIT_FAILED', 'REFUND'],
    ['a debit that cannot be checked', () => card(NO_LOOK_UP, s.refuses, s.webhook(debited)), 'DEBIT_FAILED', 'REFUND'],
    ['a hold', () => psp({}, s.refuses, s.webhook(authorized), s.finds(authorized)), 'HOLD_FAILED', 'RELEASE'],
  ])('%s goes back once, and the status stays', (_, arrange, status, verb) => {
    const { leg, asked, atRest } = arrange().when(
      s.succeeds,
      s.webhook(status === 'HOLD_FAILED' ? authorized : debited),
    );
    expect([leg.status, atRest]).toEqual([status, true]);
    expect(asked.filter((call) => call === `send ${verb}`)).toHaveLength(1);
    expect(leg.transitions.at(-1)!.kind).toBe('LATE_MONEY_RETURNED');
  });

  it('is owed when it cannot be given back', () => {
    const { snapshot } = card(NO_LOOK_UP, s.refuses, s.webhook(debited), s.refuses);
    expect(snapshot).toMatchObject({ status: 'DEBIT_FAILED', owed: AMOUNT, waitingOn: 'OPERATOR' });
  });

  it('includes a partial approval', () => {
    const { leg, refundsSent } = card({}, s.answer({ result: 'succeeded', amount: eur(2500) }));
    expect([leg.status, refundsSent]).toEqual(['DEBIT_FAILED', [2500]]);
  });
});

describe('a report', () => {
  it('that is early is applied once when it becomes legal', () => {
    const early = s.webhook(s.dashboardRefund(2500));
    const { snapshot } = psp(NO_LOOK_UP, s.succeeds, s.capture(), early, early, s.succeeds, early);
    expect(snapshot).toMatchObject({ status: 'CAPTURED', refundable: 3500, promises: [{ external: true }] });
  });

  it('that beats the reply leaves the reply nothing to change', () => {
    const scenario = card({}, s.webhook(s.about('DEBIT', SUCCEEDED)));
    const { leg } = scenario;
    expect(scenario.when(s.succeeds).leg).toBe(leg);
  });

  it('that is older than the last one applied is journaled and not applied', () => {
    const success = (at: number) => s.webhook(s.about('REFUND', { result: 'succeeded', reference: 're_1' }, at));
    const { leg, notes } = paid(NO_LOOK_UP, s.refund(AMOUNT), refunded, s.webhook(refundFailed(20)), success(10));
    expect([leg.status, notes.at(-1)!.kind]).toEqual(['REFUND_FAILED', 'rejected']);
  });

  it.each([eur(AMOUNT - 1), { minorUnits: AMOUNT, currency: 'USD' }])('for %o causes a look-up', (amount) => {
    const report = s.about('DEBIT', { result: 'succeeded', amount });
    const { leg, asked } = card({}, s.answer({ result: 'pending' }), s.webhook(report));
    expect([leg.status, asked.at(-1)]).toEqual(['PENDING', 'look up']);
  });
});

describe('the refund cap', () => {
  it.each([
    ['an open refund', [s.refund(2500)]],
    ['a refund that succeeded', [s.refund(2500), s.succeeds]],
    ['a refund that is owed', [s.refund(2500), s.refuses, s.finds()]],
    ['a refund from the dashboard', [s.webhook(s.dashboardRefund(2500))]],
    ['an open dispute', [s.webhook(s.dispute(2500))]],
    ['a lost dispute', [s.webhook(s.dispute(2500, 'LOST'))]],
  ])('counts %s, to the cent', (_, steps) => {
    const { snapshot } = paid({}, ...steps, s.refund(3501), s.refund(1));
    expect(snapshot.operations.at(-1)).toMatchObject({ kind: 'REFUND', amount: 3500 });
  });

  it('is checked again before a send, and only what is still due is sent', () => {
    const { promises, refundsSent } = paid({}, s.refund(AMOUNT), s.defers, s.webhook(s.dispute(1, 'LOST')), s.succeeds);
    expect([promises, refundsSent]).toEqual([[`SUCCEEDED ${AMOUNT - 1}`], [AMOUNT - 1]]);
  });

  it('lets a refund wait for settlement', () => {
    const scenario = paid({ refundsAwaitSettlement: true }, s.refund(1000));
    expect(scenario.refundsSent).toEqual([]);
    expect(scenario.when(s.webhook({ about: 'settled' })).refundsSent).toEqual([1000]);
  });
});

describe('a refund that fails afterwards', () => {
  it('is owed, also when it was partial', () => {
    const { snapshot } = paid({}, s.refund(1000), refunded, s.webhook(refundFailed()));
    expect(snapshot).toMatchObject({ status: 'REFUND_FAILED', owed: 1000 });
  });

  it('is not owed under a dispute', () => {
    const { promises } = paid({}, s.refund(AMOUNT), refunded, s.webhook(s.dispute(AMOUNT)), s.webhook(refundFailed()));
    expect(promises).toEqual([`SUSPENDED ${AMOUNT}`]);
  });

  it('may be found made again from the dashboard', () => {
    const found = s.finds(refundFailed(), s.dashboardRefund(AMOUNT, 'pending'));
    expect(paid({}, s.refund(AMOUNT), refunded, s.lookAgain, found).leg.status).toBe('REFUNDING');
  });
});

describe('when words cross', () => {
  it('what was settled outside is not paid again by a retry in the same request', () => {
    const both = s.command(s.resolution(AMOUNT), s.RETRY);
    expect(card({}, s.succeeds, s.undo, s.refuses, s.finds(), both).refundsSent).toEqual([AMOUNT]);
  });

  it('a retry that has not been sent is dropped when the first attempt proves to have succeeded', () => {
    const scenario = card({ ...NO_LOOK_UP, ...NO_KEYS }, s.succeeds, s.refund(1000), s.toRest(s.timesOut));
    const operationId = scenario.leg.operations.at(-1)!.id;
    const success = s.webhook({ about: 'operation', kind: 'REFUND', operationId, verdict: SUCCEEDED });
    scenario.when(s.resolveOperation(false), s.retry, s.defers, success, s.toRest(s.succeeds));
    expect(scenario.refundsSent).toEqual([1000]);
  });

  it('a refund whose webhook has only the provider’s id, and beats the reply, counts once', () => {
    const report = s.webhook(s.about('REFUND', { result: 'succeeded', reference: 're_1', amount: eur(3000) }));
    const { snapshot } = paid({}, s.refund(3000), report, refunded);
    expect(snapshot).toMatchObject({ status: 'CAPTURED', refundable: 3000 });
  });

  it('a success reported during a reversal counts once the reversal is refused', () => {
    const policy = { ...NO_LOOK_UP, ...NO_KEYS, reverse: s.PSP.reverse };
    const success = s.webhook(s.about('DEBIT', SUCCEEDED));
    expect(card(policy, s.timesOut, s.nextTimer, success, s.toRest(s.refuses)).leg.status).toBe('CAPTURED');
  });

  it('late money for another amount is not dropped where the provider cannot be asked', () => {
    const report = s.webhook(s.about('DEBIT', { result: 'succeeded', amount: eur(2500) }));
    expect(card(NO_LOOK_UP, s.answer(REFUSED), report).snapshot.waitingOn).not.toBe('NOBODY');
  });

  it('a later stage of a dispute counts for its own amount where the provider cannot be asked', () => {
    const stages = [s.dispute(AMOUNT), s.dispute(AMOUNT, 'WON'), s.dispute(AMOUNT - 50, 'LOST')];
    const heard = stages.map((stage, index) => s.webhook({ ...stage, at: index + 1 } as typeof stage));
    expect(paid(NO_LOOK_UP, ...heard).snapshot).toMatchObject({ clawedBack: AMOUNT - 50, refundable: 50 });
  });

  it('an earlier stage of an open dispute does not change its amount', () => {
    const stage = (amount: number, at: number) => s.webhook({ ...s.dispute(amount), at } as Report);
    expect(paid(NO_LOOK_UP, stage(AMOUNT, 2), stage(AMOUNT - 100, 1)).snapshot.clawedBack).toBe(AMOUNT);
  });

  it('a hold that the leg never asked for is at least journaled', () => {
    const scenario = psp({ verbs: ['prepare', 'authorize'] }, s.undo);
    const lines = scenario.notes.length;
    expect(scenario.when(s.webhook(s.about('AUTHORIZE', SUCCEEDED))).notes.length).toBeGreaterThan(lines);
  });
});
