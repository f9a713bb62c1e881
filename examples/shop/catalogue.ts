/** What the shop sells, and what it takes. Prices are cents, tax included. */
export const CURRENCY = 'EUR';
export const TAX_PERCENT = 21;
export const MAX_QUANTITY = 9;

export const PRODUCTS = [
  { sku: 'record', name: 'Late Set', about: 'Vinyl, 180 g', price: 3200, usualQuantity: 1 },
  { sku: 'headphones', name: 'Headphones', about: 'Closed back', price: 6800, usualQuantity: 1 },
  { sku: 'songbook', name: 'Songbook', about: 'Forty tunes', price: 1450, usualQuantity: 0 },
] as const;

export const COUNTRIES = { NL: 'Netherlands', BE: 'Belgium', FR: 'France', DE: 'Germany' } as const;

/** By Legato's name for each account. `house` is the shop's own cards. */
export const ISSUERS = { square: 'Square', titreo: 'Titréo', house: 'Encore' } as const;
export type Issuer = keyof typeof ISSUERS;

export const TEST_CARDS = {
  square: { name: 'a test gift card', balance: 2500 },
  titreo: { name: 'a Titréo card', balance: 4000 },
} as const;

/** A real page gets its token from the PSP's own card form. These are Stripe's test tokens, so no form is needed. */
export const METHODS = {
  card: { name: 'Card', about: 'Is approved', provider: 'stripe', paymentMethod: 'pm_card_visa' },
  challenge: {
    name: 'Card with 3-D Secure',
    about: 'The bank asks you to confirm',
    provider: 'stripe',
    paymentMethod: 'pm_card_threeDSecure2Required',
  },
  declined: {
    name: 'Card that is declined',
    about: 'The bank says no',
    provider: 'stripe',
    paymentMethod: 'pm_card_chargeDeclined',
  },
  paypal: { name: 'PayPal', about: 'You approve it there', provider: 'paypal', paymentMethod: 'paypal' },
} as const;

export type Method = keyof typeof METHODS;
