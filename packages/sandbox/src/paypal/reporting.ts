// The transaction search, which lags, and the settlement report (STL).
import { exponentOf, sum } from '@legato/money';
import type { Entry, EntryKind } from '../books.ts';
import { type Line, settleDue, toCsv } from '../settlement.ts';
import { asInteger, asText, ok, type Params, type WireReply } from '../wire.ts';
import { dateOf, moneyOf, paypalError, refunded } from './objects.ts';
import type { Call } from './payments.ts';
import type { Order, PayPalState } from './state.ts';

const MAX_RANGE_MS = 31 * 24 * 60 * 60 * 1000;
const MAX_RESULTS = 10_000;
const FEE_PER_THOUSAND = 29;

const CODES: Partial<Record<EntryKind, string>> = {
  capture: 'T0006',
  refund: 'T1107',
  refund_failed: 'T1107',
  dispute: 'T1201',
  dispute_won: 'T1202',
};

const COLUMNS = [
  'CH,Transaction ID,PayPal Reference ID,Transaction Event Code,Transaction Initiation Date',
  'Transaction Completion Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency',
  'Fee Debit or Credit,Fee Amount,Fee Currency,Custom Field',
].join(',');

const orderIn = (state: PayPalState, { payment }: Entry): Order => state.orders.get(payment) as Order;

function originOf({ authorization, refunds, disputes }: Order, { kind, reference }: Entry): string {
  if (kind === 'capture') return authorization?.id ?? '';
  const origin =
    refunds.find(({ id }) => id === reference) ??
    disputes.find(({ id, reversal }) => (reversal?.id ?? id) === reference);
  return origin?.capture.id ?? '';
}

function codeOf({ disputes }: Order, { kind, reference }: Entry): string {
  return disputes.some(({ reversal }) => reversal?.id === reference) ? 'T1106' : (CODES[kind] ?? '');
}

export function searchTransactions(state: PayPalState, { params }: Call): WireReply {
  const from = Date.parse(asText(params.start_date) ?? '');
  const to = Date.parse(asText(params.end_date) ?? '');
  const page = asInteger(params.page) ?? 1;
  const size = asInteger(params.page_size) ?? 100;
  const valid = to >= from && to - from <= MAX_RANGE_MS && page >= 1 && size >= 1 && size <= 500;
  if (!valid) return paypalError(400, 'INVALID_PARAMETER_VALUE');

  const refreshedAt = state.now - state.listingLagMs;
  if (from > refreshedAt) {
    const message = 'Data for the given start date is not available.';
    return { status: 404, body: { ...paypalError(400).body, message } };
  }
  const found = state.books.entries.filter(
    ({ kind, at, payment }) =>
      CODES[kind] &&
      kind !== 'refund_failed' &&
      at >= from &&
      at <= Math.min(to, refreshedAt) &&
      !state.forgotten.has(payment),
  );
  if (found.length > MAX_RESULTS) return paypalError(400, 'RESULTSET_TOO_LARGE');
  const rows = found.slice((page - 1) * size, page * size);
  return ok({
    transaction_details: rows.map((entry) => ({ transaction_info: transactionOf(orderIn(state, entry), entry) })),
    last_refreshed_datetime: dateOf(refreshedAt),
    page,
    total_items: found.length,
    total_pages: Math.ceil(found.length / size),
  });
}

function transactionOf(order: Order, entry: Entry): Params {
  const { kind, reference, amount, currency, at } = entry;
  const refund = order.refunds.find(({ id }) => id === reference);
  const reversed = kind === 'capture' ? refunded(order, reference) === amount : refund?.status === 'FAILED';
  return {
    transaction_id: reference,
    paypal_reference_id: originOf(order, entry),
    paypal_reference_id_type: 'TXN',
    transaction_event_code: codeOf(order, entry),
    transaction_initiation_date: dateOf(at),
    transaction_updated_date: dateOf(at),
    transaction_amount: moneyOf(kind === 'refund' || kind === 'dispute' ? -amount : amount, currency),
    transaction_status: reversed ? 'V' : refund?.status === 'PENDING' ? 'P' : 'S',
    custom_field: order.customId,
    invoice_id: refund?.invoiceId ?? order.invoiceId,
  };
}

/** The balance stays at PayPal, so there are no payouts. */
export function settle(state: PayPalState, omit: readonly string[]): string {
  const feeOf = ({ kind, amount }: Entry): number =>
    kind === 'capture' ? Math.round((amount * FEE_PER_THOUSAND) / 1000) : 0;
  const due = settleDue(state.books, omit, feeOf);
  const body = due.flatMap(({ lines }) => lines.map((line) => rowOf(orderIn(state, line.entry), line)));
  const totals = due.map(({ currency, lines }) => {
    const total = (amountOf: (line: Line) => number): string => hundredths(sum(lines, amountOf), currency);
    const sides = [total(({ gross }) => Math.max(gross, 0)), total(({ gross }) => Math.min(gross, 0))];
    return [currency, ...sides, '0', total(({ fee }) => fee), String(lines.length)];
  });
  const count = String(body.length);
  const now = timeCell(state.now);
  return toCsv(`RH,${now},A,SANDBOX,011\nFH,01\nSH,${now},${now},SANDBOX\n${COLUMNS}`, [
    ...body,
    ...totals.map((cells) => ['SF', ...cells]),
    ['SC', count],
    ...totals.map((cells) => ['RF', ...cells]),
    ['RC', count],
    ['FF', count],
  ]);
}

function rowOf(order: Order, { entry, gross, fee }: Line): string[] {
  const { reference, currency, at } = entry;
  const what = [reference, originOf(order, entry), codeOf(order, entry), timeCell(at), timeCell(at)];
  const amounts = [gross < 0 ? 'DR' : 'CR', hundredths(gross, currency), currency, 'DR', hundredths(fee, currency)];
  return ['SB', ...what, ...amounts, currency, order.customId ?? ''];
}

function hundredths(minorUnits: number, currency: string): string {
  return String(Math.abs(minorUnits) * 10 ** (2 - exponentOf(currency)));
}

function timeCell(at: number): string {
  return `${dateOf(at).slice(0, 19).replaceAll('-', '/').replace('T', ' ')} +0000`;
}
