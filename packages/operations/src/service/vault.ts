/** The only place where buyers' secrets are stored: gift-card numbers, PINs and account details. */
import { randomUUID } from 'node:crypto';
import { batched, sortableId } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { list, secret } from '@legato/platform/config';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { KeyRing } from './key-ring.ts';
import { VaultEntity, type VaultRow } from './schema.ts';

export const vaultKeysSetting = (): z.ZodType<[string, ...string[]], string> =>
  list()
    .pipe(z.tuple([secret()], secret()))
    .describe('Random secrets, separated by commas. The first encrypts, and any decrypts.');

export interface Vault<Secret> {
  /** Returns its token. */
  readonly put: (secret: Secret) => Promise<string>;
  readonly get: (token: string) => Promise<Secret>;
}

export function createVault<Secret>({ em }: Database, keys: KeyRing): Vault<Secret> {
  // A secret is usually needed moments after it is stored. It stays sealed in here too.
  const recent = new LRUCache<string, VaultRow>({ max: 5000 });
  const insert = batched(async (rows: VaultRow[]) => {
    await em().insertMany(VaultEntity, rows);
    return rows;
  });

  return {
    async put(value) {
      const token = sortableId('vault', Date.now(), randomUUID());
      const row = { token, ...keys.seal(JSON.stringify(value), token), createdAt: new Date() };
      await insert({ ...row });
      recent.set(token, row);
      return token;
    },
    async get(token) {
      const row = recent.get(token) ?? (await em().findOneOrFail(VaultEntity, { token }));
      return JSON.parse(keys.open(row, token)) as Secret;
    },
  };
}
