import type { Operation } from '../model.ts';
import type { WireReply, WireRequest } from '../wire.ts';
import {
  type Call,
  cancelIntent,
  captureIntent,
  confirmIntent,
  createIntent,
  incrementIntent,
  retrieveIntent,
} from './intents.ts';
import { listDisputes, listIntents, listRefunds } from './lists.ts';
import { createRefund, retrieveRefund } from './refunds.ts';
import type { StripeState } from './state.ts';
import {
  createCustomer,
  createMethod,
  createToken,
  retrieveCustomer,
  retrieveMethod,
  retrieveToken,
} from './tokens.ts';

export interface Route {
  readonly method: string;
  /** The path around the id. With no `after`, there is no id and `before` is all of it. */
  readonly before: string;
  readonly after: string | undefined;
  readonly operation: Operation;
  readonly serve: (state: StripeState, call: Call) => WireReply;
  readonly accepts: ReadonlySet<string>;
}

function route(pattern: string, operation: Operation, serve: Route['serve'], params: string): Route {
  const [method = '', path = ''] = pattern.split(' ');
  const [before = '', after] = path.split('ID');
  return { method, before, after, operation, serve, accepts: new Set(params.split(' ')) };
}

const DESCRIPTORS = 'statement_descriptor statement_descriptor_suffix';
const ORDER = `description metadata amount_details payment_details ${DESCRIPTORS}`;
const METHODS = 'allowed_payment_method_types automatic_payment_methods payment_method_options';
const TERMS = `capture_method customer setup_future_usage ${METHODS}`;

const CONFIRM =
  'payment_method confirmation_token mandate_data return_url use_stripe_sdk shipping receipt_email off_session expand';
const CREATE = `amount currency confirm ${ORDER} ${TERMS} ${CONFIRM}`;
const CAPTURE = `amount_to_capture amount_details final_capture metadata expand ${DESCRIPTORS}`;
const PAGING = 'created limit starting_after';

const ROUTES: readonly Route[] = [
  route('POST /v1/payment_intents', 'prepare', createIntent, CREATE),
  route('POST /v1/payment_intents/ID/confirm', 'authorize', confirmIntent, CONFIRM),
  route('POST /v1/payment_intents/ID/capture', 'capture', captureIntent, CAPTURE),
  route(
    'POST /v1/payment_intents/ID/increment_authorization',
    'increment',
    incrementIntent,
    'amount amount_details expand',
  ),
  route('POST /v1/payment_intents/ID/cancel', 'release', cancelIntent, 'cancellation_reason expand'),
  route('POST /v1/refunds', 'refund', createRefund, 'payment_intent amount metadata reason'),
  route('POST /v1/customers', 'prepare', createCustomer, 'email name'),
  route('POST /v1/payment_methods', 'prepare', createMethod, 'type card sepa_debit billing_details'),
  route('POST /v1/test_helpers/confirmation_tokens', 'prepare', createToken, 'payment_method payment_method_data'),
  route('GET /v1/customers/ID', 'look_up', retrieveCustomer, ''),
  route('GET /v1/payment_methods/ID', 'look_up', retrieveMethod, ''),
  route('GET /v1/confirmation_tokens/ID', 'look_up', retrieveToken, ''),
  route('GET /v1/payment_intents/ID', 'look_up', retrieveIntent, 'expand client_secret'),
  route('GET /v1/payment_intents', 'look_up', listIntents, `${PAGING} expand`),
  route('GET /v1/refunds/ID', 'look_up', retrieveRefund, ''),
  route('GET /v1/refunds', 'look_up', listRefunds, `${PAGING} payment_intent`),
  route('GET /v1/disputes', 'look_up', listDisputes, `${PAGING} payment_intent`),
];

export function routeOf({ method, path }: WireRequest): Route | undefined {
  return ROUTES.find(
    ({ method: expected, before, after }) =>
      method === expected && (after === undefined ? path === before : path.endsWith(after) && path.startsWith(before)),
  );
}

export function idIn(path: string, { before, after = '' }: Route): string {
  return path.slice(before.length, path.length - after.length);
}
