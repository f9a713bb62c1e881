// Adyen's settlement details report, in UTC, with a batch for each currency.
import { toDecimal } from '@legato/money';
import type { Entry, EntryKind } from '../books.ts';
import { settleDue, toCsv } from '../settlement.ts';
import { type AdyenState, MERCHANT_ACCOUNT } from './state.ts';

const HEADER = [
  'Company Account,Merchant Account,Psp Reference,Merchant Reference,Creation Date,TimeZone,Type,Modification Reference',
  'Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC)',
  'Batch Number',
].join(',');

const TYPES: Partial<Record<EntryKind, string>> = {
  refund: 'Refunded',
  refund_failed: 'RefundedReversed',
  dispute: 'Chargeback',
  dispute_won: 'ChargebackReversed',
};

const FEE_PER_THOUSAND = 12;

export function settle(state: AdyenState, omit: readonly string[]): string {
  const rows = settleDue(state.books, omit, feeOf).flatMap(({ serial, currency, lines, amount }) => {
    const decimal = (minorUnits: number): string => toDecimal({ minorUnits, currency });
    const sides = (signed: number): string[] => [
      currency,
      ...(signed < 0 ? [decimal(-signed), ''] : ['', decimal(signed)]),
    ];
    const row = (payment: string, at: number, ...rest: string[]): string[] => [
      'SandboxCompany',
      MERCHANT_ACCOUNT,
      payment,
      state.payments.get(payment)?.reference ?? '',
      new Date(at).toISOString().slice(0, 19).replace('T', ' '),
      'UTC',
      ...rest,
      String(serial),
    ];
    const movements = lines.map(({ entry, gross, fee }) =>
      row(
        entry.payment,
        entry.at,
        typeOf(state, entry),
        entry.reference,
        ...sides(gross),
        ...sides(gross - fee),
        decimal(fee),
      ),
    );
    return [...movements, row('', state.now, 'MerchantPayout', `Batch ${serial}`, '', '', '', ...sides(-amount), '')];
  });
  return toCsv(HEADER, rows);
}

function typeOf(state: AdyenState, entry: Entry): string {
  return state.disputeTypes.get(entry) ?? TYPES[entry.kind] ?? 'Settled';
}

function feeOf({ kind, amount }: Entry): number {
  return kind === 'capture' ? Math.round((amount * FEE_PER_THOUSAND) / 1000) : 0;
}
