/** A card of the merchant's own, and its history. Its balance is the sum of its entries, which never change. */
import type { CardEntryKind, CardStatus } from '@legato/contracts/cards';
import type { Name } from '@legato/contracts/enums';
import type { Money } from '@legato/money';
import type { Credentials } from '../../issuer.ts';

export type Status = Name<typeof CardStatus>;
export type EntryKind = Name<typeof CardEntryKind>;

export interface HouseCard {
  readonly id: string;
  readonly merchantId: string;
  readonly lastFour: string;
  /** As last written. `statusOf` also knows the time. */
  readonly status: Status;
  readonly balance: number;
  readonly currency: string;
  readonly createdAt: number;
  readonly expiresAt: number | undefined;
  readonly replacedBy: string | undefined;
  /** The number of its latest entry. */
  readonly version: number;
}

/** Who asked for an entry, and why. */
export interface Cause {
  /** No two entries have the same key, which is what makes a change happen once. */
  readonly key?: string | undefined;
  /** Tells a repeat from another request under the same key. */
  readonly fingerprint?: string | undefined;
  readonly actor?: string | undefined;
  readonly note?: string | undefined;
  readonly sessionId?: string | undefined;
  readonly legId?: string | undefined;
}

export interface Entry extends Cause {
  readonly cardId: string;
  readonly number: number;
  readonly kind: EntryKind;
  /** What it adds to the balance. */
  readonly amount: number;
  readonly currency: string;
  readonly at: number;
}

/** An entry, with the card as it leaves it. */
export interface Write {
  readonly card: HouseCard;
  readonly entry: Entry;
  /** Of a new card. */
  readonly credentials?: Credentials;
}

/** An id, a number and a PIN that no card has yet. */
export interface Blank extends Credentials {
  readonly id: string;
}

export interface Opening {
  readonly kind: Extract<EntryKind, 'ISSUED' | 'IMPORTED' | 'ISSUED_FOR_LEG' | 'MOVED_IN'>;
  readonly merchantId: string;
  readonly amount: Money;
  readonly expiresAt: number | undefined;
  readonly blocked?: boolean;
}

export function statusOf({ status, expiresAt = Infinity }: HouseCard, now: number): Status {
  return status !== 'REPLACED' && expiresAt <= now ? 'EXPIRED' : status;
}

/** The only way in which a card changes. */
export function enter(card: HouseCard, kind: EntryKind, amount: number, cause: Cause, at: number): Write {
  const { id: cardId, currency } = card;
  const number = card.version + 1;
  return {
    card: { ...card, balance: card.balance + amount, version: number },
    entry: { ...cause, cardId, number, kind, amount, currency, at },
  };
}

export function open({ id, ...credentials }: Blank, opening: Opening, cause: Cause, now: number): Write {
  const { kind, merchantId, amount, expiresAt, blocked } = opening;
  const empty: HouseCard = {
    id,
    merchantId,
    lastFour: credentials.number.slice(-4),
    status: blocked ? 'BLOCKED' : 'ACTIVE',
    balance: 0,
    currency: amount.currency,
    createdAt: now,
    expiresAt,
    replacedBy: undefined,
    version: 0,
  };
  return { ...enter(empty, kind, amount.minorUnits, cause, now), credentials };
}
