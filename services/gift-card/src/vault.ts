/** The only place where gift-card numbers and PINs are stored. */
import { randomUUID } from 'node:crypto';
import { batched, sortableId } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { LRUCache } from 'lru-cache';
import type { Card } from './issuers/issuer.ts';
import type { KeyRing } from './key-ring.ts';
import { VaultEntity, type VaultRow } from './schema.ts';

export interface Vault {
  /** Returns the card's token. */
  readonly put: (card: Card) => Promise<string>;
  readonly get: (token: string) => Promise<Card>;
}

export function createVault({ em }: Database, keys: KeyRing): Vault {
  // A card is usually debited moments after it is stored. It stays sealed in here too.
  const recent = new LRUCache<string, VaultRow>({ max: 5000 });
  const insert = batched(async (rows: VaultRow[]) => {
    await em().insertMany(VaultEntity, rows);
    return rows;
  });

  return {
    async put(card) {
      const token = sortableId('card', Date.now(), randomUUID());
      const row = { token, ...keys.seal(JSON.stringify(card), token), createdAt: new Date() };
      await insert({ ...row });
      recent.set(token, row);
      return token;
    },
    async get(token) {
      const row = recent.get(token) ?? (await em().findOneOrFail(VaultEntity, { token }));
      return JSON.parse(keys.open(row, token)) as Card;
    },
  };
}
