/** Amounts in major units, as providers and spreadsheets spell them. */
import { exponentOf, fromDecimal } from '@legato/money';
import { type Column, refusal, text } from './columns.ts';
import { convention, type Evidence } from './convention.ts';
import { MAX_LINE_UNITS } from './line.ts';
import type { Row } from './rows.ts';

/** Signed minor units. An empty cell is `whenEmpty`, and refused without that. */
export type ReadAmount = (row: Row, column: Column, currency: string, whenEmpty?: number) => number;

export type DecimalMark = '.' | ',';

const WITH_POINT = /^(?=.)(?:\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.\d+)?$/;
const WITH_COMMA = /^(?=.)(?:\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,\d+)?$/;
const NEGATIVE = /^[-−–] ?(.*)$|^\((.*)\)$|^(.*)-$/;

/** One for each file: 1,234 is read by the decimal mark of the file's other amounts. */
export function amountReader(delimiter: string, marks: Evidence<DecimalMark>): ReadAmount {
  const mark = convention(marks, (line) => `has the other decimal mark than line ${line} was read with. Use one mark`);

  function plain(size: string, currency: string, row: Row, column: Column): string {
    let point = WITH_POINT.test(size);
    const comma = WITH_COMMA.test(size);
    if (!point && !comma) throw refusal(row, column, whyNoAmount(size));
    if (point !== comma) {
      const own = point ? '.' : ',';
      if (size.includes(own)) mark.shown(own, row, column);
    } else if (/[.,]/.test(size)) {
      const asProvidersWrite = delimiter !== ';' && size.includes('.') && exponentOf(currency) === 3;
      const assumed = mark.assume(row, asProvidersWrite ? '.' : undefined);
      if (!assumed) {
        throw refusal(row, column, 'is ambiguous: its mark may be for decimals or thousands. Write 1234 or 1.2340');
      }
      point = assumed === '.';
    }
    const decimal = point ? size.replace(/[^\d.]/g, '') : size.replace(/[^\d,]/g, '').replace(',', '.');
    return decimal.startsWith('.') ? `0${decimal}` : decimal;
  }

  return (row, column, currency, whenEmpty) => {
    const cell = text(row, column);
    if (cell === '' && whenEmpty !== undefined) return whenEmpty;
    const negative = NEGATIVE.exec(cell);
    const size = negative ? (negative[1] ?? negative[2] ?? negative[3] ?? '') : cell.replace(/^\+/, '');
    const units = fromDecimal(plain(size, currency, row, column), currency)?.minorUnits;
    if (units === undefined || units > MAX_LINE_UNITS) {
      throw refusal(row, column, `is too large, or has more than the ${exponentOf(currency)} decimals of ${currency}`);
    }
    return negative ? 0 - units : units;
  };
}

function whyNoAmount(size: string): string {
  if (/^[\d.,]+E[+-]?\d+$/i.test(size)) return 'has an exponent, and may have lost digits. Write it as -1234.50';
  if (/\p{Sc}/u.test(size)) return 'has a currency sign. Write the number alone, as -1234.50';
  return 'is not an amount such as -1234.50';
}

/** The size of `amount` with the sign of `direction`. Never -0. */
export function signedAs(direction: number, amount: number): number {
  return direction < 0 ? 0 - Math.abs(amount) : Math.abs(amount);
}
