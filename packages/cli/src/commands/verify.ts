/** `legato verify`. It loads the adapters only when it is called. */
import { isCurrency } from '@legato/money';
import { type Command, InvalidArgumentError } from 'commander';
import type { TestAccount } from '../accounts/file.ts';
import { DEFAULT_DIR, readEndpoints } from '../endpoints.ts';
import { print, type Printing, say } from '../output.ts';
import { sandboxControl } from '../sandbox-control.ts';
import type { CheckResult, Verification } from '../verify/verify.ts';
import { withJson } from './connection.ts';

interface Options extends Printing {
  readonly accounts?: string;
  readonly dir: string;
  readonly card?: string;
  readonly declinedCard?: string;
  readonly giftCard?: string;
  readonly currency?: string;
  readonly webhookPort?: number;
  readonly wait?: number;
}

const LABELS = { held: 'held', failed: 'FAILED', not_checked: 'not checked' } as const;

export function addVerifyCommand(program: Command): void {
  withJson(program.command('verify <account>'))
    .description('Make test payments at an account, and say whether what its adapter assumes holds.')
    .option('--accounts <file>', 'a file of test accounts (default: the accounts of the local stack)')
    .option('--dir <dir>', 'the folder of the local stack', DEFAULT_DIR)
    .option('--card <method>', "a token, or a front-end library's JSON, that pays with no action by a buyer")
    .option('--declined-card <method>', 'one that the provider declines')
    .option('--gift-card <number[:pin]>', "an issuer's test card")
    .option('--currency <code>', 'of the payments at a PSP (default: EUR, or else USD)', parseCurrency)
    .option('--webhook-port <port>', "the port of 127.0.0.1 to which you forward the provider's webhooks", upTo(65_535))
    .option('--wait <seconds>', 'for each webhook, look-up and listing (default: 60, and 5 at the sandbox)', upTo(3600))
    .action(run);
}

async function run(name: string, options: Options): Promise<void> {
  const { accounts, sandbox } = await accountsFor(options);
  const account = accounts.find((one) => one.name === name);
  if (!account && name === 'house')
    throw new Error('The house account is part of Legato, so it has no provider to check.');
  if (!account) throw new Error(`There is no such account. There are: ${accounts.map((one) => one.name).join(', ')}.`);
  const [number, ...pin] = options.giftCard?.split(':') ?? [];

  if (!options.json) say(`Making test payments at ${name}…`);
  const { verifyAccount } = await import('../verify/account.ts');
  const verification = await verifyAccount(account, {
    ...options,
    sandbox,
    giftCard: number === undefined ? undefined : { number: number.replaceAll(/[\s-]/g, ''), pin: pin.join(':') },
    waitMs: options.wait && options.wait * 1000,
    onResult: options.json ? undefined : (result) => print(options, result, () => describeResult(result)),
  });
  print(options, { account: name, provider: account.parsed.provider, ...verification }, () => summary(verification));
  if (!verification.ok) process.exitCode = 1;
}

/** A stack's own file comes first, as its accounts replace the sandbox's of the same name. */
async function accountsFor({ accounts: file, dir }: Options): Promise<{ accounts: TestAccount[]; sandbox?: string }> {
  const { parseAccounts, readAccountsFile } = await import('../accounts/file.ts');
  if (file !== undefined) return { accounts: readAccountsFile(file) };
  const { sandbox, accountsFile } = readEndpoints(dir, 'name a file with --accounts');
  const { sandboxAccounts } = await import('../local/settings.ts');
  const ofSandbox = sandboxAccounts(await sandboxControl(sandbox).call('GET', 'accounts'));
  const own = accountsFile ? readAccountsFile(accountsFile) : [];
  return { accounts: [...own, ...parseAccounts(JSON.stringify(ofSandbox), 'The sandbox')], sandbox };
}

function describeResult({ result, assumption, detail }: CheckResult): string {
  return `${LABELS[result].padEnd(13)}${assumption}\n${''.padEnd(15)}${detail}.`;
}

function summary({ ok, checks, leftOver }: Verification): string {
  const count = (wanted: CheckResult['result']): number => checks.filter(({ result }) => result === wanted).length;
  return [
    `\n${count('held')} held, ${count('failed')} failed, ${count('not_checked')} could not be checked.`,
    ...(!ok && count('failed') === 0 ? ['No payment was seen to work, so nothing is proved.'] : []),
    ...leftOver.map((payment) => `Not given back: ${payment}.`),
  ].join('\n');
}

function parseCurrency(text: string): string {
  if (isCurrency(text.toUpperCase())) return text.toUpperCase();
  throw new InvalidArgumentError('It must be an ISO 4217 code, such as EUR.');
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}
