/** Stripe's balance history, as the dashboard exports it. Its ids are those of the itemized reports. */
import { signedAs } from './amounts.ts';
import { checkWidth, currencyCode, identifier, keyOf, optional, required, rowType, text } from './columns.ts';
import type { Layout } from './layout.ts';
import type { LineKind } from './line.ts';

/** By the balance transaction's type. */
const KINDS = new Map<string, LineKind>([
  ['charge', 'capture'],
  ['payment', 'capture'],
  ['paymentfailurerefund', 'capture_reversal'],
  ['paymentreversal', 'capture_reversal'],
  ['refund', 'refund'],
  ['paymentrefund', 'refund'],
  ['refundfailure', 'refund_reversal'],
  ['stripefee', 'fee'],
  ['stripefxfee', 'fee'],
  ['taxfee', 'fee'],
  ['payout', 'payout'],
  ['payoutcancel', 'adjustment'],
  ['payoutfailure', 'adjustment'],
  ['reservedfunds', 'adjustment'],
  ['adjustment', 'adjustment'],
]);

const CHARGE = /^(?:ch|py)_/;
const DISPUTE = /^(?:dp|du)_/;
const CHARGEBACK = /^chargeback (?:withdrawal|reversal) for (\w+)/i;

export const stripeHistory: Layout = {
  format: 'stripe-history',
  recognises: (keys) => ['id', 'source', 'amount'].every((key) => keys.includes(key)) && !keys.includes('bookedat'),
  open(header, { amount, time, ids }) {
    const at = {
      id: required(header, 'id'),
      type: required(header, 'Type'),
      source: required(header, 'Source'),
      gross: required(header, 'Amount'),
      fee: required(header, 'Fee'),
      net: required(header, 'Net'),
      currency: required(header, 'Currency'),
      created: required(header, 'Created (UTC)', 'Created'),
      description: required(header, 'Description'),
      paid: optional(header, 'Customer Facing Amount'),
      paidCurrency: optional(header, 'Customer Facing Currency'),
      payout: optional(header, 'Transfer'),
    };
    const zone = at.created.name === 'Created' ? undefined : 'UTC';

    return {
      read(row) {
        checkWidth(row, header);
        const type = rowType(row, at.type);
        const currency = currencyCode(row, at.currency);
        const gross = amount(row, at.gross, currency);
        const source = identifier(row, at.source);
        // The merchant's own text, of any length. Only what Stripe writes there is looked for.
        const description = row.cells[at.description.index]?.trim() ?? '';

        let kind = KINDS.get(keyOf(type)) ?? 'other';
        const disputed = kind === 'adjustment' ? CHARGEBACK.exec(description)?.[1] : undefined;
        if (disputed || (kind === 'adjustment' && DISPUTE.test(source)))
          kind = gross < 0 ? 'dispute' : 'dispute_reversal';
        // Payouts were once called transfers.
        if (keyOf(type) === 'transfer' && keyOf(description) === 'stripetransfer') kind = 'payout';

        const paidIn = text(row, at.paid) === '' ? currency : currencyCode(row, at.paidCurrency);
        return {
          id: ids.given(row, at.id),
          kind,
          type,
          reference: disputed ?? source,
          // A refund or dispute may name only its charge.
          movement: kind !== 'capture' && CHARGE.test(source) ? '' : source,
          currency,
          gross,
          fee: amount(row, at.fee, currency, 0),
          net: amount(row, at.net, currency),
          paid: {
            minorUnits: paidIn === currency ? gross : signedAs(gross, amount(row, at.paid, paidIn)),
            currency: paidIn,
          },
          bookedAt: time(row, at.created, zone).epochMs,
          payout: identifier(row, at.payout) || (kind === 'payout' ? source : ''),
        };
      },
    };
  },
};
