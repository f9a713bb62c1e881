/** Adyen's payment accounting report. It has a row for each step of a payment, and no batches or payouts. */
import { type Money, sum } from '@legato/money';
import { KINDS } from './adyen.ts';
import { signedAs } from './amounts.ts';
import {
  checkWidth,
  type Column,
  currencyCode,
  identifier,
  keyOf,
  optional,
  refusal,
  required,
  rowType,
  text,
} from './columns.ts';
import type { Layout } from './layout.ts';
import type { Row } from './rows.ts';

const FEES = ['Commission (SC)', 'Markup (SC)', 'Scheme Fees (SC)', 'Interchange (SC)'];

export const adyenAccounting: Layout = {
  format: 'adyen-accounting',
  recognises: (keys) => keys.includes('payablesc') || (keys.includes('pspreference') && keys.includes('recordtype')),
  open(header, { amount, time, ids }) {
    const at = {
      type: required(header, 'Record Type'),
      reference: required(header, 'Psp Reference'),
      movement: required(header, 'Modification Psp Reference'),
      booked: required(header, 'Booking Date'),
      zone: optional(header, 'TimeZone'),
      currency: required(header, 'Settlement Currency'),
      net: required(header, 'Payable (SC)'),
      fees: FEES.map((name) => optional(header, name)),
      paidCurrency: required(header, 'Payment Currency'),
      captured: required(header, 'Captured (PC)'),
      original: optional(header, 'Original Amount'),
    };
    const isZero = (row: Row, column: Column): boolean => /^[-0.,]*$/.test(text(row, column));

    /** A chargeback leaves the captured column empty. */
    function paidOf(row: Row, gross: Money): Money {
      const column = [at.captured, at.original].find((one) => !isZero(row, one));
      const currency = column ? currencyCode(row, at.paidCurrency) : gross.currency;
      if (!column || currency === gross.currency) return gross;
      return { minorUnits: signedAs(gross.minorUnits, amount(row, column, currency)), currency };
    }

    return {
      read(row) {
        checkWidth(row, header);
        const type = rowType(row, at.type);
        const kind = KINDS.get(keyOf(type));
        // Steps such as Authorised and SentForSettle leave the merchant's balance alone.
        if ([at.net, ...at.fees].every((column) => isZero(row, column))) {
          if (kind !== 'capture' && kind !== 'refund') return undefined;
          throw refusal(row, at.net, `needs an amount in a ${type} row`);
        }
        const currency = currencyCode(row, at.currency);
        const net = amount(row, at.net, currency, 0);
        const fee = sum(at.fees, (column) => amount(row, column, currency, 0));
        const gross = net + fee;
        const reference = identifier(row, at.reference);
        const movement = identifier(row, at.movement);
        const { epochMs, wallMs } = time(row, at.booked, at.zone);
        return {
          // A capture that is reversed can settle again on a later day. Seconds are left out, as spreadsheets drop them.
          id: ids.derived(keyOf(type), reference, movement, new Date(wallMs).toISOString().slice(0, 10)),
          kind: kind ?? (gross === 0 ? 'fee' : 'other'),
          type,
          reference,
          movement,
          currency,
          gross,
          fee,
          net,
          paid: paidOf(row, { minorUnits: gross, currency }),
          bookedAt: epochMs,
          payout: '',
        };
      },
    };
  },
};
