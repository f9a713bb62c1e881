import { AdyenCheckout, Dropin } from '@adyen/adyen-web/auto';
import type { CheckoutAdvancedFlowResponse, CoreConfiguration } from '@adyen/adyen-web';

/** From the session, after `AwaitSession`. */
export interface Progress {
  /** The PSP leg's `client_action`, or empty. */
  clientAction: string;
  /** The PSP leg's `failure_reason`, or empty. */
  failureReason: string;
  /** The session is COMPLETED, or waits for your capture. */
  paid: boolean;
}

/** Your own server, which calls Legato. */
export interface Shop {
  /** Adds `return_url` and, for a buyer who has signed in, `customer`, and submits the payment. */
  pay(psp: { paymentData: string; nativeActions: boolean; savePaymentMethod: boolean }): Promise<Progress>;
  /** Calls `ConfirmAction` with these details. */
  confirm(details: Record<string, string | undefined>): Promise<Progress>;
  /** Shows the session as it now is: paid, pending, or in need of another tender. */
  refresh(): void;
}

const CARDS = ['scheme', 'applepay', 'googlepay'];
const OTHERS = ['ideal', 'bcmc', 'bcmc_mobile', 'klarna', 'klarna_account', 'klarna_paynow', 'sepadirectdebit'];

function forDropIn({ clientAction, failureReason, paid }: Progress): CheckoutAdvancedFlowResponse {
  if (clientAction) return { resultCode: 'Pending', action: JSON.parse(clientAction) };
  return { resultCode: paid ? 'Authorised' : failureReason ? 'Refused' : 'Received' };
}

/** `settings` has your `clientKey`, `environment`, `countryCode`, `amount` and `paymentMethodsResponse`. */
export async function showDropIn(shop: Shop, settings: CoreConfiguration): Promise<void> {
  const checkout = await AdyenCheckout({
    ...settings,
    allowPaymentMethods: [...CARDS, ...OTHERS],
    onSubmit({ data }, _component, actions) {
      const savePaymentMethod = data.storePaymentMethod === true;
      shop.pay({ paymentData: JSON.stringify(data), nativeActions: true, savePaymentMethod }).then(
        (progress) => actions.resolve(forDropIn(progress)),
        () => actions.reject(),
      );
    },
    // After each step of 3-D Secure, which may lead to another.
    onAdditionalDetails({ data: { details, paymentData } }, _component, actions) {
      shop.confirm({ ...details, paymentData }).then(
        (progress) => actions.resolve(forDropIn(progress)),
        () => actions.reject(),
      );
    },
    onPaymentCompleted: () => shop.refresh(),
    onPaymentFailed: () => shop.refresh(),
  });
  new Dropin(checkout).mount('#dropin');
}

/** On the page at `return_url`. */
export async function finishRedirect(shop: Shop): Promise<void> {
  await shop.confirm(Object.fromEntries(new URLSearchParams(location.search)));
  shop.refresh();
}
