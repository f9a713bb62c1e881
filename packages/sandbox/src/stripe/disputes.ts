import { sum } from '@legato/money';
import { showDispute } from './objects.ts';
import { add, book, type Dispute, emit, type Intent, nextId, seconds, type StripeState } from './state.ts';

/** What was captured, less disputes that are open or lost. Refunds do not count: a buyer can dispute those too. */
export function undisputed(intent: Intent): number {
  return intent.captured - sum(intent.disputes, ({ status, amount }) => (status === 'won' ? 0 : amount));
}

export function openDispute(state: StripeState, intent: Intent, amount: number): Dispute {
  const id = nextId(state, 'du');
  const created = seconds(state.now);
  const dispute: Dispute = { id, serial: state.serial, created, intent, amount, status: 'needs_response' };
  add(state.disputes, dispute, intent.forgotten);
  intent.disputes.push(dispute);
  book(state, 'dispute', intent, { id, amount, key: undefined });
  emit(state, 'charge.dispute.created', showDispute(dispute));
  emit(state, 'charge.dispute.funds_withdrawn', showDispute(dispute));
  return dispute;
}

export function decideDispute(state: StripeState, dispute: Dispute, status: 'won' | 'lost'): void {
  dispute.status = status;
  emit(state, 'charge.dispute.closed', showDispute(dispute));
  if (status === 'lost') return;
  book(state, 'dispute_won', dispute.intent, { id: dispute.id, amount: dispute.amount, key: undefined });
  emit(state, 'charge.dispute.funds_reinstated', showDispute(dispute));
}
