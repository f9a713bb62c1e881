/** The names of the accounts. Entries store roles, so a chart that is set later applies to every day that is open. */
import { z } from 'zod';
import type { Role } from './rules/entry.ts';

export const DEFAULT_CHART: Readonly<Record<Role, string>> = {
  clearing: 'assets:clearing:{provider}',
  receivable: 'assets:receivable',
  bank: 'assets:bank',
  outside: 'assets:paid outside',
  disputed: 'assets:disputed',
  adjustments: 'assets:adjustments:{provider}',
  owed: 'liabilities:owed to buyers',
  giftCards: 'liabilities:gift cards',
  giftCardsIssued: 'assets:receivable:gift cards',
  giftCardsExpired: 'income:expired gift cards',
  refunds: 'income:refunds',
  disputes: 'expenses:disputes',
  fees: 'expenses:fees:{provider}',
  exchange: 'expenses:exchange differences',
};

/** By role, or by `role:provider` for one provider account. */
export type Chart = Readonly<Record<string, string>>;

/** What a plain-text ledger reads as one name: two spaces would end it, and a bracket at its start has a meaning. */
const NAME = /^[\p{L}\p{N}{]( ?[\p{L}\p{M}\p{N}{}()&'’/:.,_+-])*$/u;

export const chartSchema: z.ZodType<Chart> = z.record(z.string(), z.string().max(200)).superRefine((chart, context) => {
  for (const [key, name] of Object.entries(chart)) {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (!Object.hasOwn(DEFAULT_CHART, key.split(':')[0] ?? ''))
      refuse(`is not one of ${Object.keys(DEFAULT_CHART).join(', ')}`);
    else if (key.startsWith('giftCards') && (key.includes(':') || name.includes('{provider}')))
      refuse('is not kept by provider');
    else if (!NAME.test(name))
      refuse("must start with a letter or digit, and have only those, single spaces and ()&'/:.,_+-");
    else if (/[{}]/.test(name.replace(/\{(provider|merchant|currency)\}/g, '')))
      refuse('may have only {provider}, {merchant} and {currency} in braces');
  }
});

/** Names every role. What is paid with the merchant's own cards is not cleared: it comes out of what those cards hold. */
export function completed(chart: Chart, ownAccounts: readonly string[]): Chart {
  const liability = chart.giftCards ?? DEFAULT_CHART.giftCards;
  return {
    ...DEFAULT_CHART,
    ...chart,
    ...Object.fromEntries(ownAccounts.map((name) => [`clearing:${name}`, liability])),
  };
}

export interface Closing {
  readonly through: string;
  /** As it was then. */
  readonly chart: Chart;
}

export type Namer = (
  role: Role,
  currency: string,
  of: { readonly merchant: string; readonly account: string },
) => string;

function namer(chart: Chart): Namer {
  const known = new Map<string, string>();
  return (role, currency, { merchant, account }) => {
    const key = `${role} ${currency} ${account} ${merchant}`;
    const fill = (_: string, part: string): string =>
      ({ provider: account, merchant, currency })[part]?.replace(/[^\p{L}\p{N}._-]/gu, '_') || 'shared';
    const name =
      known.get(key) ?? (chart[`${role}:${account}`] ?? chart[role] ?? DEFAULT_CHART[role]).replace(/\{(\w+)\}/g, fill);
    known.set(key, name);
    return name;
  };
}

/** A closed day keeps the names that it was closed with. `closings` are oldest first. */
export function namersByDay(closings: readonly Closing[], current: Chart): (day: string) => Namer {
  const closed = closings.map(({ through, chart }) => ({ through, name: namer(chart) }));
  const open = namer(current);
  return (day) => closed.find(({ through }) => day <= through)?.name ?? open;
}
