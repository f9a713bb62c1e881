/** Each kind of stuck payment has a query and a remedy of its own. */
import type { StuckKind } from '@legato/contracts/leg';
import * as api from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import type { Books } from './pass.ts';

export const STUCK_KINDS = Object.keys(REMEDIES) as StuckKind[];

export async function findStuck({ view, cases }: Books, kind: StuckKind, limit: number): Promise<api.Stuck[]> {
  const base = api.Stuck.create({ kind: api.StuckKind[kind], remedy: REMEDIES[kind] });
  const legs = (await view.stuck(kind, Date.now(), limit)).map(
    ({ account, amount, currency, since, ...ids }): api.Stuck => ({
      ...base,
      ...ids,
      provider: account,
      amount: { minorUnits: BigInt(amount), currency },
      since: fromMs(since),
    }),
  );
  if (kind !== 'MISSING_FROM_SETTLEMENT' && kind !== 'REFUND_WITHOUT_CAPTURE') return legs;

  // Only a comparison shows these two.
  const found = (await cases.list({ kind, limit })).map(
    ({ id, account, legId = '', sessionId = '', amount, openedAt }): api.Stuck => ({
      ...base,
      caseId: id,
      legId,
      sessionId,
      provider: account,
      amount: amount && { ...amount, minorUnits: BigInt(amount.minorUnits) },
      since: fromMs(openedAt),
    }),
  );
  return [...found, ...legs.filter(({ legId }) => !found.some((other) => other.legId === legId))].slice(0, limit);
}
