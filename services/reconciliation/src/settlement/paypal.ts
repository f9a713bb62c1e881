/** PayPal's settlement report (STL), where each row starts with its record type. */
import { formatMoney, exponentOf, rescale } from '@legato/money';
import {
  checkWidth,
  type Column,
  currencyCode,
  filled,
  identifier,
  keyOf,
  NO_TRANSACTION,
  refusal,
  required,
  text,
} from './columns.ts';
import type { Findings } from './findings.ts';
import type { FileContext, Layout } from './layout.ts';
import { type Line, type LineKind, MAX_LINE_UNITS, SettlementError } from './line.ts';
import type { Row } from './rows.ts';

const RECORD: Column = { name: 'record type', index: 0 };

export const paypal: Layout = {
  format: 'paypal',
  recognises: (keys) => (keys[0] === 'ch' && keys.length > 5) || keys.includes('grosstransactionamount'),
  open(header, file, above) {
    if (keyOf(header.cells[0] ?? '') !== 'ch') {
      throw new SettlementError(`Line ${header.line}: an STL's first column must hold the record types (CH, SB)`);
    }
    const opening = new Set(above.map((row) => keyOf(row.cells[0] ?? '')));
    let transaction = transactionReader(header, file);
    let section: Tally = new Map();
    const whole: Tally = new Map();
    // A report may be split into files, and then its last totals also cover rows that are not here.
    const startsReport = opening.has('rh') || !opening.has('fh');
    let startsSection = opening.has('sh') || startsReport;
    let closed = false;

    return {
      read(row) {
        const record = text(row, RECORD).toUpperCase();
        closed = record === 'FF';
        switch (record) {
          case 'SB': {
            const line = transaction(row);
            count(section, line);
            count(whole, line);
            return line;
          }
          case 'SH':
            section = new Map();
            startsSection = true;
            break;
          case 'CH':
            transaction = transactionReader(row, file);
            break;
          case 'SF':
            if (startsSection) checkTotals(row, section, file.findings);
            break;
          case 'SC':
            if (startsSection) checkCount(row, section, file.findings);
            break;
          case 'RF':
            if (startsReport) checkTotals(row, whole, file.findings);
            break;
          case 'RC':
            if (startsReport) checkCount(row, whole, file.findings);
            break;
          case 'FF':
            checkCount(row, whole, file.findings);
            break;
          default:
            throw refusal(row, RECORD, `is not a record that can follow an STL's column names. ${NO_TRANSACTION}`);
        }
        return undefined;
      },
      end() {
        if (closed || !(opening.has('rh') || opening.has('fh'))) return;
        file.findings.addForFile('The file looks truncated: it has its header, but does not end with its footer (FF)');
      },
    };
  },
};

function transactionReader(header: Row, { time, ids, findings }: FileContext): (row: Row) => Line {
  const at = {
    id: required(header, 'Transaction ID'),
    original: required(header, 'PayPal Reference ID'),
    code: required(header, 'Transaction Event Code'),
    started: required(header, 'Transaction Initiation Date'),
    completed: required(header, 'Transaction Completion Date'),
    side: required(header, 'Transaction Debit or Credit'),
    gross: required(header, 'Gross Transaction Amount'),
    currency: required(header, 'Gross Transaction Currency'),
    feeSide: required(header, 'Fee Debit or Credit'),
    fee: required(header, 'Fee Amount'),
    feeCurrency: required(header, 'Fee Currency'),
  };

  function feeOf(row: Row, currency: string): number {
    if (/^0*$/.test(text(row, at.fee))) return 0;
    const feeIn = text(row, at.feeCurrency) === '' ? currency : currencyCode(row, at.feeCurrency);
    const fee = -sign(row, at.feeSide) * hundredths(row, at.fee, feeIn);
    if (feeIn === currency) return fee;
    findings.add(
      row,
      `a fee of ${formatMoney({ minorUnits: fee, currency: feeIn })} is left out of a ${currency} line`,
    );
    return 0;
  }

  return (row) => {
    checkWidth(row, header);
    const movement = identifier(row, at.id) || filled(row, at.id);
    const type = filled(row, at.code).toUpperCase();
    const direction = sign(row, at.side);
    const kind = kindOf(type, direction > 0);
    const currency = currencyCode(row, at.currency);
    const gross = direction * hundredths(row, at.gross, currency) || 0;
    const fee = feeOf(row, currency);
    return {
      id: ids.derived(movement, type),
      kind,
      type,
      // A capture is itself the original that its refunds and disputes point to.
      reference: kind === 'capture' ? movement : identifier(row, at.original),
      movement,
      currency,
      gross,
      fee,
      net: gross - fee,
      paid: { minorUnits: gross, currency },
      bookedAt: time(row, text(row, at.completed) === '' ? at.started : at.completed).epochMs,
      payout: '',
    };
  };
}

function kindOf(code: string, credit: boolean): LineKind {
  if (code === 'T1107') return credit ? 'refund_reversal' : 'refund';
  if (code === 'T1106') return credit ? 'other' : 'capture_reversal';
  if (code === 'T1201' || code === 'T1202') return credit ? 'dispute_reversal' : 'dispute';
  // A debit among the payments is something that the merchant bought.
  if (code.startsWith('T00')) return credit ? 'capture' : 'other';
  if (code.startsWith('T01')) return 'fee';
  if (code.startsWith('T02')) return 'adjustment';
  return code.startsWith('T04') ? 'payout' : 'other';
}

function sign(row: Row, column: Column): number {
  const side = text(row, column).toUpperCase();
  if (side !== 'CR' && side !== 'DR') throw refusal(row, column, 'is neither CR nor DR');
  return side === 'CR' ? 1 : -1;
}

function digits(row: Row, column: Column, what = 'a count'): number {
  const cell = text(row, column);
  if (!/^\d{1,15}$/.test(cell)) throw refusal(row, column, `is not ${what} in plain digits, as PayPal writes it`);
  return Number(cell);
}

/** Every currency is written in hundredths, also the yen. */
function hundredths(row: Row, column: Column, currency: string): number {
  const units = rescale(digits(row, column, 'an amount in hundredths'), 2, exponentOf(currency));
  if (units === undefined || units > MAX_LINE_UNITS) {
    throw refusal(row, column, `is not an amount of ${currency} in hundredths`);
  }
  return units;
}

const NOTHING = { credits: 0, debits: 0, feesCharged: 0, feesReturned: 0, rows: 0 };
type Tally = Map<string, typeof NOTHING>;

function count(tally: Tally, { currency, gross, fee }: Line): void {
  const totals = tally.get(currency) ?? { ...NOTHING };
  totals[gross < 0 ? 'debits' : 'credits'] += Math.abs(gross);
  totals[fee < 0 ? 'feesReturned' : 'feesCharged'] += Math.abs(fee);
  totals.rows++;
  tally.set(currency, totals);
}

function checkTotals(row: Row, tally: Tally, findings: Findings): void {
  const currency = currencyCode(row, { name: 'currency', index: 1 });
  const totals = tally.get(currency) ?? NOTHING;
  const stated = (name: string, index: number): number => hundredths(row, { name, index }, currency);
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  // The two fee totals are accepted in either order.
  const pair = (...fees: number[]): string =>
    fees
      .toSorted((a, b) => b - a)
      .map(money)
      .join(' and ');
  const last = row.cells.findLastIndex((cell) => /^[\s"]*\d+[\s"]*$/.test(cell));
  for (const [what, footer, rows] of [
    ['credits', money(stated('credits', 2)), money(totals.credits)],
    ['debits', money(stated('debits', 3)), money(totals.debits)],
    ['fee totals', pair(stated('fees', 4), stated('fees', 5)), pair(totals.feesCharged, totals.feesReturned)],
    [`a ${currency} row count`, digits(row, { name: 'row count', index: last }), totals.rows],
  ]) {
    if (footer !== rows) findings.add(row, `the footer has ${what} of ${footer}, but the rows give ${rows}`);
  }
}

function checkCount(row: Row, tally: Tally, findings: Findings): void {
  const stated = digits(row, { name: 'row count', index: 1 });
  const rows = [...tally.values()].reduce((total, each) => total + each.rows, 0);
  if (stated !== rows) findings.add(row, `the footer has a row count of ${stated}, but the rows give ${rows}`);
}
