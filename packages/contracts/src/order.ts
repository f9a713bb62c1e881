/** What a PSP is told about an order besides its amount. It is personal, so it is kept in leg-psp's vault alone. */

/** In all of these, text that the caller left out is empty. */
export interface Address {
  readonly name: string;
  readonly line1: string;
  readonly line2: string;
  readonly city: string;
  readonly region: string;
  readonly postalCode: string;
  /** ISO 3166-1 alpha-2, in capitals. */
  readonly country: string;
}

export interface Buyer {
  readonly id: string;
  readonly email: string;
  readonly name: string;
  readonly phone: string;
  readonly ip: string;
  /** BCP 47, such as `nl-BE`. */
  readonly locale: string;
  readonly billingAddress?: Address | undefined;
  readonly shippingAddress?: Address | undefined;
}

/** Amounts are minor units of the order's currency, and negative for a discount. */
export interface Line {
  readonly name: string;
  readonly quantity: number;
  /** Tax included. */
  readonly unitAmount: number;
  /** The tax in one unit. */
  readonly unitTax: number;
  readonly sku: string;
  readonly url: string;
  readonly imageUrl: string;
}

export interface OrderDetails {
  readonly description?: string | undefined;
  readonly statementDescriptor?: string | undefined;
  /** Of the whole order, so they need not add up to what the PSP is asked for. */
  readonly lines?: readonly Line[] | undefined;
  readonly buyer?: Buyer | undefined;
}
