// Customers, payment methods and confirmation tokens: what a checkout has before there is a payment.
import { asObject, ok, type Params, type WireReply } from '../wire.ts';
import { rejectParam } from './errors.ts';
import type { Call } from './intents.ts';
import { type Instrument, METHOD_TYPES, TEST_METHODS, TEST_TOKENS } from './methods.ts';
import { showMethod, showToken } from './objects.ts';
import { missing, readChoice, readObject, readText, required } from './params.ts';
import { type Method, nextId, seconds, type StripeState, type Token } from './state.ts';

const TOKEN_LIFE_SECONDS = 12 * 60 * 60;

/** So that a test needs no call to have a customer. */
const TEST_CUSTOMERS = 'cus_sandbox';

export function findCustomer(state: StripeState, id: string, param: string): string {
  return id.startsWith(TEST_CUSTOMERS) || state.customers.has(id) ? id : missing(id, param);
}

export function findMethod(state: StripeState, id: string, param: string): Method {
  const instrument = TEST_METHODS.get(id);
  return instrument ? testMethod(id, instrument) : (state.methods.get(id) ?? missing(id, param));
}

export function findToken(state: StripeState, id: string, param: string): Token {
  const instrument = TEST_TOKENS.get(id);
  if (!instrument) return state.tokens.get(id) ?? missing(id, param);
  return newToken(state, id, testMethod(id.replace('ctoken_', 'pm_'), instrument));
}

function testMethod(id: string, instrument: Instrument): Method {
  return { id, instrument, customer: null, isSpent: false };
}

function newToken(state: StripeState, id: string, method: Method): Token {
  const created = seconds(state.now);
  return { id, method, created, expiresAt: created + TOKEN_LIFE_SECONDS, intent: null };
}

export function addMethod(state: StripeState, instrument: Instrument): Method {
  const method = testMethod(nextId(state, 'pm'), instrument);
  state.methods.set(method.id, method);
  return method;
}

export function createCustomer(state: StripeState): WireReply {
  const id = nextId(state, 'cus');
  state.customers.add(id);
  return retrieveCustomer(state, { id });
}

export function retrieveCustomer(state: StripeState, { id }: Pick<Call, 'id'>): WireReply {
  return ok({ id: findCustomer(state, id, 'id'), object: 'customer', created: 0, livemode: false });
}

export function createMethod(state: StripeState, { params }: Call): WireReply {
  return ok(showMethod(addMethod(state, readInstrument(params))));
}

export function retrieveMethod(state: StripeState, { id }: Call): WireReply {
  return ok(showMethod(findMethod(state, id, 'id')));
}

/** Stripe's test helper, which stands in for Stripe.js. */
export function createToken(state: StripeState, { params }: Call): WireReply {
  const given = readText(params, 'payment_method');
  const data = readObject(params, 'payment_method_data', ['type', 'billing_details', ...METHOD_TYPES]);
  const method =
    given === undefined
      ? addMethod(state, readInstrument(required(data, 'payment_method_data')))
      : findMethod(state, given, 'payment_method');
  const token = newToken(state, nextId(state, 'ctoken'), method);
  state.tokens.set(token.id, token);
  return ok(showToken(token));
}

export function retrieveToken(state: StripeState, { id }: Call): WireReply {
  return ok(showToken(findToken(state, id, 'id')));
}

/** A card is given by a test token: `tok_visa` for `pm_card_visa`. */
function readInstrument(params: Params): Instrument {
  const type = required(readChoice(params, 'type', METHOD_TYPES), 'type');
  if (type !== 'card') return { type, answer: 'approve' };
  const token = required(readText(asObject(params.card) ?? {}, 'token'), 'card[token]');
  return (
    TEST_METHODS.get(token.replace(/^tok_/, 'pm_card_')) ??
    rejectParam('card[token]', 'resource_missing', 'No such token.')
  );
}
