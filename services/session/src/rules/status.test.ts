import type { LegSnapshot, LegStatus } from '@legato/contracts/leg';
import { describe, expect, it } from 'vitest';
import { repaid, SESSIONS } from './session.fixture.ts';
import type { SessionLeg, SessionStatus } from './session.ts';
import { deriveStatus } from './status.ts';

/** Built by hand, since precedence shows only in states that real inputs do not reach. The order is 100.00. */
function leg(status: LegStatus, changes: Partial<LegSnapshot> = {}, amount = 5000): SessionLeg {
  const [model] = SESSIONS.completed.legs;
  if (!model?.snapshot) throw new Error('A completed session has a leg with a snapshot');
  return { ...model, amount, snapshot: { ...model.snapshot, status, ...changes } };
}

const withdrawn = (other: SessionLeg): SessionLeg => ({ ...other, withdrawn: true });
const captured = leg('CAPTURED');
const refunded = leg('REFUNDED', repaid(5000));

type Row = [name: string, from: SessionStatus, legs: SessionLeg[], to: SessionStatus];

const RULES: Record<string, Row[]> = {
  '1: an end is final': [
    ['expired, paid late', 'EXPIRED', [captured, captured], 'EXPIRED'],
    ['failed, refunded', 'FAILED', [refunded, refunded], 'FAILED'],
    ['before 2, expired', 'EXPIRED', [leg('CANCELING')], 'EXPIRED'],
    ['before 2, failed', 'FAILED', [leg('RELEASING')], 'FAILED'],
  ],
  '2: an active leg is being undone': [
    ['a credit', 'PROCESSING', [leg('CANCELING'), leg('HELD')], 'ROLLING_BACK'],
    ['a release', 'COLLECTING', [captured, leg('RELEASING')], 'ROLLING_BACK'],
    ['not a withdrawn one', 'COLLECTING', [withdrawn(leg('CANCELING'))], 'COLLECTING'],
    ['before 5', 'COMPLETED', [refunded, leg('CANCELING')], 'ROLLING_BACK'],
  ],
  '3: a rollback ends with its legs': [
    ['no legs', 'ROLLING_BACK', [], 'FAILED'],
    ['undone', 'ROLLING_BACK', [leg('CANCELED'), leg('RELEASED')], 'FAILED'],
    ['refused', 'ROLLING_BACK', [leg('DEBIT_FAILED'), leg('HOLD_FAILED'), leg('CAPTURE_FAILED')], 'FAILED'],
    ['owed', 'ROLLING_BACK', [leg('CANCEL_FAILED'), leg('RELEASED')], 'FAILED'],
    ['one is unknown', 'ROLLING_BACK', [leg('CANCELED'), leg('PENDING')], 'ROLLING_BACK'],
    ['one is held', 'ROLLING_BACK', [leg('CANCELED'), leg('HELD')], 'ROLLING_BACK'],
    ['a withdrawn one counts', 'ROLLING_BACK', [leg('CANCELED'), withdrawn(leg('RELEASING'))], 'ROLLING_BACK'],
    ['before 4', 'ROLLING_BACK', [refunded, refunded], 'FAILED'],
    ['before 5', 'ROLLING_BACK', [refunded, captured], 'ROLLING_BACK'],
    ['before 6', 'ROLLING_BACK', [captured, captured], 'ROLLING_BACK'],
  ],
  '4: every active leg is refunded': [
    ['at once, before 5', 'COMPLETED', [refunded, refunded], 'FULLY_REFUNDED'],
    ['in steps', 'PARTIALLY_REFUNDED', [refunded, refunded], 'FULLY_REFUNDED'],
    ['inactive legs aside', 'COMPLETED', [refunded, leg('HOLD_FAILED'), withdrawn(captured)], 'FULLY_REFUNDED'],
    ['not before completion', 'COLLECTING', [refunded], 'COLLECTING'],
  ],
  '5: an active leg has a refund': [
    ['open', 'COMPLETED', [captured, leg('REFUNDING', repaid(1, 'PENDING'))], 'PARTIALLY_REFUNDED'],
    ['succeeded', 'COMPLETED', [captured, leg('CAPTURED', repaid(1))], 'PARTIALLY_REFUNDED'],
    ['owed', 'COMPLETED', [captured, leg('REFUND_FAILED', repaid(1, 'FAILED'))], 'PARTIALLY_REFUNDED'],
    ['failed later', 'FULLY_REFUNDED', [refunded, leg('REFUND_FAILED', repaid(5000, 'FAILED'))], 'PARTIALLY_REFUNDED'],
    ['not a rejected one', 'COMPLETED', [captured, leg('CAPTURED', repaid(1, 'REJECTED'))], 'COMPLETED'],
    ['not compensation', 'COMPLETED', [captured, leg('CAPTURED', repaid(1, 'SUCCEEDED', 'EXCESS'))], 'COMPLETED'],
    ['not on a withdrawn leg', 'COMPLETED', [captured, captured, withdrawn(refunded)], 'COMPLETED'],
  ],
  '6: the captures add up': [
    ['exactly', 'PROCESSING', [captured, captured], 'COMPLETED'],
    ['inactive legs aside', 'PROCESSING', [captured, captured, leg('HOLD_FAILED'), withdrawn(captured)], 'COMPLETED'],
    ['a cent short', 'PROCESSING', [captured, leg('CAPTURED', {}, 4999)], 'PROCESSING'],
    ['a cent over', 'PROCESSING', [captured, leg('CAPTURED', {}, 5001)], 'PROCESSING'],
    ['another leg is open', 'PROCESSING', [captured, captured, leg('PENDING')], 'PROCESSING'],
    ['not before submit', 'COLLECTING', [captured, captured], 'COLLECTING'],
  ],
  '7: otherwise nothing changes': [
    ['no legs', 'CREATED', [], 'CREATED'],
    ['a hold', 'PROCESSING', [captured, leg('HELD')], 'PROCESSING'],
    ['a take-back', 'COMPLETED', [captured, leg('CAPTURED', { clawedBack: 5000 })], 'COMPLETED'],
  ],
};

describe.each(Object.entries(RULES))('status rule %s', (_, rows) => {
  it.each(rows)('%s', (_name, status, legs, expected) => {
    expect(deriveStatus({ ...SESSIONS.completed, status, legs })).toBe(expected);
  });
});
