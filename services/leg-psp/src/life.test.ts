import { DAY } from '@legato/machine';
import type { Verdict } from '@legato/operations/provider';
import {
  about,
  AMOUNT,
  answer,
  capture,
  confirm,
  dashboardRefund,
  defers,
  finds,
  given,
  nextTimer,
  outage,
  PSP,
  refund,
  REFUSED,
  refuses,
  retry,
  settleOutside,
  type Step,
  SUCCEEDED,
  succeeds,
  undo,
  webhook,
} from '@legato/operations/rules/leg.fixture';
import { describeTable, refundRows } from '@legato/operations/rules/table.fixture';
import { describe, expect, it } from 'vitest';
import { PSP_LIFE } from './life.ts';

const PAID = [succeeds, capture(), succeeds];

/** With nothing held, a word of money is checked with the provider before it is believed. */
const NOTHING_HELD = {
  'stays, over the cap': 'refund',
  'stays, look up': 'found changed check look_again poll',
  'stays, look up, turned down': 'succeeded paid refunded_total',
  'stays, look up, kept for later': 'captured refunded clawback',
  'stays, turned down': 'resolve_operation pending',
  stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve refused not_executed unknown deferred declined hold_ended
    settled balance action_done reversal work lease_over hold_deadline`,
};

describe('a PSP leg', () => {
  describeTable(PSP_LIFE, PSP, {
    PENDING: {
      reachedBy: [],
      outcomes: {
        HELD: 'succeeded paid',
        HOLD_FAILED: 'refused not_executed declined hold_ended',
        'stays, in doubt': 'unknown lease_over',
        'stays, over the cap': 'refund',
        'stays, kept for later': 'captured refunded clawback',
        'stays, turned down': 'resolve_operation refunded_total',
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve pending deferred found settled balance action_done reversal check changed look_again work poll
          hold_deadline`,
      },
    },
    HELD: {
      reachedBy: [succeeds],
      outcomes: {
        CAPTURED: 'captured',
        RELEASED: 'hold_ended',
        'RELEASING, send RELEASE': 'undo hold_deadline',
        'stays, send CAPTURE': 'capture capturePart',
        'stays, send INCREMENT': 'raise',
        'stays, send RENEW': 'renew',
        'stays, over the cap': 'refund',
        'stays, look up': 'found changed check look_again poll',
        'stays, look up, turned down': 'refused declined refunded_total',
        'stays, look up, kept for later': 'refunded clawback',
        'stays, turned down': 'resolve_operation pending',
        stays:
          'start erase reduce confirm retry resolve succeeded not_executed unknown deferred paid settled balance action_done reversal work lease_over',
      },
    },
    RELEASING: {
      reachedBy: [succeeds, undo],
      outcomes: {
        RELEASED: 'succeeded hold_ended captured',
        'stays, look up': 'refused not_executed',
        'stays, in doubt': 'unknown lease_over',
        'stays, over the cap': 'refund',
        'stays, kept for later': 'refunded clawback',
        'stays, turned down': 'resolve_operation declined refunded_total',
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve pending deferred found paid settled balance action_done reversal check changed look_again work poll
          hold_deadline`,
      },
    },
    CAPTURED: {
      reachedBy: PAID,
      outcomes: {
        'REFUNDING, send REFUND': 'refund undo',
        REFUNDED: 'refunded',
        'stays, send REFUND': 'reduce',
        'stays, look up': 'found changed check look_again poll',
        'stays, look up, turned down': 'refused declined refunded_total',
        'stays, turned down': 'resolve_operation pending',
        stays: `start erase capture capturePart raise renew confirm retry resolve succeeded not_executed unknown deferred paid captured hold_ended
          clawback settled balance action_done reversal work lease_over hold_deadline`,
      },
    },
    // The hold that the refused capture left is being voided.
    CAPTURE_FAILED: {
      reachedBy: [succeeds, capture(), refuses],
      outcomes: {
        'stays, look up': 'refused not_executed',
        'stays, in doubt': 'unknown lease_over',
        'stays, over the cap': 'refund',
        'stays, kept for later': 'refunded clawback',
        'stays, turned down': 'resolve_operation declined captured refunded_total',
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve succeeded pending deferred found paid hold_ended settled balance action_done reversal check
          changed look_again work poll hold_deadline`,
      },
    },
    HOLD_FAILED: { reachedBy: [refuses], outcomes: NOTHING_HELD },
    RELEASED: { reachedBy: [defers, undo], outcomes: NOTHING_HELD },
    ...refundRows(PAID, 'repeats'),
  });

  it.each([
    ['a cancel', [undo]],
    ['the end of the hold', [webhook({ about: 'hold_ended' })]],
    ['the deadline', [answer({ result: 'pending' }), outage(5 * DAY), nextTimer]],
  ])('is not moved by %s while a capture is unfinished', (_, steps) => {
    const { leg, asked } = given(PSP_LIFE, PSP, succeeds, capture(), ...steps);
    expect(leg.status).toBe('HELD');
    expect(asked).not.toContain('send RELEASE');
  });

  it('starts no capture past the deadline, even if the timer is late', () => {
    const { asked } = given(PSP_LIFE, PSP, succeeds, outage(PSP.holdMs), capture());
    expect(asked).toEqual(['send AUTHORIZE', 'send RELEASE']);
  });

  it('shows a hold that it cannot void as still held, until a retry does', () => {
    const scenario = given(PSP_LIFE, PSP, succeeds, undo, refuses, finds());
    expect(scenario.snapshot).toMatchObject({ status: 'RELEASING', owed: 0, stillHeld: AMOUNT, waitingOn: 'OPERATOR' });
    expect(scenario.when(retry, succeeds).snapshot).toMatchObject({ status: 'RELEASED', stillHeld: 0 });
  });

  it('holds no remainder once a look-up shows that the release landed after all', () => {
    const captured = (stillHeld: number): Verdict => ({ result: 'succeeded', stillHeld });
    const scenario = given(PSP_LIFE, PSP, succeeds, capture(1000), answer(captured(5000)), refuses, finds());
    expect(scenario.snapshot.stillHeld).toBe(5000);
    expect(scenario.when(nextTimer, finds(about('CAPTURE', captured(0)))).snapshot.stillHeld).toBe(0);
  });

  it.each([
    ['a cancel', [undo]],
    ['its deadline', [outage(PSP.holdMs), nextTimer, finds()]],
  ])('refunds a part that was captured elsewhere before %s, and releases the rest', (_, steps) => {
    const part = {
      result: 'succeeded',
      amount: { minorUnits: 4000, currency: 'EUR' },
      stillHeld: AMOUNT - 4000,
    } as const;
    const scenario = given(
      PSP_LIFE,
      PSP,
      succeeds,
      ...steps,
      refuses,
      finds(about('CAPTURE', part)),
      succeeds,
      succeeds,
    );

    expect(scenario.snapshot).toMatchObject({ status: 'RELEASED', stillHeld: 0, promises: [{ purpose: 'LATE' }] });
    expect(scenario.snapshot.operations.slice(-2)).toMatchObject([
      { kind: 'RELEASE', amount: AMOUNT - 4000, status: 'SUCCEEDED' },
      { kind: 'REFUND', amount: 4000, status: 'SUCCEEDED' },
    ]);
  });

  const silent = { ...PSP, lookUp: undefined, repeatable: ['RELEASE'] } as const;

  it('keeps the age of a hold that is still held through its own repeats, and lets an operator settle it between them', () => {
    const scenario = given(PSP_LIFE, silent, succeeds, undo, refuses);
    const since = scenario.now;
    expect(scenario.when(nextTimer, refuses, nextTimer, defers).snapshot.concerns).toMatchObject([
      { kind: 'STILL_HELD', since },
    ]);
    expect(scenario.when(settleOutside).snapshot).toMatchObject({ status: 'RELEASED', stillHeld: 0 });
  });

  it('repeats a failed release where nobody can be asked, since the hold may have lapsed unseen', () => {
    const scenario = given(PSP_LIFE, silent, succeeds, undo, refuses, nextTimer, refuses, nextTimer);
    expect(scenario.snapshot).toMatchObject({ status: 'RELEASING', owed: 0, stillHeld: AMOUNT, waitingOn: 'OPERATOR' });
    expect(scenario.snapshot.transitions.filter(({ kind }) => kind === 'STILL_HELD')).toHaveLength(1);
    expect(scenario.when(succeeds).snapshot).toMatchObject({ status: 'RELEASED', stillHeld: 0 });
    expect(scenario.asked).toEqual(['send AUTHORIZE', 'send RELEASE', 'send RELEASE', 'send RELEASE']);
    expect(new Set(scenario.calls.map(({ operationId }) => operationId)).size).toBe(4);
    expect(scenario.atRest).toBe(true);
  });

  it('takes the money at once on a rail with no hold, and undoes that by a refund', () => {
    const scenario = given(PSP_LIFE, { ...PSP, verbs: [] }, succeeds);
    expect(scenario.leg.status).toBe('CAPTURED');
    expect(scenario.when(undo, succeeds).asked).toEqual(['send DEBIT', 'send REFUND']);
    expect(scenario.leg.status).toBe('REFUNDED');
  });

  describe('whose look-up says nothing of how refunds end', () => {
    const terminal = { ...PSP, verbs: [], lookUp: { omitsRefunds: true } };
    const accepted = [succeeds, refund(AMOUNT), answer({ result: 'pending', reference: 're_ours' })];
    const ends =
      (verdict: Verdict): Step =>
      (scenario) =>
        scenario.when(
          webhook({ about: 'operation', kind: 'REFUND', operationId: scenario.leg.operations[1]?.id, verdict }),
        );

    it.each([
      ['a refund made elsewhere crowds its own out', [webhook(dashboardRefund(AMOUNT)), ends(REFUSED), finds()]],
      ['its refund succeeds after all', [ends(REFUSED), finds(), ends(SUCCEEDED)]],
    ])('owes nothing when %s', (_, steps) => {
      expect(given(PSP_LIFE, terminal, ...accepted, ...steps).snapshot).toMatchObject({ status: 'REFUNDED', owed: 0 });
    });
  });

  describe('that waits for the buyer', () => {
    const action = answer({ result: 'pending', actionUrl: 'https://bank.example/3ds' });

    it.each([
      ['asks the provider when the buyer is back', [confirm], 'PENDING', ['resume AUTHORIZE']],
      ['holds once the provider confirms', [confirm, succeeds], 'HELD', ['resume AUTHORIZE']],
      ['goes on by webhook alone', [webhook(about('AUTHORIZE', SUCCEEDED))], 'HELD', []],
      ['is abandoned on a cancel', [undo, succeeds], 'HOLD_FAILED', ['reverse AUTHORIZE']],
      ['is abandoned when late', [outage(PSP.actionMs), nextTimer, succeeds], 'HOLD_FAILED', ['reverse AUTHORIZE']],
    ])('%s', (_, steps, status, calls) => {
      const { leg, asked } = given(PSP_LIFE, PSP, action, ...steps);
      expect([leg.status, asked.slice(1)]).toEqual([status, calls]);
    });
  });
});
