/** Payouts, and what each is made of. */
import type { Payout, PayoutLine, Period } from '@legato/contracts/finance';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { money, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import { amount, button, card, code, empty, type Html, link, notice, sessionPath, table } from '../view/parts.ts';
import type { App, Visit } from '../visit.ts';

const pathOf = (query: Record<string, string>): string => `/finance/payout?${new URLSearchParams(query).toString()}`;

const AMOUNTS = {
  Gross: ({ gross, currency }: PayoutLine) => amount({ minorUnits: gross, currency }),
  Fees: ({ fee, currency }: PayoutLine) => amount({ minorUnits: fee, currency }),
  Net: ({ net, currency }: PayoutLine) => amount({ minorUnits: net, currency }),
};

export async function payoutsCard(visit: Visit, period: Period): Promise<Html> {
  const { payouts, truncated } = await visit.var.api.finance.listPayouts({ period }, ONCE);
  if (payouts.length === 0)
    return card('Payouts', empty('No payout on these days.', 'Fees and payouts come from settlement files.'));
  const opened = ({ provider, payoutId: id }: Payout): Html | string =>
    id ? link(pathOf({ provider, id }), id) : 'Not itemized';
  return card(
    'Payouts',
    table(payouts, {
      Day: (one) => one.day,
      Account: (one) => one.provider,
      Payout: opened,
      Amount: (one) => amount(one.amount),
    }),
    truncated && html`<small>The newest ${payouts.length}</small>`,
  );
}

export function addPayouts(app: App): void {
  app.get('/finance/payout', async (visit) => {
    const { provider = '', id = '', page: pageToken } = visit.req.query();
    const { totals, lines, nextPageToken } = await visit.var.api.finance.getPayout(
      { provider, payoutId: id, pageToken },
      ONCE,
    );
    return page(
      visit,
      { title: `Payout ${id}`, lead: `From ${provider}, as its settlement files show it.` },
      verdict(totals),
      card('In all', table(totals, { Kind: (one) => words(one.kind), Lines: (one) => one.count, ...AMOUNTS })),
      card(
        'Lines',
        table(lines, {
          Day: (one) => one.day,
          Kind: (one) => words(one.kind),
          Order: (one) => one.sessionId && link(sessionPath(one.sessionId), one.orderReference),
          Reference: (one) => code(one.reference),
          ...AMOUNTS,
        }),
        nextPageToken && button(pathOf({ provider, id, page: nextPageToken }), 'Next lines'),
      ),
    );
  });
}

function verdict(totals: readonly PayoutLine[]): Html {
  const own = totals.filter(({ kind }) => kind === 'payout');
  if (own.length === 0) return notice('plain', 'No file says how much was paid out for these lines.');
  if (own.length === totals.length) return notice('plain', 'No file says which lines this payout covers.');
  const left = new Map<string, bigint>();
  for (const { currency, net } of totals) left.set(currency, (left.get(currency) ?? 0n) + net);
  const gaps = [...left].flatMap(([currency, minorUnits]) =>
    minorUnits === 0n ? [] : money({ minorUnits, currency }),
  );
  return gaps.length === 0
    ? notice('good', 'Its lines add up to what was paid out.')
    : notice('warn', `Its lines, less what was paid out, leave ${gaps.join(' and ')}.`);
}
