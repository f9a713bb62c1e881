/** The ways to write a journal. */
import { textCell } from '@legato/client/csv';
import { toDecimal } from '@legato/money';
import type { Namer } from './chart.ts';
import type { Entry } from './rules/entry.ts';

export interface Booked extends Omit<Entry, 'figures'> {
  readonly day: string;
}

export interface Format {
  readonly head: string;
  readonly write: (entry: Booked, name: Namer) => string;
  readonly between: string;
  readonly foot: string;
}

const idOf = ({ source, number }: Booked): string => `${source}/${number}`;

const json: Format = {
  head: '{"entries":[',
  write: (entry, name) =>
    JSON.stringify({
      id: idOf(entry),
      date: entry.day,
      postings: entry.postings.map(([role, currency, amount]) => ({
        account: name(role, currency, entry),
        currency,
        amount: String(amount),
      })),
    }),
  between: ',',
  foot: ']}\n',
};

const COLUMNS = 'date entry kind account debit credit currency merchant provider order reference'.split(' ');

function csv(separator: string, decimalMark: string): Format {
  return {
    // Without the byte-order mark, Excel does not take the file for UTF-8.
    head: `\uFEFF${COLUMNS.join(separator)}\r\n`,
    write(entry, name) {
      const { day, kind, merchant, account, orderReference, reference } = entry;
      const before = [day, textCell(idOf(entry)), kind].join(separator);
      const after = [merchant, account, orderReference, reference].map(textCell).join(separator);
      const rows = entry.postings.map(([role, currency, amount]) => {
        const size = toDecimal({ minorUnits: Math.abs(amount), currency }).replace('.', decimalMark);
        const sides = amount > 0 ? size + separator : separator + size;
        return [before, textCell(name(role, currency, entry)), sides, currency, `${after}\r\n`].join(separator);
      });
      return rows.join('');
    },
    between: '',
    foot: '',
  };
}

/** These would end a description, a code or a tag's value. */
const plain = (text: string): string => text.replace(/[;,|()[\]\p{Cc}\p{Zl}\p{Zp}]/gu, '_');

const hledger: Format = {
  // Or 1.000 KWD could be read as a thousand.
  head: 'decimal-mark .\n\n',
  write(entry, name) {
    const { day, kind, merchant, account, orderReference, reference } = entry;
    const tags = `merchant:${plain(merchant)}, provider:${plain(account)}, reference:${plain(reference)}`;
    let text = `${day} (${plain(idOf(entry))}) ${kind} ${plain(orderReference)}  ; ${tags}\n`;
    for (const [role, currency, minorUnits] of entry.postings)
      text += `    ${name(role, currency, entry)}  ${toDecimal({ minorUnits, currency })} ${currency}\n`;
    return text;
  },
  between: '\n',
  foot: '',
};

export const FORMATS = { JSON: json, CSV: csv(',', '.'), CSV_SEMICOLON: csv(';', ','), HLEDGER: hledger } as const;
