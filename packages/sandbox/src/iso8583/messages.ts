// The host's side of the online messages. It reads the token in DE48, and the sender's own reference in DE63.
import type { Entry } from '../books.ts';
import { currencyOf, freeHold, move, type Original, type Payment, type State } from './state.ts';

export type Fields = Readonly<Record<string, string | undefined>>;

export interface Incoming {
  readonly mti: string;
  readonly fields: Fields;
  readonly at: number;
  readonly refuse: boolean;
}

const TOKENS = new Map([
  ['sandbox_ok', '00'],
  ['sandbox_partial', '10'],
  ['sandbox_refused', '05'],
  ['sandbox_insufficient_funds', '51'],
  ['sandbox_expired', '54'],
]);

const identityOf = ({ mti, fields }: Incoming): string =>
  `${mti.slice(0, 3)}0${fields[11]}${fields[7]}${fields[32]?.padStart(11, '0')}`;

const originalOf = ({ fields }: Incoming): string => fields[90]?.slice(0, 31) ?? '';

export const isRefund = (fields: Fields): boolean => fields[3]?.startsWith('20') === true;

/** Answers a 0100 or a 0200 with the fields that differ from the request's. */
export function transact(state: State, message: Incoming): Fields {
  const { mti, fields, at } = message;
  const { 37: reference, 63: key } = fields;
  const currency = currencyOf(fields[49]);
  const asked = Number(fields[4]);
  if (!reference || !currency || !fields[7] || !fields[11] || !fields[32]) return { 39: '30' };
  if (!(asked > 0)) return { 39: '13' };

  const identity = identityOf(message);
  if (state.reversed.has(identity)) return { 39: '12' };
  if (state.seen.has(identity) || state.payments.has(reference)) return { 39: '94' };
  state.seen.add(identity);
  if (message.refuse) return { 39: '05' };

  function approve(code: string, payment: Payment, entry: Entry): Fields {
    const position = state.books.entries.length - 1;
    state.originals.set(identity, { payment, entry, position });
    return { 4: String(entry.amount).padStart(12, '0'), 38: String(position % 1e6).padStart(6, '0'), 39: code };
  }

  if (isRefund(fields)) {
    const sale = state.originals.get(originalOf(message))?.payment;
    if (!sale) return { 39: '25' };
    if (currency !== sale.currency || asked > sale.taken - sale.refunded) return { 39: '13' };
    return approve('00', sale, move(state, sale, 'refund', asked, { at, key, reference }));
  }

  const code = TOKENS.get(fields[48] ?? '') ?? '14';
  if (code !== '00' && code !== '10') return { 39: code };
  const amount = code === '10' ? Math.floor(asked / 2) : asked;
  if (amount === 0) return { 39: '51' };
  const payment = { reference, currency, at, held: 0, taken: 0, refunded: 0 };
  state.payments.set(reference, payment);
  return approve(code, payment, move(state, payment, mti === '0100' ? 'hold' : 'debit', amount, { at, key }));
}

/** A 0400 may be refused, and its repeats get the same answer. */
export function reverseOnRequest(state: State, message: Incoming): Fields {
  const identity = identityOf(message);
  const code = state.results.get(identity) ?? (message.refuse ? '12' : reverse(state, message));
  state.results.set(identity, code);
  return { 39: code };
}

/** It is remembered even with no original, which may be on its way still. */
export function reverse(state: State, message: Incoming): string {
  const identity = originalOf(message);
  if (identity === '') return '30';
  const original = state.originals.get(identity);
  if (original?.entry.kind === 'hold' && original.payment.taken > 0) return '12';
  if (original && !state.reversed.has(identity)) undo(state, original, message);
  state.reversed.add(identity);
  return '00';
}

function undo(state: State, { payment, entry, position }: Original, { mti, fields, at }: Incoming): void {
  const metadata = { mti };
  if (entry.kind === 'hold') return freeHold(state, payment, { at, key: fields[63], metadata });
  // A reversal is no operation of the sender's, so it has no key of its own.
  const details = { at, key: undefined, reference: entry.reference, metadata };
  const amount = entry.kind === 'debit' ? payment.taken - payment.refunded : entry.amount;
  if (amount === 0) return;
  const reversal = move(state, payment, entry.kind === 'debit' ? 'refund' : 'refund_failed', amount, details);
  if (position >= state.books.settledEntries && amount === entry.amount) state.voided.add(entry).add(reversal);
}
