// What Adyen remembers. Amounts are ISO minor units, and become Adyen's own only on the wire.
import { exponentOf } from '@legato/money';
import { type Books, type Entry, type EntryKind, record } from '../books.ts';
import type { Card } from '../gift-cards.ts';
import type { DisputeHabits } from '../model.ts';
import type { Params, WireEvent } from '../wire.ts';

export const MERCHANT_ACCOUNT = 'SandboxMerchant';

/** A capture, cancel, refund or dispute. */
export interface Modification {
  readonly id: string;
  /** What its webhooks echo: its own reference, or else the payment's. */
  readonly reference: string;
  readonly amount: number;
  readonly key: string | undefined;
}

export interface Refund extends Modification {
  status: 'pending' | 'succeeded' | 'failed';
  /** When the scheme rejected it, even if Adyen has retried it since. */
  failedAt?: number;
}

export interface Dispute extends Modification, DisputeHabits {
  status: 'open' | 'won' | 'lost';
}

export interface StoredCard {
  readonly shopper: string;
  readonly number: string;
}

/** How a payment will go, as its method and its test values decide. */
export interface Course {
  /** Of the payment method. */
  readonly type?: string | undefined;
  /** What it waits for first: the buyer, or for a `collection` the buyer's bank. */
  readonly step?: 'redirect' | 'post' | 'qrCode' | 'fingerprint' | 'challenge' | 'collection';
  /** Passing that step authorizes it, whether or not the merchant hears from the buyer again. */
  readonly authorizesUnasked?: boolean;
  readonly refusal?: Refusal;
  /** It is captured at once, whatever the merchant asks. */
  readonly hasNoHold?: boolean;
  readonly needsLines?: boolean;
  /** The scheme will reject its capture, after Adyen has reported success. */
  readonly captureFails?: boolean;
  readonly cardToStore?: StoredCard;
}

export interface Payment extends Modification {
  amount: number;
  /** It can be adjusted. In the sandbox, it is also what has multiple partial captures. */
  readonly isPreAuth: boolean;
  readonly currency: string;
  readonly createdAt: number;
  readonly returnUrl: string;
  readonly metadata: Readonly<Record<string, string>> | undefined;
  readonly manualCapture: boolean;
  readonly refunds: Refund[];
  readonly disputes: Dispute[];
  card?: Card;
  status: 'challenged' | 'authenticated' | 'refused' | 'held' | 'captured' | 'cancelled' | 'expired';
  refusal?: Refusal;
  course: Course;
  /** What its reply and its webhook say of the card that it stored. */
  additionalData?: Params;
  captured: number;
}

export type Refusal = readonly [code: string, reason: string];

export interface AdyenState {
  readonly idPrefix: string;
  readonly books: Books;
  /** How long after its request an automatic capture takes place. */
  readonly captureLagMs: number;
  readonly payments: Map<string, Payment>;
  readonly byReference: Map<string, Payment>;
  /** Oldest first, with the time of their authorization. */
  readonly holds: Map<Payment, number>;
  /** Payments that were redirected, with the time at which the buyer can no longer finish. */
  readonly offers: Map<Payment, number>;
  /** Direct debits that the buyer's bank has yet to answer, oldest first. */
  readonly collections: Set<Payment>;
  readonly storedCards: Map<string, StoredCard>;
  /** What a settlement file calls those of the books' disputes that are not a first chargeback. */
  readonly disputeTypes: Map<Entry, 'CaptureFailed' | 'SecondChargeback'>;
  readonly events: WireEvent[];
  serial: number;
  now: number;
}

export function openState(books: Books, idPrefix: string, captureLagMs: number = 0): AdyenState {
  const indexes = { payments: new Map(), byReference: new Map(), holds: new Map(), offers: new Map() };
  const others = { collections: new Set<Payment>(), storedCards: new Map(), disputeTypes: new Map() };
  return { idPrefix, books, captureLagMs, ...indexes, ...others, events: [], serial: 0, now: 0 };
}

export function nextId(state: AdyenState): string {
  return `SB${state.idPrefix.toUpperCase()}X${String(++state.serial).padStart(7, '0')}`;
}

const DECIMALS: Readonly<Record<string, number>> = { ISK: 2, CLP: 2, IDR: 0, CVE: 0 };

export function decimalsOf(currency: string): number {
  return DECIMALS[currency] ?? exponentOf(currency);
}

export function showAmount(minorUnits: number, currency: string): { currency: string; value: number } {
  const shift = decimalsOf(currency) - exponentOf(currency);
  return { currency, value: shift < 0 ? Math.floor(minorUnits / 10 ** -shift) : minorUnits * 10 ** shift };
}

export function book(state: AdyenState, kind: EntryKind, payment: Payment, { id, amount, key }: Modification): Entry {
  const { currency, metadata, card } = payment;
  if (card) card.balance += kind === 'refund' ? amount : -amount;
  const entry = { at: state.now, kind, payment: payment.id, reference: id, amount, currency, key, metadata };
  const booked = card ? { ...entry, card: card.label } : entry;
  record(state.books, booked);
  return booked;
}

/** With a `failure`, `success` is "false". `payment` is missing where Adyen found none. */
export function emit(
  state: Pick<AdyenState, 'events' | 'now'>,
  eventCode: string,
  payment: Pick<Payment, 'id' | 'currency'> | undefined,
  { id, reference, amount }: Modification,
  failure?: string,
  more?: Params,
): void {
  const item: Params = {
    amount: showAmount(amount, payment?.currency ?? 'EUR'),
    eventCode,
    eventDate: `${new Date(state.now).toISOString().slice(0, 19)}+00:00`,
    merchantAccountCode: MERCHANT_ACCOUNT,
    merchantReference: reference,
    ...(payment && payment.id !== id && { originalReference: payment.id }),
    pspReference: id,
    reason: failure ?? '',
    success: String(failure === undefined),
    ...more,
  };
  state.events.push({ id: `${eventCode}:${id}`, type: eventCode, item });
}
