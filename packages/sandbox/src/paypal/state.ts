// What PayPal keeps. Amounts are ISO minor units.
import type { Money } from '@legato/money';
import type { Books } from '../books.ts';
import type { Params, WireEvent } from '../wire.ts';

export interface Order {
  readonly id: string;
  readonly amount: number;
  readonly currency: string;
  /** The purchase unit, as it was sent. */
  readonly unit: Params;
  readonly customId: string | undefined;
  readonly invoiceId: string | undefined;
  readonly returnUrl: string | undefined;
  readonly createdAt: number;
  status: 'CREATED' | 'PAYER_ACTION_REQUIRED' | 'APPROVED' | 'COMPLETED';
  /** The buyer approved with a card that will be declined. */
  declines: boolean;
  authorization?: Authorization;
  readonly captures: Capture[];
  readonly refunds: Refund[];
  readonly disputes: Dispute[];
}

export interface Movement {
  readonly id: string;
  readonly amount: number;
  readonly at: number;
}

export interface Authorization extends Movement {
  status: 'CREATED' | 'PARTIALLY_CAPTURED' | 'CAPTURED' | 'VOIDED';
  held: number;
  /** They share its hold, its status and its deadline. */
  readonly reauthorizations: Movement[];
}

export interface Capture extends Movement {
  readonly invoiceId: string | undefined;
}

export interface Refund extends Movement {
  readonly capture: Capture;
  status: 'COMPLETED' | 'PENDING' | 'FAILED';
  readonly invoiceId: string | undefined;
}

export interface Dispute extends Movement {
  readonly capture: Capture;
  outcome?: 'won' | 'lost';
  updatedAt: number;
  /** As PayPal reports it, which may be in another currency. */
  readonly reported: Money;
  /** The refund by which PayPal took the money back, and whether the order lists it. */
  readonly reversal: { readonly id: string; readonly isListed: boolean } | undefined;
}

export interface PayPalState {
  readonly idPrefix: string;
  readonly challengeUrl: string;
  readonly holdLifeMs: number;
  readonly listingLagMs: number;
  readonly books: Books;
  /** By their own id, and by that of everything in them. */
  readonly orders: Map<string, Order>;
  /** Those that may still hold money, oldest first. */
  readonly holding: Set<Order>;
  /** The invoice ids of orders that were authorized. */
  readonly invoices: Set<string>;
  readonly forgotten: Set<string>;
  events: WireEvent[];
  serial: number;
  now: number;
  /** Of the call under way. */
  key: string | undefined;
}

/** Seventeen capitals and digits, like PayPal's. With an order, the id also leads to it. */
export function newId(state: PayPalState, letter: string, order?: Order): string {
  const prefix = letter + state.idPrefix.toUpperCase().replaceAll(/[^A-Z0-9]/g, '');
  const id = prefix + String(++state.serial).padStart(17 - prefix.length, '0');
  if (order) state.orders.set(id, order);
  return id;
}
