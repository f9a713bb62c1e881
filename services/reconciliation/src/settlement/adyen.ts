/** Adyen's settlement details report. */
import { sum } from '@legato/money';
import { signedAs } from './amounts.ts';
import { checkWidth, currencyCode, identifier, keyOf, optional, refusal, required, rowType, text } from './columns.ts';
import type { Layout } from './layout.ts';
import type { LineKind } from './line.ts';

export const KINDS: ReadonlyMap<string, LineKind> = new Map<string, LineKind>([
  ['settled', 'capture'],
  ['settledreversed', 'capture_reversal'],
  ['capturefailed', 'capture_reversal'],
  ['refunded', 'refund'],
  ['refundedreversed', 'refund_reversal'],
  ['refundfailed', 'refund_reversal'],
  ['chargeback', 'dispute'],
  ['secondchargeback', 'dispute'],
  ['chargebackreversed', 'dispute_reversal'],
  ['fee', 'fee'],
  ['misccosts', 'fee'],
  ['paymentcost', 'fee'],
  ['invoicededuction', 'adjustment'],
  ['depositcorrection', 'adjustment'],
  ['reserveadjustment', 'adjustment'],
  ['balancetransfer', 'adjustment'],
  ['merchantpayout', 'payout'],
]);

const OUTGOING = new Set<LineKind>(['capture_reversal', 'refund', 'dispute', 'payout']);

const FEES = ['Commission (NC)', 'Markup (NC)', 'Scheme Fees (NC)', 'Interchange (NC)'];

export const adyen: Layout = {
  format: 'adyen',
  recognises: (keys) => keys.includes('pspreference') || keys.includes('netcreditnc'),
  open(header, { amount, time, ids }) {
    const at = {
      type: required(header, 'Type'),
      reference: required(header, 'Psp Reference'),
      movement: required(header, 'Modification Reference'),
      created: required(header, 'Creation Date'),
      zone: optional(header, 'TimeZone'),
      paidCurrency: required(header, 'Gross Currency'),
      paidDebit: required(header, 'Gross Debit (GC)'),
      paidCredit: required(header, 'Gross Credit (GC)'),
      currency: required(header, 'Net Currency'),
      netDebit: required(header, 'Net Debit (NC)'),
      netCredit: required(header, 'Net Credit (NC)'),
      fees: FEES.map((name) => optional(header, name)),
      batch: required(header, 'Batch Number'),
    };

    return {
      read(row) {
        checkWidth(row, header);
        const type = rowType(row, at.type);
        const currency = currencyCode(row, at.currency);
        const kind = KINDS.get(keyOf(type)) ?? 'other';
        const debit = amount(row, at.netDebit, currency, 0);
        if (debit < 0 && OUTGOING.has(kind)) {
          throw refusal(row, at.netDebit, `is negative, so this ${type} would bring money in. Write debits unsigned`);
        }
        const net = amount(row, at.netCredit, currency, 0) - debit;
        const fee = sum(at.fees, (column) => amount(row, column, currency, 0));

        // Rows of the batch itself, such as fees and the payout, have only a net amount.
        const hasGross = text(row, at.paidCredit) !== '' || text(row, at.paidDebit) !== '';
        if (!hasGross && text(row, at.netCredit) === '' && text(row, at.netDebit) === '' && fee === 0) {
          throw refusal(row, at.netDebit, 'needs a value, as the row has no other amount');
        }
        const paidIn = hasGross ? currencyCode(row, at.paidCurrency) : currency;
        const written = amount(row, at.paidCredit, paidIn, 0) - amount(row, at.paidDebit, paidIn, 0);
        // The net columns give the direction: gross amounts have been seen on the wrong side.
        const paid = hasGross ? signedAs(net + fee || written, written) : net + fee;

        const reference = identifier(row, at.reference);
        const movement = identifier(row, at.movement);
        const batch = text(row, at.batch).replace(/[.,]0$/, '');
        if (!/^\d+$/.test(batch)) throw refusal(row, at.batch, 'is not a batch number in plain digits');
        return {
          // A capture that is reversed can settle again in a later batch.
          id: ids.derived(batch, keyOf(type), reference, movement),
          kind,
          type,
          reference,
          movement,
          currency,
          gross: paidIn === currency ? paid : net + fee,
          fee,
          net,
          paid: { minorUnits: paid, currency: paidIn },
          bookedAt: time(row, at.created, at.zone).epochMs,
          payout: batch,
        };
      },
    };
  },
};
