/** Refuses a settlement file that is another account's, or that would count an imported one's money again. */
import type { Database } from '@legato/machine/postgres';
import type { Account } from './owners.ts';
import { ImportEntity } from './schema.ts';
import { type Line, type ReadSummary, SettlementError } from './settlement/line.ts';
import type { Window } from './view.ts';

export const SAMPLE_LINES = 1000;

interface Report {
  readonly from: string;
  /** The adapters whose money it can hold. */
  readonly adapters: readonly string[];
  /** The layouts that give the same transactions other ids. Those of 0.1.0's imports were not noted. */
  readonly rivals: readonly string[];
}

const STRIPE = { from: 'Stripe', adapters: ['stripe'], rivals: [] };
const ADYEN = { from: 'Adyen', adapters: ['adyen', 'adyen-gift', 'nexo'] };
const PAYPAL = { from: 'PayPal', adapters: ['paypal'] };

/** Anyone may write the generic layout. */
const REPORTS: Readonly<Record<ReadSummary['format'], Report | undefined>> = {
  stripe: STRIPE,
  'stripe-history': STRIPE,
  adyen: { ...ADYEN, rivals: ['adyen-accounting'] },
  'adyen-accounting': { ...ADYEN, rivals: ['adyen', ''] },
  paypal: { ...PAYPAL, rivals: ['paypal-activity'] },
  'paypal-activity': { ...PAYPAL, rivals: ['paypal', ''] },
  generic: undefined,
};

const OWNERS = `
  select account, count(distinct n)::int as lines
  from json_to_recordset(?::json) as l(n int, reference text, movement text, currency text, amount bigint)
  join expectation m on (m.reference in (l.reference, l.movement) or m.alias = l.reference) and m.currency = l.currency and m.expected = l.amount
  group by account order by lines desc`;

export async function checkAccount(
  { query, em }: Database,
  { name, provider }: Account,
  {
    format,
    sample,
    covered,
  }: Pick<ReadSummary, 'format'> & { readonly sample: readonly Line[]; readonly covered: Window },
): Promise<void> {
  const report = REPORTS[format];
  if (report && !report.adapters.includes(provider)) {
    throw new SettlementError(`It is a report from ${report.from}, but the account ${name} is at ${provider}`);
  }

  if (report && covered.from <= covered.to) {
    const rival = await em().findOne(ImportEntity, {
      account: name,
      withdrawnAt: null,
      format: { $in: [...report.rivals] },
      coversFrom: { $lte: new Date(covered.to) },
      coversTo: { $gte: new Date(covered.from) },
    });
    if (rival) {
      throw new SettlementError(
        `Another of ${report.from}'s reports, ${rival.fileName}, covers the same time, so its money would count twice. Keep to one report, or withdraw ${rival.id}`,
      );
    }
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
