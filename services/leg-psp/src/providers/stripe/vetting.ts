/** Finds out what an offer is, and whether Stripe can take it, before any gift card is debited. */
import type { Answer } from '@legato/platform/http-client';
import type { z } from 'zod';
import type { Offer, Vetting } from '../psp.ts';
import type { StripeApi } from './api.ts';
import { CONFIRMATION_TOKEN_ID, METHOD_ID, METHODS, tokenIn, tokenOf } from './methods.ts';
import * as objects from './objects.ts';
import { failureOf, type Read, readReply } from './replies.ts';

type Objection = Exclude<Vetting, { result: 'accepted' }>;

const CUSTOMER_ID = /^cus_\w{1,250}$/;

const wrong = (field: string, description: string): Objection => ({ result: 'invalid', field, description });

export async function vet(api: StripeApi, offer: Offer, currency: string, now: number): Promise<Vetting> {
  const field = offer.paymentMethod ? 'psp.payment_method' : 'psp.payment_data';
  const token = tokenOf(offer) ?? '';
  const malformed = checkForm(offer, token, field);
  if (malformed) return malformed;

  const isOneTime = CONFIRMATION_TOKEN_ID.test(token);
  const found = isOneTime
    ? read(await api.retrieveConfirmationToken(token), objects.confirmationToken, field)
    : read(await api.retrievePaymentMethod(token), objects.paymentMethod, field);
  if (found.result !== 'read') return found;
  const { type, customer, isUsed, expiresAt = Infinity } = found.value;
  if (isUsed) return wrong(field, 'is a ConfirmationToken that has been used');
  if (now >= expiresAt) return wrong(field, 'is a ConfirmationToken that has expired');

  const method = METHODS.get(type);
  if (!method) return wrong(field, `must be of one of these types: ${[...METHODS.keys()].join(', ')}`);
  if (method.currencies?.includes(currency) === false) return wrong(field, `is ${type}, which takes no ${currency}`);
  if (method.needsMandate && !isOneTime && !customer) {
    return wrong(field, `must be a ConfirmationToken for ${type}, as that carries the mandate`);
  }
  if (method.redirects && !offer.returnUrl) return wrong('psp.return_url', `is required for ${type}`);
  if (method.lines === 'required' && !offer.order?.lines?.length) return wrong('lines', `are required for ${type}`);
  if (offer.savePaymentMethod && !method.canBeSaved) return wrong('psp.save_payment_method', 'is only for cards');
  const unfit = await checkCustomer(api, offer.customer, customer);
  return unfit ?? { result: 'accepted', methodType: type, takesAtOnce: method.takesAtOnce };
}

function checkForm(offer: Offer, token: string, field: string): Objection | undefined {
  const { paymentData, customer, savePaymentMethod } = offer;
  if (!CONFIRMATION_TOKEN_ID.test(token) && !METHOD_ID.test(token)) {
    return wrong(field, "must be one of Stripe's ConfirmationTokens (ctoken_…) or PaymentMethods (pm_…)");
  }
  if (paymentData && tokenIn(paymentData) !== token) {
    return wrong('psp.payment_data', 'must be what Stripe.js gave for the token in payment_method');
  }
  if (customer && !CUSTOMER_ID.test(customer)) return wrong('psp.customer', "must be a Stripe Customer's id (cus_…)");
  return savePaymentMethod && !customer ? wrong('psp.customer', 'is required to save a card') : undefined;
}

async function checkCustomer(api: StripeApi, given?: string, owner?: string): Promise<Objection | undefined> {
  if (given === owner) return undefined;
  if (owner || !given) return wrong('psp.customer', 'must be the Customer that the payment method is saved to');
  const found = read(await api.retrieveCustomer(given), objects.customer, 'psp.customer');
  if (found.result !== 'read') return found;
  return found.value.deleted ? wrong('psp.customer', 'has been deleted') : undefined;
}

function read<Value>(answer: Answer, schema: z.ZodType<Value>, field: string): Read<Value> | Objection {
  const reply = readReply(answer, schema);
  if (reply.result === 'read') return reply;
  return reply.result === 'rejected' ? wrong(field, 'is not known to this Stripe account') : failureOf(reply);
}
