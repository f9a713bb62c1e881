import { loadScript } from '@paypal/paypal-js';

/** Your own server, which calls Legato. */
export interface Shop {
  /** Submits the payment, and gives the leg's `client_action`. Throws if there is none. */
  pay(psp: { paymentMethod: string; nativeActions: boolean }): Promise<string>;
  /** Calls `ConfirmAction` with these details, then `AwaitSession`. */
  confirm(details: Record<string, string>): Promise<void>;
  /** Shows the session as it now is: paid, or in need of another tender. */
  refresh(): void;
}

export async function showPayPalButtons(shop: Shop, clientId: string, currency: string): Promise<void> {
  // The intent and the currency must be those of the order that Legato creates.
  const paypal = await loadScript({ clientId, currency, intent: 'authorize' });
  if (!paypal?.Buttons) throw new Error("PayPal's buttons did not load");

  async function finish(details: Record<string, string>): Promise<void> {
    await shop.confirm(details);
    shop.refresh();
  }

  const buttons = paypal.Buttons({
    fundingSource: 'paypal',
    async createOrder() {
      const action: { orderId: string } = JSON.parse(await shop.pay({ paymentMethod: 'paypal', nativeActions: true }));
      return action.orderId;
    },
    onApprove: () => finish({}),
    onCancel: () => void finish({ paypal_canceled: 'true' }),
    onError: () => shop.refresh(),
  });
  await buttons.render('#paypal-buttons');
}
