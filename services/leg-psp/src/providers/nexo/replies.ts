/** Reads a terminal's replies. Whatever is unreadable, or about another message, is unknown. */
import { fromDecimal, isCurrency, type Money } from '@legato/money';
import { unavailable } from '@legato/operations/outcomes';
import type { FailureReason, NotExecuted, Outcome, Unknown, Verdict } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import { chipDeclined } from './chip.ts';
import type { Address, MoneyCategory } from './messages.ts';

/** A payment or reversal, as its reply must name it. */
export interface Subject {
  readonly address: Address<MoneyCategory>;
  /** Our `SaleTransactionID`. */
  readonly sale: string;
  readonly currency: string;
  /** `Success` only says that the request was received. */
  readonly endsByWebhook: boolean;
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

/** The gateway could not reach the terminal, or gave up waiting for it. */
const rejectEvent = z.object({
  SaleToPOIRequest: z.object({ EventNotification: z.object({ EventToNotify: z.literal('Reject') }) }),
});

/** The words are those in a test of Adyen's .NET library. */
const offlineEvent = z.object({
  SaleToPOIRequest: z.object({
    EventNotification: z.object({ EventDetails: z.string().regex(/Failed.to.send.message.to.POI/) }),
  }),
});

/** The gateway has no connection to the terminal. Adyen does not promise that the message had no effect. */
export function isOffline(answer: Answer): boolean {
  return answer.kind === 'reply' && offlineEvent.safeParse(answer.body).success;
}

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

/** Marks a failure that is one terminal's own. The gateway has answered, so the account's other terminals may be well. */
export function local<Failure extends NotExecuted | Unknown>(failed: Failure): Failure {
  return { ...failed, local: true };
}

export function readOutcome(answer: Answer, subject: Subject): Outcome {
  const opened = open(answer, subject.address);
  return 'result' in opened ? opened : outcomeOf(opened, subject);
}

/** `enquiry` is the address of the status request itself. */
export function readStatus(answer: Answer, enquiry: Address, subject: Subject): Status {
  const opened = open(answer, enquiry);
  if ('result' in opened) return opened.result === 'unknown' ? opened : unknown(opened.code);
  if (!opened.TransactionStatusResponse) return unknown('unreadable_reply');

  const { Response, RepeatedMessageResponse: repeated } = opened.TransactionStatusResponse;
  if (Response.Result === 'Failure') {
    if (Response.ErrorCondition === 'NotFound') return { result: 'not_found' };
    if (Response.ErrorCondition === 'InProgress') return { result: 'pending' };
    return local(unknown(Response.ErrorCondition ?? 'unreadable_reply'));
  }
  if (!repeated) return unknown('unreadable_reply');
  if (!names(repeated.MessageHeader, subject.address)) return unknown('reply_to_another');
  const outcome = outcomeOf(repeated.RepeatedResponseMessageBody, subject);
  // A rejection is about one send, and a later one may be on its way.
  return outcome.result === 'not_executed' ? { result: 'not_found' } : outcome;
}

function open(answer: Answer, address: Address): Reply | NotExecuted | Unknown {
  if (answer.kind !== 'reply') return answer.kind === 'lost' ? unknown(answer.code) : unavailable(answer.code);
  if (TURNED_AWAY.has(answer.status)) return unavailable(`http_${answer.status}`);
  if (answer.status !== 200) return unknown(`http_${answer.status}`);
  const opened = reply.safeParse(answer.body).data?.SaleToPOIResponse;
  if (isOffline(answer)) return local(unknown('terminal_offline'));
  if (!opened && rejectEvent.safeParse(answer.body).success) return local(unknown('no_terminal_response'));
  if (!opened) return unknown('unreadable_reply');
  return names(opened.MessageHeader, address) ? opened : unknown('reply_to_another');
}

function names({ ServiceID, POIID }: z.infer<typeof header>, address: Address): boolean {
  return ServiceID === address.ServiceID && POIID === address.POIID;
}

function outcomeOf(body: z.infer<typeof transactions>, subject: Subject): Outcome {
  const { address, sale } = subject;
  const found = body[`${address.MessageCategory}Response`];
  if (!found) return unknown('unreadable_reply');
  if ((found.SaleData?.SaleTransactionID.TransactionID ?? sale) !== sale) return unknown('reply_to_another');
  return found.Response.Result === 'Failure'
    ? failure(found.Response.ErrorCondition ?? 'unreadable_reply', address.MessageCategory)
    : approval(found, subject);
}

function failure(code: string, category: MoneyCategory): Outcome {
  const isPayment = category === 'Payment';
  // It also means that the host did not answer. A terminal then reverses a payment, but nothing takes a refund back.
  if (code === 'UnreachableHost' && !isPayment) return local(unknown(code));
  const refusal = REFUSALS.get(code);
  if (refusal) return { result: 'refused', reason: isPayment ? refusal : 'provider_refused', code };
  const reason = REJECTIONS.get(code);
  if (!reason) return local(unknown(code));
  // A payment that waited for the terminal would be put before whoever stands there next. A refund can wait.
  return local({ result: 'not_executed', reason, code, retry: !isPayment && reason === 'provider_unavailable' });
}

function approval(found: Transaction, { address, currency: askedCurrency, endsByWebhook }: Subject): Outcome {
  const { Response, POIData, PaymentResult, ReversedAmount } = found;
  const isPayment = address.MessageCategory === 'Payment';
  const reference = POIData?.POITransactionID.TransactionID;
  if (isPayment && reference === undefined) return unknown('unreadable_reply');

  const { AuthorizedAmount, Currency = askedCurrency } = PaymentResult?.AmountsResp ?? {};
  const stated = isPayment ? AuthorizedAmount : ReversedAmount;
  const amount = stated === undefined ? undefined : moneyOf(stated, Currency);
  if (!amount && (stated !== undefined || Response.Result === 'Partial')) return unknown('unreadable_amount');
  // The webhook knows the refund by the part after the dot.
  if (endsByWebhook) return { result: 'pending', reference: reference?.split('.').at(-1), amount };

  const overruled = isPayment && chipDeclined(Response.AdditionalResponse ?? '');
  return { result: 'succeeded', reference, amount, ...(overruled && { overruled: 'card_declined' }) };
}

function moneyOf(majorUnits: number, currency: string): Money | undefined {
  return majorUnits > 0 && isCurrency(currency) ? fromDecimal(String(majorUnits), currency) : undefined;
}
