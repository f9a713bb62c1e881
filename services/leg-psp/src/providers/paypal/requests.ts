/** What is sent to PayPal about an order that exists. Undefined where the amount has no exact equivalent there. */
import type { Request } from '@legato/operations/provider';
import type * as sdk from '@paypal/paypal-server-sdk';
import type { PspTender } from '../psp.ts';
import { toPayPal } from './amounts.ts';
import { customIdOf, partIdOf } from './objects.ts';
import { needsApproval } from './offer.ts';
import { isInParts } from './reports.ts';

export function authorizeBody(tender: PspTender): sdk.OrderAuthorizeRequest {
  return needsApproval(tender) ? {} : { paymentSource: { paypal: { vaultId: tender.paymentMethod } } };
}

export function captureBody(request: Request<PspTender>): sdk.CaptureRequest | undefined {
  const amount = toPayPal(request.amount);
  const part = isInParts(request.payment.operations) && { invoiceId: partIdOf(request.operationId) };
  return amount && { amount, finalCapture: !request.keepsHold, ...part };
}

export function refundBody(request: Request<PspTender>): sdk.RefundRequest | undefined {
  const amount = toPayPal(request.amount);
  return amount && { amount, customId: customIdOf(request.payment.legId), invoiceId: request.operationId };
}
