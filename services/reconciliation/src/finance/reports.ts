/** Reports read the days' totals, so they take no longer for more payments. */
import type { AccountBalance, ReportRow } from '@legato/contracts/finance';
import type { Query } from '@legato/machine/postgres';
import { invalid } from '@legato/platform/failure';
import { DEFAULT_CHART, type Namer } from './chart.ts';
import { OF_MERCHANTS, type Period } from './period.ts';
import type { Role } from './rules/entry.ts';

const MAX_ROWS = 200_000;
const FIGURES = { captured: 'taken', refunded: 'returned', disputed: 'clawedBack', fees: 'fees', paidOut: 'bank' };

const ROWS = `
  select case when ?::boolean then day else '' end as day, merchant as "merchantId", account as provider, currency,
    ${Object.entries(FIGURES)
      .map(([figure, name]) => `coalesce(sum(amount) filter (where name = '${name}'), 0)::text as "${figure}"`)
      .join()}
  from day_total where day between ? and ? and ${OF_MERCHANTS} and name = any(?::text[])
  group by 1, 2, 3, 4 having bool_or(amount <> 0) order by 1, 2, 3, 4 limit ${MAX_ROWS + 1}`;

const BALANCES = `
  select merchant, account, currency, name as role, sum(amount)::text as amount
  from day_total where day <= ? and ${OF_MERCHANTS} and name = any(?::text[]) group by 1, 2, 3, 4`;

export async function reportRows(
  query: Query,
  { from, to, merchantIds }: Period,
  byDay: boolean,
): Promise<ReportRow[]> {
  const rows = await query<Record<keyof ReportRow, string>>(ROWS, [
    byDay,
    from,
    to,
    merchantIds,
    Object.values(FIGURES),
  ]);
  if (rows.length > MAX_ROWS)
    throw invalid({
      field: 'period',
      description: `has more than ${MAX_ROWS} rows. Ask for fewer days, or one merchant`,
    });
  return rows.map(({ captured, refunded, disputed, fees, paidOut, ...group }) => ({
    ...group,
    captured: BigInt(captured),
    refunded: BigInt(refunded),
    disputed: BigInt(disputed),
    fees: BigInt(fees),
    paidOut: BigInt(paidOut),
  }));
}

export async function balances(query: Query, { to, merchantIds }: Period, name: Namer): Promise<AccountBalance[]> {
  type Row = Record<'merchant' | 'account' | 'currency' | 'amount', string> & { role: Role };
  const totals = new Map<string, { account: string; balance: { minorUnits: bigint; currency: string } }>();
  for (const row of await query<Row>(BALANCES, [to, merchantIds, Object.keys(DEFAULT_CHART)])) {
    const account = name(row.role, row.currency, row);
    const key = `${account}\t${row.currency}`;
    const minorUnits = (totals.get(key)?.balance.minorUnits ?? 0n) + BigInt(row.amount);
    totals.set(key, { account, balance: { minorUnits, currency: row.currency } });
  }
  return [...totals].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, total]) => total);
}
