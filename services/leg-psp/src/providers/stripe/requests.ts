/** What is sent to Stripe. Undefined where the amount has no exact equivalent there. */
import type { Request } from '@legato/operations/provider';
import type Stripe from 'stripe';
import type { PspTender } from '../psp.ts';
import { toStripe } from './amounts.ts';

/** The charge says when the hold ends, and whether there is a dispute. */
export const WITH_CHARGE = { expand: ['latest_charge'] };

/** Stripe's way to free what a partial capture left held. */
export const FREE_REMAINDER: Stripe.PaymentIntentCaptureParams = { amount_to_capture: 0, final_capture: true };

export function createParams({ payment }: Request<PspTender>): Stripe.PaymentIntentCreateParams | undefined {
  const amount = toStripe(payment.amount);
  if (amount === undefined) return undefined;
  return {
    amount,
    currency: payment.amount.currency.toLowerCase(),
    capture_method: 'manual',
    allowed_payment_method_types: ['card'],
    metadata: {
      legato_leg_id: payment.legId,
      legato_session_id: payment.sessionId,
      legato_order_reference: payment.orderReference,
    },
  };
}

export function confirmParams({ payment: { tender } }: Request<PspTender>): Stripe.PaymentIntentConfirmParams {
  return {
    payment_method: tender.paymentMethod,
    ...(tender.returnUrl && { return_url: tender.returnUrl }),
    ...WITH_CHARGE,
  };
}

export function captureParams(request: Request<PspTender>): Stripe.PaymentIntentCaptureParams | undefined {
  const amount = toStripe(request.amount);
  return amount === undefined ? undefined : { amount_to_capture: amount };
}

export function refundParams(request: Request<PspTender>, intentId: string): Stripe.RefundCreateParams | undefined {
  const amount = toStripe(request.amount);
  if (amount === undefined) return undefined;
  return {
    payment_intent: intentId,
    amount,
    metadata: { legato_leg_id: request.payment.legId, legato_operation_id: request.operationId },
  };
}
