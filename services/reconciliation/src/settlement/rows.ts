/** Bytes to numbered rows of cells, a slice at a time. */
import { TextDecoder } from 'node:util';
import Papa from 'papaparse';
import { SettlementError } from './line.ts';

const MAX_ROW_CHARS = 65_536;
export const MAX_COLUMNS = 500;
export const MAX_ROWS_TO_HEADER = 50;
const SLICE_BYTES = 32_768;
const DELIMITERS = [',', ';', '\t', '|'];

export interface Row {
  /** Where the row starts in the file, from 1. */
  readonly line: number;
  readonly cells: readonly string[];
  /** The file ends in this row, with no line end. */
  readonly open: boolean;
}

export interface Rows {
  readonly delimiter: string;
  readonly rows: readonly Row[];
}

/** The delimiter is the one under which a row near the top passes `isHeader`. Empty rows are left out. */
export async function* readRows(
  bytes: AsyncIterable<Uint8Array>,
  isHeader: (cells: readonly string[]) => boolean,
): AsyncGenerator<Rows> {
  let delimiter: string | undefined;
  let pending = '';
  let line = 1;

  function split(more: boolean): Rows {
    delimiter ??= findDelimiter(pending, isHeader);
    const rows: Row[] = [];
    let start = 0;
    const step = ({ data, errors, meta }: Papa.ParseStepResult<string[][]>): void => {
      const cells = data[0] ?? [];
      if (errors[0]) throw badQuote(line, errors[0]);
      if (meta.cursor - start > MAX_ROW_CHARS) throw tooLong(line);
      if (cells.length > MAX_COLUMNS) throw new SettlementError(`Line ${line} has more than ${MAX_COLUMNS} columns`);
      if (cells.some((cell) => cell.trim() !== '')) rows.push({ line, cells, open: !more });
      for (let at = pending.indexOf('\n', start); at >= 0 && at < meta.cursor; at = pending.indexOf('\n', at + 1))
        line++;
      start = meta.cursor;
    };
    // Papa's own streams hide the unfinished row, which must be bounded. Its fast mode miscounts the cursor.
    new Papa.Parser({ delimiter, newline: '\n', fastMode: false, step }).parse(pending, 0, more);
    pending = pending.slice(start);
    if (pending.length > MAX_ROW_CHARS) throw tooLong(line);
    return { delimiter, rows };
  }

  let afterReturn = false;
  for await (const text of decode(bytes)) {
    if (text === '') continue;
    pending += (afterReturn && text.startsWith('\n') ? text.slice(1) : text).replace(/\r\n?/g, '\n');
    afterReturn = text.endsWith('\r');
    if (pending.length > MAX_ROW_CHARS) yield split(true);
  }
  yield split(true);
  yield split(false);
}

async function* decode(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let unread: Uint8Array = new Uint8Array();
  for await (const chunk of bytes) {
    unread = decoder ? chunk : Buffer.concat([unread, chunk]);
    if (!decoder && unread.length < 2) continue;
    decoder ??= new TextDecoder(encodingOf(unread));
    for (let at = 0; at < unread.length; at += SLICE_BYTES) {
      yield decoder.decode(unread.subarray(at, at + SLICE_BYTES), { stream: true });
    }
  }
  if (decoder) yield decoder.decode();
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

function findDelimiter(head: string, isHeader: (cells: readonly string[]) => boolean): string {
  if (head.trim() === '') throw new SettlementError('The file is empty');
  const found = DELIMITERS.find((delimiter) =>
    Papa.parse<string[]>(head, { delimiter, newline: '\n', preview: MAX_ROWS_TO_HEADER }).data.some(
      (cells) => cells.length > 1 && isHeader(cells),
    ),
  );
  if (found === undefined) throw noHeader();
  return found;
}

export function noHeader(): SettlementError {
  return new SettlementError(
    `None of the first ${MAX_ROWS_TO_HEADER} rows is the header of a Stripe, Adyen, PayPal or generic settlement ` +
      'file. It must be .xlsx, or uncompressed CSV in UTF-8 or in UTF-16 with a byte-order mark',
  );
}

function badQuote(line: number, { code }: Papa.ParseError): SettlementError {
  return new SettlementError(
    code === 'MissingQuotes'
      ? `Line ${line}: the file is truncated, as it ends inside a quoted cell`
      : `Line ${line}: text follows a closing quote. A quote inside a quoted cell must be doubled`,
  );
}

function tooLong(line: number): SettlementError {
  return new SettlementError(`Line ${line} is longer than ${MAX_ROW_CHARS} characters, or a quote is never closed`);
}
