import { userInfo } from 'node:os';
import * as api from '@legato/contracts/admin/key_service';
import type { Keys } from '@legato/session/keys';
import { type Command, Option } from 'commander';
import { bare, listing, print, say } from '../output.ts';
import { clientCommand, isRemote, type Reach, withClient } from './connection.ts';

const ROLES = { merchant: api.Role.MERCHANT, operator: api.Role.OPERATOR, viewer: api.Role.VIEWER };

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
    key.merchantId,
    key.revokedAt ? 'revoked' : 'active',
  ]);
  return listing(['KEY', 'NAME', 'ROLE', 'MERCHANT', 'STATE'], rows, 'There are no keys.');
}

export function addKeyCommands(program: Command): void {
  const keys = program
    .command('keys')
    .description("Manage API keys: as an operator, or with DATABASE_URL set to the session service's database.");

  clientCommand(keys, 'create <name>', 'Make a key for the named holder, and print its secret once.')
    .addOption(new Option('--role <role>', 'what it may do').choices(Object.keys(ROLES)).makeOptionMandatory())
    .option('--merchant <id>', 'whose payments a merchant key takes')
    .option('--reveals-cards', "it may see the numbers and PINs of the merchant's own gift cards")
    .action((name: string, options: Reach & { role: keyof typeof ROLES; merchant?: string; revealsCards?: boolean }) =>
      withKeys(options, async ({ create }) => {
        const made = await create(
          { name, role: ROLES[options.role], merchantId: options.merchant ?? '', revealsCards: options.revealsCards },
          userInfo().username,
        );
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
