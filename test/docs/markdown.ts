import { readFileSync } from 'node:fs';
import { format } from 'oxfmt';

const { printWidth, singleQuote } = JSON.parse(readFileSync('.oxfmtrc.json', 'utf8'));

export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '-'), ...rows].map(line).join('\n');
}

/** As `npm run format` would leave it. */
export async function formatted(page: string): Promise<string> {
  return (await format('page.md', page, { printWidth, singleQuote })).code;
}
