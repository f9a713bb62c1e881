/** The account's movements, from PayPal's transaction search. It shows what changed the balance, so no holds. */
import type { ProviderRecord } from '@legato/contracts/leg';
import { DAY, HOUR, MINUTE, SECOND } from '@legato/machine';
import type { Listing, Window } from '@legato/operations/provider';
import { z } from 'zod';
import { money } from './amounts.ts';
import type { PayPalApi } from './api.ts';
import { id, legIdOf, time } from './objects.ts';
import { readReply } from './replies.ts';

/** A transaction takes up to three hours to be listed. */
export const LAG_MS = 3 * HOUR + 15 * MINUTE;

const MAX_SPAN_MS = 31 * DAY;
const PAGE_SIZE = 500;

const transaction = z.object({
  transaction_id: id,
  transaction_event_code: z.string(),
  transaction_status: z.string(),
  transaction_updated_date: time,
  transaction_amount: z.intersection(
    money,
    z.object({ value: z.string() }).transform(({ value }) => ({ isDebit: value.startsWith('-') })),
  ),
  custom_field: z.string().optional(),
  invoice_id: z.string().default(''),
});
type Transaction = z.infer<typeof transaction>;

const results = z.object({
  transaction_details: z.array(z.object({ transaction_info: transaction })),
  total_pages: z.int(),
});

/** This 404 is not in the specification. It is known from other integrations' code. */
const notRefreshed = z.object({ message: z.string().startsWith('Data for the given start date is not available') });

/** The cursor is the start and the length of one query's range, and a page of it. */
export async function list(api: PayPalApi, window: Window, cursor: string | undefined, now: number): Promise<Listing> {
  const start = Math.floor(window.from / SECOND) * SECOND;
  const end = Math.ceil(window.to / SECOND) * SECOND;
  const [from = start, spanMs = MAX_SPAN_MS, page = 1] = cursor?.split(':').map(Number) ?? [];
  const to = Math.min(from + spanMs, end);
  const range = { startDate: dateOf(from), endDate: dateOf(to) };
  const answer = await api.searchTransactions({ ...range, page, pageSize: PAGE_SIZE });
  // The range starts after PayPal's last refresh. Within the usual lag, that only means that nothing is listed yet.
  if (answer.kind === 'reply' && notRefreshed.safeParse(answer.body).success) {
    return from >= now - LAG_MS ? { result: 'listed', records: [] } : { result: 'unknown', code: 'listing_is_late' };
  }
  const reply = readReply(answer, results);

  if (reply.result !== 'read') {
    const halfMs = Math.floor((to - from) / 2 / SECOND) * SECOND;
    return reply.code === 'RESULTSET_TOO_LARGE' && halfMs > 0
      ? { result: 'listed', records: [], cursor: `${from}:${halfMs}:1` }
      : { result: 'unknown', code: reply.code };
  }
  const { transaction_details: rows, total_pages: pages } = reply.value;
  const records = rows.flatMap(({ transaction_info }) => recordOf(transaction_info) ?? []);
  const next = page < pages ? `${from}:${spanMs}:${page + 1}` : to < end ? `${to}:${spanMs}:1` : undefined;
  return { result: 'listed', records, cursor: next };
}

const dateOf = (at: number): string => new Date(at).toISOString().replace('.000', '');

function recordOf(row: Transaction): ProviderRecord | undefined {
  const meaning = meaningOf(row);
  return (
    meaning && {
      ...meaning,
      // A row does not name its order.
      payment: '',
      reference: row.transaction_id,
      legId: legIdOf(row.custom_field) ?? '',
      operationId: meaning.kind === 'REFUND' ? row.invoice_id : '',
      amount: row.transaction_amount.minorUnits,
      currency: row.transaction_amount.currency,
      at: row.transaction_updated_date,
      silent: false,
    }
  );
}

function meaningOf(row: Transaction): Pick<ProviderRecord, 'kind' | 'state'> | undefined {
  const { transaction_event_code: code, transaction_status: status } = row;
  const { isDebit } = row.transaction_amount;
  const state = status === 'S' ? 'LIVE' : status === 'P' ? 'PENDING' : 'UNDONE';
  // A payment that has been refunded is marked V, and is no less captured for it.
  if (code.startsWith('T00') && !isDebit && status !== 'D') {
    return { kind: 'CAPTURE', state: status === 'P' ? 'PENDING' : 'LIVE' };
  }
  if (code === 'T1107' && isDebit) return { kind: 'REFUND', state };
  if (code === 'T1201' || code === 'T1202' || (code === 'T1106' && isDebit)) {
    return { kind: 'CLAWBACK', state: isDebit ? state : 'UNDONE' };
  }
  return undefined;
}
