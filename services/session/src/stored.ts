/** How a session is stored: its format, and the row that SQL can query. */
import { DICTIONARY } from '@legato/contracts/dictionary';
import type { Kind } from '@legato/machine/postgres';
import { z } from 'zod';
import { upgradeSession } from './format-1.ts';
import type { Session } from './rules/session.ts';

const STORED = z.object({
  amount: z.int(),
  currency: z.string(),
  merchantId: z.string(),
  legs: z.array(
    z.object({ amount: z.int(), summary: z.object({ movements: z.array(z.object({ amount: z.int() })) }).optional() }),
  ),
  refunds: z.array(z.object({ shares: z.array(z.object({ amount: z.int() })) })),
});

/** A step in the middle of a payment changes only the row's time, and the leg's answer is about to change that again. */
function isPassing({ status, amount, legs }: Session, before: Session): boolean {
  const isSame = status === before.status && amount === before.amount && legs.length === before.legs.length;
  return isSame && status === 'PROCESSING' && legs.some(({ commands }) => commands.length > 0);
}

function rowOf(session: Session, before: Session | undefined): object | undefined {
  const { id, merchantId, orderReference, status, amount, currency, createdAt, updatedAt } = session;
  if (before && (before.version === session.version || isPassing(session, before))) return undefined;
  const providers = [...new Set(session.legs.map(({ tender }) => tender.account))];
  return { id, merchantId, orderReference, status, amount, currency, providers, createdAt, updatedAt };
}

export const SESSIONS: Kind<Session> = {
  kind: 'session',
  dictionary: DICTIONARY,
  upgrades: [upgradeSession],
  check: (state) => void STORED.parse(state),
  rows: { storedBy: 'store_sessions', of: rowOf },
};
