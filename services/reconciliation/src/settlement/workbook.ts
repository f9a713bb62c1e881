/** An .xlsx workbook to rows of cells, spelled so that none is ambiguous. */
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { unzipSync } from 'fflate';
import { SettlementError } from './line.ts';
import { MAX_COLUMNS, MAX_ROWS_TO_HEADER, noHeader, type Rows } from './rows.ts';

const MAX_UNPACKED_BYTES = 64 * 2 ** 20;
const MAX_HEAP_MB = 512;
const ERROR_CELL = /<(?:\w+:)?c r="(\w+)"[^<>]{0,80} t="e"/;
const BATCH_ROWS = 500;
const TOO_LARGE =
  'The workbook is larger than 64 MiB when unpacked, or has cells far outside its table. Save it as CSV';

type Cell = string | number | boolean | Date | null;
type Sheets = readonly { readonly sheet: string; readonly data: readonly (readonly Cell[])[] }[];

/** The library holds a whole workbook in memory, so it gets a thread and a heap of its own. */
const WORKER = `
  const { parentPort, workerData } = require('node:worker_threads');
  require(workerData.library)(workerData.bytes).then((sheets) => parentPort.postMessage(sheets));`;

export async function isWorkbook(bytes: AsyncIterable<Uint8Array>): Promise<boolean> {
  for await (const chunk of bytes) return Buffer.from(chunk.subarray(0, 4)).toString('latin1') === 'PK\x03\x04';
  return false;
}

export async function readWorkbook(
  bytes: AsyncIterable<Uint8Array>,
  isHeader: (cells: readonly string[]) => boolean,
): Promise<Rows[]> {
  const [table, other] = (await sheetsOf(await whole(bytes))).filter(({ data }) =>
    data.slice(0, MAX_ROWS_TO_HEADER).some((cells) => isHeader(cells.map(spell))),
  );
  if (!table) throw noHeader();
  if (other) throw new SettlementError(`The sheets ${table.sheet} and ${other.sheet} both hold a report. Keep one`);
  if ((table.data[0]?.length ?? 0) > MAX_COLUMNS) throw new SettlementError(`It has more than ${MAX_COLUMNS} columns`);

  const rows = table.data
    .map((cells, index) => ({ line: index + 1, cells: cells.map(spell), open: false }))
    .filter(({ cells }) => cells.some((cell) => cell !== ''));
  return Array.from({ length: Math.ceil(rows.length / BATCH_ROWS) }, (_, n) => ({
    delimiter: ',',
    rows: rows.slice(n * BATCH_ROWS, (n + 1) * BATCH_ROWS),
  }));
}

async function whole(bytes: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > MAX_UNPACKED_BYTES) throw new SettlementError(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function sheetsOf(bytes: Buffer): Promise<Sheets> {
  const library = createRequire(import.meta.url).resolve('read-excel-file/universal');
  try {
    let unpacked = 0;
    unzipSync(bytes, { filter: ({ originalSize }) => ((unpacked += originalSize), false) });
    if (unpacked > MAX_UNPACKED_BYTES) throw new SettlementError(TOO_LARGE);
    // The library would give an empty cell in place of an error.
    for (const part of Object.values(unzipSync(bytes, { filter: ({ name }) => name.endsWith('.xml') }))) {
      const [, at] = ERROR_CELL.exec(Buffer.from(part).toString()) ?? [];
      if (at) throw new SettlementError(`The cell ${at} is a spreadsheet's error. Import the original file`);
    }
    const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
    const worker = new Worker(WORKER, { eval: true, execArgv: [], workerData: { library, bytes }, resourceLimits });
    const [sheets] = (await once(worker, 'message')) as [Sheets];
    await worker.terminate();
    return sheets;
  } catch (error) {
    if (error instanceof SettlementError) throw error;
    if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') throw new SettlementError(TOO_LARGE);
    throw new SettlementError('It is a ZIP archive or a damaged workbook. Import the CSV or .xlsx file itself', {
      cause: error,
    });
  }
}

function spell(cell: Cell): string {
  if (cell instanceof Date) {
    if (Number.isNaN(cell.getTime())) return '#VALUE!';
    const [day = '', time = ''] = new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString().split(/[T.]/);
    // A time alone falls on the spreadsheet's first day.
    if (day < '1905') return time;
    return time === '00:00:00' ? day : `${day} ${time}`;
  }
  if (typeof cell !== 'number') return String(cell ?? '');
  // A spreadsheet keeps 15 digits. With an exponent, a longer identifier is refused as one that lost some.
  if (Math.abs(cell) >= 1e15) return cell.toExponential(14);
  // A fourth decimal, so that 1.234 cannot pass for thousands.
  return String(Number(cell.toPrecision(15))).replace(/\.\d{3}$/, '$&0');
}
