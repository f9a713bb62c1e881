import type { Provider } from '@legato/operations/provider';

export interface PspTender {
  /** The provider's token. Legato never takes a card number. */
  readonly paymentMethod: string;
  /** Where the buyer returns after an action; may be empty. */
  readonly returnUrl: string;
}

export interface Psp extends Provider<PspTender> {
  /**
   * For a payment method that is the buyer's own account details, and not a token: says what is wrong with it, if
   * anything. Such a method is kept in the vault alone, as a gift card's number is.
   */
  readonly vet?: (paymentMethod: string) => string | undefined;
}
