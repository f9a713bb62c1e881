import type { OrderDetails } from '@legato/contracts/order';
import type { NotExecuted, Provider, Unknown } from '@legato/operations/provider';

/** A way to pay, as the caller offers it. What the caller left out is undefined. */
export interface Offer {
  /** The provider's token; may be empty beside `paymentData`. Legato never takes a card number. */
  readonly paymentMethod: string;
  /** Where the buyer returns after an action; may be empty. */
  readonly returnUrl: string;
  /** A JSON object from the provider's front-end library. It is gone once the AUTHORIZE or DEBIT has ended. */
  readonly paymentData?: string | undefined;
  /** The provider's id of the buyer, under which methods are saved. */
  readonly customer?: string | undefined;
  readonly savePaymentMethod?: boolean | undefined;
  /** The checkout can give a `clientAction` to the provider's front-end library. */
  readonly nativeActions?: boolean | undefined;
  /** Undefined too once its retention has passed. */
  readonly order?: OrderDetails | undefined;
}

export interface PspTender extends Offer {
  /** As `vet` gave it. Undefined for a plain token. */
  readonly methodType?: string | undefined;
  /** The merchant authorizes a saved method again, with no buyer there to act. */
  readonly offSession?: boolean | undefined;
}

export type Vetting =
  | {
      readonly result: 'accepted';
      /** The provider's name for the method, such as `ideal`. */
      readonly methodType?: string;
      /** It has no hold, so it is paid through `debit` although the provider has `authorize`. */
      readonly takesAtOnce?: boolean;
      /** A hold of this method is captured whole or not at all. */
      readonly wholeCaptureOnly?: boolean;
    }
  /** `field` is named from the request's top, as `psp.payment_data` or `buyer.email`. `description` quotes no data. */
  | { readonly result: 'invalid'; readonly field: string; readonly description: string }
  | NotExecuted
  | Unknown;

export interface Psp extends Omit<Provider<PspTender>, 'readBalance'> {
  /** Tokens that are taken as they are, when nothing but a return URL comes with them. By default, any. */
  readonly plainToken?: RegExp;
  /** When a plain token stands for a saved method, which can be authorized again with no buyer there. */
  readonly plainTokenIsSaved?: 'always' | 'with_customer';
  /**
   * Checks any other offer before money moves, and may ask the provider. Without it, the provider takes no payment
   * data and saves no methods.
   */
  readonly vet?: (offer: Offer, currency: string) => Promise<Vetting>;
  /** Its payment method is the buyer's own account details and not a token, so it is kept in the vault alone. */
  readonly secretMethod?: true;
}
