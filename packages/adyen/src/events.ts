/** What the items of Adyen's standard webhook say. */
import { DAY, SECOND } from '@legato/machine';
import type { FailureReason, Refused, Report, Succeeded } from '@legato/operations/provider';
import type { Notice } from '@legato/operations/webhooks';
import { z } from 'zod';
import { DISPUTES } from './disputes.ts';
import { amountOf, EARLIEST, END_OF_SECOND_MS, ifSo, type Item, type Reader, storedItem } from './items.ts';
import { type Echo, type Product, readReference } from './references.ts';
import { isExpired, isNotFound, isTooMuch, paymentRefusal } from './refusals.ts';

export { trimItem } from './items.ts';

type Clawback = Extract<Report, { about: 'clawback' }>;

const MAX_CODE_LENGTH = 100;
/** Adyen gives itself 10 days to retry what a scheme has rejected. One more is for the webhook that tells of it. */
export const RETRY_WINDOW_MS = 11 * DAY;

export function eventReader(product: Product): (body: string) => Notice | undefined {
  return (body) => {
    const json = JSON.parse(body) as { readonly eventCode?: unknown; readonly merchantReference?: unknown };
    const echo = readReference(String(json.merchantReference));
    const readers = product === 'card' && echo?.operationId('DEBIT') ? DEBITS : READERS[product];
    const read = readers.get(String(json.eventCode));
    if (!read) return undefined;
    const { data: item, error } = storedItem.safeParse(json);
    if (!item) throw new Error(`Unreadable Adyen ${String(json.eventCode)}: ${z.prettifyError(error)}`);
    if (echo && !echo.isFor(product)) return undefined;
    // A terminal names a payment by more than Adyen's id, so that id would contradict the leg's.
    if (echo && product === 'terminal') return { legId: echo.legId, reports: read(item, echo) };
    // Without `originalReference`, `pspReference` may be the payment's id or the event's own: enough to look, not to check.
    const reference = item.originalReference || (echo ? undefined : item.pspReference);
    return { legId: echo?.legId, reference, reports: read(item, echo) };
  };
}

function refusalOf(item: Item, reason: FailureReason): Refused {
  const code = item.reason.slice(0, MAX_CODE_LENGTH) || item.eventCode;
  return { result: 'refused', reason, code, reference: item.pspReference, amount: amountOf(item) };
}

function verdictOf(item: Item, reason: FailureReason): Succeeded | Refused {
  if (!item.success) return refusalOf(item, reason);
  const saved = item.saved && { savedPaymentMethod: item.saved };
  return { result: 'succeeded', reference: item.pspReference, amount: amountOf(item), ...saved };
}

const payment =
  (kind: 'AUTHORIZE' | 'DEBIT'): Reader =>
  (item, echo) => {
    const verdict = verdictOf(item, paymentRefusal(item.reason));
    return [{ about: 'operation', kind, operationId: echo?.operationId(kind), verdict }];
  };

const offerClosed =
  (kind: 'AUTHORIZE' | 'DEBIT'): Reader =>
  (item, echo) => {
    const verdict = { result: 'refused', reason: 'action_expired', code: item.eventCode } as const;
    return [{ about: 'operation', kind, operationId: echo?.operationId(kind), verdict }];
  };

/** A re-capture may have a `pspReference` of its own, so it is named after the payment, or our id for one of its parts. */
function takeBack(item: Item, echo: Echo | undefined, state: Clawback['state']): Report {
  const reference = echo?.operationId('PART') ?? (item.originalReference || item.pspReference);
  return { about: 'clawback', kind: 'TAKE_BACK', state, reference, amount: amountOf(item), at: item.eventDate };
}

const recapture: Reader = (item, echo) => (item.retried ? [takeBack(item, echo, 'WON')] : []);

const capture: Reader = (item, echo) => {
  const operationId = echo?.operationId('CAPTURE') ?? echo?.operationId('PART');
  // Somebody else's failed capture says nothing about ours.
  if (!item.success && operationId === undefined) return [];
  const expired = !item.success && isExpired(item.reason);
  const verdict = verdictOf(item, expired ? 'hold_expired' : 'provider_refused');
  const report = { about: 'operation', kind: 'CAPTURE', operationId, verdict } as const;
  return expired ? [report, { about: 'hold_ended' }] : [report, ...recapture(item, echo)];
};

const adjustment: Reader = (item, echo) => {
  const operationId = echo?.operationId('INCREMENT');
  if (operationId === undefined) return [];
  return [
    { about: 'operation', kind: 'INCREMENT', operationId, verdict: verdictOf(item, paymentRefusal(item.reason)) },
  ];
};

const cancellation: Reader = (item, echo) => {
  const ofRemainder = echo?.operationId('REMAINDER');
  // Where a method has no multiple captures, Adyen has freed the rest by itself.
  const wasFreed = ofRemainder !== undefined && isTooMuch(item.reason);
  if (item.success || wasFreed || isExpired(item.reason)) return [{ about: 'hold_ended' }];
  const operationId = ofRemainder ?? echo?.operationId('RELEASE');
  if (operationId === undefined) return [];
  return [{ about: 'operation', kind: 'RELEASE', operationId, verdict: verdictOf(item, 'provider_refused') }];
};

const technicalCancel: Reader = ({ success, reason, eventDate: at }) => {
  const state = success || isExpired(reason) ? 'DONE' : isNotFound(reason) ? 'NOT_FOUND' : 'REFUSED';
  return [{ about: 'reversal', state, at }];
};

const refund: Reader = (item, echo) => {
  const operationId = echo?.operationId('REFUND');
  if (!item.success && operationId === undefined) return [];
  const verdict = verdictOf(item, isTooMuch(item.reason) ? 'exceeds_refundable' : 'provider_refused');
  return [{ about: 'operation', kind: 'REFUND', operationId, verdict, at: item.eventDate }];
};

/** Adyen retries only what failed for a technical reason, but its webhook need not say which that was. */
const refundFailure: Reader = (item, echo) => {
  const at = item.eventDate + END_OF_SECOND_MS;
  const retry = item.eventCode !== 'REFUNDED_REVERSED' && { mayBeRetriedUntil: at + RETRY_WINDOW_MS };
  const verdict = { ...refusalOf(item, 'provider_refused'), ...retry };
  return [{ about: 'operation', kind: 'REFUND', operationId: echo?.operationId('REFUND'), verdict, at }];
};

/**
 * Only Adyen's own retry overturns a failure. It tells of that failure too, whose webhook may be still to come. A
 * failure is assumed to be dated before its retry, even when it is delivered again. If the retry fails too, that event
 * looks like a changed copy of the first failure, and becomes a dead letter.
 */
const refundOrRetry: Reader = (item, echo) => {
  if (!item.retried) return refund(item.success ? { ...item, eventDate: EARLIEST } : item, echo);
  const secondBefore = { ...item, eventDate: item.eventDate - SECOND };
  return [...refundFailure(secondBefore, echo), ...refund(item, echo)];
};

const cancelOrRefund: Reader = (item, echo) => {
  // Legato reverses only debits, so its own reversal gives money back whichever Adyen makes of it.
  if (item.action === 'refund' || echo?.operationId('REFUND')) return refundOrRetry(item, echo);
  if (!item.success) return [];
  // A card's event is assumed to name its action. One that does not becomes a dead letter.
  if (item.action === 'cancel') return [{ about: 'hold_ended' }];
  throw new Error(`Adyen's CANCEL_OR_REFUND has ${item.action ?? 'nothing'} as its modification.action`);
};

const SHARED: readonly [string, Reader][] = [
  ...DISPUTES,
  ['REFUND', refundOrRetry],
  ['REFUND_FAILED', ifSo(refundFailure)],
  ['REFUNDED_REVERSED', ifSo(refundFailure)],
  ['CAPTURE_FAILED', ifSo((item, echo) => [takeBack(item, echo, 'LOST')])],
];

const HOLDS: ReadonlyMap<string, Reader> = new Map([
  ...SHARED,
  ['AUTHORISATION', payment('AUTHORIZE')],
  ['OFFER_CLOSED', ifSo(offerClosed('AUTHORIZE'))],
  ['AUTHORISATION_ADJUSTMENT', adjustment],
  ['CAPTURE', capture],
  ['CANCEL_OR_REFUND', cancelOrRefund],
  ['CANCELLATION', cancellation],
  ['TECHNICAL_CANCEL', technicalCancel],
  ['EXPIRE', ifSo(() => [{ about: 'hold_ended' }])],
]);

const DEBITS: ReadonlyMap<string, Reader> = new Map([
  ...SHARED,
  ['AUTHORISATION', payment('DEBIT')],
  ['OFFER_CLOSED', ifSo(offerClosed('DEBIT'))],
  ['CAPTURE', recapture],
  // There is no hold, so a cancel that comes before Adyen's own capture also gives money back.
  ['CANCEL_OR_REFUND', refundOrRetry],
  ['CANCELLATION', ifSo(refund)],
  ['TECHNICAL_CANCEL', technicalCancel],
]);

const READERS: Readonly<Record<Product, ReadonlyMap<string, Reader>>> = {
  card: HOLDS,
  gift: DEBITS,
  terminal: new Map([...SHARED, ['CAPTURE', recapture], ['CANCEL_OR_REFUND', refundOrRetry]]),
};
