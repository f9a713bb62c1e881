/** How much memory a session takes, in ordinary sessions. Limits that count sessions count these. */
import { sum } from '@legato/money';
import type { Session } from './rules/session.ts';

const METADATA_CHARACTERS = 4000;
const HISTORY_ENTRIES = 25;

/** Its operations, movements and refund shares: all that keeps growing. */
export function historyLength({ legs, refunds }: Session): number {
  const ofLegs = sum(legs, ({ summary }) => (summary ? summary.operations.length + summary.movements.length : 0));
  return ofLegs + sum(refunds, ({ shares }) => shares.length);
}

export function weightOfOrder(metadata: Session['metadata'] = {}): number {
  const characters = sum(Object.entries(metadata), ([key, value]) => key.length + value.length);
  return 1 + Math.floor(characters / METADATA_CHARACTERS);
}

export function weightOf(session: Session): number {
  return weightOfOrder(session.metadata) + Math.floor(historyLength(session) / HISTORY_ENTRIES);
}
