/** What cards and gift cards do alike at Adyen. */
import { DAY, MINUTE } from '@legato/machine';
import { invalid } from '@legato/operations/outcomes';
import type { NotExecuted, Outcome, Request } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { toWire, type WireAmount } from './amounts.ts';
import type { AdyenApi, NewPayment } from './api.ts';
import { RETRY_WINDOW_MS } from './events.ts';
import { ourReference, type Product } from './references.ts';
import { type Checkout, readModification, readPayment } from './replies.ts';

export interface Merchant {
  readonly merchantAccount: string;
  /** Adyen wants one with every payment. This one is sent where the caller gave none. */
  readonly returnUrl: string;
}

export const SHARED_ABILITIES = {
  // Adyen's stated minimum. The next two are assumed.
  keyRetentionMs: 7 * DAY,
  landingMs: 10 * MINUTE,
  refundMayFailMs: 30 * DAY,
  refundRetriedMs: RETRY_WINDOW_MS,
} as const;

const MAX_METADATA_LENGTH = 80;

const INEXACT: NotExecuted = invalid('amount_not_supported', 'inexact');
const NO_PAYMENT: NotExecuted = invalid('provider_refused', 'no_payment');

/** Never between the two halves of a character. */
export function cut(text: string, max: number): string {
  return text.slice(0, max).replace(/\p{Surrogate}$/u, '');
}

export async function pay(
  api: AdyenApi,
  request: Request<unknown>,
  params: Omit<NewPayment, 'amount'>,
  checkout?: Checkout,
): Promise<Outcome> {
  const amount = toWire(request.amount);
  if (!amount) return INEXACT;
  const { sessionId, orderReference } = request.payment;
  const texts = Object.entries({ ...params.metadata, legato_session_id: sessionId, legato_order: orderReference });
  const metadata = Object.fromEntries(texts.map(([key, text]) => [key, cut(text, MAX_METADATA_LENGTH)]));
  return readPayment(await api.pay({ ...params, amount, metadata }, request.operationId), checkout);
}

export async function modify(
  request: Request<unknown>,
  send: (payment: string, amount: WireAmount) => Promise<Answer>,
): Promise<Outcome> {
  const amount = toWire(request.amount);
  const { reference } = request.payment;
  if (!amount) return INEXACT;
  return reference === undefined ? NO_PAYMENT : readModification(await send(reference, amount));
}

/**
 * For a payment that Adyen captures by itself, and without a word. A refund fails until it has, so the whole of it goes
 * back by a reversal, which cancels or refunds as the case may be. A reversal cannot be for a part.
 */
export function giveBack(
  api: AdyenApi,
  merchantAccount: string,
  product: Product,
  request: Request<unknown>,
): Promise<Outcome> {
  const reference = ourReference(product, 'REFUND', request);
  return modify(request, (payment, amount) =>
    isWhole(request)
      ? api.cancelOrRefund(payment, { merchantAccount, reference }, request.operationId)
      : api.refund(payment, { merchantAccount, amount, reference }, request.operationId),
  );
}

export function isWhole({ amount, payment }: Request<unknown>): boolean {
  return amount.minorUnits === payment.amount.minorUnits;
}
