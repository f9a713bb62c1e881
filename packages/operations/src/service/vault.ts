/** The only place where buyers' secrets are stored: gift-card numbers and PINs, payment data, and who the buyer is. */
import { randomUUID } from 'node:crypto';
import { batched, DAY, HOUR, SECOND, sortableId } from '@legato/machine';
import { type Config, count, list, secret } from '@legato/platform/config';
import { reading } from '@legato/platform/gauges';
import type { Host } from '@legato/platform/host';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { createKeyRing } from './key-ring.ts';
import { VaultEntity, type VaultRow } from './schema.ts';

export const VAULT_SETTINGS = {
  LEGATO_VAULT_KEYS: list()
    .pipe(z.tuple([secret()], secret()))
    .describe(
      'Random secrets, separated by commas. The first encrypts, and any decrypts. What another has encrypted is encrypted again.',
    ),
  LEGATO_VAULT_RETENTION_DAYS: count()
    .default(400)
    .describe('How long card and account details are kept. A later refund that needs them is owed instead.'),
};

export interface Vault<Secret> {
  /** Returns its token. */
  readonly put: (secret: Secret) => Promise<string>;
  /** For what serves one operation. It is purged within days even if nobody removes it. */
  readonly putOneTime: (secret: Secret) => Promise<string>;
  readonly remove: (...tokens: string[]) => Promise<void>;
  /** Undefined once its retention has passed. */
  readonly get: (token: string) => Promise<Secret | undefined>;
}

const PREFIX = 'vault';
const ONE_TIME_PREFIX = 'once';
/** Longer than any provider keeps a key, since a resend needs the same data. */
const ONE_TIME_DAYS = 8;
const CHORE_BATCH = 1000;

const INSERT = 'insert into vault select *, now() from unnest(?::text[], ?::text[], ?::bytea[])';
const RESEAL = `
  update vault set key_id = v.key_id, sealed = v.sealed
  from unnest(?::text[], ?::text[], ?::bytea[]) as v(token, key_id, sealed) where vault.token = v.token`;
/** Tokens sort by age. */
const PURGE =
  'delete from vault where token in (select token from vault where token > ? and token < ? limit ?) returning 1';

type Row = Omit<VaultRow, 'createdAt'>;
const columns = (rows: readonly Row[]): unknown[] => [
  rows.map((row) => row.token),
  rows.map((row) => row.keyId),
  rows.map((row) => row.sealed),
];

export function openVault<Secret>(host: Host, config: Config<typeof VAULT_SETTINGS>): Vault<Secret> {
  const { em, query } = host.database;
  const keys = createKeyRing(config.LEGATO_VAULT_KEYS);
  // A secret is usually needed moments after it is stored. It stays sealed in here too.
  const recent = new LRUCache<string, Row>({
    max: 2000,
    maxSize: 2 ** 24,
    sizeCalculation: ({ sealed }) => sealed.length,
    ttl: HOUR,
  });
  const insert = batched(async (rows: Row[]) => (await query(INSERT, columns(rows)), rows));
  const underOldKeys = { keyId: { $in: keys.oldKeyIds } };

  for (const [prefix, days] of [
    [PREFIX, config.LEGATO_VAULT_RETENTION_DAYS],
    [ONE_TIME_PREFIX, ONE_TIME_DAYS],
  ] as const) {
    host.every(HOUR, async () => {
      const oldest = sortableId(prefix, Date.now() - days * DAY, '');
      return (await query(PURGE, [prefix, oldest, CHORE_BATCH])).length === CHORE_BATCH ? SECOND : undefined;
    });
  }
  host.gauges.add(async () => [
    reading('legato.vault.old_key_rows', await em().count(VaultEntity, underOldKeys), { service: host.name }),
  ]);
  host.every(60 * SECOND, async () => {
    const rows = await em().find(VaultEntity, underOldKeys, { limit: CHORE_BATCH });
    if (rows.length === 0) return undefined;
    await query(
      RESEAL,
      columns(rows.map((row) => ({ token: row.token, ...keys.seal(keys.open(row, row.token), row.token) }))),
    );
    return rows.length === CHORE_BATCH ? 0 : undefined;
  });

  async function put(prefix: string, value: Secret): Promise<string> {
    const token = sortableId(prefix, Date.now(), randomUUID());
    recent.set(token, await insert({ token, ...keys.seal(JSON.stringify(value), token) }));
    return token;
  }

  return {
    put: (value) => put(PREFIX, value),
    putOneTime: (value) => put(ONE_TIME_PREFIX, value),
    async remove(...tokens) {
      for (const token of tokens) recent.delete(token);
      await em().nativeDelete(VaultEntity, { token: tokens });
    },
    async get(token) {
      const row = recent.get(token) ?? (await em().findOne(VaultEntity, { token }));
      return row ? (JSON.parse(keys.open(row, token)) as Secret) : undefined;
    },
  };
}
