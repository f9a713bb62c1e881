/** A CSV file of existing gift cards. It is read as leniently as a settlement file is. */
import type { ImportedCard } from '@legato/contracts/cards';
import { wireMoney } from '@legato/contracts/money';
import { fromMs } from '@legato/contracts/time';
import { amountReader } from '@legato/reconciliation/settlement/amounts';
import {
  checkWidth,
  currencyCode,
  keyOf,
  optional,
  refusal,
  required,
  text,
} from '@legato/reconciliation/settlement/columns';
import { collectFindings } from '@legato/reconciliation/settlement/findings';
import type { ReadOptions } from '@legato/reconciliation/settlement/line';
import { MAX_ROWS_TO_HEADER, noHeader, readRows, type Row } from '@legato/reconciliation/settlement/rows';
import { timeReader } from '@legato/reconciliation/settlement/times';
import { DateTime } from 'luxon';

export interface CardFileOptions extends ReadOptions {
  /** For a file with no such column. */
  readonly currency?: string | undefined;
}

const NAMES = {
  number: ['number', 'card number', 'gift card number', 'code'],
  pin: ['pin', 'card pin', 'pin code'],
  balance: ['balance', 'current balance', 'remaining balance'],
  currency: ['currency', 'currency code'],
  expires: ['expires', 'expires at', 'expires on', 'expiry', 'expiry date', 'expiration date', 'valid until'],
  status: ['status', 'state'],
};
const KNOWN = new Set(Object.values(NAMES).flat().map(keyOf));
const IS_BLOCKED = new Map([
  ...['', 'active', 'enabled'].map((word) => [word, false] as const),
  ...['blocked', 'disabled', 'inactive'].map((word) => [word, true] as const),
]);
/** A spreadsheet keeps this many digits of a number, and writes zeros for the rest. */
const SPREADSHEET_DIGITS = 15;
const ROUNDED_AT_LEAST = 5;

const has = (cells: readonly string[], names: readonly string[]): boolean =>
  names.some((name) => cells.map(keyOf).includes(keyOf(name)));
const isHeader = (cells: readonly string[]): boolean => has(cells, NAMES.number) && has(cells, NAMES.balance);

/** Throws at the first bad line. No error quotes the number or the PIN column. */
export async function* readCardFile(
  bytes: AsyncIterable<Uint8Array>,
  options: CardFileOptions,
): AsyncIterable<ImportedCard> {
  let read: ((row: Row) => ImportedCard) | undefined;
  const long = { all: 0, rounded: 0 };
  try {
    for await (const { delimiter, rows } of readRows(bytes, isHeader)) {
      for (const row of rows) {
        if (!read) {
          if (isHeader(row.cells)) read = rowReader(row, delimiter, options);
          else if (row.cells.some((cell) => /\d(?:[ -]?\d){11}/.test(cell))) {
            throw new Error(`Line ${row.line} is a card above the header. Move the header to the top`);
          }
          continue;
        }
        const card = read(row);
        if (card.number.length > SPREADSHEET_DIGITS && /^\d+$/.test(card.number)) {
          long.all++;
          if (/^0+$/.test(card.number.slice(SPREADSHEET_DIGITS))) long.rounded++;
        }
        yield card;
      }
    }
  } catch (error) {
    if (!(error instanceof Error) || error.message !== noHeader().message) throw error;
    throw new Error(`None of the first ${MAX_ROWS_TO_HEADER} rows is a CSV header with the columns number and balance`);
  }
  if (long.all >= ROUNDED_AT_LEAST && long.rounded === long.all) {
    throw new Error('Every number ends in 0, so a spreadsheet has rounded them. Import the original file');
  }
}

function rowReader(header: Row, delimiter: string, options: CardFileOptions): (row: Row) => ImportedCard {
  // A column that is passed over might hold the PINs, or say which cards are blocked.
  const unknown = header.cells.find((name) => keyOf(name) !== '' && !KNOWN.has(keyOf(name)));
  if (unknown !== undefined) {
    throw new Error(
      `Line ${header.line}: the column "${unknown}" is none of ${Object.keys(NAMES).join(', ')}. Rename or delete it`,
    );
  }
  const column = (name: keyof typeof NAMES): ReturnType<typeof optional> => optional(header, ...NAMES[name]);
  const [number, pin, balance, expires, status] = [
    column('number'),
    column('pin'),
    column('balance'),
    column('expires'),
    column('status'),
  ];
  const currency = options.currency ? column('currency') : required(header, 'currency', ...NAMES.currency.slice(1));
  // The file is read once, so a cell that reads both ways goes by the cells above it.
  const readAmount = amountReader(delimiter, { seen: new Set(), complete: true });
  const readTime = timeReader(options, { seen: new Set(), complete: true }, collectFindings());

  function expiryOf(row: Row): ImportedCard['expiresAt'] {
    const cell = text(row, expires);
    if (cell === '' || /^(never|9999\b.*)$/i.test(cell)) return undefined;
    const at = DateTime.fromMillis(readTime(row, expires).epochMs, { zone: options.timeZone });
    // A card still pays on the day that is printed on it.
    return fromMs(at.plus({ days: cell.includes(':') ? 0 : 1 }).toMillis());
  }

  function secret(row: Row, of: typeof number): string {
    try {
      return text(row, of);
    } catch {
      throw new Error(`Line ${row.line}, column ${of.name}: it is too long, or is not valid text`);
    }
  }

  return (row) => {
    checkWidth(row, header);
    const typed = secret(row, number);
    if (/^\d[.,]\d+E\+?\d+$|^\dE\+\d+$/i.test(typed)) {
      throw new Error(`Line ${row.line}: a spreadsheet has rounded the number. Import the original file`);
    }
    const code = currency.index < 0 ? (options.currency ?? '') : currencyCode(row, currency);
    const blocked = IS_BLOCKED.get(text(row, status).toLowerCase());
    if (blocked === undefined) throw refusal(row, status, 'is neither active nor blocked');
    return {
      line: row.line,
      number: typed.replace(/[\s\p{Pd}]/gu, ''),
      pin: secret(row, pin),
      balance: wireMoney(readAmount(row, balance, code), code),
      expiresAt: expiryOf(row),
      blocked,
    };
  };
}
