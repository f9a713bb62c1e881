/** Reads a settlement file of any known layout. */
import { formatMoney } from '@legato/money';
import { adyen } from './adyen.ts';
import { amountReader } from './amounts.ts';
import { keyOf } from './columns.ts';
import { collectFindings } from './findings.ts';
import { generic } from './generic.ts';
import { trackIds } from './ids.ts';
import type { Layout, RowReader } from './layout.ts';
import { type Line, type ReadSettlement, SettlementError } from './line.ts';
import { paypal } from './paypal.ts';
import { MAX_ROWS_TO_HEADER, noHeader, readRows, type Row } from './rows.ts';
import { stripe } from './stripe.ts';
import { timeReader } from './times.ts';

/** Bounds the memory that telling ids apart takes. */
export const MAX_LINES = 5_000_000;

export const readSettlement: ReadSettlement = async (bytes, { timeZone }, take) => {
  const findings = collectFindings();
  const time = timeReader(timeZone, findings);
  const above: Row[] = [];
  let layout: Layout | undefined;
  let reader: RowReader | undefined;
  let total = 0;

  for await (const { delimiter, rows } of readRows(bytes, (cells) => layoutOf(cells) !== undefined)) {
    const lines: Line[] = [];
    for (const row of rows) {
      if (!reader) {
        layout = layoutOf(row.cells);
        reader = layout?.open(row, { amount: amountReader(delimiter), time, ids: trackIds(), findings }, above);
        if (!reader) above.push(row);
        continue;
      }
      const line = reader.read(row);
      if (!line) continue;
      if (++total > MAX_LINES) throw new SettlementError(`The file has more than ${MAX_LINES} lines. Split it`);
      if (line.gross - line.fee !== line.net) findings.add(row, imbalance(line));
      lines.push(line);
    }
    if (!reader && above.length > MAX_ROWS_TO_HEADER) throw noHeader();
    if (lines.length > 0) await take(lines);
  }

  if (!layout) throw noHeader();
  reader?.end?.();
  return { format: layout.format, findings: findings.list() };
};

function layoutOf(cells: readonly string[]): Layout | undefined {
  const keys = cells.map(keyOf);
  // Fewer names are a title, or a note such as "Booked at: January".
  if (keys.filter(Boolean).length < 3) return undefined;
  return [paypal, stripe, adyen, generic].find((layout) => layout.recognises(keys));
}

function imbalance({ gross, fee, net, currency }: Line): string {
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  return `gross ${money(gross)} less fee ${money(fee)} is not net ${money(net)}`;
}
