// What Adyen's later events do to a captured leg. Nothing drops duplicates here, as when a dead letter is replayed.
import { eventReader, trimItem } from '@legato/adyen/events';
import { DAY } from '@legato/machine';
import * as s from '@legato/operations/rules/leg.fixture';
import { describe, expect, it } from 'vitest';
import { PSP_LIFE } from '../../life.ts';

const RECAPTURED = { reason: 'Transaction Recaptured' };

const paid = (...steps: s.Step[]) =>
  s.given(PSP_LIFE, { ...s.PSP, lookUp: undefined }, s.succeeds, s.capture(), s.succeeds, ...steps);

/** About the leg's first refund, if it has one. */
function event(eventCode: string, day: number, fields: object = {}): s.Step {
  return (scenario) => {
    const refund = scenario.leg.operations.find(({ kind }) => kind === 'REFUND');
    const { body } = trimItem({
      eventCode,
      success: 'true',
      pspReference: 'MOD',
      originalReference: 'PAY',
      merchantReference: refund ? `leg_1.CR.${refund.id}` : '',
      amount: { currency: 'EUR', value: refund?.amount ?? s.AMOUNT },
      eventDate: new Date(scenario.leg.createdAt + day * DAY).toISOString(),
      ...fields,
    });
    scenario.when(s.webhook(...(eventReader('card')(body)?.reports ?? [])));
  };
}

describe('a capture that failed', () => {
  const failed = event('CAPTURE_FAILED', 1);

  it.for(['MOD', 'NEW'])('is reinstated by a re-capture named %s, in either order', (pspReference) => {
    const again = event('CAPTURE', 2, { ...RECAPTURED, pspReference });
    expect(paid(failed, again, failed).snapshot.refundable).toBe(s.AMOUNT);
    expect(paid(again, failed).snapshot.refundable).toBe(s.AMOUNT);
    expect(paid(failed, again, event('CAPTURE_FAILED', 3, { pspReference }), again).snapshot.refundable).toBe(0);
  });

  it('is not reinstated by its first success, however that is dated', () => {
    expect(paid(failed, event('CAPTURE', 0), event('CAPTURE', 2)).snapshot.refundable).toBe(0);
  });
});

describe('a refund that failed', () => {
  const asked = [s.refund(2000), s.answer({ result: 'pending', reference: 'MOD' })];
  const [first, failed] = [event('REFUND', 0), event('REFUND_FAILED', 1)];

  it.for(['MOD', 'NEW'])("is made good by Adyen's retry named %s, in any order", (pspReference) => {
    const again = event('REFUND', 2, { ...RECAPTURED, pspReference });
    for (const order of [
      [first, failed, again, again],
      [first, again, failed],
      [failed, again, first],
      [again, first, failed],
    ]) {
      const { snapshot, refundsSent } = paid(...asked, ...order, s.retry);
      expect([snapshot.owed, snapshot.refundable, refundsSent]).toEqual([0, 4000, [2000]]);
    }
  });

  it('stays in doubt after its first success, however that is dated', () => {
    expect(paid(...asked, first, failed, event('REFUND', 2)).snapshot.inDoubt).toBe(2000);
    expect(paid(...asked, failed, event('REFUND', 2)).snapshot.inDoubt).toBe(2000);
  });
});

describe('a chargeback that is announced', () => {
  const announced = event('NOTIFICATION_OF_CHARGEBACK', 1);

  it('stops refunds, and counts once when it is debited', () => {
    expect(paid(announced, s.refund(3000)).refundsSent).toEqual([]);
    expect(paid(announced, event('CHARGEBACK', 2)).snapshot.clawedBack).toBe(s.AMOUNT);
  });

  it.for([
    ['CHARGEBACK_REVERSED', 'Pending', 0],
    ['ISSUER_RESPONSE_TIMEFRAME_EXPIRED', undefined, 0],
    ['PREARBITRATION_WON', 'Won', 0],
    ['SCHEME_ARBITRATION_WON', 'Won', 0],
    ['PREARBITRATION_ISSUER_WITHDRAWN', 'Won', 0],
    ['PREARBITRATION_ISSUER_WITHDRAWN', 'Pending', s.AMOUNT],
  ] as const)('after %s (%s) counts for %i, even if it is announced again', ([eventCode, disputeStatus, left]) => {
    const ended = event(eventCode, 2, { additionalData: { disputeStatus } });
    expect(paid(announced, ended, event('NOTIFICATION_OF_CHARGEBACK', 3)).snapshot.clawedBack).toBe(left);
  });
});

it("adopts another system's reversal, so that nothing is refunded again or owed", () => {
  const reversal = event('CANCEL_OR_REFUND', 1, { additionalData: { 'modification.action': 'refund' } });
  const { snapshot, refundsSent } = paid(reversal, s.refund(s.AMOUNT));
  expect([snapshot.status, snapshot.owed, refundsSent]).toEqual(['REFUNDED', 0, []]);
});
