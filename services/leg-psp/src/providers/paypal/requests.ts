/** What is sent to PayPal. Undefined where the amount has no exact equivalent there. */
import type { Request } from '@legato/operations/provider';
import type * as sdk from '@paypal/paypal-server-sdk';
import type { PspTender } from '../psp.ts';
import { toPayPal } from './amounts.ts';
import { customIdOf } from './objects.ts';

/** In the query of the address to which a buyer returns who has turned the payment down. */
export const CANCELED = 'paypal_canceled';

/** The buyer logs in and approves. Any other payment method is the id of a wallet in PayPal's vault. */
export const needsApproval = ({ paymentMethod }: PspTender): boolean => paymentMethod === 'paypal';

/** It never names a vault id: with one, creating the order would also place the hold. */
export function orderBody({ payment }: Request<PspTender>): sdk.OrderRequest | undefined {
  const amount = toPayPal(payment.amount);
  return (
    amount && {
      intent: 'AUTHORIZE' as sdk.CheckoutPaymentIntent,
      purchaseUnits: [{ amount, customId: customIdOf(payment.legId) }],
      ...(needsApproval(payment.tender) && {
        paymentSource: { paypal: { experienceContext: redirects(payment.tender) } },
      }),
    }
  );
}

function redirects({ returnUrl }: PspTender): sdk.PaypalWalletExperienceContext {
  const cancelUrl = new URL(returnUrl);
  cancelUrl.searchParams.set(CANCELED, 'true');
  return {
    returnUrl,
    cancelUrl: cancelUrl.href,
    // The approval is the buyer's last word, and an address chosen at PayPal would never reach the merchant.
    userAction: 'PAY_NOW' as sdk.PaypalExperienceUserAction,
    shippingPreference: 'NO_SHIPPING' as sdk.PaypalWalletContextShippingPreference,
  };
}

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
