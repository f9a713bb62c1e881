/** Gives a stored webhook to the leg that it is about. */
import type { Instance, Runtime, Store } from '@legato/machine';
import { type Leg, type LegShape, referencesOf, referenceTag } from './rules/index.ts';
import { errorText } from '@legato/platform/letters/inbox';
import type { Delivery, Letter } from '@legato/platform/letters/letter';
import type { Report } from './provider.ts';
import type { Notice, Webhooks } from './webhooks.ts';

export interface NoticeOptions {
  readonly readerOf: (account: string) => Webhooks['read'] | undefined;
  /** Others take payments through the account too. */
  readonly isShared?: (account: string) => boolean;
  readonly runtime: Runtime<LegShape>;
  readonly store: Pick<Store<Leg, never>, 'tagged'>;
  readonly onApplied?: (leg: Instance<Leg>) => void;
}

export const webhookSource = (account: string): string => `webhook:${account}`;

const accountOf = (source: string): string => source.slice(webhookSource('').length);

async function legIdIn(
  { store }: NoticeOptions,
  account: string,
  { legId, reference }: Notice,
): Promise<string | undefined> {
  return legId ?? (reference && (await store.tagged(referenceTag(account, reference), 1))[0]);
}

const isAboutMoney = (report: Report): boolean =>
  report.about === 'clawback' || (report.about === 'operation' && report.verdict.result === 'succeeded');

export async function deliverNotice(options: NoticeOptions, { source, body }: Letter): Promise<Delivery> {
  const { readerOf, runtime } = options;
  const account = accountOf(source);
  const read = readerOf(account);
  if (!read) return { result: 'dead', error: `The account ${account} is not configured.` };

  let notice: Notice | undefined;
  try {
    notice = read(body);
  } catch (error) {
    return { result: 'dead', error: errorText(error) };
  }
  if (!notice) return { result: 'done' };

  const { reference, reports } = notice;
  const legId = await legIdIn(options, account, notice);
  if (!legId) {
    // On a shared account it is someone else's. Otherwise its leg may be about to learn this id, so it is tried again.
    const isKept = !options.isShared?.(account) && reports.some(isAboutMoney);
    return isKept
      ? { result: 'failed', error: `It tells of money on ${reference ?? 'no payment'}, which no leg knows.` }
      : { result: 'done' };
  }

  const leg = runtime.peek(legId) ?? (await runtime.read(legId));
  if (leg?.state.order.account !== account) return { result: 'dead', error: `${account} has no leg ${legId} here.` };
  const isOther = ({ state }: Instance<Leg>): boolean =>
    !!reference && !!state.reference && !referencesOf(state).includes(reference);
  if (notice.legId && isOther(leg) && isOther((await runtime.read(legId)) ?? leg)) {
    return { result: 'dead', error: `It names ${legId}, but that leg is ${leg.state.reference}, not ${reference}.` };
  }
  await runtime.apply(legId, { type: 'reports', reports }, { origin: 'WEBHOOK' });
  options.onApplied?.(leg);
  return { result: 'done' };
}

/** For an operator's list. Undefined where the webhook cannot be read, or names no leg of ours. */
export async function sessionNamedBy(
  options: NoticeOptions,
  { source, body }: Pick<Letter, 'source' | 'body'>,
): Promise<string | undefined> {
  const account = accountOf(source);
  let notice: Notice | undefined;
  try {
    notice = options.readerOf(account)?.(body);
  } catch {
    return undefined;
  }
  const legId = notice && (await legIdIn(options, account, notice));
  return legId ? (await options.runtime.read(legId))?.state.order.sessionId : undefined;
}
