/** The payment methods that Legato takes at Stripe, and the tokens that name them. */
import { z } from 'zod';
import type { Offer } from '../psp.ts';

const DAY_MS = 86_400_000;

export interface Method {
  /** It has no hold. */
  readonly takesAtOnce?: true;
  /** The buyer always leaves for another site. */
  readonly redirects?: true;
  readonly lines?: 'optional' | 'required';
  readonly canBeSaved?: true;
  readonly needsMandate?: true;
  readonly mayTakeMs?: number;
  readonly currencies?: readonly string[];
}

// oxfmt-ignore
const KLARNA_CURRENCIES = ['AUD', 'CAD', 'CHF', 'CZK', 'DKK', 'EUR', 'GBP', 'NOK', 'NZD', 'PLN', 'RON', 'SEK', 'USD'];

/** By Stripe's type. Apple Pay and Google Pay are of the type `card`. */
export const METHODS: ReadonlyMap<string, Method> = new Map<string, Method>([
  ['card', { lines: 'optional', canBeSaved: true }],
  ['link', {}],
  // Requiring lines is Legato's rule: Stripe would go without them.
  ['klarna', { redirects: true, lines: 'required', currencies: KLARNA_CURRENCIES }],
  ['ideal', { takesAtOnce: true, redirects: true, currencies: ['EUR'] }],
  ['bancontact', { takesAtOnce: true, redirects: true, currencies: ['EUR'] }],
  // Up to 14 business days, and some holidays.
  ['sepa_debit', { takesAtOnce: true, needsMandate: true, mayTakeMs: 23 * DAY_MS, currencies: ['EUR'] }],
]);

/** A payment that was never vetted is by card. */
export function methodOf(type: string = 'card'): Method {
  return METHODS.get(type) ?? {};
}

/** PaymentMethods, the older cards and sources that Stripe takes in their place, and the sandbox's own. */
export const METHOD_ID: RegExp = /^(?:pm|card|src|sandbox)_\w{1,250}$/;
export const CONFIRMATION_TOKEN_ID: RegExp = /^ctoken_\w{1,250}$/;

const identified = z.object({ id: z.string() });

/** The result of `createConfirmationToken` or `createPaymentMethod`, or the object in it. */
const paymentData = z.union([
  z.object({ confirmationToken: identified }).transform(({ confirmationToken }) => confirmationToken),
  z.object({ paymentMethod: identified }).transform(({ paymentMethod }) => paymentMethod),
  identified,
]);

export function tokenIn(json: string): string | undefined {
  return paymentData.safeParse(JSON.parse(json)).data?.id;
}

export function tokenOf(offer: Offer): string | undefined {
  return offer.paymentMethod || (offer.paymentData && tokenIn(offer.paymentData));
}
