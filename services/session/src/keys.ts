/** API keys: stored hashed, revocable, and each with a role. */
import { randomBytes } from 'node:crypto';
import {
  type CreateKeyRequest,
  type CreateKeyResponse,
  type Key,
  type KeyServiceService,
  Role,
} from '@legato/contracts/admin/key_service';
import { namesOf } from '@legato/contracts/enums';
import { wireMoney } from '@legato/contracts/money';
import type { Money } from '@legato/contracts/session';
import { fromMs } from '@legato/contracts/time';
import { SECOND } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { type Authenticate, type Principal, sha256 } from '@legato/platform/access';
import { Failure, parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { money } from './api/fields.ts';
import { KeyEntity, type KeyRow } from './schema.ts';

export interface Keys {
  readonly create: (request: Partial<CreateKeyRequest>, createdBy: string) => Promise<CreateKeyResponse>;
  readonly list: () => Promise<Key[]>;
  readonly revoke: (id: string) => Promise<Key>;
}

/** How long a replica goes on accepting a key that has been revoked, at most. */
const CACHE_MS = 3 * SECOND;
const SECRET = /^lgt_[\w-]{43}$/;

const merchant = z
  .string()
  .regex(/^[\w.-]{0,64}$/, 'must have at most 64 letters, digits, dots, dashes or underscores');

const newKey = z
  .object({
    name: text(1, 100),
    role: z.enum(
      [Role.MERCHANT, Role.OPERATOR, Role.VIEWER, Role.SUPPORT],
      'must be merchant, operator, viewer or support',
    ),
    merchantId: merchant.default(''),
    merchantIds: z.array(merchant.min(1, 'must not be empty')).max(100, 'must have at most 100 entries').default([]),
    refundLimits: z
      .array(money)
      .refine((all) => new Set(all.map(({ currency }) => currency)).size === all.length, 'must name each currency once')
      .default([]),
    revealsCards: z.boolean().default(false),
  })
  .refine(({ role, revealsCards }) => !revealsCards || role === Role.MERCHANT || role === Role.OPERATOR, {
    path: ['revealsCards'],
    error: 'is for a merchant or operator key',
  })
  .refine(({ role, merchantId }) => (role === Role.MERCHANT) === (merchantId !== ''), {
    path: ['merchantId'],
    error: 'is required for a merchant key, and for no other',
  })
  .refine(({ role, merchantIds }) => role !== Role.MERCHANT || merchantIds.length === 0, {
    path: ['merchantIds'],
    error: 'is not for a merchant key',
  })
  .refine(({ role, refundLimits }) => (role === Role.SUPPORT) === refundLimits.length > 0, {
    path: ['refundLimits'],
    error: 'is required for a support key, and for no other',
  });

const digestOf = (secret: string): string => sha256(secret).toString('hex');

export function storedKeys({ em }: Database): Keys {
  return {
    async create(request, createdBy) {
      const { name, role, merchantId, merchantIds, refundLimits, revealsCards } = parse(newKey, request);
      const secret = `lgt_${randomBytes(32).toString('base64url')}`;
      const row: KeyRow = {
        id: `key_${randomBytes(8).toString('hex')}`,
        digest: digestOf(secret),
        name,
        role: namesOf(Role)(role),
        merchantId: merchantId || null,
        merchantIds: [...new Set(merchantIds)],
        refundLimits: Object.fromEntries(refundLimits.map(({ currency, minorUnits }) => [currency, minorUnits])),
        revealsCards,
        createdAt: new Date(),
        createdBy,
        revokedAt: null,
      };
      await em().insert(KeyEntity, { ...row });
      return { key: toWire(row), secret };
    },
    list: async () => (await em().findAll(KeyEntity, { orderBy: { createdAt: 'asc' } })).map(toWire),
    async revoke(keyId) {
      const { keyId: id } = parse(z.object({ keyId: text(1, 64) }), { keyId });
      await em().nativeUpdate(KeyEntity, { id, revokedAt: null }, { revokedAt: new Date() });
      const row = await em().findOne(KeyEntity, { id });
      if (!row) throw new Failure('NOT_FOUND', 'KEY_NOT_FOUND', 'There is no such key.');
      return toWire(row);
    },
  };
}

function amountsOf(limits: KeyRow['refundLimits']): Money[] {
  return Object.entries(limits).map(([currency, minorUnits]) => wireMoney(minorUnits, currency));
}

function toPrincipal({ id, name, role, merchantId, merchantIds, refundLimits, revealsCards }: KeyRow): Principal {
  const merchants = merchantId ? [merchantId] : merchantIds.length > 0 ? merchantIds : undefined;
  return {
    role,
    // Two keys may have one name.
    name: `${name} (${id})`,
    merchantId: merchantId ?? undefined,
    key: { id, holder: name, merchants, refundLimits, revealsCards },
  };
}

function toWire(row: KeyRow): Key {
  const { id, name, role, merchantId, merchantIds, refundLimits, createdAt, createdBy, revokedAt } = row;
  return {
    id,
    name,
    role: Role[role],
    merchantId: merchantId ?? '',
    merchantIds,
    refundLimits: amountsOf(refundLimits),
    revealsCards: row.revealsCards,
    createdAt: fromMs(createdAt.getTime()),
    createdBy,
    revokedAt: revokedAt ? fromMs(revokedAt.getTime()) : undefined,
  };
}

export function keyAuthenticator({ em }: Database): Authenticate {
  const cache = new LRUCache<string, Principal | false>({
    max: 10_000,
    ttl: CACHE_MS,
    ignoreFetchAbort: true,
    async fetchMethod(digest) {
      const row = await em().findOne(KeyEntity, { digest, revokedAt: null });
      return row ? toPrincipal(row) : false;
    },
  });
  return async (secret) => (SECRET.test(secret) && (await cache.fetch(digestOf(secret)))) || undefined;
}

export function keyHandlers(keys: Keys): Handlers<KeyServiceService> {
  const access = ['OPERATOR'] as const;
  return {
    createKey: { access, handle: (request, { principal }) => keys.create(request, principal.name) },
    listKeys: { access, handle: async () => ({ keys: await keys.list() }) },
    getCaller: {
      access: ['MERCHANT', 'OPERATOR', 'VIEWER', 'SUPPORT'],
      scoped: true,
      handle: async (_, { principal: { role, key } }) => ({
        name: key?.holder ?? '',
        role: Role[role === 'SERVICE' ? 'UNSPECIFIED' : role],
        merchantIds: [...(key?.merchants ?? [])],
        refundLimits: amountsOf(key?.refundLimits ?? {}),
      }),
    },
    revokeKey: { access, handle: async ({ keyId }) => ({ key: await keys.revoke(keyId) }) },
  };
}
