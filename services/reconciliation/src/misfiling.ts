/** Refuses a settlement file that is another account's. */
import type { Database } from '@legato/machine/postgres';
import type { Account } from './owners.ts';
import { type Line, type ReadSummary, SettlementError } from './settlement/line.ts';

export const SAMPLE_LINES = 1000;

/** The adapters whose money a provider's own report can hold. Anyone may write the generic layout. */
const REPORTS: Readonly<Record<ReadSummary['format'], { name: string; adapters: readonly string[] } | undefined>> = {
  stripe: { name: 'Stripe', adapters: ['stripe'] },
  adyen: { name: 'Adyen', adapters: ['adyen', 'adyen-gift', 'nexo'] },
  paypal: { name: 'PayPal', adapters: ['paypal'] },
  generic: undefined,
};

const OWNERS = `
  select account, count(distinct n)::int as lines
  from json_to_recordset(?::json) as l(n int, reference text, movement text, currency text, amount bigint)
  join expectation m on m.reference in (l.reference, l.movement) and m.currency = l.currency and m.expected = l.amount
  group by account order by lines desc`;

export async function checkAccount(
  { query }: Database,
  { name, provider }: Account,
  { format, sample }: Pick<ReadSummary, 'format'> & { readonly sample: readonly Line[] },
): Promise<void> {
  const report = REPORTS[format];
  if (report && !report.adapters.includes(provider)) {
    throw new SettlementError(`It is a report from ${report.name}, but the account ${name} is at ${provider}`);
  }

  const rows = sample
    .filter(({ kind }) => kind === 'capture' || kind === 'refund')
    .map(({ reference, movement, paid }, n) => ({
      n,
      reference,
      movement,
      currency: paid.currency,
      amount: paid.minorUnits,
    }));
  const owners = await query<{ account: string; lines: number }>(OWNERS, [JSON.stringify(rows)]);
  const [other] = owners;
  // Two providers may give one reference by chance, so a few lines prove nothing.
  if (other && 2 * other.lines > rows.length && !owners.some(({ account }) => account === name)) {
    throw new SettlementError(`Its payments were made through the account ${other.account}, not ${name}`);
  }
}
