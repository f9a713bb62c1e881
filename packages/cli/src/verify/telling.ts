/** What an adapter assumes about the ways in which a provider tells what happened. */
import type { ProviderRecord } from '@legato/contracts/leg';
import { MINUTE } from '@legato/machine';
import type { OperationKind, Report, Window } from '@legato/operations/provider';
import type { Assumption, Trial } from './assumption.ts';
import { describeOutcome, within } from './payment.ts';
import { Broken, CannotCheck } from './subject.ts';

/** For clocks that differ. */
const MARGIN_MS = 5 * MINUTE;
const MAX_PAGES = 50;

export const TELLING: readonly Assumption[] = [
  {
    id: 'unknown_card',
    claim: 'A wrong card number is not found',
    appliesTo: ({ cards }) => cards,
    async check({ cards }) {
      const result = await cards?.readUnknown();
      if (result !== 'not_found') throw new Broken(`A made-up number was read as ${result}`);
      return 'A made-up number was not found';
    },
  },
  {
    id: 'look_up',
    claim: 'A look-up finds what happened, and nothing else',
    appliesTo: ({ provider }) => provider.lookUp,
    check: lookUp,
  },
  { id: 'listing', claim: 'The listing shows a payment', appliesTo: ({ provider }) => provider.list, check: listing },
  {
    id: 'webhook',
    claim: 'A webhook arrives, and its signature holds',
    appliesTo: ({ provider }) => provider.webhooks,
    check: webhook,
  },
];

async function lookUp({ open, part, waitMs }: Trial): Promise<string> {
  const payment = await open();
  await payment.pay();
  await payment.succeed(payment.begin('REFUND', part));
  const neverSent = payment.begin('REFUND', payment.amount - part);

  let reports: readonly Report[] = [];
  // A terminal knows only that it passed a refund on, so what is pending counts.
  const shows = (amount: number, ...kinds: OperationKind[]): boolean =>
    reports.some(
      (report) =>
        report.about === 'operation' &&
        kinds.includes(report.kind) &&
        report.verdict.result !== 'refused' &&
        report.verdict.amount?.minorUnits === amount,
    );
  await within(waitMs, async () => {
    reports = await payment.lookUp();
    return shows(payment.amount, 'CAPTURE', 'DEBIT') && shows(part, 'REFUND');
  });
  const lacks = (what: string, amount: number): Broken =>
    new Broken(`After ${waitMs / 1000} s, a look-up still lacks the ${what} of ${payment.money(amount)}`);
  if (!shows(payment.amount, 'CAPTURE', 'DEBIT')) throw lacks('payment', payment.amount);
  if (!shows(part, 'REFUND')) throw lacks('refund', part);
  if (shows(neverSent.amount, 'REFUND')) throw new Broken('A look-up shows a refund that was never sent');
  return 'It found the payment and its refund, and not a refund that was never sent';
}

async function listing(trial: Trial): Promise<string> {
  const { open, waitMs, lagMs } = trial;
  const payment = await open();
  await payment.pay();
  const { legId, reference, startedAt, amount } = payment.state;
  const record = await within(waitMs, async () => {
    const records = await listAll(trial, { from: startedAt - MARGIN_MS, to: Date.now() + 1000 });
    return records.find((one) => one.kind === 'CAPTURE' && (one.legId === legId || one.payment === reference));
  });
  if (!record) {
    const absent = `After ${waitMs / 1000} s, ${reference} is not listed`;
    if (lagMs <= waitMs) throw new Broken(absent);
    throw new CannotCheck(`${absent}, but the listing may lag by ${Math.ceil(lagMs / MINUTE)} min`);
  }
  if (record.amount !== amount.minorUnits || record.currency !== amount.currency) {
    throw new Broken(`${reference} is listed with ${record.amount} minor units of ${record.currency}`);
  }
  return `${reference} is listed with ${payment.money(record.amount)}`;
}

async function listAll({ provider }: Trial, window: Window): Promise<ProviderRecord[]> {
  const records: ProviderRecord[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await provider.list?.(window, cursor);
    if (page && page.result !== 'listed') throw new Broken(`The listing ${describeOutcome(page)}`);
    records.push(...(page?.records ?? []));
    cursor = page?.cursor;
    if (cursor === undefined) return records;
  }
  throw new CannotCheck(`The last few minutes fill more than ${MAX_PAGES} pages of the listing`);
}

async function webhook({ open, part, inbox, provider, waitMs }: Trial): Promise<string> {
  if (!inbox) throw new CannotCheck('Forward the webhooks to a port of this machine, and give it as --webhook-port');
  const payment = await open();
  await payment.pay();
  // Some providers tell only of refunds.
  await payment.send(payment.begin('REFUND', part));
  const { legId } = payment.state;
  const isOurs = ({ notices }: (typeof inbox.deliveries)[number]): boolean =>
    notices.some((notice) => notice.legId === legId && notice.reports.length > 0);
  const delivery = await within(waitMs, async () => payment.deliveries().find((one) => one.trouble ?? isOurs(one)));

  const trouble = payment.deliveries().find((one) => one.trouble)?.trouble;
  if (trouble) throw new Broken(`A webhook came, but ${trouble}`);
  if (!delivery) throw new Broken(`No webhook told of ${payment.state.reference} within ${waitMs / 1000} s`);
  const altered = Buffer.from(delivery.raw.toString().replaceAll(legId, `${legId.slice(0, -1)}x`));
  if (await provider.webhooks?.verify(altered, delivery.headers, Date.now())) {
    throw new Broken('A webhook that was altered to name another payment still passed as signed');
  }
  return 'It named the payment, and an altered copy was rejected';
}
