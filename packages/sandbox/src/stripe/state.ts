// Amounts here are in Stripe's units, and `created` and the other stamps in Unix seconds, as on the wire.
import { type Books, type EntryKind, record } from '../books.ts';
import type { Params, WireEvent } from '../wire.ts';
import { type Currency, toIso } from './currencies.ts';
import type { Instrument, MethodType } from './methods.ts';

const API_VERSION = '2026-12-16.endive';

/** Frozen, so that replies, events and entries can share it. */
export type Metadata = Readonly<Record<string, string>>;

export interface Listed {
  readonly id: string;
  readonly serial: number;
  readonly created: number;
}

export interface PaymentError {
  readonly type: 'card_error' | 'invalid_request_error';
  readonly code: string;
  readonly decline_code?: string;
  readonly message: string;
}

export interface Method {
  readonly id: string;
  readonly instrument: Instrument;
  customer: string | null;
  /** It paid once without being saved to a customer, and cannot again. */
  isSpent: boolean;
}

export interface Token {
  readonly id: string;
  readonly method: Method;
  readonly created: number;
  readonly expiresAt: number;
  /** The one that it has confirmed. */
  intent: string | null;
}

export interface MethodOptions {
  readonly capture_method: string | undefined;
  readonly setup_future_usage: string | undefined;
  readonly request_multicapture: string | undefined;
  readonly request_incremental_authorization: string | undefined;
}

/** Which payment methods an intent takes, and how. */
export interface Terms {
  readonly captureMethod: string;
  readonly types: readonly MethodType[];
  /** The caller listed the types, where Stripe would otherwise choose them. */
  readonly isListed: boolean;
  readonly needsReturnUrl: boolean;
  readonly customer: string | null;
  readonly futureUsage: string | null;
  /** For one type, these win over the settings above. */
  readonly options: Readonly<Partial<Record<MethodType, MethodOptions>>>;
}

export interface Intent extends Listed {
  amount: number;
  readonly currency: Currency;
  readonly terms: Terms;
  readonly description: string | null;
  /** As the caller gave them, for the intent to show. */
  shown: Params;
  /** What its line items add up to. */
  linesTotal: number | undefined;
  readonly refunds: Refund[];
  readonly disputes: Dispute[];
  metadata: Metadata;
  status:
    | 'requires_payment_method'
    | 'requires_confirmation'
    | 'requires_action'
    | 'processing'
    | 'requires_capture'
    | 'succeeded'
    | 'canceled';
  method: Method | undefined;
  returnUrl: string | null;
  usesSdk: boolean;
  /** That of the confirmation, for a hold that is placed only after a challenge. */
  confirmationKey: string | undefined;
  lastError: PaymentError | null;
  charge: Charge | undefined;
  canceledAt: number | null;
  cancellationReason: string | null;
  captured: number;
  captures: number;
  /** Declined ones count too. */
  increments: number;
  refunded: number;
  forgotten: boolean;
}

export interface Charge {
  readonly id: string;
  readonly created: number;
  readonly method: Method;
  failure: PaymentError | undefined;
  captureBefore: number | undefined;
}

export interface Refund extends Listed {
  readonly intent: Intent;
  readonly amount: number;
  readonly metadata: Metadata;
  readonly reason: string | null;
  readonly key: string | undefined;
  /** It only shows the money of a dispute, and moved none of its own. */
  readonly mirrorsDispute?: true;
  status: 'pending' | 'succeeded' | 'failed';
}

export interface Dispute extends Listed {
  readonly intent: Intent;
  readonly amount: number;
  /** What the card network claims, which may be in the cardholder's currency. */
  readonly claim: { readonly amount: number; readonly currency: Currency };
  refund: Refund | undefined;
  status: 'needs_response' | 'won' | 'lost' | 'prevented';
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
  readonly customers: Set<string>;
  readonly methods: Map<string, Method>;
  readonly tokens: Map<string, Token>;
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

export function allows({ terms, method }: Intent, feature: 'multicapture' | 'incremental_authorization'): boolean {
  return method?.instrument.type === 'card' && terms.options.card?.[`request_${feature}`] === 'if_available';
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
