/** What the rows of the benchmark share. */
import type { StackOptions } from '@legato/cli/local/stack';
import { SERVICE_NAMES } from '@legato/cli/services';
import { Arena, type Measure } from './arena.ts';
import { type Load, percentile } from './load.ts';

export interface Sizes {
  readonly callers: number;
  readonly seconds: number;
  readonly runs: number;
  readonly warmUp: number;
  readonly stored: number;
  readonly soakMinutes: number;
  readonly refunds: number;
  readonly orders: number;
}

export type Row = (sizes: Sizes) => Promise<object>;

/** V8 is still compiling a service's code after some thousands of payments. */
export const warmUp = ({ callers, warmUp: seconds }: Sizes): Load => ({ callers, seconds });

export const rounded = (value: number): number => Math.round(value * 100) / 100;

export async function inArena<Result>(
  sizes: Sizes,
  work: (arena: Arena) => Promise<Result>,
  options?: StackOptions,
): Promise<Result> {
  const arena = await Arena.open(options);
  try {
    await arena.measure('legato', warmUp(sizes));
    return await work(arena);
  } finally {
    await arena.close();
  }
}

/** Field by field. */
export function median(measures: readonly Measure[]): Measure {
  const middle = (values: readonly object[]): object =>
    Object.fromEntries(
      Object.entries(values[0] ?? {}).map(([name, first]) => {
        const all = values.map((value) => Reflect.get(value, name) as never);
        return [name, typeof first === 'number' ? rounded(percentile(all, 0.5)) : middle(all)];
      }),
    );
  return middle(measures) as Measure;
}

export function spreadOf(values: readonly number[]): { median: number; min: number; max: number } {
  return {
    median: rounded(percentile(values, 0.5)),
    min: rounded(Math.min(...values)),
    max: rounded(Math.max(...values)),
  };
}

export async function repeated(
  arena: Arena,
  { runs, callers, seconds }: Sizes,
  load: Partial<Load> = {},
): Promise<Measure> {
  const measures: Measure[] = [];
  while (measures.length < runs) measures.push(await arena.measure('legato', { callers, seconds, ...load }));
  return median(measures);
}

/** Every table of the four services, with its indexes. */
export async function bytesPerPayment(arena: Arena): Promise<number> {
  const sql = 'select sum(pg_total_relation_size(relid))::float8 as bytes from pg_stat_user_tables';
  let bytes = 0;
  for (const service of SERVICE_NAMES) bytes += (await arena.query<{ bytes: number }>(service, sql))[0]?.bytes ?? NaN;
  const [payments] = await arena.query<{ count: number }>('session', 'select count(*)::int from session');
  return Math.round(bytes / (payments?.count ?? NaN));
}
