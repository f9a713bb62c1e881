/** What is sent to PayPal about an order that exists. Undefined where the amount has no exact equivalent there. */
import type { Request } from '@legato/operations/provider';
import type * as sdk from '@paypal/paypal-server-sdk';
import type { PspTender } from '../psp.ts';
import { toPayPal } from './amounts.ts';
import { customIdOf } from './objects.ts';
import { needsApproval } from './offer.ts';

export function authorizeBody(tender: PspTender): sdk.OrderAuthorizeRequest {
  return needsApproval(tender) ? {} : { paymentSource: { paypal: { vaultId: tender.paymentMethod } } };
}

/** Final, so that no second capture can follow. */
export function captureBody(request: Request<PspTender>): sdk.CaptureRequest | undefined {
  const amount = toPayPal(request.amount);
  return amount && { amount, finalCapture: true };
}

export function refundBody(request: Request<PspTender>): sdk.RefundRequest | undefined {
  const amount = toPayPal(request.amount);
  return amount && { amount, customId: customIdOf(request.payment.legId), invoiceId: request.operationId };
}
