/** A choice between two spellings that a file makes once, such as its decimal mark. */
import { type Column, refusal } from './columns.ts';
import type { Row } from './rows.ts';

/** What a file's cells have shown so far. It outlives one reading of the file. */
export interface Evidence<Choice> {
  readonly seen: Set<Choice>;
  /** Every cell has been heard. */
  complete: boolean;
}

/** A cell can be read both ways, and only later ones can tell which is meant. */
export class NeedsWholeFile extends Error {}

export interface Convention<Choice> {
  /** Notes a cell that can be read in one way only. Refuses it if an earlier cell was taken the other way. */
  shown(choice: Choice, row: Row, column: Column): void;
  /** For a cell that can be read both ways: what the file's other cells show, or `usual` if they show nothing. */
  assume(row: Row, usual?: Choice): Choice | undefined;
}

export function convention<Choice>(evidence: Evidence<Choice>, conflict: (line: number) => string): Convention<Choice> {
  const { seen } = evidence;
  let assumed: { choice: Choice; line: number } | undefined;
  return {
    shown(choice, row, column) {
      seen.add(choice);
      if (assumed && assumed.choice !== choice) throw refusal(row, column, conflict(assumed.line));
    },
    assume(row, usual) {
      if (seen.size === 0 && !evidence.complete) throw new NeedsWholeFile();
      const [choice = usual] = seen;
      if (choice === undefined || seen.size > 1) return undefined;
      if (assumed && assumed.choice !== choice) return undefined;
      assumed ??= { choice, line: row.line };
      return choice;
    },
  };
}
