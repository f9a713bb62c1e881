/** How a leg is stored: its format, and the rows that SQL can query. */
import { DICTIONARY } from '@legato/contracts/dictionary';
import type { Kind } from '@legato/machine/postgres';
import { z } from 'zod';
import type { Leg } from '../rules/index.ts';
import { upgradeLeg } from './format-1.ts';

const amounts = z.array(z.object({ amount: z.int().nonnegative() }));

const STORED = z.object({
  amount: z.int(),
  order: z.object({ account: z.string(), currency: z.string() }),
  movements: amounts,
  promises: amounts,
  operations: z.array(z.object({ amount: z.int(), phase: z.object({ is: z.string() }) })),
});

function rowsOf(leg: Leg, before: Leg | undefined): object | undefined {
  const { id, order, status, amount, createdAt, movements, transitions } = leg;
  if (before?.status === status && before.amount === amount && before.movements.length === movements.length)
    return undefined;
  const { sessionId, merchantId, orderReference, account, currency } = order;
  const updatedAt = Math.max(createdAt, transitions.at(-1)?.at ?? 0, movements.at(-1)?.at ?? 0);
  const fresh = movements.slice(before?.movements.length);
  return {
    id,
    sessionId,
    merchantId,
    orderReference,
    account,
    currency,
    status,
    amount,
    createdAt,
    updatedAt,
    movements: fresh,
  };
}

export const LEGS: Kind<Leg> = {
  kind: 'leg',
  dictionary: DICTIONARY,
  upgrades: [upgradeLeg],
  check: (state) => void STORED.parse(state),
  rows: { storedBy: 'store_legs', of: rowsOf },
};
