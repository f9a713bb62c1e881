/** Reads the issuer's replies. Whatever is not a clear answer is unknown. */
import * as wire from '@legato/contracts/issuer-service';
import type { ProviderRecord } from '@legato/contracts/leg';
import { isCurrency, MAX_MINOR_UNITS, type Money } from '@legato/money';
import { unavailable } from '@legato/operations/outcomes';
import type { FailureReason, Outcome, Report, Unknown } from '@legato/operations/provider';
import type { Reading } from '../issuer.ts';

export const UNCLEAR: Unknown = { result: 'unknown', code: 'unclear_reply' };

const REASONS: Partial<Record<wire.Refusal, FailureReason>> = {
  [wire.Refusal.INSUFFICIENT_FUNDS]: 'insufficient_funds',
  [wire.Refusal.CARD_EXPIRED]: 'card_expired',
  [wire.Refusal.CARD_BLOCKED]: 'card_blocked',
  [wire.Refusal.CARD_NOT_FOUND]: 'invalid_payment_method',
  [wire.Refusal.WRONG_CURRENCY]: 'amount_not_supported',
  [wire.Refusal.EXCEEDS_DEBIT]: 'exceeds_refundable',
};
const STATES: Partial<Record<wire.CardState, 'active' | 'expired' | 'blocked'>> = {
  [wire.CardState.ACTIVE]: 'active',
  [wire.CardState.EXPIRED]: 'expired',
  [wire.CardState.BLOCKED]: 'blocked',
};
const KINDS: Partial<Record<wire.MovementKind, 'DEBIT' | 'REFUND'>> = {
  [wire.MovementKind.DEBIT]: 'DEBIT',
  [wire.MovementKind.CREDIT]: 'REFUND',
};

const ID = /^[!-~]{1,128}$/;
const CODE = /^[\w.-]{1,64}$/;

function isMoney(money: wire.Money | undefined, least: number): money is Money {
  return !!money && isCurrency(money.currency) && money.minorUnits >= least && money.minorUnits <= MAX_MINOR_UNITS;
}

export function readBalance({ state, balance }: wire.GetBalanceResponse): Reading {
  if (state === wire.CardState.NOT_FOUND) return { result: 'not_found' };
  const known = STATES[state];
  return known && isMoney(balance, 0) ? { result: 'found', state: known, balance } : UNCLEAR;
}

/** References and codes are stored and logged, so one that quotes the card's `number` is not taken. */
export function readOutcome(outcome: wire.Outcome | undefined, number?: string): Outcome {
  if (!outcome) return UNCLEAR;
  const fitting = (text: string, shape: RegExp): string | undefined =>
    shape.test(text) && !(number && text.includes(number)) ? text : undefined;
  const [reference, code] = [fitting(outcome.reference, ID), fitting(outcome.code, CODE)];
  const amount = isMoney(outcome.amount, 1) ? outcome.amount : undefined;
  switch (outcome.result) {
    case wire.Result.SUCCEEDED:
      return reference && amount ? { result: 'succeeded', reference, amount } : UNCLEAR;
    case wire.Result.REFUSED:
      return { result: 'refused', reason: REASONS[outcome.refusal] ?? 'provider_refused', code };
    case wire.Result.PENDING:
      return { result: 'pending', reference, amount };
    case wire.Result.NOT_EXECUTED:
      return unavailable(code ?? 'not_executed');
    default:
      return { ...UNCLEAR, ...(code && { code }) };
  }
}

export function readReport(
  movement: wire.Movement,
  number?: string,
): Extract<Report, { about: 'operation' }> | undefined {
  const kind = KINDS[movement.kind];
  const verdict = readOutcome(movement.outcome, number);
  if (!kind || verdict.result === 'unknown' || verdict.result === 'not_executed') return undefined;
  if (movement.key !== '' && !ID.test(movement.key)) return undefined;
  return { about: 'operation', kind, operationId: movement.key || undefined, verdict };
}

/** None for a refusal, and undefined where the movement is unclear. */
export function readRecords(movement: wire.Movement): ProviderRecord[] | undefined {
  const report = readReport(movement);
  if (report?.verdict.result === 'refused') return [];
  const { reference, amount } = report?.verdict ?? {};
  if (!report || !reference || !amount || !ID.test(movement.paymentId) || movement.atMs <= 0) return undefined;
  const isDebit = report.kind === 'DEBIT';
  return [
    {
      kind: isDebit ? 'CAPTURE' : 'REFUND',
      state: report.verdict.result === 'pending' ? 'PENDING' : 'LIVE',
      payment: isDebit ? reference : '',
      reference,
      legId: movement.paymentId,
      operationId: movement.key,
      amount: amount.minorUnits,
      currency: amount.currency,
      at: movement.atMs,
      silent: true,
    },
  ];
}
