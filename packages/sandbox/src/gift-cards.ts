import { type Books, type CardLabel, type Entry, openBooks, record, totalsOf } from './books.ts';
import { done, type IssuerModel, type NewCard, notFound, notPossible } from './model.ts';
import { genericFile, settleDue } from './settlement.ts';

export interface Card {
  readonly label: CardLabel;
  readonly number: string;
  readonly pin: string;
  readonly currency: string;
  readonly issuedAt: number;
  balance: number;
  expired: boolean;
}

/** What every issuer keeps, whatever its API. */
export interface Cards {
  readonly books: Books;
  readonly byNumber: Map<string, Card>;
  readonly byId: Map<string, Card>;
}

export type Movement = Omit<Entry, 'kind' | 'currency' | 'card'> & { readonly kind: 'debit' | 'refund' };

export function openCards(): Cards {
  return { books: openBooks(), byNumber: new Map(), byId: new Map() };
}

/** The only way a balance changes, so that it always agrees with the books. */
export function move(
  cards: Cards,
  card: Card,
  { at, kind, payment, reference, amount, key, metadata }: Movement,
): void {
  card.balance += kind === 'debit' ? -amount : amount;
  record(cards.books, {
    at,
    kind,
    payment,
    reference,
    amount,
    currency: card.currency,
    key,
    metadata,
    card: card.label,
  });
}

interface IssuerApi extends Pick<IssuerModel, 'operationOf' | 'handle' | 'dashboardRefund'> {
  /** Drops a debit and its credits from the issuer's listing, if it has one. False if there is no such debit. */
  readonly unlist: (payment: string) => boolean;
  /** Returns the credit's id. */
  readonly creditWithoutDebit: (card: Card, amount: number, now: number) => string;
}

/** Completes an issuer's API with the methods that all issuers share. */
export function issuerModel(cards: Cards, cardIdPrefix: string, idPrefix: string, api: IssuerApi): IssuerModel {
  function addCard({ number, pin, balance, currency }: NewCard, now: number): Card {
    const label = { id: `${cardIdPrefix}${idPrefix}${cards.byId.size + 1}`, last4: number.slice(-4) };
    const card = { label, number, pin, currency, issuedAt: now, balance, expired: false };
    cards.byId.set(label.id, card);
    return card;
  }

  return {
    kind: 'issuer',
    entries: cards.books.entries,
    books: (currency) => totalsOf(cards.books, currency),
    operationOf: api.operationOf,
    handle: api.handle,
    dashboardRefund: api.dashboardRefund,
    balance: (number) => cards.byNumber.get(number)?.balance,
    issueCard(order, now) {
      if (cards.byNumber.has(order.number)) return notPossible('A gift card already has this number');
      const card = addCard(order, now);
      cards.byNumber.set(card.number, card);
      return done(card.label.id);
    },
    strayCredit({ minorUnits, currency }, now) {
      const card = addCard({ number: '0'.repeat(16), pin: '', balance: 0, currency }, now);
      return done(api.creditWithoutDebit(card, minorUnits, now));
    },
    settle(now, omit = []) {
      const payouts = settleDue(cards.books, omit, () => 0);
      return genericFile(payouts, idPrefix, now);
    },
    forget(payment) {
      if (!api.unlist(payment)) return notFound('No debit has this reference');
      cards.books.neverSettled.add(payment);
      return done(payment);
    },
    expireCard(number) {
      const card = cards.byNumber.get(number);
      if (!card) return notFound('No gift card has this number');
      card.expired = true;
      return done(card.label.id);
    },
  };
}
