/** A file of providers' test accounts: `LEGATO_ACCOUNTS`, with PSPs and issuers together. */
import { readFileSync, statSync } from 'node:fs';
import { ISSUERS } from '@legato/gift-card/issuers/index';
import { PROVIDERS } from '@legato/leg-psp/providers/index';
import type { Provider } from '@legato/operations/provider';
import { type AccountSettings, accountsSetting, type Adapter } from '@legato/operations/service/accounts';
import { z } from 'zod';
import { whyNotTest } from './test-mode.ts';

export interface TestAccount {
  readonly name: string;
  readonly kind: 'psp' | 'issuer';
  readonly adapter: Adapter<Provider<unknown>>;
  /** As it was written, for a service that will parse it itself. */
  readonly written: unknown;
  readonly parsed: AccountSettings;
}

const MAX_FILE_BYTES = 1024 * 1024;
const ADAPTERS = { ...PROVIDERS, ...ISSUERS } as unknown as Readonly<Record<string, TestAccount['adapter']>>;
const SHAPE =
  'It must be a JSON object such as {"my-stripe": {"provider": "stripe", "settings": {…}}}, with no comments.';

export function readAccountsFile(path: string): TestAccount[] {
  return parseAccounts(readText(path), path);
}

/** Throws unless every account is well formed and a test account. No error quotes a value. */
export function parseAccounts(text: string, source: string): TestAccount[] {
  // A test account serves every merchant of the local stack, unless it names some.
  const given = Object.entries(parseObject(text, source));
  const written = Object.fromEntries(given.map(([name, account]) => [name, { merchants: 'all', ...account }]));
  const { data, error } = accountsSetting(ADAPTERS).safeParse(JSON.stringify(written));
  if (!data) throw refusal(`${source} is wrong.`, error.issues.map(describeIssue));

  const live = Object.entries(data).flatMap(([name, account]) => {
    const reason = whyNotTest(account);
    return reason ? [`${name}: ${reason}.`] : [];
  });
  if (live.length > 0) {
    throw refusal(`${source} may hold live credentials. Only "legato serve" takes those.`, live);
  }
  return Object.entries(data).map(([name, parsed]) => ({
    name,
    kind: Object.hasOwn(ISSUERS, parsed.provider) ? 'issuer' : 'psp',
    adapter: ADAPTERS[parsed.provider] as TestAccount['adapter'],
    written: written[name],
    parsed,
  }));
}

function readText(path: string): string {
  // Someone may give the JSON itself in place of a path, and errors name the path.
  if (path.includes('{')) throw new Error('--accounts takes the path of a file, not the JSON itself.');
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) throw new Error(`There is no accounts file at ${path}.`);
  if (file.size > MAX_FILE_BYTES) throw new Error(`${path} is over 1 MiB, which is too large for an accounts file.`);
  const bytes = readFileSync(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}

function parseObject(text: string, source: string): Readonly<Record<string, object>> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's own message may quote the text.
    const [, position] = /at position (\d+)/.exec(String(error)) ?? [];
    const where = position ? `, at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new Error(`${source} is not valid JSON${where}. ${SHAPE}`);
  }
  const { data } = z.record(z.string(), z.looseObject({})).safeParse(value);
  if (!data || Object.keys(data).length === 0) throw new Error(`${source} does not name accounts. ${SHAPE}`);
  return data;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const where = z.core.toDotPath(issue.path);
  if (issue.code === 'invalid_key') return `An account's name ${issue.issues[0]?.message}`;
  if (issue.path.length === 2 && issue.path[1] === 'provider') {
    return `${where}: must be one of ${Object.keys(ADAPTERS).join(', ')}`;
  }
  return `${where}: ${issue.message.replace(/^Invalid input: expected \w+, received undefined$/, 'is required')}`;
}

function refusal(headline: string, causes: readonly string[]): Error {
  return new Error([headline, ...causes].join('\n  '));
}
