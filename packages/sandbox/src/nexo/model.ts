// Payment terminals behind a gateway, with their acquirer's books.
import { fromDecimal, isCurrency, type Money, toDecimal } from '@legato/money';
import { openBooks, totalsOf } from '../books.ts';
import {
  done,
  type ModelOptions,
  notFound,
  notPossible,
  type Operation,
  type Outcome,
  type PspModel,
  type Twist,
} from '../model.ts';
import { genericFile, settleDue } from '../settlement.ts';
import { asObject, ok, type Params, type WireReply, type WireRequest } from '../wire.ts';
import { openAcquirer } from './acquirer.ts';
import {
  failure,
  type Header,
  type MessageReference,
  type PaymentRequest,
  poiData,
  reject,
  repeated,
  respond,
  type ReversalRequest,
  saleToPoiRequest,
} from './messages.ts';
import { type Habit, habitOf } from './terminals.ts';

/** A payment or reversal that a terminal has begun. */
interface Transaction {
  readonly header: Header;
  response: Params | undefined;
  busyEnquiries: number;
}

interface UnderWay {
  readonly transaction: Transaction;
  readonly endsAt: number;
  readonly end: (at: number, condition?: string) => void;
}

const OPERATIONS = new Map<unknown, Operation>([
  ['Payment', 'authorize'],
  ['Abort', 'release'],
  ['Reversal', 'refund'],
  ['TransactionStatus', 'look_up'],
]);

function operationOf({ method, path, params }: WireRequest): Operation | undefined {
  const category = asObject(asObject(params.SaleToPOIRequest)?.MessageHeader)?.MessageCategory;
  return method === 'POST' && path === '/sync' ? OPERATIONS.get(category) : undefined;
}

const keyOf = (terminal: string, { MessageCategory, SaleID, ServiceID }: MessageReference): string =>
  `${terminal} ${MessageCategory} ${SaleID} ${ServiceID}`;
const moneyOf = (majorUnits: number, currency: string): Money | undefined =>
  isCurrency(currency) ? fromDecimal(String(majorUnits), currency) : undefined;
const unsupported = (): Outcome => notPossible('A terminal has no holds, challenges or disputes');

export function createNexoModel({ idPrefix = '' }: ModelOptions = {}): PspModel {
  const books = openBooks();
  const transactions = new Map<string, Transaction>();
  /** By terminal. */
  const underWay = new Map<string, UnderWay>();
  const offlineUntil = new Map<string, number>();
  let count = 0;
  const nextId = (): string => `POS${idPrefix}${++count}`;
  const acquirer = openAcquirer(books, nextId);

  function advance(now: number): void {
    for (const { endsAt, end } of underWay.values()) if (endsAt <= now) end(endsAt);
  }

  /** A ServiceID that comes again is executed again, on purpose: a second send must show in the books. */
  function begin(header: Header, { busyEnquiries = 0 }: Habit): Transaction {
    const transaction = { header, response: undefined, busyEnquiries };
    transactions.set(keyOf(header.POIID, header), transaction);
    return transaction;
  }

  function approve(payment: string, sale: string, asked: Money, habit: Habit, at: number): Params {
    const { currency } = asked;
    const minorUnits = habit.approvesHalf ? Math.ceil(asked.minorUnits / 2) : asked.minorUnits;
    acquirer.debit(payment, sale, { minorUnits, currency }, at);
    return {
      Response: {
        Result: minorUnits < asked.minorUnits ? 'Partial' : 'Success',
        AdditionalResponse: habit.cryptogram ? `posEntryMode=ICC&9F27=${habit.cryptogram}` : 'posEntryMode=CLESS_CHIP',
      },
      PaymentResult: {
        AmountsResp: { AuthorizedAmount: Number(toDecimal({ minorUnits, currency })), Currency: currency },
      },
    };
  }

  function pay(header: Header, { SaleData, PaymentTransaction }: PaymentRequest, habit: Habit, now: number): WireReply {
    const id = `tender${count}.${nextId()}`;
    const identity = { SaleData, ...poiData(id, now) };
    const asked = moneyOf(PaymentTransaction.AmountsReq.RequestedAmount, PaymentTransaction.AmountsReq.Currency);
    if (!asked) return respond(header, { ...identity, ...failure('MessageFormat') });
    if (underWay.has(header.POIID)) return respond(header, { ...identity, ...failure('Busy') });

    const transaction = begin(header, habit);
    const end: UnderWay['end'] = (at, condition = habit.fails) => {
      underWay.delete(header.POIID);
      const sale = SaleData.SaleTransactionID.TransactionID;
      transaction.response = { ...identity, ...(condition ? failure(condition) : approve(id, sale, asked, habit, at)) };
    };
    underWay.set(header.POIID, { transaction, endsAt: now + habit.takesMs, end });
    advance(now);
    if (habit.dropsForMs) offlineUntil.set(header.POIID, now + habit.dropsForMs);
    return transaction.response && !habit.dropsForMs
      ? respond(header, transaction.response)
      : reject('Did not receive a response from the POI.', now, header);
  }

  /** `Success` is a receipt: the acquirer checks the refund afterwards. */
  function reversalResponse(request: ReversalRequest, now: number, pending: boolean): Params {
    const { OriginalPOITransaction, ReversedAmount, SaleData } = request;
    const payment = OriginalPOITransaction.POITransactionID.TransactionID;
    const left = acquirer.refundable(payment);
    if (!left) return failure('NotFound');
    const amount = ReversedAmount === undefined ? left : moneyOf(ReversedAmount, left.currency);
    if (!amount) return failure('MessageFormat');
    const sale = SaleData?.SaleTransactionID.TransactionID;
    const id = acquirer.reverse(payment, { amount: amount.minorUnits, sale, pending }, now);
    return { Response: { Result: 'Success' }, ReversedAmount, ...poiData(id, now) };
  }

  function status(transaction: Transaction | undefined): Params {
    if (!transaction) return failure('NotFound');
    if (transaction.busyEnquiries-- > 0) return failure('Busy');
    return transaction.response ? repeated(transaction.header, transaction.response) : failure('InProgress');
  }

  function handle(request: WireRequest, now: number, twist?: Twist): WireReply {
    advance(now);
    const message = saleToPoiRequest.safeParse(request.params.SaleToPOIRequest).data;
    if (!message || !operationOf(request)) return reject('The message is not valid', now);
    const { MessageHeader: header } = message;
    const { MessageCategory: category, POIID: terminal } = header;
    const habit = habitOf(terminal);
    if (!habit) return respond(header, failure('UnavailableDevice'));
    if (habit.isOffline || now < (offlineUntil.get(terminal) ?? 0)) {
      return reject('Failed to send message to POI.', now, header);
    }
    const refuses = twist === 'refuse';

    if (category === 'Payment' && message.PaymentRequest) {
      return pay(header, message.PaymentRequest, refuses ? { ...habit, fails: 'Refusal' } : habit, now);
    }
    if (category === 'Reversal' && message.ReversalRequest) {
      if (underWay.has(terminal)) return respond(header, failure('Busy'));
      const response = refuses
        ? failure('Refusal')
        : reversalResponse(message.ReversalRequest, now, twist === 'pending');
      begin(header, habit).response = response;
      return respond(header, response);
    }
    if (category === 'TransactionStatus' && message.TransactionStatusRequest) {
      return respond(
        header,
        status(transactions.get(keyOf(terminal, message.TransactionStatusRequest.MessageReference))),
      );
    }
    if (category === 'Abort' && message.AbortRequest) {
      // An abort is not remembered: one that overtakes its payment does not stop it.
      const current = underWay.get(terminal);
      const named = transactions.get(keyOf(terminal, message.AbortRequest.MessageReference));
      if (current && current.transaction === named && !refuses) current.end(now, 'Aborted');
      return ok({});
    }
    return reject('The body does not fit the category', now, header);
  }

  return {
    kind: 'psp',
    entries: books.entries,
    books: (currency) => totalsOf(books, currency),
    operationOf,
    handle,
    advance,
    dashboardRefund(payment, amount, now) {
      advance(now);
      return acquirer.refundInCustomerArea(payment, amount, now);
    },
    settle(now, omit = []) {
      advance(now);
      return genericFile(
        settleDue(books, omit, () => 0),
        idPrefix,
        now,
      );
    },
    forget(payment) {
      if (!acquirer.refundable(payment)) return notFound('No payment has this reference');
      books.neverSettled.add(payment);
      return done(payment);
    },
    finishRefund: acquirer.finishRefund,
    takeEvents: acquirer.takeEvents,
    challenge: () => undefined,
    finishChallenge: unsupported,
    dashboardCapture: unsupported,
    expireHold: unsupported,
    dispute: unsupported,
    closeDispute: unsupported,
  };
}
