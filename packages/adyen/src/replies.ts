/** What Adyen's replies prove. */
import { invalid, unavailable, UNREADABLE } from '@legato/operations/outcomes';
import type { NotExecuted, Outcome, Pending, Refused, Unknown } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import { fromWire, wireAmount } from './amounts.ts';
import { isNotEnabled, paymentRefusal } from './refusals.ts';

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
  additionalData: z.record(z.string(), z.unknown()).default({}),
  action: z
    .looseObject({
      type: z.string(),
      method: z.string().optional(),
      url: z.string().optional(),
      data: z.record(z.string(), z.string()).optional(),
    })
    .optional(),
});
type Payment = z.output<typeof payment>;

/** What the caller's checkout asked for, and can do. */
export interface Checkout {
  readonly nativeActions?: boolean | undefined;
  readonly savePaymentMethod?: boolean | undefined;
  readonly offSession?: boolean | undefined;
  /** For a method that stays pending for days. */
  readonly mayTakeMs?: number | undefined;
}

const modification = z.object({ status: z.literal('received'), pspReference });

const KEY_IN_USE = '704';
const KEY_STORE_DOWN = '703';
const BAD_PAYMENT_METHOD = new Set(['101', '103', '161', '172', '174', '800', '803']);
const WAITING = new Set([
  'Received',
  'Pending',
  'RedirectShopper',
  'IdentifyShopper',
  'ChallengeShopper',
  'PresentToShopper',
]);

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
  const isRejected = status === 400 || status === 422 || isNotEnabled(code);
  if (errorCode === undefined || !isRejected) return { result: 'unknown', code };
  const reason = BAD_PAYMENT_METHOD.has(code) || isNotEnabled(code) ? 'invalid_payment_method' : 'provider_refused';
  return invalid(reason, code);
}

export function readPayment(answer: Answer, checkout: Checkout = {}): Outcome {
  return readReply(answer, payment, (body) => outcomeOf(body, checkout));
}

/** The buyer supplies the details, and could bring those of another payment. A result counts only with our reference. */
export function readDetails(answer: Answer, ours: string, checkout: Checkout = {}): Outcome {
  return readReply(answer, payment, (body): Outcome => {
    const { resultCode, merchantReference = WAITING.has(resultCode) ? ours : undefined } = body;
    if (merchantReference === ours) return outcomeOf(body, checkout);
    return invalid('provider_refused', 'another_payment');
  });
}

function outcomeOf(body: Payment, checkout: Checkout): Outcome {
  const { resultCode, pspReference: reference, refusalReason, action } = body;
  const code = body.refusalReasonCode ?? resultCode;
  switch (resultCode) {
    case 'Authorised': {
      const amount = body.amount && fromWire(body.amount);
      if (!reference || (body.amount && !amount)) return UNREADABLE;
      const token = checkout.savePaymentMethod && body.additionalData['tokenization.storedPaymentMethodId'];
      return {
        result: 'succeeded',
        reference,
        amount,
        ...(typeof token === 'string' && { savedPaymentMethod: token }),
      };
    }
    case 'Refused':
      return { result: 'refused', reason: paymentRefusal(refusalReason), code, reference };
    case 'Cancelled':
    case 'Error':
      return { result: 'refused', reason: paymentRefusal(refusalReason, 'provider_refused'), code, reference };
    default:
      if (!WAITING.has(resultCode)) return UNREADABLE;
      // The id of a payment that waits for its buyer is left out: it need not be the one under which it is authorized.
      if (action) return offer(action, checkout);
      return { result: 'pending', ...(checkout.mayTakeMs && { reference, mayTakeMs: checkout.mayTakeMs }) };
  }
}

function offer(action: NonNullable<Payment['action']>, { nativeActions, offSession }: Checkout): Pending | Refused {
  const { type, url, method, data = {} } = action;
  const redirect = type === 'redirect' && url && { actionUrl: url, ...(method === 'POST' && { actionForm: data }) };
  // Nobody is shown this action, so nothing can come of it.
  if (offSession || (!redirect && !nativeActions))
    return { result: 'refused', reason: 'action_unavailable', code: type };
  return { result: 'pending', ...redirect, ...(nativeActions && { clientAction: JSON.stringify(action) }) };
}

/** Adyen only acknowledges a capture, cancel or refund. Its outcome comes by webhook. */
export function readModification(answer: Answer): Outcome {
  return readReply(answer, modification, (body): Outcome => ({ result: 'pending', reference: body.pspReference }));
}
