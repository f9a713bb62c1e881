/** What every client command shares. */
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type Client, connect, LegatoError, type Money, Session } from '@legato/client';
import { wireMoney } from '@legato/contracts/money';
import { exponentOf, fromDecimal, isCurrency } from '@legato/money';
import type { Command } from 'commander';
import { DEFAULT_DIR, readEndpoints } from '../endpoints.ts';
import { describeSession, print, type Printing, say } from '../output.ts';

export interface Reach extends Printing {
  readonly dir?: string;
}

export function withJson(command: Command): Command {
  return command.option('--json', 'print JSON alone');
}

export function clientCommand(
  parent: Command,
  nameAndArguments: string,
  description: string,
  isDefault = false,
): Command {
  return withJson(parent.command(nameAndArguments, { isDefault }).description(description)).option(
    '--dir <dir>',
    `the folder of a local stack (default: LEGATO_ADDRESS with LEGATO_API_KEY, or else ${DEFAULT_DIR})`,
  );
}

export function isRemote({ dir }: Reach): boolean {
  return dir === undefined && Boolean(process.env.LEGATO_ADDRESS);
}

export async function withClient<Result>(
  reach: Reach,
  role: 'merchantKey' | 'operatorKey',
  job: (client: Client) => Promise<Result>,
): Promise<Result> {
  const { LEGATO_ADDRESS, LEGATO_API_KEY, LEGATO_TLS_CA_FILE: ca } = process.env;
  const local = isRemote(reach) ? undefined : readEndpoints(reach.dir ?? DEFAULT_DIR);
  const [address, apiKey] = local ? [local.grpc, local[role]] : [LEGATO_ADDRESS, LEGATO_API_KEY];
  if (!address || !apiKey) throw new Error('LEGATO_ADDRESS is set, so LEGATO_API_KEY is required too.');
  const client = connect({
    address,
    apiKey,
    tls: ca && !local ? { ca: readFileSync(ca) } : undefined,
    timeoutMs: 15_000,
  });
  return job(client).finally(client.close);
}

export interface Keyed extends Reach {
  readonly key?: string;
  /** What to do after a lost reply, where a repeat under the key would not be the same request. */
  readonly advice?: string;
}

export function changingCommand(parent: Command, nameAndArguments: string, description: string): Command {
  return clientCommand(parent, nameAndArguments, description).option(
    '--key <key>',
    'the idempotency key (default: a random one)',
  );
}

/** Makes a change, waits for the providers, and prints the session. */
export async function change(
  client: Client,
  options: Keyed,
  send: (idempotencyKey: string) => Promise<{ session: Session | undefined }>,
): Promise<Session> {
  const key = options.key ?? randomUUID();
  try {
    const sessionId = (await send(key)).session?.id;
    const session = Session.create((await client.awaitSession({ sessionId }, { timeoutMs: 40_000 })).session);
    print(options, Session.toJSON(session), () => describeSession(session));
    return session;
  } catch (error) {
    if (error instanceof LegatoError && error.retryable)
      say(`It may have been applied. ${options.advice ?? `To be safe, repeat it with --key ${key}`}`);
    throw error;
  }
}

export async function currencyOf(client: Client, sessionId: string): Promise<string> {
  return (await client.getSession({ sessionId })).session?.amount?.currency ?? '';
}

export function parseMoney(text: string, currencyCode: string): Money {
  const currency = currencyCode.toUpperCase();
  if (!isCurrency(currency)) throw new Error(`${currencyCode} is not an ISO 4217 currency code.`);
  const amount = fromDecimal(text, currency);
  if (amount) return wireMoney(amount.minorUnits, currency);
  throw new Error(
    `"${text}" is not an amount of ${currency}: write digits, with a point before up to ${exponentOf(currency)} decimals.`,
  );
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
