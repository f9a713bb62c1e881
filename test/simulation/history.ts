/** Tells what happened to one order, for the person who has to explain a violation. */
import type { MemoryStore } from '@legato/machine/memory';
import { toProse } from '@legato/machine';
import { legPhrases } from '@legato/operations/rules';
import { SESSION_PHRASES } from '@legato/session/rules/journal';
import { bare } from '../promise/evidence.ts';
import type { Finding, Run } from './run.ts';
import { EPOCH } from './scheduler.ts';

type Line = readonly [at: number, text: string];

export function historyOf({ stage }: Run, { order }: Finding): string {
  const { world, cluster, providers, cardOwners } = stage;
  const lines: Line[] = [];
  const payments = new Set<string>();
  const tell = (store: Pick<MemoryStore<unknown, unknown>, 'journals'>, id: string, name: string): void => {
    const phrases = id.startsWith('ses') ? SESSION_PHRASES : legPhrases('EUR');
    for (const { at, origin, notes } of store.journals.get(id) ?? []) {
      for (const { kind, text } of notes.map((note) => toProse(note, phrases)))
        lines.push([at, `${name} ${origin} ${kind === 'rejected' ? 'REJECTED ' : ''}${text}`]);
    }
  };

  for (const { id, state } of cluster.sessionStore.instances.values()) {
    if (state.orderReference !== order) continue;
    tell(cluster.sessionStore, id, `session …${id.slice(-5)}`);
    for (const { id: legId, tender, summary } of state.legs) {
      tell(cluster.legStores[tender.kind], legId, `  ${tender.account} …${legId.slice(-5)}`);
      payments.add(summary?.providerReference ?? '');
    }
  }
  for (const { at, kind, amount, payment, reference, key, card, metadata } of providers.models.flatMap(
    ({ entries }) => entries,
  )) {
    if (
      !payments.has(payment) &&
      cluster.sentKeys.get(bare(key ?? '')) !== order &&
      cardOwners.get(card?.id ?? '') !== order &&
      !Object.values(metadata ?? {}).includes(order)
    )
      continue;
    lines.push([at, `$$ BOOKS ${kind} ${amount} ${reference} on ${payment}, ${key ? `key ${key}` : 'not by a call'}`]);
  }
  const times = lines.map(([at]) => at);
  const [first, last] = [Math.min(...times), Math.max(...times)];
  // Crashes come by the hundred, so only those close to something of this order's are told.
  const near = (at: number): boolean => at >= first && at <= last && times.some((time) => Math.abs(time - at) < 50);
  for (const { at, text } of world.incidents) if (near(at)) lines.push([at, `!! ${text}`]);

  return lines
    .sort(([a], [b]) => a - b)
    .map(([at, text]) => `${((at - EPOCH) / 1000).toFixed(3).padStart(13)} s  ${text}`)
    .join('\n');
}
