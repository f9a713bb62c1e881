/** A payment terminal that speaks nexo Retailer. It has no idempotency keys, so silence is settled by asking. */
import { ourReference } from '@legato/adyen/references';
import { HOUR, MINUTE, SECOND } from '@legato/machine';
import { exponentOf, isCurrency } from '@legato/money';
import { invalid } from '@legato/operations/outcomes';
import type {
  Abilities,
  AmountLimits,
  LookUpResult,
  NotExecuted,
  Outcome,
  Payment,
  Report,
  Request,
  Serials,
} from '@legato/operations/provider';
import type { Answer, JsonApi } from '@legato/platform/http-client';
import type { Psp, PspTender } from '../psp.ts';
import {
  abortOf,
  envelope,
  type Message,
  type MoneyCategory,
  paymentBody,
  reversalBody,
  serviceId,
  statusOf,
} from './messages.ts';
import { isOffline, local, readOutcome, readStatus, type Status, type Subject, unknown } from './replies.ts';

/** A ServiceID is reserved for this long. After that, a terminal that does not know one may have forgotten it. */
const MEMORY_MS = 48 * HOUR;

/**
 * A terminal ends a payment by itself after two minutes, so a later abort stops nothing. Aborts end with this window,
 * less a time-out. A payment that is still unknown then goes to an operator, while its status is asked for.
 */
const ABORT_WINDOW_MS = 7 * MINUTE;

/** A payment that is sent later than this after its check might outlast the call. */
const CHECK_MS = 10 * SECOND;

const ABILITIES: Abilities = {
  keyRetentionMs: 0,
  // For a request that outlives its time-out, and for replicas whose clocks differ.
  landingMs: 3 * MINUTE,
  holdMs: 0,
  refundMayFailMs: 0,
  partialCapture: false,
};

const TERMINAL_ID = /^[\w.-]{1,64}$/;

export interface NexoOptions {
  readonly saleId: string;
  /** A reversal's response is only a receipt, as at Adyen. */
  readonly refundsByWebhook: boolean;
  readonly serials: Serials;
  readonly now: () => number;
}

/** `at` is when the ServiceID was drawn, which is before its first send. */
type Sent = Subject & { readonly at: number };

export function createNexo(api: JsonApi, { saleId, refundsByWebhook, serials, now }: NexoOptions): Psp {
  const send = (message: Message): Promise<Answer> => api({ method: 'POST', path: '/sync', params: envelope(message) });

  async function subjectOf(category: MoneyCategory, operationId: string, payment: Payment<PspTender>): Promise<Sent> {
    const serial = await serials(operationId);
    const address = {
      MessageCategory: category,
      ServiceID: serviceId(serial, operationId),
      SaleID: saleId,
      POIID: payment.tender.paymentMethod,
    };
    const isRefund = category === 'Reversal';
    return {
      address,
      sale: ourReference('terminal', isRefund ? 'REFUND' : 'DEBIT', { payment, operationId }),
      currency: payment.amount.currency,
      endsByWebhook: isRefund && refundsByWebhook,
      at: serial.at,
    };
  }

  async function ask(subject: Sent): Promise<Status> {
    const enquiry = statusOf(subject.address);
    const status = readStatus(await send(enquiry), enquiry.address, subject);
    return status.result === 'not_found' && now() >= subject.at + MEMORY_MS ? local(unknown('too_old_to_ask')) : status;
  }

  /** An offline terminal cannot say whether a payment reached it, so none is sent to one. */
  async function checkTerminal({ address }: Sent): Promise<NotExecuted | undefined> {
    const startedAt = now();
    const offline = isOffline(await send(statusOf(address)));
    if (!offline && now() - startedAt <= CHECK_MS) return undefined;
    const code = offline ? 'terminal_offline' : 'terminal_slow';
    return local({ result: 'not_executed', reason: 'provider_unavailable', code, retry: false });
  }

  async function debit(request: Request<PspTender>): Promise<Outcome> {
    if (!TERMINAL_ID.test(request.payment.tender.paymentMethod)) return unsendable('not_a_terminal_id');
    const subject = await subjectOf('Payment', request.operationId, request.payment);
    const unreachable = await checkTerminal(subject);
    if (unreachable) return unreachable;
    return readOutcome(await send({ address: subject.address, body: paymentBody(request, subject.sale) }), subject);
  }

  async function refund(request: Request<PspTender>): Promise<Outcome> {
    const { operationId, payment } = request;
    if (payment.reference === undefined) return unsendable('no_transaction_id');
    const subject = await subjectOf('Reversal', operationId, payment);
    const body = reversalBody(request, subject.sale, payment.reference, subject.at);
    return readOutcome(await send({ address: subject.address, body }), subject);
  }

  async function reverse({ operationId, payment, mayStillLand }: Request<PspTender>): Promise<Outcome> {
    const subject = await subjectOf('Payment', operationId, payment);
    // An abort has no response, and may come too late or too early. Only the status tells.
    await send(abortOf(subject.address));
    const status = await ask(subject);
    switch (status.result) {
      case 'refused':
        return { result: 'succeeded' };
      case 'not_found':
        return mayStillLand ? local(unknown('may_still_land')) : { result: 'succeeded' };
      case 'succeeded':
        return { result: 'refused', reason: 'provider_refused', code: 'already_approved' };
      case 'pending':
      case 'unknown':
        return status;
    }
  }

  async function lookUp(payment: Payment<PspTender>): Promise<LookUpResult> {
    const reports: Report[] = [];
    for (const { id, kind, reference } of payment.operations.filter(({ inDoubt }) => inDoubt)) {
      // The terminal has given its receipt for this refund, and will never know more.
      if (refundsByWebhook && kind === 'REFUND' && reference !== undefined) continue;
      const status = await ask(await subjectOf(kind === 'REFUND' ? 'Reversal' : 'Payment', id, payment));
      // Leaving it out would say that it was not found.
      if (status.result === 'unknown') return status;
      if (status.result !== 'not_found') reports.push({ about: 'operation', kind, operationId: id, verdict: status });
    }
    return { result: 'found', reports };
  }

  return {
    abilities: ABILITIES,
    limits,
    debit,
    refund,
    reverse: { call: reverse, windowMs: ABORT_WINDOW_MS, kinds: ['DEBIT'] },
    lookUp: { call: lookUp, omitsRefunds: refundsByWebhook },
  };
}

/** Amounts have at most eight digits before the point, so a JSON number holds them exactly. */
function limits(currency: string): AmountLimits | undefined {
  return isCurrency(currency) ? { minimum: 1, maximum: 10 ** (8 + exponentOf(currency)) - 1, multiple: 1 } : undefined;
}

function unsendable(code: string): NotExecuted {
  return invalid('invalid_payment_method', code);
}
