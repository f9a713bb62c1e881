import { loadStripe } from '@stripe/stripe-js';

/** Your own server, which calls Legato. */
export interface Shop {
  /** Submits the payment with a `return_url`, waits for Stripe, and gives the leg's `client_action`, if it has one. */
  pay(psp: { paymentMethod: string; nativeActions: boolean }): Promise<string>;
  /** Calls `ConfirmAction`, then `AwaitSession`. The page at the `return_url` does the same. */
  confirm(): Promise<void>;
  /** Shows the session as it now is: paid, or in need of another tender. */
  refresh(): void;
  showError(message: string | undefined): void;
}

/** `amount` is what the gift cards leave, in Stripe's units. Returns what your Pay button calls. */
export async function showStripeForm(
  shop: Shop,
  publishableKey: string,
  amount: number,
  currency: string,
): Promise<() => Promise<void>> {
  const stripe = await loadStripe(publishableKey);
  if (!stripe) throw new Error('Stripe.js did not load');

  // Set no captureMethod, setupFutureUsage or allowedPaymentMethodTypes: Legato chooses those for each method.
  const elements = stripe.elements({ mode: 'payment', amount, currency: currency.toLowerCase() });
  elements.create('payment').mount('#payment-element');

  return async () => {
    const form = await elements.submit();
    if (form.error) return shop.showError(form.error.message);
    const { confirmationToken, error } = await stripe.createConfirmationToken({ elements });
    if (error) return shop.showError(error.message);

    const clientAction = await shop.pay({ paymentMethod: confirmationToken.id, nativeActions: true });
    if (clientAction) {
      // It shows 3-D Secure in place, or leaves for the bank's page. Legato asks Stripe how that ended.
      const action: { clientSecret: string } = JSON.parse(clientAction);
      await stripe.handleNextAction(action);
      await shop.confirm();
    }
    shop.refresh();
  };
}
