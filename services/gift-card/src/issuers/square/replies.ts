/** Sorts Square's answers by what they prove. */
import { invalid, unavailable, UNREADABLE } from '@legato/operations/outcomes';
import type { NotExecuted, Unknown } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';

/** Square understood the request and said no. */
export interface Rejected {
  readonly result: 'rejected';
  readonly category: string;
  readonly code: string;
  readonly field: string | undefined;
}

export type Reply<Value> = { readonly result: 'read'; readonly value: Value } | Rejected | NotExecuted | Unknown;

/** Codes reach logs and events. With no digits, one cannot hold a card number. */
const squareError = z.object({
  category: z.string(),
  code: z.string().regex(/^[A-Z_]{1,64}$/),
  field: z.string().nullish(),
});
const errorBody = z.object({ errors: z.array(squareError) });

const REJECTING_CATEGORIES = new Set(['INVALID_REQUEST_ERROR', 'PAYMENT_METHOD_ERROR', 'REFUND_ERROR']);

/** Another send under this key may have run, or this one may yet. */
const UNDECIDED_CODES = new Set(['IDEMPOTENCY_KEY_REUSED', 'CONFLICT', 'REQUEST_TIMEOUT', 'TEMPORARY_ERROR']);

export function readReply<Value>(answer: Answer, schema: z.ZodType<Value>): Reply<Value> {
  switch (answer.kind) {
    case 'not_sent':
      return unavailable(answer.code);
    case 'lost':
      return { result: 'unknown', code: answer.code };
    case 'reply': {
      if (answer.status !== 200) return readError(answer.status, errorBody.safeParse(answer.body).data?.errors[0]);
      const { success, data } = schema.safeParse(answer.body);
      return success ? { result: 'read', value: data } : UNREADABLE;
    }
  }
}

function readError(status: number, error: z.infer<typeof squareError> | undefined): Rejected | NotExecuted | Unknown {
  const code = error?.code ?? `http_${status}`;
  if ([401, 403, 429].includes(status)) return unavailable(code);
  const rejected =
    error &&
    [400, 402, 404, 422].includes(status) &&
    REJECTING_CATEGORIES.has(error.category) &&
    !UNDECIDED_CODES.has(code);
  return rejected
    ? { result: 'rejected', category: error.category, code, field: error.field ?? undefined }
    : { result: 'unknown', code };
}

export function failureOf(reply: Rejected | NotExecuted | Unknown): NotExecuted | Unknown {
  return reply.result === 'rejected' ? invalid('provider_refused', reply.code) : reply;
}
