// Amounts here are in Stripe's units, and `created` and the other stamps in Unix seconds, as on the wire.
import { type Books, type EntryKind, record } from '../books.ts';
import type { Params, WireEvent } from '../wire.ts';
import { type Currency, toIso } from './currencies.ts';

export const API_VERSION = '2026-12-16.endive';

/** Frozen, so that replies, events and entries can share it. */
export type Metadata = Readonly<Record<string, string>>;

export interface Listed {
  readonly id: string;
  readonly serial: number;
  readonly created: number;
}

export interface CardError {
  readonly type: 'card_error' | 'invalid_request_error';
  readonly code: string;
  readonly decline_code?: string;
  readonly message: string;
}

export interface Intent extends Listed {
  readonly amount: number;
  readonly currency: Currency;
  readonly captureMethod: string;
  readonly description: string | null;
  readonly refunds: Refund[];
  readonly disputes: Dispute[];
  metadata: Metadata;
  status:
    | 'requires_payment_method'
    | 'requires_confirmation'
    | 'requires_action'
    | 'requires_capture'
    | 'succeeded'
    | 'canceled';
  paymentMethod: string | null;
  returnUrl: string | null;
  /** That of the confirmation, for a hold that is placed only after a challenge. */
  confirmationKey: string | undefined;
  lastError: CardError | null;
  charge: Charge | undefined;
  canceledAt: number | null;
  cancellationReason: string | null;
  captured: number;
  refunded: number;
  forgotten: boolean;
}

export interface Charge {
  readonly id: string;
  readonly created: number;
  readonly paymentMethod: string | null;
  readonly failure: CardError | undefined;
  readonly captureBefore: number | undefined;
}

export interface Refund extends Listed {
  readonly intent: Intent;
  readonly amount: number;
  readonly metadata: Metadata;
  readonly reason: string | null;
  readonly key: string | undefined;
  status: 'pending' | 'succeeded' | 'failed';
}

export interface Dispute extends Listed {
  readonly intent: Intent;
  readonly amount: number;
  status: 'needs_response' | 'won' | 'lost';
}

export interface Collection<T extends Listed> {
  /** Oldest first, without what is forgotten. */
  readonly all: T[];
  readonly byId: Map<string, T>;
}

export interface StripeState {
  readonly idPrefix: string;
  readonly holdLifeMs: number;
  readonly challengeUrl: string;
  readonly books: Books;
  readonly intents: Collection<Intent>;
  readonly refunds: Collection<Refund>;
  readonly disputes: Collection<Dispute>;
  /** Every hold ever placed, in the order in which they lapse. Those before `nextHold` are over. */
  readonly holds: Intent[];
  nextHold: number;
  events: WireEvent[];
  serial: number;
  /** Milliseconds. It never runs backwards, which keeps `holds` and the collections sorted. */
  now: number;
  /** The idempotency key of the call being served. */
  key: string | undefined;
}

export function collection<T extends Listed>(): Collection<T> {
  return { all: [], byId: new Map() };
}

export function add<T extends Listed>({ all, byId }: Collection<T>, item: T, forgotten: boolean = false): void {
  if (!forgotten) all.push(item);
  byId.set(item.id, item);
}

export function capturable({ status, amount, captured }: Intent): number {
  return status === 'requires_capture' ? amount - captured : 0;
}

export function nextId(state: StripeState, kind: string): string {
  return `${kind}_${state.idPrefix}${++state.serial}`;
}

export function seconds(milliseconds: number): number {
  return Math.floor(milliseconds / 1000);
}

export function emit(state: StripeState, type: string, object: Params): void {
  state.events.push({
    id: nextId(state, 'evt'),
    object: 'event',
    api_version: API_VERSION,
    created: seconds(state.now),
    data: { object },
    livemode: false,
    pending_webhooks: 1,
    request: { id: null, idempotency_key: state.key ?? null },
    type,
  });
}

export function book(
  state: StripeState,
  kind: EntryKind,
  intent: Intent,
  movement: { id: string; amount: number; key: string | undefined; metadata?: Metadata },
): void {
  record(state.books, {
    at: state.now,
    kind,
    payment: intent.id,
    reference: movement.id,
    amount: toIso(movement.amount, intent.currency),
    currency: intent.currency.iso,
    key: movement.key,
    metadata: movement.metadata ?? intent.metadata,
  });
}
