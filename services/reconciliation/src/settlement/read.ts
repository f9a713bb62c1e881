/** Reads a settlement file of any known layout. */
import { formatMoney } from '@legato/money';
import { amountReader, type DecimalMark } from './amounts.ts';
import { type Evidence, NeedsWholeFile } from './convention.ts';
import { collectFindings } from './findings.ts';
import { trackIds } from './ids.ts';
import type { FileContext, Layout, RowReader } from './layout.ts';
import { layoutOf } from './layouts.ts';
import { type DateOrder, type Line, type ReadSettlement, type ReadSummary, SettlementError } from './line.ts';
import { watchRounding } from './rounding.ts';
import { MAX_ROWS_TO_HEADER, noHeader, readRows, type Row, type Rows } from './rows.ts';
import { timeReader } from './times.ts';
import { isWorkbook, readWorkbook } from './workbook.ts';

/** Bounds the memory that telling ids apart takes. */
export const MAX_LINES = 5_000_000;

type Table = () => AsyncIterable<Rows> | Iterable<Rows>;
type NewContext = (delimiter: string) => FileContext;

export const readSettlement: ReadSettlement = async (open, options, take) => {
  const isHeader = (cells: readonly string[]): boolean => layoutOf(cells) !== undefined;
  const sheet = (await isWorkbook(open())) ? await readWorkbook(open(), isHeader) : undefined;
  const table: Table = () => sheet ?? readRows(open(), isHeader);
  const marks: Evidence<DecimalMark> = { seen: new Set(), complete: false };
  const orders: Evidence<DateOrder> = { seen: new Set(), complete: false };
  const context: NewContext = (delimiter) => {
    const findings = collectFindings();
    const time = timeReader(options, orders, findings);
    return { amount: amountReader(delimiter, marks), time, ids: trackIds(), findings };
  };

  let taken = 0;
  try {
    return await readLines(table, context, (lines) => ((taken += lines.length), take(lines)));
  } catch (error) {
    if (!(error instanceof NeedsWholeFile)) throw error;
  }
  marks.complete = orders.complete = true;
  await survey(table, context);
  return readLines(table, context, async (lines) => {
    const fresh = lines.slice(taken);
    taken -= lines.length - fresh.length;
    if (fresh.length > 0) await take(fresh);
  });
};

async function readLines(table: Table, context: NewContext, take: Parameters<ReadSettlement>[2]): Promise<ReadSummary> {
  const rounding = watchRounding();
  const above: Row[] = [];
  let found: { layout: Layout; header: Row; file: FileContext; reader: RowReader } | undefined;
  let total = 0;

  for await (const { delimiter, rows } of table()) {
    const lines: Line[] = [];
    for (const row of rows) {
      if (!found) {
        const layout = layoutOf(row.cells);
        if (!layout) {
          above.push(row);
          continue;
        }
        checkTitles(above, row, layout.open(row, context(delimiter), above));
        const file = context(delimiter);
        found = { layout, header: row, file, reader: layout.open(row, file, above) };
        continue;
      }
      // Each section of an STL has its own column names.
      if (found.layout.format !== 'paypal') checkNotHeader(row, found.header);
      const line = found.reader.read(row);
      if (!line) continue;
      if (++total > MAX_LINES) throw new SettlementError(`The file has more than ${MAX_LINES} lines. Split it`);
      if (line.gross - line.fee !== line.net) found.file.findings.add(row, imbalance(line));
      if (line.kind === 'other')
        found.file.findings.note(`Lines of the type "${line.type}" are kept, but match no payment.`);
      rounding.see(line);
      lines.push(line);
    }
    if (!found && above.length > MAX_ROWS_TO_HEADER) throw noHeader();
    if (lines.length > 0) await take(lines);
  }

  if (!found) throw noHeader();
  const { layout, reader, file } = found;
  reader.end?.();
  rounding.end(layout.format, file.findings);
  return { format: layout.format, findings: file.findings.list(), notes: file.findings.notes() };
}

/** Lets every amount and date show how it is spelled. What is wrong with a cell is left to the reading that follows. */
async function survey(table: Table, context: NewContext): Promise<void> {
  let reader: RowReader | undefined;
  for await (const { delimiter, rows } of table()) {
    for (const row of rows) {
      if (reader) {
        unlessRefused(() => reader?.read(row));
        continue;
      }
      const { amount, time, findings } = context(delimiter);
      const lenient: FileContext = {
        amount: (...cell) => unlessRefused(() => amount(...cell)) ?? 0,
        time: (...cell) => unlessRefused(() => time(...cell)) ?? { epochMs: 0, wallMs: 0 },
        ids: { given: () => '', derived: () => '' },
        findings,
      };
      reader = layoutOf(row.cells)?.open(row, lenient, []);
    }
  }
}

function unlessRefused<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof SettlementError) return undefined;
    throw error;
  }
}

/** Sorting a sheet can move transactions above the header, where they would pass for titles and be lost. */
function checkTitles(above: readonly Row[], header: Row, trial: RowReader): void {
  const stray = above.find((row) => unlessRefused(() => trial.read(row)));
  if (!stray) return;
  throw new SettlementError(
    `Line ${stray.line} is a transaction above the header in line ${header.line}. Move the header to the top`,
  );
}

/** Joined exports may overlap, and rows without an id of their own would then count twice. */
function checkNotHeader(row: Row, header: Row): void {
  if (!row.cells.every((cell, index) => cell.replace('\uFEFF', '') === header.cells[index])) return;
  throw new SettlementError(`Line ${row.line} repeats the header. If files were joined, import them one by one`);
}

function imbalance({ gross, fee, net, currency }: Line): string {
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  return `gross ${money(gross)} less fee ${money(fee)} is not net ${money(net)}`;
}
