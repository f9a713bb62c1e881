/** Makes each change to a card exactly once, however many replicas try at the same time. */
import type { Credentials } from '../issuer.ts';
import type { Blank, Entry, HouseCard } from './rules/card.ts';
import type { Refusal, Writes } from './rules/changes.ts';

export interface CardStore {
  readonly card: (id: string) => Promise<HouseCard | undefined>;
  /** Undefined for a wrong number, a wrong PIN, and another merchant's card. */
  readonly find: (merchantId: string, credentials: Credentials) => Promise<HouseCard | undefined>;
  readonly entry: (key: string) => Promise<Entry | undefined>;
  readonly entriesOfLeg: (legId: string) => Promise<readonly Entry[]>;
  /** All or nothing. False if an entry's key or number, or a new card's number, is taken. */
  readonly commit: (writes: Writes) => Promise<boolean>;
}

export interface Surroundings {
  readonly store: CardStore;
  readonly now: () => number;
  readonly blank: () => Blank;
}

export interface Made {
  readonly entry: Entry;
  /** An earlier request under the key made it. */
  readonly repeated: boolean;
}

export interface Ledger extends Surroundings {
  /** `decide` reads what it needs, and is asked again if another change got in first. */
  readonly make: <Refused extends Refusal = never>(
    about: { readonly cardId?: string; readonly key?: string | undefined },
    decide: () => Promise<Writes | Refused> | Writes,
  ) => Promise<Made | Refused>;
  /** For a card that is known to exist. */
  readonly card: (id: string) => Promise<HouseCard>;
}

/** A try is lost only to a change that was made, so the card is never stuck. The caller tries again later. */
const MAX_TRIES = 100;

export function openLedger(surroundings: Surroundings): Ledger {
  const { store } = surroundings;
  const turns = new Map<string, Promise<unknown>>();

  async function attempt<Refused extends Refusal>(
    key: string | undefined,
    decide: () => Promise<Writes | Refused> | Writes,
  ): Promise<Made | Refused> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const decision = await decide();
      if (typeof decision !== 'string' && (await store.commit(decision))) {
        return { entry: decision[0].entry, repeated: false };
      }
      // Also before a refusal: a repeat of a replacement finds its card replaced.
      const entry = key === undefined ? undefined : await store.entry(key);
      if (entry) return { entry, repeated: true };
      if (typeof decision === 'string') return decision;
    }
    throw new Error('The card kept changing');
  }

  return {
    ...surroundings,
    make({ cardId, key }, decide) {
      const run = (): ReturnType<typeof attempt<never>> => attempt(key, decide) as Promise<Made>;
      if (cardId === undefined) return run();
      // Changes of one card take turns within a replica, so that only replicas compete.
      const mine = turns.get(cardId)?.then(run, run) ?? run();
      turns.set(cardId, mine);
      return mine.finally(() => turns.get(cardId) === mine && turns.delete(cardId));
    },
    async card(id) {
      const card = await store.card(id);
      if (!card) throw new Error(`The card ${id} is missing from the database`);
      return card;
    },
  };
}
