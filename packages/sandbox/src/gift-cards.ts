import { type Books, type CardLabel, type Entry, openBooks, record, totalsOf } from './books.ts';
import { done, type IssuerModel, notFound, notPossible } from './model.ts';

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

/** Completes an issuer's API with the methods that all issuers share. */
export function issuerModel(
  cards: Cards,
  cardIdPrefix: string,
  api: Pick<IssuerModel, 'operationOf' | 'handle' | 'dashboardRefund'>,
): IssuerModel {
  return {
    kind: 'issuer',
    entries: cards.books.entries,
    books: (currency) => totalsOf(cards.books, currency),
    operationOf: api.operationOf,
    handle: api.handle,
    dashboardRefund: api.dashboardRefund,
    balance: (number) => cards.byNumber.get(number)?.balance,
    issueCard({ number, pin, balance, currency }, now) {
      if (cards.byNumber.has(number)) return notPossible('A gift card already has this number');
      const label = { id: `${cardIdPrefix}${cards.byId.size + 1}`, last4: number.slice(-4) };
      const card = { label, number, pin, currency, issuedAt: now, balance, expired: false };
      cards.byNumber.set(number, card);
      cards.byId.set(label.id, card);
      return done(label.id);
    },
    expireCard(number) {
      const card = cards.byNumber.get(number);
      if (!card) return notFound('No gift card has this number');
      card.expired = true;
      return done(card.label.id);
    },
  };
}
