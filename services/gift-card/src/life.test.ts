import {
  answer,
  check,
  command,
  dashboardRefund,
  defers,
  finds,
  given,
  ISSUER,
  nextTimer,
  reduce,
  refund,
  refuses,
  resolution,
  succeeds,
  timesOut,
  undo,
  webhook,
} from '@legato/operations/rules/leg.fixture';
import { describeTable, refundRows } from '@legato/operations/rules/table.fixture';
import { describe, expect, it } from 'vitest';
import { GIFT_CARD_LIFE } from './life.ts';

/** With nothing taken, a word of money is checked with the issuer before it is believed. */
const NOTHING_TAKEN = {
  'stays, over the cap': 'refund',
  'stays, look up': 'found changed check look_again poll',
  'stays, look up, turned down': 'succeeded paid refunded_total',
  'stays, look up, kept for later': 'captured refunded clawback',
  'stays, turned down': 'resolve_operation pending',
  stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve refused not_executed unknown deferred declined hold_ended
    settled balance action_done reversal work lease_over hold_deadline`,
};

describe('a gift-card leg', () => {
  describeTable(GIFT_CARD_LIFE, ISSUER, {
    PENDING: {
      reachedBy: [],
      outcomes: {
        CAPTURED: 'succeeded paid',
        DEBIT_FAILED: 'refused not_executed declined',
        'stays, in doubt': 'unknown lease_over',
        'stays, over the cap': 'refund',
        'stays, kept for later': 'captured refunded clawback',
        'stays, turned down': 'resolve_operation refunded_total',
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve pending deferred found hold_ended settled balance action_done reversal check changed look_again
          work poll hold_deadline`,
      },
    },
    CAPTURED: {
      reachedBy: [succeeds],
      outcomes: {
        'CANCELING, send REFUND': 'undo',
        'REFUNDING, send REFUND': 'refund',
        REFUNDED: 'refunded',
        'stays, send REFUND': 'reduce',
        'stays, look up': 'found changed check look_again poll',
        'stays, look up, turned down': 'refused declined refunded_total',
        'stays, look up, kept for later': 'captured',
        'stays, turned down': 'resolve_operation pending',
        stays: `start erase capture capturePart raise renew confirm retry resolve succeeded not_executed unknown deferred paid hold_ended clawback
          settled balance action_done reversal work lease_over hold_deadline`,
      },
    },
    CANCELING: {
      reachedBy: [succeeds, undo],
      outcomes: {
        CANCELED: 'succeeded',
        'stays, look up': 'refused not_executed',
        'stays, in doubt': 'unknown lease_over',
        'stays, over the cap': 'refund',
        'stays, kept for later': 'captured refunded',
        'stays, turned down': 'resolve_operation declined refunded_total',
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve pending deferred found paid hold_ended clawback
          settled balance action_done reversal check changed look_again work poll hold_deadline`,
      },
    },
    CANCEL_FAILED: {
      reachedBy: [succeeds, undo, refuses, finds()],
      outcomes: {
        'CANCELING, send REFUND': 'retry',
        CANCELED: 'resolve',
        'CANCELED, over the cap': 'refunded',
        'CANCELED, suspended': 'clawback',
        'stays, over the cap, owes': 'refund',
        'stays, look up, owes': 'found changed check look_again poll',
        'stays, look up, turned down, owes': 'succeeded declined refunded_total',
        'stays, look up, kept for later, owes': 'captured',
        'stays, turned down, owes': 'resolve_operation pending',
        'stays, owes': `start erase capture capturePart raise renew reduce undo confirm refused not_executed unknown deferred paid hold_ended settled balance action_done reversal
          work lease_over hold_deadline`,
      },
    },
    CANCELED: { reachedBy: [defers, undo], outcomes: NOTHING_TAKEN },
    DEBIT_FAILED: { reachedBy: [refuses], outcomes: NOTHING_TAKEN },
    ...refundRows([succeeds], 'is_foreign'),
  });
});

it('takes nothing from a look-up that answers after its lease, and asks again', () => {
  const scenario = given(GIFT_CARD_LIFE, ISSUER, succeeds, check);
  const call = scenario.leg.call as NonNullable<typeof scenario.leg.call>;
  const late = { type: 'answer', call, answer: { result: 'found', reports: [dashboardRefund(1000)] } } as const;
  const { leg, snapshot } = scenario.when(nextTimer, (one) => one.feed(late));
  expect([snapshot.refunded, leg.lookUp ?? leg.call?.type]).toEqual([0, expect.stringMatching(/wanted|lookUp/)]);
});

it('goes on checking a debit while a refund at the issuer may be its own lost one', () => {
  const scenario = given(GIFT_CARD_LIFE, ISSUER, succeeds, reduce(4000), timesOut, check);
  if (!scenario.leg.call) scenario.when(nextTimer);
  const { leg, snapshot } = scenario.when(finds(dashboardRefund(6000)));
  expect([leg.checkAfterCall, snapshot.hasUnplacedRefund]).toEqual([undefined, true]);
});

describe('a refund made at the issuer', () => {
  it('puts a debt in doubt for as long as it may be a refund whose reply was lost', () => {
    const leg = given(GIFT_CARD_LIFE, { ...ISSUER, lookUp: undefined }, succeeds, refund(1000), refuses);
    leg.when(refund(2000), timesOut);
    expect(leg.snapshot).toMatchObject({ owed: 1000, inDoubt: 2000 });
    expect(leg.when(webhook(dashboardRefund(6000))).snapshot).toMatchObject({ owed: 0, inDoubt: 3000 });
  });

  /** A refund of 20.00 has lost its reply and waits for an operator. Then the issuer tells of a refund. */
  function withUnplaced(amount: number) {
    const leg = given(GIFT_CARD_LIFE, { ...ISSUER, lookUp: undefined }, succeeds, refund(2000), timesOut);
    while (leg.snapshot.questions.length === 0) leg.when(leg.leg.call ? timesOut : nextTimer);
    const rule = (succeeded: boolean) => leg.when(command(resolution(0, leg.snapshot.questions[0], succeeded)));
    return [leg.when(webhook(dashboardRefund(amount))), rule] as const;
  }

  it('holds back a later refund, even to a new card, until it is placed', () => {
    const [leg, rule] = withUnplaced(6000);
    leg.when(command({ $case: 'refund', value: { refundId: 'ref_new', amount: 4000, destination: 'NEW_GIFT_CARD' } }));
    expect(rule(false).snapshot).toMatchObject({ refunded: 6000, paidOutside: 0, owed: 0 });
  });

  it('shows a rollback that it holds back as in doubt, and sends it once it is placed', () => {
    const [leg, rule] = withUnplaced(2000);
    expect(leg.when(undo).snapshot).toMatchObject({ owed: 0, inDoubt: 6000 });
    expect(rule(false).when(succeeds).snapshot).toMatchObject({ returned: 6000, inDoubt: 0 });
  });

  it('does not pay a refund that was asked for after it was reported', () => {
    const [leg, rule] = withUnplaced(1000);
    leg.when(refund(1000));
    expect(rule(true).when(refuses).snapshot).toMatchObject({ refunded: 3000, owed: 1000 });
  });

  it('does not pay such a refund either when a look-up places it', () => {
    const leg = given(GIFT_CARD_LIFE, ISSUER, succeeds, refund(2000), timesOut);
    leg.when(webhook(dashboardRefund(1000)), refund(1000));
    const operationId = leg.leg.operations[1]?.id;
    const ours = { about: 'operation', kind: 'REFUND', operationId, verdict: { result: 'succeeded' } } as const;
    while (leg.leg.call?.type !== 'lookUp') leg.when(leg.leg.call ? timesOut : nextTimer);
    expect(leg.when(finds(ours, dashboardRefund(1000)), succeeds).snapshot).toMatchObject({ refunded: 4000 });
  });

  it('holds back a new card even while it may be the refund being sent', () => {
    const leg = given(GIFT_CARD_LIFE, ISSUER, succeeds, refund(3000), webhook(dashboardRefund(3000)));
    leg.when(command({ $case: 'refund', value: { refundId: 'ref_new', amount: 3000, destination: 'NEW_GIFT_CARD' } }));
    expect(leg.when(answer({ result: 'succeeded', reference: 're_ours' })).snapshot).toMatchObject({
      refunded: 6000,
      paidOutside: 0,
    });
  });

  it('sends back all of a debt that moves to its leg before it is placed', () => {
    const [leg] = withUnplaced(4000);
    leg.when(command({ $case: 'refund', value: { refundId: 'ref_moved', amount: 3000, restToLegId: 'leg_0' } }));
    expect(leg.snapshot.movedDebts).toEqual([{ promiseId: 'ref_moved', amount: 3000, toLegId: 'leg_0' }]);
  });

  it('keeps a debt that moves to its leg where enough is left either way', () => {
    const [leg, rule] = withUnplaced(1000);
    leg.when(command({ $case: 'refund', value: { refundId: 'ref_moved', amount: 3000, restToLegId: 'leg_0' } }));
    expect(leg.snapshot.movedDebts ?? []).toEqual([]);
    expect(rule(true).when(succeeds).snapshot).toMatchObject({ refunded: 6000, owed: 0, inDoubt: 0 });
  });

  it('leaves a debt owed when it is only the webhook of the refund being sent', () => {
    const leg = given(GIFT_CARD_LIFE, { ...ISSUER, lookUp: undefined }, succeeds, refund(1000), refuses, refund(2000));
    expect(leg.when(webhook(dashboardRefund(2000))).snapshot).toMatchObject({ owed: 1000, inDoubt: 0 });
    expect(leg.when(timesOut).snapshot).toMatchObject({ owed: 0, inDoubt: 3000 });
  });

  it('sends back what it has taken of a debt that moves to its leg', () => {
    const moved = command({ $case: 'refund', value: { refundId: 'ref_moved', amount: 3000, restToLegId: 'leg_0' } });
    const leg = given(GIFT_CARD_LIFE, ISSUER, succeeds, webhook(dashboardRefund(4000)), moved);
    expect(leg.refundsSent).toEqual([2000]);
    expect(leg.snapshot.movedDebts).toEqual([{ promiseId: 'ref_moved', amount: 1000, toLegId: 'leg_0' }]);
  });
});
