/** What an HTTP answer proves. */
import { invalid, unavailable, UNREADABLE } from '@legato/operations/outcomes';
import type { FailureReason, NotExecuted, Refused, Unknown } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';

/** PayPal understood the request and turned it down, perhaps because an earlier send had done the work. */
export interface Rejected {
  readonly result: 'rejected';
  readonly code: string;
}

export type Reply<Value> = { readonly result: 'read'; readonly value: Value } | Rejected | NotExecuted | Unknown;

const error = z.object({ name: z.string(), details: z.array(z.object({ issue: z.string() })).default([]) });

const IN_PROGRESS = new Set(['PREVIOUS_REQUEST_IN_PROGRESS', 'ORDER_COMPLETION_IN_PROGRESS']);

const REASONS: ReadonlyMap<string, FailureReason> = new Map([
  ['INSTRUMENT_DECLINED', 'card_declined'],
  ['PAYER_CANNOT_PAY', 'card_declined'],
  ['CARD_EXPIRED', 'card_expired'],
  ['PAYER_ACCOUNT_LOCKED_OR_CLOSED', 'card_blocked'],
  ['PAYER_ACCOUNT_RESTRICTED', 'card_blocked'],
  ['PAYER_ACTION_REQUIRED', 'authentication_failed'],
  ['ORDER_EXPIRED', 'action_expired'],
  ['PAYMENT_SOURCE_CANNOT_BE_USED', 'invalid_payment_method'],
  ['TOKEN_EXPIRED', 'invalid_payment_method'],
  ['TOKEN_ID_NOT_FOUND', 'invalid_payment_method'],
  ['MISMATCHED_VAULT_ID_TO_PAYMENT_SOURCE', 'invalid_payment_method'],
  ['AUTHORIZATION_EXPIRED', 'hold_expired'],
  ['AUTHORIZATION_VOIDED', 'hold_expired'],
  ['REFUND_AMOUNT_EXCEEDED', 'exceeds_refundable'],
  ['CAPTURE_FULLY_REFUNDED', 'exceeds_refundable'],
  ['DECIMALS_NOT_SUPPORTED', 'amount_not_supported'],
  ['DECIMAL_PRECISION', 'amount_not_supported'],
  ['CURRENCY_NOT_SUPPORTED', 'amount_not_supported'],
]);

export function readReply<Value>(answer: Answer, schema: z.ZodType<Value>): Reply<Value> {
  if (answer.kind === 'not_sent') return unavailable(answer.code);
  if (answer.kind === 'lost') return { result: 'unknown', code: answer.code };
  const { status, body } = answer;
  if (status >= 200 && status < 300) {
    const read = schema.safeParse(body);
    return read.success ? { result: 'read', value: read.data } : UNREADABLE;
  }
  const { data: named } = error.safeParse(body);
  const code = named?.details[0]?.issue ?? named?.name ?? `http_${status}`;
  if (status === 401 || status === 403 || status === 429) return unavailable(code);
  if (!named || IN_PROGRESS.has(code)) return { result: 'unknown', code };
  if (status === 400) return invalid('provider_refused', code);
  return status === 404 || status === 422 ? { result: 'rejected', code } : { result: 'unknown', code };
}

export function refusal({ code }: Rejected): Refused {
  return { result: 'refused', reason: REASONS.get(code) ?? 'provider_refused', code };
}
