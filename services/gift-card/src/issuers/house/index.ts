import type { Adapter } from '@legato/operations/service/accounts';
import { z } from 'zod';
import type { Issuer } from '../issuer.ts';
import { createHouse } from './adapter.ts';
import type { Ledger } from './ledger.ts';

export const settings = z
  .strictObject({
    expiresAfterDays: z.int().positive().max(36_500).optional(),
    replaceExpiredCards: z.boolean().default(false),
  })
  .prefault({})
  // Every account names where its keys go. These stay in the service's own database.
  .transform((own) => ({ ...own, baseUrl: 'legato:house' }));

export type HouseSettings = z.output<typeof settings>;

export function adapterOn(ledger: Ledger): Adapter<Issuer> {
  return { settings, connect: () => ({ ...createHouse(ledger), close: () => Promise.resolve() }) };
}

/** Outside the gift-card service there are no cards to connect to. */
export function connect(): never {
  throw new Error('A house account is part of Legato, so it has no provider to check.');
}
