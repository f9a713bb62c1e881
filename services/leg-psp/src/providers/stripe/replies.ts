/** Sorts Stripe's answers by what they prove. */
import { invalid, unavailable, UNREADABLE } from '@legato/operations/outcomes';
import type { FailureReason, NotExecuted, Unknown } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import { stripeError, type StripeError } from './objects.ts';

export interface Read<Value> {
  readonly result: 'read';
  readonly value: Value;
}

/** Stripe understood the request and said no. What that means depends on the verb. */
export interface Rejected {
  readonly result: 'rejected';
  /** `declined`: it was tried, and failed. `state`: the object does not allow it. `invalid`: it was never tried. */
  readonly cause: 'declined' | 'state' | 'invalid';
  readonly code: string;
  readonly error: StripeError;
}

export type Reply<Value> = Read<Value> | Rejected | NotExecuted | Unknown;

const errorBody = z.object({ error: stripeError });

const STATE_CODES = new Set([
  'payment_intent_unexpected_state',
  'intent_invalid_state',
  'capture_charge_authorization_expired',
  'capture_unauthorized_payment',
  'charge_already_captured',
  'charge_already_refunded',
  'charge_disputed',
  'charge_expired_for_capture',
  'charge_not_refundable',
  'refund_disputed_payment',
]);

const ABOUT_METHOD = /payment_?method\b|payment_method_|confirmation_?token|^customer /i;

export function readReply<Value>(answer: Answer, schema: z.ZodType<Value>): Reply<Value> {
  switch (answer.kind) {
    case 'not_sent':
      return unavailable(answer.code);
    case 'lost':
      return { result: 'unknown', code: answer.code };
    case 'reply': {
      if (answer.status !== 200) return readError(answer.status, errorBody.safeParse(answer.body).data?.error);
      const { success, data } = schema.safeParse(answer.body);
      return success ? { result: 'read', value: data } : UNREADABLE;
    }
  }
}

function readError(status: number, error: StripeError | undefined): Rejected | NotExecuted | Unknown {
  const code = error?.code ?? `http_${status}`;
  if ([401, 403, 429].includes(status) || (status === 400 && code === 'rate_limit')) return unavailable(code);
  if (error?.type === 'idempotency_error') return { result: 'unknown', code: error.code ?? error.type };
  const aboutThisRequest = error?.type === 'card_error' || error?.type === 'invalid_request_error';
  if (!aboutThisRequest || ![400, 402, 404].includes(status)) return { result: 'unknown', code };
  const cause = STATE_CODES.has(code) ? 'state' : status === 402 ? 'declined' : 'invalid';
  return { result: 'rejected', cause, code, error };
}

/** A rejection that the verb has no better reading of. It may precede the idempotency layer, so it is no refusal. */
export function failureOf(reply: Rejected | NotExecuted | Unknown): NotExecuted | Unknown {
  return reply.result === 'rejected' ? invalid(reasonOf(reply), reply.code) : reply;
}

function reasonOf({ code, error: { type, param, message } }: Rejected): FailureReason {
  if (code.startsWith('amount_too_') || param?.startsWith('amount') || param === 'currency') {
    return 'amount_not_supported';
  }
  // Only its message tells that a PaymentMethod was used before.
  const aboutMethod = type === 'card_error' || ABOUT_METHOD.test(`${param} ${code} ${message}`);
  return aboutMethod ? 'invalid_payment_method' : 'provider_refused';
}
