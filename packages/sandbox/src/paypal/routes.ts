import type { Operation } from '../model.ts';
import { asText, ok, type WireReply, type WireRequest } from '../wire.ts';
import { disputeOf, disputeSummaryOf, paypalError } from './objects.ts';
import * as payments from './payments.ts';
import { searchTransactions } from './reporting.ts';
import { verifySignature } from './signatures.ts';
import type { PayPalState } from './state.ts';

export const ACCESS_TOKEN = 'sandbox-access-token';

type Serve = (state: PayPalState, call: payments.Call) => WireReply;

const ROUTES: readonly (readonly [RegExp, Operation | undefined, Serve])[] = [
  [/^POST \/v1\/oauth2\/token$/, undefined, issueToken],
  [/^POST \/v1\/notifications\/verify-webhook-signature$/, undefined, (_, { params }) => verifySignature(params)],
  [/^POST \/v2\/checkout\/orders$/, 'prepare', payments.createOrder],
  [/^GET \/v2\/checkout\/orders\/(\w+)$/, 'look_up', payments.getOrder],
  [/^POST \/v2\/checkout\/orders\/(\w+)\/authorize$/, 'authorize', payments.authorizeOrder],
  [/^POST \/v2\/payments\/authorizations\/(\w+)\/reauthorize$/, 'renew', payments.reauthorize],
  [/^POST \/v2\/payments\/authorizations\/(\w+)\/capture$/, 'capture', payments.capture],
  [/^POST \/v2\/payments\/authorizations\/(\w+)\/void$/, 'release', payments.voidAuthorization],
  [/^POST \/v2\/payments\/captures\/(\w+)\/refund$/, 'refund', payments.refund],
  [/^GET \/v1\/reporting\/transactions$/, 'look_up', searchTransactions],
  [/^GET \/v1\/customer\/disputes$/, 'look_up', listDisputes],
  [/^GET \/v1\/customer\/disputes\/(\w+)$/, 'look_up', getDispute],
];

export function routeOf({
  method,
  path,
}: WireRequest): { id: string; operation?: Operation; serve: Serve } | undefined {
  for (const [pattern, operation, serve] of ROUTES) {
    const match = pattern.exec(`${method} ${path}`);
    if (match) return { id: match[1] ?? '', operation, serve };
  }
  return undefined;
}

function issueToken(): WireReply {
  return ok({ access_token: ACCESS_TOKEN, token_type: 'Bearer', expires_in: 32_400 });
}

function listDisputes(state: PayPalState, { params }: payments.Call): WireReply {
  const id = asText(params.disputed_transaction_id) ?? '';
  const disputes = state.orders.get(id)?.disputes.filter(({ capture }) => capture.id === id);
  return ok(disputes?.length ? { items: disputes.map(disputeSummaryOf) } : {});
}

function getDispute(state: PayPalState, { id }: payments.Call): WireReply {
  const order = state.orders.get(id);
  const dispute = order?.disputes.find((one) => one.id === id);
  return order && dispute ? ok(disputeOf(order, dispute)) : paypalError(404, 'INVALID_RESOURCE_ID');
}
