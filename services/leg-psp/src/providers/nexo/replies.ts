/** Reads a terminal's replies. Whatever is unreadable, or about another message, is unknown. */
import { fromDecimal, isCurrency, type Money } from '@legato/money';
import type { FailureReason, NotExecuted, Outcome, Unknown, Verdict } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import { chipDeclined } from './chip.ts';
import type { Address, MoneyCategory } from './messages.ts';

/** A payment or reversal, as its reply must name it. */
export interface Subject {
  readonly address: Address<MoneyCategory>;
  readonly operationId: string;
  readonly currency: string;
}

export type Status = Verdict | { readonly result: 'not_found' } | Unknown;

const header = z.object({ ServiceID: z.string(), POIID: z.string() });
const transactionId = z.object({ TransactionID: z.string().regex(/^[ -~]{1,255}$/) });
const response = z.object({
  Result: z.enum(['Success', 'Partial', 'Failure']),
  ErrorCondition: z
    .string()
    .regex(/^\w{1,40}$/)
    .optional(),
  AdditionalResponse: z.string().optional(),
});

const transaction = z.object({
  Response: response,
  // A failure may come with these left empty, which must not make it unreadable.
  SaleData: z.object({ SaleTransactionID: transactionId }).optional().catch(undefined),
  POIData: z.object({ POITransactionID: transactionId }).optional().catch(undefined),
  PaymentResult: z
    .object({
      AmountsResp: z.object({ AuthorizedAmount: z.number().optional(), Currency: z.string().optional() }).optional(),
    })
    .optional(),
  ReversedAmount: z.number().optional(),
});
type Transaction = z.infer<typeof transaction>;

const transactions = z.object({ PaymentResponse: transaction.optional(), ReversalResponse: transaction.optional() });

const reply = z.object({
  SaleToPOIResponse: transactions.extend({
    MessageHeader: header,
    TransactionStatusResponse: z
      .object({
        Response: response,
        RepeatedMessageResponse: z
          .object({ MessageHeader: header, RepeatedResponseMessageBody: transactions })
          .optional(),
      })
      .optional(),
  }),
});
type Reply = z.infer<typeof reply>['SaleToPOIResponse'];

/** The terminal began the transaction, and ended it with nothing taken. */
const REFUSALS = new Map<string, FailureReason>([
  ['Refusal', 'card_declined'],
  ['InvalidCard', 'invalid_payment_method'],
  ['PaymentRestriction', 'card_declined'],
  ['WrongPIN', 'authentication_failed'],
  ['Cancel', 'authentication_failed'],
  ['Aborted', 'canceled'],
  ['UnreachableHost', 'provider_unavailable'],
  ['NotFound', 'provider_refused'],
]);

/** The terminal did not begin it. */
const REJECTIONS = new Map<string, FailureReason>([
  ['Busy', 'provider_unavailable'],
  ['DeviceOut', 'provider_unavailable'],
  ['UnavailableDevice', 'provider_unavailable'],
  ['InsertedCard', 'provider_unavailable'],
  ['LoggedOut', 'provider_refused'],
  ['MessageFormat', 'provider_refused'],
  ['NotAllowed', 'provider_refused'],
  ['UnavailableService', 'provider_refused'],
]);

/** The gateway answers these before the terminal hears anything. */
const TURNED_AWAY = new Set([401, 403, 429]);

export const unknown = (code: string): Unknown => ({ result: 'unknown', code });

export function readOutcome(answer: Answer, subject: Subject): Outcome {
  const opened = open(answer, subject.address);
  return 'result' in opened ? opened : outcomeOf(opened, subject);
}

/** `enquiry` is the address of the status request itself. */
export function readStatus(answer: Answer, enquiry: Address, subject: Subject): Status {
  const opened = open(answer, enquiry);
  if ('result' in opened) return unknown(opened.code);
  if (!opened.TransactionStatusResponse) return unknown('unreadable_reply');

  const { Response, RepeatedMessageResponse: repeated } = opened.TransactionStatusResponse;
  if (Response.Result === 'Failure') {
    if (Response.ErrorCondition === 'NotFound') return { result: 'not_found' };
    if (Response.ErrorCondition === 'InProgress') return { result: 'pending' };
    return unknown(Response.ErrorCondition ?? 'unreadable_reply');
  }
  if (!repeated) return unknown('unreadable_reply');
  if (!names(repeated.MessageHeader, subject.address)) return unknown('reply_to_another');
  const outcome = outcomeOf(repeated.RepeatedResponseMessageBody, subject);
  // A rejection is about one send, and a later one may be on its way.
  return outcome.result === 'not_executed' ? { result: 'not_found' } : outcome;
}

function open(answer: Answer, address: Address): Reply | NotExecuted | Unknown {
  if (answer.kind !== 'reply') return answer.kind === 'lost' ? unknown(answer.code) : undelivered(answer.code);
  if (TURNED_AWAY.has(answer.status)) return undelivered(`http_${answer.status}`);
  if (answer.status !== 200) return unknown(`http_${answer.status}`);
  const opened = reply.safeParse(answer.body).data?.SaleToPOIResponse;
  if (!opened) return unknown('no_terminal_response');
  return names(opened.MessageHeader, address) ? opened : unknown('reply_to_another');
}

function undelivered(code: string): NotExecuted {
  return { result: 'not_executed', reason: 'provider_unavailable', code, retry: true };
}

function names({ ServiceID, POIID }: z.infer<typeof header>, address: Address): boolean {
  return ServiceID === address.ServiceID && POIID === address.POIID;
}

function outcomeOf(body: z.infer<typeof transactions>, { address, operationId, currency }: Subject): Outcome {
  const found = body[`${address.MessageCategory}Response`];
  if (!found) return unknown('unreadable_reply');
  const sale = found.SaleData?.SaleTransactionID.TransactionID ?? operationId;
  if (sale !== operationId) return unknown('reply_to_another');
  return found.Response.Result === 'Failure'
    ? failure(found.Response.ErrorCondition ?? 'unreadable_reply', address.MessageCategory)
    : approval(found, address.MessageCategory, currency);
}

function failure(code: string, category: MoneyCategory): Outcome {
  const isPayment = category === 'Payment';
  const refusal = REFUSALS.get(code);
  if (refusal) return { result: 'refused', reason: isPayment ? refusal : 'provider_refused', code };
  const reason = REJECTIONS.get(code);
  if (!reason) return unknown(code);
  // A payment that waited for the terminal would be put before whoever stands there next. A refund can wait.
  return { result: 'not_executed', reason, code, retry: !isPayment && reason === 'provider_unavailable' };
}

function approval(found: Transaction, category: MoneyCategory, askedCurrency: string): Outcome {
  const { Response, POIData, PaymentResult, ReversedAmount } = found;
  const isPayment = category === 'Payment';
  const reference = POIData?.POITransactionID.TransactionID;
  if (isPayment && reference === undefined) return unknown('unreadable_reply');

  const { AuthorizedAmount, Currency = askedCurrency } = PaymentResult?.AmountsResp ?? {};
  const stated = isPayment ? AuthorizedAmount : ReversedAmount;
  const amount = stated === undefined ? undefined : moneyOf(stated, Currency);
  if (!amount && (stated !== undefined || Response.Result === 'Partial')) return unknown('unreadable_amount');

  const overruled = isPayment && chipDeclined(Response.AdditionalResponse ?? '');
  return { result: 'succeeded', reference, amount, ...(overruled && { overruled: 'card_declined' }) };
}

function moneyOf(majorUnits: number, currency: string): Money | undefined {
  return majorUnits > 0 && isCurrency(currency) ? fromDecimal(String(majorUnits), currency) : undefined;
}
