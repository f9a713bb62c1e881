/** PayPal's activity download and monthly statement, which any business account can get. */
import { checkWidth, currencyCode, filled, identifier, keyOf, optional, required, rowType, text } from './columns.ts';
import type { Layout } from './layout.ts';
import { SettlementError } from './line.ts';
import { COLUMNS, FAILED, MEANINGS, MEMO, PENDING } from './paypal-words.ts';

const hasAny = (keys: readonly string[], names: readonly string[]): boolean =>
  names.some((name) => keys.includes(keyOf(name)));

export const paypalActivity: Layout = {
  format: 'paypal-activity',
  recognises: (keys) =>
    [COLUMNS.date, COLUMNS.time, COLUMNS.zone].every((names) => hasAny(keys, names)) && !keys.includes('bookedat'),
  open(header, { amount, time, ids }) {
    const keys = header.cells.map(keyOf);
    if (!hasAny(keys, COLUMNS.gross) && !hasAny(keys, COLUMNS.id)) {
      throw new SettlementError(
        "This is PayPal's short activity list, with no fees or transaction ids. Download the balance-affecting activity of a business account instead",
      );
    }
    const at = {
      date: required(header, ...COLUMNS.date),
      time: required(header, ...COLUMNS.time),
      zone: required(header, ...COLUMNS.zone),
      type: required(header, ...COLUMNS.type),
      status: optional(header, ...COLUMNS.status),
      currency: required(header, ...COLUMNS.currency),
      gross: required(header, ...COLUMNS.gross),
      fee: required(header, ...COLUMNS.fee),
      net: required(header, ...COLUMNS.net),
      id: required(header, ...COLUMNS.id),
      original: required(header, ...COLUMNS.original),
      impact: optional(header, ...COLUMNS.impact),
    };

    return {
      read(row) {
        checkWidth(row, header);
        const type = rowType(row, at.type);
        const status = text(row, at.status);
        if (MEMO.test(text(row, at.impact))) return undefined;
        // The cart's items are listed again under their payment.
        if (text(row, at.net) === '' && text(row, at.fee) === '') return undefined;
        const currency = currencyCode(row, at.currency);
        const gross = amount(row, at.gross, currency);
        const meaning = MEANINGS.find(([words]) => words.test(type));
        const kind = meaning?.[gross < 0 ? 2 : 1] ?? 'other';
        // A pending withdrawal has left the balance, but a pending payment has not reached it.
        const hasMoved = !FAILED.test(status) && !(kind === 'capture' && PENDING.test(status));
        if (kind === 'none' || (!hasMoved && at.impact.index < 0)) return undefined;

        const movement = identifier(row, at.id) || filled(row, at.id);
        const when = { ...row, cells: row.cells.with(at.date.index, `${text(row, at.date)} ${filled(row, at.time)}`) };
        return {
          // Without the type's name, so that a download in another language has the same ids.
          id: ids.derived(movement, kind),
          kind,
          type,
          reference: kind === 'capture' ? movement : identifier(row, at.original),
          movement,
          currency,
          gross,
          fee: 0 - amount(row, at.fee, currency, 0),
          net: amount(row, at.net, currency),
          paid: { minorUnits: gross, currency },
          bookedAt: time(when, at.date, at.zone).epochMs,
          payout: '',
        };
      },
    };
  },
};
