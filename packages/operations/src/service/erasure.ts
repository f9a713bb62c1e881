/** ErasureService, as both leg services serve it. */
import type { ErasureServiceService } from '@legato/contracts/erasure-service';
import type { Note } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { ERASED, lettersAbout, notAtRest, PRUNED, redactProse } from '@legato/platform/erasing';
import type { Handlers } from '@legato/platform/grpc/serving';
import { type Leg, referencesOf, waitingOn } from '../rules/index.ts';
import type { Legs } from './legs.ts';
import type { Vault } from './vault.ts';

export interface ErasureOptions {
  readonly vault: Pick<Vault<never>, 'remove'>;
  /** Its refunds do without the token that it was paid with, so that can go too. */
  readonly refundsByReference?: (leg: Leg) => boolean;
}

export function erasureHandlers(
  database: Database,
  { runtime, store }: Legs,
  { vault, refundsByReference }: ErasureOptions,
): Handlers<ErasureServiceService> {
  return {
    erase: {
      access: ['session'],
      async handle({ sessionId, legIds, vaultTokens, checkOnly, prune }) {
        const legs = (await Promise.all(legIds.map(runtime.read))).flatMap((instance) => instance?.state ?? []);
        for (const leg of legs) {
          if (waitingOn(leg) !== 'NOBODY') throw notAtRest(`${leg.id} is unfinished`);
          if (leg.clawbacks.some(({ state }) => state === 'OPEN')) throw notAtRest(`${leg.id} has an open dispute`);
        }
        const deleteLetters = await lettersAbout(database, [sessionId, ...legIds, ...legs.flatMap(referencesOf)]);
        if (checkOnly) return {};

        for (const leg of legs.filter(({ erased }) => !erased)) {
          await runtime.apply(leg.id, { type: 'erase', keepsToken: !refundsByReference?.(leg) }, { origin: 'API' });
        }
        for (const token of vaultTokens) await vault.remove(token);
        for (const id of legIds) await (prune ? store.pruneJournal(id, PRUNED) : store.redactJournal(id, redact));
        await deleteLetters();
        return {};
      },
    },
  };
}

function redact(note: Note): Note {
  if ('text' in note) return redactProse(note, /^.*? resolves: /);
  return note[0] === 'resolve' ? ['resolve', note[1] ?? '', ERASED] : note;
}
