import { userInfo } from 'node:os';
import * as api from '@legato/contracts/admin/key_service';
import type { Keys } from '@legato/session/keys';
import { type Command, Option } from 'commander';
import { bare, listing, money, print, say } from '../output.ts';
import { clientCommand, isRemote, parseMoney, type Reach, repeatable, withClient } from './connection.ts';

const ROLES = {
  merchant: api.Role.MERCHANT,
  operator: api.Role.OPERATOR,
  viewer: api.Role.VIEWER,
  support: api.Role.SUPPORT,
};

interface CreateOptions extends Reach {
  readonly role: keyof typeof ROLES;
  readonly merchant?: string[];
  readonly refundLimit?: string[];
  readonly revealsCards?: boolean;
}

function requestFor(
  name: string,
  { role, merchant = [], refundLimit = [], revealsCards = false }: CreateOptions,
): api.CreateKeyRequest {
  const [merchantId = '', ...more] = merchant;
  const refundLimits = refundLimit.map((text) => {
    const [, amount, currency] = /^(.*?) *([a-z]{3})$/i.exec(text.trim()) ?? [];
    if (!amount || !currency) throw new Error(`"${text}" is not a refund limit. Write it as 50.00EUR.`);
    return parseMoney(amount, currency);
  });
  const merchants = role === 'merchant' ? { merchantId, merchantIds: more } : { merchantId: '', merchantIds: merchant };
  return { name, role: ROLES[role], refundLimits, revealsCards, ...merchants };
}

/** The first operator key can only be made in the database itself. */
async function withKeys(reach: Reach, job: (keys: Keys) => Promise<void>): Promise<void> {
  const { DATABASE_URL, DATABASE_URL_FILE } = process.env;
  if (reach.dir === undefined && !isRemote(reach) && (DATABASE_URL || DATABASE_URL_FILE)) {
    const [{ withDatabase }, { storedKeys }] = await Promise.all([
      import('../databases.ts'),
      import('@legato/session/keys'),
    ]);
    return withDatabase('session', process.env, (database) => job(storedKeys(database)));
  }
  return withClient(reach, 'operatorKey', (client) => {
    const stub = client.service(api.KeyServiceService, api);
    return job({
      // A retry after a lost reply would leave a second key, whose secret nobody has.
      create: (request) => stub.createKey(request, { retry: false }),
      list: async () => (await stub.listKeys({})).keys,
      revoke: async (keyId) => api.Key.create((await stub.revokeKey({ keyId })).key),
    });
  });
}

function describe(keys: readonly api.Key[]): string {
  const rows = keys.map((key) => [
    key.id,
    key.name,
    `${bare(key.role).toLowerCase()}${key.revealsCards ? ', reveals cards' : ''}`,
    key.merchantId || key.merchantIds.join(', ') || 'all',
    key.refundLimits.map(money).join(', '),
    key.revokedAt ? 'revoked' : 'active',
  ]);
  return listing(['KEY', 'NAME', 'ROLE', 'MERCHANT', 'REFUNDS UP TO', 'STATE'], rows, 'There are no keys.');
}

export function addKeyCommands(program: Command): void {
  const keys = program
    .command('keys')
    .description("Manage API keys: as an operator, or with DATABASE_URL set to the session service's database.");

  clientCommand(keys, 'create <name>', 'Make a key for the named holder, and print its secret once.')
    .addOption(new Option('--role <role>', 'what it may do').choices(Object.keys(ROLES)).makeOptionMandatory())
    .option(
      '--merchant <id>',
      'whose payments a merchant key takes, or another key is limited to; repeatable',
      repeatable,
    )
    .option(
      '--refund-limit <amount>',
      'what a support key may refund of one order, such as 50.00EUR; repeatable',
      repeatable,
    )
    .option('--reveals-cards', "it may see the numbers and PINs of the merchant's own gift cards")
    .action((name: string, options: CreateOptions) =>
      withKeys(options, async ({ create }) => {
        const made = await create(requestFor(name, options), userInfo().username);
        say(`Made ${made.key?.id}. Its secret is not stored, so keep it now:`);
        print(options, api.CreateKeyResponse.toJSON(made), () => made.secret);
      }),
    );

  clientCommand(keys, 'list', 'List the keys.', true).action((options: Reach) =>
    withKeys(options, async ({ list }) => {
      const all = await list();
      print(options, { keys: all.map((key) => api.Key.toJSON(key)) }, () => describe(all));
    }),
  );

  clientCommand(keys, 'revoke <key>', 'Revoke a key, by its id.').action((id: string, options: Reach) =>
    withKeys(options, async ({ revoke }) => {
      const key = await revoke(id);
      print(options, api.Key.toJSON(key), () => describe([key]));
    }),
  );
}
