/** Reconciliation's comparison, on the real adapters' listings. Its cases and files are left to the tests on real parts. */
import type { LegSnapshot } from '@legato/contracts/leg';
import { differenceIn, isInFlux } from '@legato/reconciliation/rules/difference';
import type { Finding } from './run.ts';
import { EPOCH } from './scheduler.ts';
import type { Stage } from './stage.ts';

/**
 * Has each leg that differs from its provider's listing look again. Only a change made at the provider may need that:
 * a difference in any other leg is either a false case, or a fault that should have healed by itself.
 */
export async function reconcile(
  { world, providers, cluster }: Stage,
  meddled: ReadonlySet<string>,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const legs = new Map<string, LegSnapshot>();
  for (const leg of cluster.view.values()) legs.set(leg.legId, leg).set(`${leg.account} ${leg.providerReference}`, leg);

  for (const [account, { list }] of Object.entries(providers.adapters)) {
    const window = { from: EPOCH - 1000, to: world.now };
    for (let cursor: string | undefined, more = true; list && more; more = cursor !== undefined) {
      const page = await list(window, cursor);
      if (page.result !== 'listed') throw new Error(`${account} did not list: ${page.code}`);
      cursor = page.cursor;
      for (const record of page.records) {
        const leg = legs.get(record.legId || `${account} ${record.payment}`);
        const difference = differenceIn(leg, record);
        if (!difference || (leg && isInFlux(leg, window.to))) continue;
        if (leg && meddled.has(leg.legId)) {
          await world.insist(cluster.legs[leg.kind], ({ runtime }) =>
            runtime.apply(leg.legId, { type: 'look_again' }, { origin: 'RECONCILIATION' }),
          );
        } else {
          findings.push({
            order: leg?.orderReference ?? '',
            rule: 'needs no repair',
            detail: `${record.reference}: ${difference.summary}`,
          });
        }
      }
    }
  }
  return findings;
}
