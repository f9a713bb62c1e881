/** What the host's response codes (DE39) mean. */
import { type Money, numericCodeOf } from '@legato/money';
import { invalid, unavailable } from '@legato/operations/outcomes';
import type { FailureReason, NotExecuted, Outcome, Unknown } from '@legato/operations/provider';
import type { LinkAnswer } from './link.ts';

const APPROVALS = new Set(['00', '08', '11']);
const PARTIAL_APPROVAL = '10';
const NO_ORIGINAL = '25';

/** A code that is not here, such as 68, 91 or 96, leaves the outcome unknown. */
const DECLINES = new Map(
  Object.entries({
    card_declined: '01 02 05 57 61 65',
    insufficient_funds: '51',
    card_expired: '33 54',
    card_blocked: '04 36 41 43 62',
    fraud_suspected: '07 34 59 63',
    invalid_payment_method: '14 15 56',
    amount_not_supported: '13',
    provider_refused: '03 12 25 30 40 58',
  } satisfies Partial<Record<FailureReason, string>>).flatMap(([reason, codes]) =>
    codes.split(' ').map((code) => [code, reason as FailureReason] as const),
  ),
);

export function silence({ kind, code }: Exclude<LinkAnswer, { kind: 'reply' }>): NotExecuted | Unknown {
  if (kind === 'lost') return { result: 'unknown', code };
  return kind === 'unfit' ? invalid('provider_refused', code) : unavailable(code);
}

function notApproved(code: string): Outcome {
  const reason = DECLINES.get(code);
  return reason ? { result: 'refused', reason, code } : { result: 'unknown', code };
}

/** For 0110 and 0210. */
export function paymentOutcome(answer: LinkAnswer, asked: Money, reference: string): Outcome {
  if (answer.kind !== 'reply') return silence(answer);
  const { 4: approved, 39: code = 'no_code', 49: currency } = answer.message.fields;
  if (!APPROVALS.has(code) && code !== PARTIAL_APPROVAL) return notApproved(code);
  const minorUnits = Number(approved ?? asked.minorUnits);
  const fits = minorUnits > 0 && (code !== PARTIAL_APPROVAL || minorUnits < asked.minorUnits);
  if (!fits || (currency !== undefined && currency !== numericCodeOf(asked.currency))) {
    return { result: 'unknown', code: 'unreadable_amount' };
  }
  return { result: 'succeeded', reference, amount: { minorUnits, currency: asked.currency } };
}

/** For 0410. A host that no longer has the hold has none left to free. */
export function releaseOutcome(answer: LinkAnswer): Outcome {
  if (answer.kind !== 'reply') return silence(answer);
  const { 39: code = 'no_code' } = answer.message.fields;
  return code === '00' || code === NO_ORIGINAL ? { result: 'succeeded' } : notApproved(code);
}

/** For 0430. An advice cannot be refused, so whatever does not acknowledge it has it repeated. */
export function adviceOutcome(answer: LinkAnswer, mayStillLand: boolean): Outcome {
  if (answer.kind !== 'reply') return silence(answer);
  const { 39: code = 'no_code' } = answer.message.fields;
  const isOver = code === '00' || (code === NO_ORIGINAL && !mayStillLand);
  return isOver ? { result: 'succeeded' } : { result: 'unknown', code };
}
