import type { ReadAmount } from './amounts.ts';
import type { Findings } from './findings.ts';
import type { Ids } from './ids.ts';
import type { Line, ReadSummary } from './line.ts';
import type { Row } from './rows.ts';
import type { ReadTime } from './times.ts';

/** What is shared by the rows of one file. */
export interface FileContext {
  readonly amount: ReadAmount;
  readonly time: ReadTime;
  readonly ids: Ids;
  readonly findings: Findings;
}

export interface RowReader {
  /** Undefined for a row that is no transaction. */
  read(row: Row): Line | undefined;
  end?(): void;
}

export interface Layout {
  readonly format: ReadSummary['format'];
  /** Asks for few columns, so that a header which lacks others is refused by their names. */
  recognises(keys: readonly string[]): boolean;
  open(header: Row, file: FileContext, above: readonly Row[]): RowReader;
}
