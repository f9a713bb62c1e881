/** What Adyen's replies prove. */
import type { NotExecuted, Outcome, Unknown } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import { fromWire, wireAmount } from './amounts.ts';
import { paymentRefusal } from './refusals.ts';

/** It goes into the path of later calls. */
export const pspReference = z.string().regex(/^[\w-]+$/);

const serviceError = z.object({ errorCode: z.string().regex(/^\w{1,16}$/) });

const payment = z.object({
  resultCode: z.string(),
  pspReference: pspReference.optional(),
  merchantReference: z.string().optional(),
  amount: wireAmount.optional(),
  refusalReason: z.string().default(''),
  refusalReasonCode: z.string().optional(),
  action: z.object({ type: z.string(), method: z.string().optional(), url: z.string().optional() }).optional(),
});

const modification = z.object({ status: z.literal('received'), pspReference });

const KEY_IN_USE = '704';
const KEY_STORE_DOWN = '703';
const BAD_PAYMENT_METHOD = new Set(['101', '103', '800', '803']);
const WAITING = new Set(['Received', 'Pending', 'IdentifyShopper', 'ChallengeShopper', 'PresentToShopper']);

export const UNREADABLE: Unknown = { result: 'unknown', code: 'unreadable_reply' };

/** Gives the body of a 2xx reply to `read`. */
export function readReply<Body, Result>(
  answer: Answer,
  schema: z.ZodType<Body>,
  read: (body: Body) => Result,
): Result | NotExecuted | Unknown {
  if (answer.kind === 'lost') return { result: 'unknown', code: answer.code };
  if (answer.kind === 'not_sent') return unavailable(answer.code);
  if (answer.status < 200 || answer.status > 299) return readError(answer.status, answer.body);
  const { success, data } = schema.safeParse(answer.body);
  return success ? read(data) : UNREADABLE;
}

function readError(status: number, body: unknown): NotExecuted | Unknown {
  const errorCode = serviceError.safeParse(body).data?.errorCode;
  const code = errorCode ?? `http_${status}`;
  if (errorCode === KEY_IN_USE) return { result: 'unknown', code };
  if (errorCode === KEY_STORE_DOWN || [401, 403, 429].includes(status)) return unavailable(code);
  if (errorCode === undefined || (status !== 400 && status !== 422)) return { result: 'unknown', code };
  const reason = BAD_PAYMENT_METHOD.has(errorCode) ? 'invalid_payment_method' : 'provider_refused';
  return { result: 'not_executed', reason, code, retry: false };
}

function unavailable(code: string): NotExecuted {
  return { result: 'not_executed', reason: 'provider_unavailable', code, retry: true };
}

/** With `mustEcho`, a reply that does not carry that reference of ours proves nothing. */
export function readPayment(answer: Answer, mustEcho?: string): Outcome {
  return readReply(answer, payment, (body): Outcome => {
    if (mustEcho !== undefined && body.merchantReference !== mustEcho) {
      return { result: 'unknown', code: 'another_payment' };
    }
    const { resultCode, pspReference: reference, refusalReason, action } = body;
    const code = body.refusalReasonCode ?? resultCode;
    switch (resultCode) {
      case 'Authorised': {
        const amount = body.amount && fromWire(body.amount);
        return reference && (amount || !body.amount) ? { result: 'succeeded', reference, amount } : UNREADABLE;
      }
      case 'Refused':
        return { result: 'refused', reason: paymentRefusal(refusalReason), code, reference };
      case 'Cancelled':
      case 'Error':
        return { result: 'refused', reason: paymentRefusal(refusalReason, 'provider_refused'), code, reference };
      // The id of an unfinished payment is left out: it need not be the one under which it is authorized.
      case 'RedirectShopper':
        return { result: 'pending', actionUrl: action?.method === 'GET' ? action.url : undefined };
      default:
        return WAITING.has(resultCode) ? { result: 'pending' } : UNREADABLE;
    }
  });
}

/** Adyen only acknowledges a capture, cancel or refund. Its outcome comes by webhook. */
export function readModification(answer: Answer): Outcome {
  return readReply(answer, modification, (body): Outcome => ({ result: 'pending', reference: body.pspReference }));
}
