/** Exports the journal a piece at a time, so that nobody holds a whole period in memory. */
import type { ExportJournalResponse } from '@legato/contracts/finance';
import type { Query } from '@legato/machine/postgres';
import { z } from 'zod';
import type { Namer } from './chart.ts';
import type { Booked, Format } from './formats.ts';
import { OF_MERCHANTS, type Period } from './period.ts';

/** Entries are only added, and by one writer. So those up to `newest` are the journal as it was when the export began. */
export interface Cursor {
  readonly day: string;
  readonly position: number;
  readonly newest: number;
  readonly to: string;
}

const PAGE_SIZE = 2000;

export const cursorField: z.ZodType<Cursor | undefined, string> = z
  .string()
  .regex(/^([\d-]{10} \d{1,15} \d{1,15} [\d-]{10})?$/, 'is not one that this call gave')
  .transform((token) => {
    const [day = '', position, newest, to = ''] = token.split(' ');
    return token ? { day, position: Number(position), newest: Number(newest), to } : undefined;
  });

const PAGE = `
  select position::float8, source, number, day, kind, merchant, account, order_reference as "orderReference", reference, postings
  from entry e where (day, e.position) > (?, ?) and day <= ? and e.position <= ? and ${OF_MERCHANTS}
  order by day, e.position limit ${PAGE_SIZE}`;

export async function startOf(query: Query, { from, to }: Period): Promise<Cursor> {
  const [last] = await query<{ newest: number }>(
    `select coalesce(max((select max(position) from entry where day = d.day)), 0)::float8 as newest
     from (select distinct day from day_total where day between ? and ?) d`,
    [from, to],
  );
  return { day: from, position: 0, newest: last?.newest ?? 0, to };
}

export async function exportPiece(
  query: Query,
  { day, position, newest, to }: Cursor,
  merchantIds: readonly string[],
  { head, write, between, foot }: Format,
  namerOn: (day: string) => Namer,
): Promise<ExportJournalResponse> {
  const entries = await query<Booked & { position: number }>(PAGE, [day, position, to, newest, merchantIds]);
  const last = entries[PAGE_SIZE - 1];
  const opening = position === 0 ? head : entries.length > 0 ? between : '';
  const body = entries.map((entry) => write(entry, namerOn(entry.day))).join(between);
  return {
    chunk: Buffer.from(opening + body + (last ? '' : foot)),
    nextPageToken: last ? [last.day, last.position, newest, to].join(' ') : '',
    day: last?.day ?? to,
  };
}
