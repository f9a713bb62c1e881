// Every change to an order, with its book entry and its event.
import { exponentOf, type Money } from '@legato/money';
import { type EntryKind, record } from '../books.ts';
import type { DisputeHabits } from '../model.ts';
import type { Params } from '../wire.ts';
import {
  authorizationOf,
  captureOf,
  dateOf,
  disputeOf,
  orderOf,
  refundOf,
  reversalOf,
  WITHOUT_DECIMALS,
} from './objects.ts';
import {
  type Authorization,
  type Capture,
  type Dispute,
  type Movement,
  newId,
  type Order,
  type PayPalState,
  type Refund,
} from './state.ts';

function book(state: PayPalState, order: Order, kind: EntryKind, reference: string, amount: number): void {
  const { now: at, key } = state;
  record(state.books, { at, kind, payment: order.id, reference, amount, currency: order.currency, key });
}

function emit(state: PayPalState, type: string, resource_type: string, resource: Params): void {
  const id = `WH-${newId(state, 'E')}`;
  state.events.push({ id, type, event_type: type, create_time: dateOf(state.now), resource_type, resource });
}

const related = ({ id }: Order): Params => ({ supplementary_data: { related_ids: { order_id: id } } });

export function approve(state: PayPalState, order: Order, declines: boolean): void {
  order.status = 'APPROVED';
  order.declines = declines;
  emit(state, 'CHECKOUT.ORDER.APPROVED', 'checkout-order', orderOf(state, order));
}

export function authorize(state: PayPalState, order: Order): void {
  const { amount } = order;
  order.status = 'COMPLETED';
  order.authorization = {
    id: newId(state, 'A', order),
    amount,
    at: state.now,
    status: 'CREATED',
    held: amount,
    reauthorizations: [],
  };
  state.holding.add(order);
  if (order.invoiceId) state.invoices.add(order.invoiceId);
  book(state, order, 'hold', order.authorization.id, amount);
  const resource = { ...authorizationOf(state, order, order.authorization), ...related(order) };
  emit(state, 'PAYMENT.AUTHORIZATION.CREATED', 'authorization', resource);
}

export function reauthorize(state: PayPalState, order: Order, authorization: Authorization): Movement {
  const made = { id: newId(state, 'A', order), amount: authorization.amount, at: state.now };
  authorization.reauthorizations.push(made);
  book(state, order, 'renew', made.id, made.amount);
  const resource = { ...authorizationOf(state, order, authorization, made), ...related(order) };
  emit(state, 'PAYMENT.AUTHORIZATION.CREATED', 'authorization', resource);
  return made;
}

export function capture(state: PayPalState, order: Order, amount: number, final: boolean, invoiceId?: string): Capture {
  const made = { id: newId(state, 'C', order), amount, at: state.now, invoiceId };
  order.captures.push(made);
  book(state, order, 'capture', made.id, amount);
  const { authorization } = order;
  if (authorization) {
    authorization.held -= amount;
    authorization.status = final || authorization.held === 0 ? 'CAPTURED' : 'PARTIALLY_CAPTURED';
    if (authorization.status === 'CAPTURED') free(state, order);
  }
  emit(state, 'PAYMENT.CAPTURE.COMPLETED', 'capture', { ...captureOf(order, made), ...related(order) });
  return made;
}

function free(state: PayPalState, order: Order): void {
  const { authorization } = order;
  state.holding.delete(order);
  if (!authorization?.held) return;
  book(state, order, 'release', authorization.id, authorization.held);
  authorization.held = 0;
}

/** A lapse looks the same. */
export function voidHold(state: PayPalState, order: Order): void {
  const { authorization } = order;
  if (!authorization) return;
  free(state, order);
  authorization.status = 'VOIDED';
  const resource = { ...authorizationOf(state, order, authorization), ...related(order) };
  emit(state, 'PAYMENT.AUTHORIZATION.VOIDED', 'authorization', resource);
}

export function advance(state: PayPalState, now: number): void {
  state.key = undefined;
  for (const order of state.holding) {
    const endsAt = (order.authorization?.at ?? 0) + state.holdLifeMs;
    if (endsAt > now) break;
    state.now = endsAt;
    voidHold(state, order);
  }
  state.now = now;
}

export function startRefund(state: PayPalState, order: Order, terms: Omit<Refund, 'id' | 'at'>): Refund {
  const refund = { ...terms, id: newId(state, 'R', order), at: state.now };
  order.refunds.push(refund);
  book(state, order, 'refund', refund.id, refund.amount);
  setRefund(state, order, refund, terms.status);
  return refund;
}

export function setRefund(state: PayPalState, order: Order, refund: Refund, status: Refund['status']): void {
  refund.status = status;
  if (status === 'FAILED') book(state, order, 'refund_failed', refund.id, refund.amount);
  const type = status === 'COMPLETED' ? 'PAYMENT.CAPTURE.REFUNDED' : `PAYMENT.REFUND.${status}`;
  emit(state, type, 'refund', refundOf(order, refund));
}

/** The same for every pair of currencies. */
const EXCHANGE_RATE = 0.825;

function converted(amount: number, from: string, currency = from): Money {
  if (currency === from) return { minorUnits: amount, currency };
  const major = 10 ** exponentOf(currency);
  const step = WITHOUT_DECIMALS.has(currency) ? major : 1;
  const exact = (amount / 10 ** exponentOf(from)) * EXCHANGE_RATE * major;
  return { minorUnits: Math.ceil(exact / step) * step, currency };
}

/** With `alsoAsRefund` or `bareStages` it is lost at once, and PayPal reverses the capture. */
export function openDispute(
  state: PayPalState,
  order: Order,
  disputed: Capture,
  amount: number,
  habits: DisputeHabits = {},
): Dispute {
  const { currency, alsoAsRefund = false, bareStages = false } = habits;
  const reversal = alsoAsRefund || bareStages ? { id: newId(state, 'R', order), isListed: alsoAsRefund } : undefined;
  const dispute: Dispute = {
    id: newId(state, 'D', order),
    capture: disputed,
    amount,
    reported: converted(amount, order.currency, currency),
    at: state.now,
    updatedAt: state.now,
    reversal,
    outcome: reversal && 'lost',
  };
  order.disputes.push(dispute);
  book(state, order, 'dispute', reversal?.id ?? dispute.id, amount);
  if (!bareStages) {
    emit(state, `CUSTOMER.DISPUTE.${reversal ? 'RESOLVED' : 'CREATED'}`, 'dispute', disputeOf(order, dispute));
  }
  if (reversal) {
    const whole = reversalOf(order, dispute, reversal.id);
    const bare = { id: whole.id, status: whole.status, amount: whole.amount, links: whole.links };
    emit(state, 'PAYMENT.CAPTURE.REVERSED', 'refund', bareStages ? bare : whole);
  }
  return dispute;
}

export function closeDispute(state: PayPalState, order: Order, dispute: Dispute, outcome: 'won' | 'lost'): void {
  dispute.outcome = outcome;
  dispute.updatedAt = state.now;
  if (outcome === 'won') book(state, order, 'dispute_won', dispute.id, dispute.amount);
  emit(state, 'CUSTOMER.DISPUTE.RESOLVED', 'dispute', disputeOf(order, dispute));
}
