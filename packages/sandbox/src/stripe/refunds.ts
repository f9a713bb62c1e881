import { ok, type WireReply } from '../wire.ts';
import { undisputed } from './disputes.ts';
import { refusal } from './errors.ts';
import type { Call } from './intents.ts';
import { showCharge, showRefund } from './objects.ts';
import { find, readAmount, readChoice, readMetadata, readText, required } from './params.ts';
import { add, book, emit, type Intent, nextId, type Refund, seconds, type StripeState } from './state.ts';

const REASONS = ['duplicate', 'fraudulent', 'requested_by_customer'];

export function createRefund(state: StripeState, { params, twist }: Call): WireReply {
  const intent = find(state.intents, required(readText(params, 'payment_intent'), 'payment_intent'), 'payment_intent');
  const amount = readAmount(params, 'amount', intent.currency) ?? refundable(intent);
  const metadata = readMetadata(params);
  const reason = readChoice(params, 'reason', REASONS) ?? null;
  const obstacle = obstacleToRefund(intent, amount);
  if (obstacle) return refusal(obstacle.code, obstacle.message);
  if (twist === 'refuse') return refusal('charge_not_refundable', 'This charge cannot be refunded.');
  const status = twist === 'pending' ? 'pending' : 'succeeded';
  return ok(showRefund(startRefund(state, intent, { amount, metadata, reason, status })));
}

export function retrieveRefund(state: StripeState, { id }: Call): WireReply {
  return ok(showRefund(find(state.refunds, id)));
}

export function refundable(intent: Intent): number {
  return undisputed(intent) - intent.refunded;
}

export function obstacleToRefund(intent: Intent, amount: number): { code: string; message: string } | undefined {
  if (intent.captured === 0) {
    return { code: 'charge_not_refundable', message: 'Nothing was captured on this payment.' };
  }
  if (intent.refunded === intent.captured) {
    return { code: 'charge_already_refunded', message: 'This payment is already refunded in full.' };
  }
  if (refundable(intent) <= 0 || intent.disputes.some(({ status }) => status === 'needs_response')) {
    return { code: 'charge_disputed', message: 'This payment is disputed.' };
  }
  if (amount > refundable(intent)) {
    return { code: 'amount_too_large', message: 'The amount is more than is left to refund.' };
  }
  return undefined;
}

export function startRefund(
  state: StripeState,
  intent: Intent,
  { amount, metadata, reason, status }: Pick<Refund, 'amount' | 'metadata' | 'reason' | 'status'>,
): Refund {
  const id = nextId(state, 're');
  const { serial, key } = state;
  const refund: Refund = { id, serial, created: seconds(state.now), intent, amount, metadata, reason, key, status };
  add(state.refunds, refund, intent.forgotten);
  intent.refunds.push(refund);
  intent.refunded += amount;
  book(state, 'refund', intent, refund);
  emit(state, 'refund.created', showRefund(refund));
  if (intent.charge) emit(state, 'charge.refunded', showCharge(intent, intent.charge));
  return refund;
}

export function settleRefund(state: StripeState, refund: Refund, status: 'succeeded' | 'failed'): void {
  refund.status = status;
  emit(state, 'refund.updated', showRefund(refund));
  if (status === 'succeeded') return;
  refund.intent.refunded -= refund.amount;
  book(state, 'refund_failed', refund.intent, refund);
  emit(state, 'refund.failed', showRefund(refund));
}
