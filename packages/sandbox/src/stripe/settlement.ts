// Stripe's itemized payout reconciliation report, in UTC.
import type { Entry, EntryKind } from '../books.ts';
import { amountCells, settleDue, toCsv } from '../settlement.ts';
import type { StripeState } from './state.ts';

const HEADER = [
  'balance_transaction_id,reporting_category,source_id,payment_intent_id,charge_id',
  'currency,gross,fee,net,created,available_on,automatic_payout_id,automatic_payout_effective_at',
].join(',');

const CATEGORIES: Partial<Record<EntryKind, string>> = {
  capture: 'charge',
  debit: 'charge',
  refund_failed: 'refund_failure',
  dispute_won: 'dispute_reversal',
};

const FEE_PER_THOUSAND = 15;

export function settle(state: StripeState, omit: readonly string[]): string {
  const today = timeCell(state.now);
  const rows = settleDue(state.books, omit, feeOf).flatMap(({ serial, currency, lines, amount }) => {
    const payout = `po_${state.idPrefix}${serial}`;
    const rest = (gross: number, fee: number, at: number): string[] => [
      currency.toLowerCase(),
      ...amountCells(gross, fee, currency),
      timeCell(at),
      today,
      payout,
      today,
    ];
    const movements = lines.map(({ serial: line, entry: { kind, payment, reference, at }, gross, fee }) => {
      const charge = state.intents.byId.get(payment)?.charge?.id ?? '';
      const source = kind === 'capture' ? charge : reference;
      return [
        `txn_${state.idPrefix}L${line}`,
        CATEGORIES[kind] ?? kind,
        source,
        payment,
        charge,
        ...rest(gross, fee, at),
      ];
    });
    return [
      ...movements,
      [`txn_${state.idPrefix}P${serial}`, 'payout', payout, '', '', ...rest(-amount, 0, state.now)],
    ];
  });
  return toCsv(HEADER, rows);
}

function feeOf({ kind, amount }: Entry): number {
  return CATEGORIES[kind] === 'charge' ? Math.round((amount * FEE_PER_THOUSAND) / 1000) : 0;
}

function timeCell(at: number): string {
  return new Date(at).toISOString().slice(0, 19).replace('T', ' ');
}
