// Which payment methods an intent takes, and whether a confirmation keeps to that.
import { InvalidRequest, type Params } from '../wire.ts';
import type { Currency } from './currencies.ts';
import { rejectParam, stripeError } from './errors.ts';
import { kindOf, METHOD_TYPES, type MethodType } from './methods.ts';
import { checkShipping } from './order-params.ts';
import { readChoice, readFlag, readObject, readText, required } from './params.ts';
import { type Method, type MethodOptions, seconds, type StripeState, type Terms, type Token } from './state.ts';
import { findCustomer, findMethod, findToken } from './tokens.ts';

const CAPTURE_METHODS = ['automatic', 'automatic_async', 'manual'];
const WISHES = ['if_available', 'never'];
const FUTURE_USAGES = ['on_session', 'off_session'];

export function readTerms(state: StripeState, params: Params, currency: Currency): Terms {
  const captureMethod = readChoice(params, 'capture_method', CAPTURE_METHODS) ?? 'automatic_async';
  const automatic = readObject(params, 'automatic_payment_methods', ['enabled', 'allow_redirects']);
  const { allowed_payment_method_types: allowed } = params;
  if (allowed !== undefined && (!Array.isArray(allowed) || automatic)) {
    rejectParam('allowed_payment_method_types', undefined, 'Give a list of types, or automatic_payment_methods.');
  }
  if (automatic) required(readFlag(automatic, 'enabled'), 'automatic_payment_methods[enabled]');
  const mayRedirect = readChoice(automatic ?? {}, 'allow_redirects', ['always', 'never']) !== 'never';
  const types = METHOD_TYPES.filter((type) => {
    const { holds, redirects, currencies } = kindOf(type);
    const fits = (holds || captureMethod !== 'manual') && currencies?.includes(currency.wire) !== false;
    return fits && (mayRedirect || !redirects) && (allowed?.includes(type) ?? true);
  });
  if (types.length === 0) {
    rejectParam('allowed_payment_method_types', undefined, 'None of these fits the currency and the capture method.');
  }
  const customer = readText(params, 'customer');
  return {
    captureMethod,
    types,
    isListed: allowed !== undefined,
    needsReturnUrl: automatic !== undefined && mayRedirect,
    customer: customer === undefined ? null : findCustomer(state, customer, 'customer'),
    futureUsage: readChoice(params, 'setup_future_usage', FUTURE_USAGES) ?? null,
    options: readOptions(params),
  };
}

function readOptions(params: Params): Terms['options'] {
  const all = readObject(params, 'payment_method_options', METHOD_TYPES) ?? {};
  const options: Partial<Record<MethodType, MethodOptions>> = {};
  for (const type of METHOD_TYPES) {
    const holding = kindOf(type).holds ? ['capture_method', 'request_three_d_secure'] : [];
    const features = type === 'card' ? ['request_multicapture', 'request_incremental_authorization'] : [];
    const given = readObject(all, type, ['setup_future_usage', ...holding, ...features]);
    if (!given) continue;
    options[type] = {
      capture_method: readChoice(given, 'capture_method', ['manual']),
      setup_future_usage: readChoice(given, 'setup_future_usage', ['none', ...FUTURE_USAGES]),
      request_multicapture: readChoice(given, 'request_multicapture', WISHES),
      request_incremental_authorization: readChoice(given, 'request_incremental_authorization', WISHES),
    };
  }
  return options;
}

export interface Confirmation {
  readonly method: Method;
  readonly token: Token | undefined;
  readonly returnUrl: string | null;
  /** A card's challenge is left to Stripe.js, and has no address. */
  readonly usesSdk: boolean;
  readonly offSession: boolean;
}

export function readConfirmation(state: StripeState, params: Params, terms: Terms, current?: Method): Confirmation {
  checkShipping(params);
  const returnUrl = readText(params, 'return_url') ?? null;
  if (returnUrl !== null && !URL.canParse(returnUrl)) rejectParam('return_url', 'url_invalid', 'It is not a URL.');
  const token = readToken(state, params, terms);
  const method = required(readMethod(state, params, terms) ?? token?.method ?? current, 'payment_method');
  checkMethod(method, terms);
  const { redirects, isDirectDebit } = kindOf(method.instrument.type);
  if (redirects || terms.needsReturnUrl) required(returnUrl ?? undefined, 'return_url');
  // Stripe.js puts the buyer's acceptance into the token, and a saved account has its mandate already.
  if (isDirectDebit && !token && !method.customer) required(params.mandate_data, 'mandate_data');
  const usesSdk = returnUrl === null || (readFlag(params, 'use_stripe_sdk') ?? token !== undefined);
  return { method, token, returnUrl, usesSdk, offSession: readFlag(params, 'off_session') ?? false };
}

export function readMethod(state: StripeState, params: Params, terms: Terms): Method | undefined {
  const id = readText(params, 'payment_method');
  return id === undefined ? undefined : checkMethod(findMethod(state, id, 'payment_method'), terms);
}

/** A token counts as made by a Payment Element with its default options, so the intent has to have the same. */
function readToken(state: StripeState, params: Params, terms: Terms): Token | undefined {
  const id = readText(params, 'confirmation_token');
  if (id === undefined) return undefined;
  const token = findToken(state, id, 'confirmation_token');
  const reject = (message: string): never => rejectParam('confirmation_token', undefined, message);
  if (token.intent) reject('This ConfirmationToken has been used.');
  if (seconds(state.now) >= token.expiresAt) reject('This ConfirmationToken has expired.');
  if (terms.isListed) reject('It was collected with automatic payment methods, and the intent lists its own.');
  if (terms.captureMethod === 'manual') reject('It was collected without capture_method, and the intent has manual.');
  if (terms.futureUsage) reject('It was collected without setup_future_usage, and the intent has it.');
  return token;
}

function checkMethod(method: Method, { types, customer }: Terms): Method {
  if (method.isSpent) {
    // Stripe gives neither a code nor a parameter here.
    const message = 'The provided PaymentMethod was previously used, and is not attached to a Customer.';
    throw new InvalidRequest(stripeError(400, 'invalid_request_error', message));
  }
  if (method.customer && method.customer !== customer) {
    rejectParam('payment_method', undefined, 'This PaymentMethod belongs to a Customer that the intent does not name.');
  }
  if (!types.includes(method.instrument.type)) {
    rejectParam(
      'payment_method',
      'payment_intent_incompatible_payment_method',
      `The intent takes ${types.join(', ')}.`,
    );
  }
  return method;
}
