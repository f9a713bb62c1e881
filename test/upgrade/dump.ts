/** A service's database as plain SQL that needs none of today's code to load. */
import { loadService, type ServiceName } from '@legato/cli/services';
import type { Database } from '@legato/machine/postgres';
import { MACHINE_MIGRATIONS } from '../../packages/machine/src/postgres/migrations.ts';

/** MikroORM makes this table itself. Its rows tell a later release which migrations are left to run. */
const MIGRATIONS_TABLE =
  'create table mikro_orm_migrations (id serial primary key, name varchar(255), executed_at timestamptz default now());';

const TABLES = `
  select quote_ident(table_name) as name,
    string_agg(format('quote_nullable(%I)', column_name), ', ' order by ordinal_position) as cells
  from information_schema.columns where table_schema = 'public' group by table_name order by table_name`;

const SEQUENCES = `
  select format('select setval(%L, %s);', sequencename, last_value) as line
  from pg_sequences where last_value is not null order by sequencename`;

export async function dump(service: ServiceName, { orm, query }: Database): Promise<string> {
  const lines = [MIGRATIONS_TABLE];
  for (const { name, class: Migration } of [...MACHINE_MIGRATIONS, ...(await loadService(service)).schema.migrations]) {
    const migration = new Migration(orm.em.getDriver(), orm.config) as unknown as {
      up(): void;
      getQueries(): string[];
    };
    migration.up();
    lines.push(`-- ${name}`, ...migration.getQueries().map((sql) => sql.trim().replace(/;?$/, ';')));
  }

  // The rows are put back as they were, so no trigger may refuse them or add to them.
  lines.push('set session_replication_role = replica;');
  const linesOf = async (sql: string): Promise<string[]> =>
    (await query<{ line: string }>(sql, [])).map(({ line }) => line);
  for (const { name, cells } of await query<{ name: string; cells: string }>(TABLES, [])) {
    const rows = await linesOf(`select '(' || concat_ws(',', ${cells}) || ')' as line from ${name}`);
    // A migration may have put rows there.
    lines.push(`delete from ${name};`);
    if (rows.length > 0) lines.push(`insert into ${name} overriding system value values`, `${rows.join(',\n')};`);
  }
  return [...lines, 'reset session_replication_role;', ...(await linesOf(SEQUENCES)), ''].join('\n');
}
