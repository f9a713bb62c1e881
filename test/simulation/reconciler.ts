/** Reconciliation's comparison, on the real adapters' listings and the real readers' files. Its cases are left to the tests on real parts. */
import type { LegSnapshot, ProviderRecord } from '@legato/contracts/leg';
import { differenceIn, isInFlux } from '@legato/reconciliation/rules/difference';
import { recordOf } from '@legato/reconciliation/rules/record';
import { rigOf } from './providers.ts';
import type { Finding } from './run.ts';
import { EPOCH } from './scheduler.ts';
import type { Stage } from './stage.ts';

function tell({ world, cluster }: Stage, { kind, legId }: LegSnapshot, record: ProviderRecord): Promise<unknown> {
  return world.insist(cluster.legs[kind], ({ runtime }) =>
    runtime.apply(legId, { type: 'look_again', record }, { origin: 'RECONCILIATION' }),
  );
}

/** Where a provider cannot be asked, its settlement files tell a leg what no webhook has. True if they had news. */
export async function importFiles(stage: Stage, leg: LegSnapshot): Promise<boolean> {
  const { account, providerReference } = leg;
  if (stage.providers.adapters[account]?.lookUp || !rigOf(account).showsMeddling) return false;
  const lines = (await stage.providers.linesOf(account)).get(providerReference) ?? [];
  // Of a refund's or a dispute's lines, the latest says how it stands.
  const records = new Map(
    lines.flatMap((line) => recordOf(line) ?? []).map((record) => [`${record.kind} ${record.reference}`, record]),
  );
  const news = [...records.values()].filter((record) => differenceIn(leg, record));
  for (const record of news) await tell(stage, leg, record);
  return news.length > 0;
}

/**
 * Has each leg that differs from its provider's listing look again. Only a change made at the provider may need that:
 * a difference in any other leg is either a false case, or a fault that should have healed by itself.
 */
export async function reconcile(stage: Stage, meddled: ReadonlySet<string>): Promise<Finding[]> {
  const { world, providers, cluster } = stage;
  const findings: Finding[] = [];
  const legs = new Map<string, LegSnapshot>();
  for (const leg of cluster.view.values()) legs.set(leg.legId, leg).set(`${leg.account} ${leg.providerReference}`, leg);
  for (const leg of cluster.view.values()) for (const { id } of leg.operations) legs.set(id, leg);
  for (const leg of cluster.view.values()) await importFiles(stage, leg);

  for (const [account, { list }] of Object.entries(providers.adapters)) {
    const window = { from: EPOCH - 1000, to: world.now };
    for (let cursor: string | undefined, more = true; list && more; more = cursor !== undefined) {
      const page = await list(window, cursor);
      if (page.result !== 'listed') throw new Error(`${account} did not list: ${page.code}`);
      cursor = page.cursor;
      for (const record of page.records) {
        const leg = legs.get(record.legId || `${account} ${record.payment}`) ?? legs.get(record.operationId);
        const difference = differenceIn(leg, record);
        if (!difference) continue;
        if (leg && (meddled.has(leg.legId) || meddled.has(record.operationId) || isInFlux(leg, window.to))) {
          await tell(stage, leg, record);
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
