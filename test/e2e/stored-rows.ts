/** Plain SQL on the databases of an embedded stack that has stopped. */
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import type { ServiceName } from '@legato/cli/services';
import { DICTIONARY } from '@legato/contracts/dictionary';
import { unpack } from '@legato/machine/postgres';

export type Sql = (text: string, ...values: unknown[]) => Promise<Record<string, unknown>[]>;

export async function inDatabase<Result>(
  dir: string,
  service: ServiceName,
  job: (sql: Sql) => Promise<Result>,
): Promise<Result> {
  const database = await PGlite.create(join(dir, 'pglite', service));
  try {
    return await job(async (text, ...values) => (await database.query<Record<string, unknown>>(text, values)).rows);
  } finally {
    await database.close();
  }
}

/** Every row of every table, with bodies unpacked and other bytes read as text. */
export async function everyRow(sql: Sql): Promise<string> {
  const tables = await sql(`select tablename from pg_tables where schemaname = 'public'`);
  const rows = await Promise.all(tables.map(({ tablename }) => sql(`select * from "${String(tablename)}"`)));
  return JSON.stringify(rows, (column, value: unknown) => {
    if (!(value instanceof Uint8Array)) return value;
    return column === 'body' ? unpack(value, DICTIONARY) : Buffer.from(value).toString('latin1');
  });
}
