/** Connects a test account for one run: its adapter, its tenders, its webhooks and, at the sandbox, its books. */
import { randomBytes, randomInt } from 'node:crypto';
import type { Credentials, Issuer } from '@legato/gift-card/issuers/issuer';
import type { Psp } from '@legato/leg-psp/providers/psp';
import { SECOND } from '@legato/machine';
import { sum } from '@legato/money';
import type { Provider, Serial, Serials } from '@legato/operations/provider';
import { DEFAULT_TIMING } from '@legato/operations/rules';
import type { Entry, Totals } from '@legato/sandbox';
import type { TestAccount } from '../accounts/file.ts';
import { isSandbox } from '../accounts/test-mode.ts';
import { type SandboxControl, sandboxControl } from '../sandbox-control.ts';
import { type Inbox, openInbox } from './inbox.ts';
import type { Subject } from './subject.ts';
import { cardTenders, type Methods, pspTenders, SANDBOX_METHODS, type Tenders, TEST_METHODS } from './tenders.ts';
import { type Verification, verify, type VerifyOptions } from './verify.ts';

export interface RunOptions extends Methods, Pick<VerifyOptions, 'onResult'> {
  readonly giftCard?: Credentials | undefined;
  readonly currency?: string | undefined;
  readonly webhookPort?: number | undefined;
  readonly waitMs?: number | undefined;
  /** The sandbox's URL, for an account whose own address is a TCP port. */
  readonly sandbox?: string | undefined;
}

const WAIT_MS = 60 * SECOND;
const SANDBOX_WAIT_MS = 5 * SECOND;
const SANDBOX_CARD_BALANCE = 1_000_000;

export async function verifyAccount(account: TestAccount, options: RunOptions = {}): Promise<Verification> {
  const { adapter, parsed } = account;
  const { timeoutMs, lagMs } = { ...DEFAULT_TIMING, ...adapter.timing, ...parsed.timing };
  const provider = adapter.connect(parsed.settings as never, { timeoutMs, serials: serialsInMemory() });
  const sandbox = await controlOf(account, options);
  const mark = randomBytes(5).toString('hex');
  const sendWebhooksTo = (url: string | null): Promise<unknown> | undefined =>
    sandbox?.call('PUT', `webhooks/${parsed.provider}`, { url, containing: `leg_${mark}` });

  let inbox: Inbox | undefined;
  try {
    const tenders = await tendersFor(account, provider, sandbox, options);
    const port = options.webhookPort ?? (sandbox && 0);
    if (provider.webhooks && port !== undefined) {
      inbox = await openInbox(provider.webhooks, port);
      await sendWebhooksTo(inbox.url);
    }
    const subject: Subject = {
      ...tenders,
      inbox,
      books: sandbox && ((ids) => totalsOf(sandbox, parsed.provider, ids)),
      waitMs: options.waitMs ?? (sandbox ? SANDBOX_WAIT_MS : WAIT_MS),
      lagMs,
    };
    const verification = await verify(subject, { mark, onResult: options.onResult });
    if (inbox) await sendWebhooksTo(null);
    if (sandbox) await unlist(sandbox, parsed.provider, verification.payments);
    return verification;
  } finally {
    inbox?.close();
    await provider.close();
  }
}

/** Undefined too where the sandbox's control API does not answer, as behind a proxy for one provider. */
async function controlOf({ parsed }: TestAccount, options: RunOptions): Promise<SandboxControl | undefined> {
  if (!isSandbox(parsed)) return undefined;
  const address = (Reflect.get(parsed.settings, 'clearingUrl') as string | undefined) ?? parsed.settings.baseUrl;
  const url = address.startsWith('http') ? new URL(address).origin : options.sandbox;
  const control = url ? sandboxControl(url) : undefined;
  return (await control?.call('GET', 'accounts').catch(() => undefined)) ? control : undefined;
}

async function tendersFor(
  { kind, parsed }: TestAccount,
  provider: Provider<unknown>,
  sandbox: SandboxControl | undefined,
  { currency = provider.limits('EUR') ? 'EUR' : 'USD', card, declinedCard, giftCard }: RunOptions,
): Promise<Tenders<unknown>> {
  if (kind === 'psp') {
    if (giftCard) throw new Error('--gift-card is for an issuer. A PSP takes --card.');
    const usual = isSandbox(parsed) ? SANDBOX_METHODS : TEST_METHODS[parsed.provider];
    const methods = { card: card ?? usual?.card, declinedCard: declinedCard ?? usual?.declinedCard };
    return (await pspTenders(provider as Psp, methods, currency)) as Tenders<unknown>;
  }
  if (card ?? declinedCard) throw new Error('--card and --declined-card are for a PSP. An issuer takes --gift-card.');
  const credentials = giftCard ?? (await sandbox?.issue(parsed.provider, SANDBOX_CARD_BALANCE, currency));
  if (!credentials) throw new Error('Give a test gift card with --gift-card NUMBER[:PIN].');
  const { number, pin } = credentials;
  return (await cardTenders(provider as Issuer, { number, pin })) as Tenders<unknown>;
}

/** A stack on the same sandbox knows nothing of these payments, and its reconciliation would open a case for each. */
async function unlist(sandbox: SandboxControl, provider: string, references: readonly string[]): Promise<void> {
  const onBooks = new Set((await sandbox.entries(provider)).map(({ payment }) => payment));
  for (const reference of references.filter((one) => onBooks.has(one))) {
    await sandbox.call('POST', 'forget', { provider, reference });
  }
}

/** Of the payments that one of `ids` names, by their own id or by the key of a call. */
async function totalsOf(sandbox: SandboxControl, provider: string, ids: readonly string[]): Promise<Totals> {
  const entries = await sandbox.entries(provider);
  const own = entries.filter(({ payment, key }) => ids.includes(payment) || (key !== undefined && ids.includes(key)));
  const total = (...kinds: Entry['kind'][]): number =>
    sum(own, ({ kind, amount }) => (kinds.includes(kind) ? amount : 0));
  return {
    held: total('hold') - total('capture', 'release'),
    captured: total('capture', 'debit'),
    refunded: total('refund') - total('refund_failed'),
  };
}

/** They start far from 1, where a stack on the same account counts from, and anew in each run. */
function serialsInMemory(): Serials {
  const first = randomInt(100_000, 990_000);
  const drawn = new Map<string, Serial>();
  return async (key) => {
    const serial = drawn.get(key) ?? { number: first + drawn.size, at: Date.now(), repeat: false };
    drawn.set(key, { ...serial, repeat: true });
    return serial;
  };
}
