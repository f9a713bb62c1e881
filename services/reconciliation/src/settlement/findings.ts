import type { Row } from './rows.ts';

const MAX_FINDINGS = 100;

export interface Findings {
  add(row: Row, finding: string): void;
  /** For what is wrong with the whole file. These come first, and are never left out. */
  addForFile(finding: string): void;
  list(): string[];
  /** For what is worth knowing, but is no difference. Each is said once. */
  note(note: string): void;
  notes(): string[];
}

export function collectFindings(): Findings {
  const ofFile: string[] = [];
  const ofRows: string[] = [];
  const notes = new Set<string>();
  let leftOut = 0;
  return {
    add(row, finding) {
      if (ofRows.length < MAX_FINDINGS) ofRows.push(`Line ${row.line}: ${finding}`);
      else leftOut++;
    },
    note(note) {
      if (notes.size < MAX_FINDINGS) notes.add(note);
    },
    notes: () => [...notes],
    addForFile: (finding) => void ofFile.push(finding),
    list: () => [...ofFile, ...ofRows, ...(leftOut > 0 ? [`${leftOut} more findings are not listed`] : [])],
  };
}
