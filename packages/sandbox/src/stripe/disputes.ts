import { sum } from '@legato/money';
import { type Currency, toIso } from './currencies.ts';
import { showCharge, showDispute, showRefund } from './objects.ts';
import { NO_METADATA } from './params.ts';
import { add, book, type Dispute, emit, type Intent, nextId, seconds, type StripeState } from './state.ts';

/** Between any two currencies. */
const EXCHANGE_RATE = 0.825;

/** What was captured, less disputes that are open or lost. Refunds do not count: a buyer can dispute those too. */
export function undisputed(intent: Intent): number {
  return intent.captured - sum(intent.disputes, ({ status, amount }) => (status === 'won' ? 0 : amount));
}

/** With `asRefund` it is prevented: Stripe pays the buyer at once, and lists that money among the refunds as well. */
export function openDispute(
  state: StripeState,
  intent: Intent,
  amount: number,
  { currency, asRefund }: { readonly currency: Currency; readonly asRefund: boolean },
): Dispute {
  const id = nextId(state, 'du');
  const dispute: Dispute = {
    id,
    serial: state.serial,
    created: seconds(state.now),
    intent,
    amount,
    claim: { amount: convert(amount, intent.currency, currency), currency },
    refund: undefined,
    status: asRefund ? 'prevented' : 'needs_response',
  };
  add(state.disputes, dispute, intent.forgotten);
  intent.disputes.push(dispute);
  book(state, 'dispute', intent, { id, amount, key: undefined });
  if (asRefund) mirror(state, dispute);
  emit(state, 'charge.dispute.created', showDispute(dispute));
  emit(state, 'charge.dispute.funds_withdrawn', showDispute(dispute));
  return dispute;
}

function convert(amount: number, from: Currency, to: Currency): number {
  if (from === to) return amount;
  const converted = toIso(amount, from) * EXCHANGE_RATE * 10 ** (to.wireExponent - from.isoExponent);
  return Math.ceil(converted / to.step) * to.step;
}

function mirror(state: StripeState, dispute: Dispute): void {
  const { intent, amount, created } = dispute;
  const id = nextId(state, 're');
  const blank = { metadata: NO_METADATA, reason: null, key: undefined };
  const refund = { ...blank, id, serial: state.serial, created, intent, amount };
  dispute.refund = { ...refund, status: 'succeeded', mirrorsDispute: true };
  add(state.refunds, dispute.refund, intent.forgotten);
  intent.refunds.push(dispute.refund);
  emit(state, 'refund.created', showRefund(dispute.refund));
  if (intent.charge) emit(state, 'charge.refunded', showCharge(intent, intent.charge));
}

export function decideDispute(state: StripeState, dispute: Dispute, status: 'won' | 'lost'): void {
  dispute.status = status;
  emit(state, 'charge.dispute.closed', showDispute(dispute));
  if (status === 'lost') return;
  book(state, 'dispute_won', dispute.intent, { id: dispute.id, amount: dispute.amount, key: undefined });
  emit(state, 'charge.dispute.funds_reinstated', showDispute(dispute));
}
