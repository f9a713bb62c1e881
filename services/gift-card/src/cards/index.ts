/** Serves the merchant's own cards: CardService, the cards that pay legs' debts, and expiry. */
import { CardServiceService } from '@legato/contracts/cards';
import { ReplacementServiceService } from '@legato/contracts/leg-service';
import { MINUTE } from '@legato/machine';
import type { Host } from '@legato/platform/host';
import { expire } from '../issuers/house/rules/changes.ts';
import { changingHandlers } from './changing.ts';
import type { Cards } from './context.ts';
import { importHandler } from './importing.ts';
import { readingHandlers } from './reading.ts';
import { replacementHandlers } from './replacing.ts';
import { CardEntity } from './schema.ts';

const EXPIRY_BATCH = 200;

export function serveCards({ server, every }: Host, cards: Cards): void {
  const importCards = importHandler(cards);
  server.add(CardServiceService, { ...changingHandlers(cards), ...readingHandlers(cards), importCards });
  server.add(ReplacementServiceService, replacementHandlers(cards));
  every(MINUTE, async () => ((await expireDue(cards)) === EXPIRY_BATCH ? 0 : undefined));
}

export async function expireDue({ database, ledger }: Pick<Cards, 'database' | 'ledger'>): Promise<number> {
  const due = await database
    .em()
    .find(
      CardEntity,
      { expiresAt: { $lte: new Date(ledger.now()) }, status: { $in: ['ACTIVE', 'BLOCKED'] } },
      { fields: ['id'], limit: EXPIRY_BATCH },
    );
  for (const { id } of due) await ledger.make({ cardId: id }, async () => expire(await ledger.card(id), ledger.now()));
  return due.length;
}
