/** A spreadsheet keeps 15 digits of a number and zeroes the rest. That shows only in all long identifiers together. */
import type { Findings } from './findings.ts';
import { type Line, type ReadSummary, SettlementError } from './line.ts';

/** So many end in 0 by chance in one file of a hundred, and in one of a million. */
const SUSPICIOUS = 2;
const CERTAIN = 6;

export interface RoundingWatch {
  see(line: Line): void;
  end(format: ReadSummary['format'], findings: Findings): void;
}

export function watchRounding(): RoundingWatch {
  const rounded = new Set<string>();
  let sawWhole = false;
  return {
    see({ id, reference, movement }) {
      for (const each of [id, reference, movement]) {
        if (sawWhole || !/^[1-9]\d{15,}$/.test(each)) continue;
        if (!/^\d{15}0+$/.test(each)) sawWhole = true;
        else if (rounded.size < CERTAIN) rounded.add(each);
      }
    },
    end(format, findings) {
      if (sawWhole || rounded.size < SUSPICIOUS) return;
      const [example] = rounded;
      const problem = `Every long identifier, such as ${example}, ends in 0, as when a spreadsheet keeps only 15 digits`;
      // An issuer's own numbers may all end in 0, and its files must stay importable.
      if (format.startsWith('adyen') && rounded.size === CERTAIN)
        throw new SettlementError(`${problem}. Import the original file`);
      findings.addForFile(`${problem}. Compare with the original file`);
    },
  };
}
