/** The real house issuer, on a store in memory. Its entries are the books on which the checker judges it. */
import { createHouse, referenceOf } from '@legato/gift-card/issuers/house/adapter';
import { type CardStore, type Ledger, openLedger } from '@legato/gift-card/issuers/house/ledger';
import { type Entry, type HouseCard, open } from '@legato/gift-card/issuers/house/rules/card';
import { expire, type Writes } from '@legato/gift-card/issuers/house/rules/changes';
import type { Clock } from '@legato/machine';
import type { Via } from '@legato/machine/memory';
import type { Entry as BookEntry, IssuerModel } from '@legato/sandbox/models';
import type { Rig } from './rig.ts';

const NOT_POSSIBLE = { ok: false, reason: 'not_possible', message: 'Only Legato changes these cards' } as const;

function unreachable(): never {
  throw new Error('The house issuer has no wire and no files');
}

export class HouseModel implements IssuerModel {
  readonly kind = 'issuer';
  /** Debits and credits. */
  readonly entries: BookEntry[] = [];
  readonly cards = new Map<string, HouseCard>();
  readonly history: Entry[] = [];
  readonly #idsByNumber = new Map<string, string>();
  readonly #byKey = new Map<string, Entry>();
  readonly #byLeg = new Map<string, Entry[]>();
  #blanks = 0;

  books = unreachable;
  operationOf = unreachable;
  handle = unreachable;
  settle = unreachable;
  dashboardRefund = (): typeof NOT_POSSIBLE => NOT_POSSIBLE;
  forget = this.dashboardRefund;
  strayCredit = this.dashboardRefund;

  issueCard: IssuerModel['issueCard'] = ({ number, pin, balance: minorUnits, currency }, now) => {
    const id = `card_${number}`;
    const opening = {
      kind: 'ISSUED',
      merchantId: 'shop',
      amount: { minorUnits, currency },
      expiresAt: undefined,
    } as const;
    this.#commit([open({ id, number, pin }, opening, {}, now)]);
    return { ok: true, reference: id };
  };

  expireCard: IssuerModel['expireCard'] = (number) => {
    const card = this.#cardOf(number) as HouseCard;
    const writes = expire(card, this.history.at(-1)?.at ?? 0);
    return typeof writes !== 'string' && this.#commit(writes) ? { ok: true, reference: card.id } : NOT_POSSIBLE;
  };

  balance = (number: string): number | undefined => this.#cardOf(number)?.balance;

  /** As one process reaches it: each statement may be slow, fail, or be the last before a crash. */
  ledger(clock: Clock, via: Via): Ledger {
    const store: CardStore = {
      card: (id) => via(() => this.cards.get(id), false),
      find: (_, { number }) => via(() => this.#cardOf(number), false),
      entry: (key) => via(() => this.#byKey.get(key), false),
      entriesOfLeg: (legId) => via(() => this.#byLeg.get(legId) ?? [], false),
      commit: (writes) => via(() => this.#commit(writes), true),
    };
    const blank: Ledger['blank'] = () => {
      const number = String(9e15 + ++this.#blanks);
      return { id: `card_${number}`, number, pin: '1234' };
    };
    return openLedger({ store, blank, now: () => clock.now() });
  }

  #cardOf(number: string): HouseCard | undefined {
    return this.cards.get(this.#idsByNumber.get(number) ?? '');
  }

  /** It has the tables' unique keys. It lacks their check on the balance, so that the rules alone must keep that. */
  #commit(writes: Writes): boolean {
    const isTaken = ({ cardId, number, key = '' }: Entry): boolean =>
      number <= (this.cards.get(cardId)?.version ?? 0) || this.#byKey.has(key);
    if (writes.some(({ entry }) => isTaken(entry))) return false;
    for (const { card, entry, credentials } of writes) {
      const { key, legId, kind, amount, currency, at } = entry;
      this.cards.set(card.id, card);
      this.history.push(entry);
      if (credentials) this.#idsByNumber.set(credentials.number, card.id);
      if (key) this.#byKey.set(key, entry);
      if (!legId) continue;
      const ofLeg = [...(this.#byLeg.get(legId) ?? []), entry];
      this.#byLeg.set(legId, ofLeg);
      if (kind !== 'DEBITED' && kind !== 'CREDITED') continue;
      this.entries.push({
        at,
        kind: kind === 'DEBITED' ? 'debit' : 'refund',
        payment: referenceOf(ofLeg.find((one) => one.kind === 'DEBITED') ?? entry),
        reference: referenceOf(entry),
        amount: Math.abs(amount),
        currency,
        key,
        card: { id: card.id, last4: card.lastFour },
      });
    }
    return true;
  }
}

export const house: Rig = {
  kind: 'issuer',
  createModel: () => new HouseModel(),
  connect: (_, { model, clock, via }) => createHouse((model as HouseModel).ledger(clock, via)),
  showsMeddling: false,
};
