// Titreo publishes no API, so this wire format is assumed. It has no idempotency keys and no look-up.
import { type Card, issuerModel, move, openCards } from '../gift-cards.ts';
import {
  done,
  type IssuerModel,
  type ModelOptions,
  notFound,
  notPossible,
  type Operation,
  type Outcome,
  type Twist,
} from '../model.ts';
import { asInteger, asText, ok, type WireReply, type WireRequest } from '../wire.ts';

export function answer(code: number, message: string, status: number = 200): WireReply {
  return { status, body: { code, message } };
}

function operationOf({ method, path }: WireRequest): Operation | undefined {
  if (path === '/api/Card/Read') return method === 'POST' ? 'look_up' : undefined;
  if (path !== '/api/Card') return undefined;
  if (method === 'POST') return 'debit';
  return method === 'DELETE' ? 'credit' : undefined;
}

function read({ balance, currency, expired }: Card): WireReply {
  return ok({ code: 0, message: 'OK', balance, currency, dataPrint: expired ? 'EXPIREE' : 'ACTIVE' });
}

export function createTitreoModel({ idPrefix = '' }: ModelOptions = {}): IssuerModel {
  const cards = openCards();
  const debits = new Map<string, { card: Card; uncredited: number }>();
  const nextId = (): string => `T${idPrefix}${cards.books.entries.length + 1}`;

  function debit(card: Card, amount: number, key: string | undefined, at: number): string {
    const reference = nextId();
    debits.set(reference, { card, uncredited: amount });
    move(cards, card, { at, kind: 'debit', payment: reference, reference, amount, key });
    return reference;
  }

  /** Not capped by its debit, on purpose: a credit sent twice must show in the books. */
  function credit(card: Card, payment: string, amount: number, key: string | undefined, at: number): string {
    const reference = nextId();
    const original = debits.get(payment);
    if (original) original.uncredited -= amount;
    move(cards, card, { at, kind: 'refund', payment, reference, amount, key });
    return reference;
  }

  function handle(request: WireRequest, now: number, twist?: Twist): WireReply {
    const { params } = request;
    const operation = operationOf(request);
    if (!operation) return answer(-1, 'RESSOURCE INCONNUE', 404);
    const card = cards.byNumber.get(asText(params.cardNumber) ?? '');
    if (!card || card.pin !== params.pin) return answer(-12, 'CARTE INCONNUE');
    if (operation === 'look_up') return read(card);

    const amount = asInteger(params.amount);
    if (amount === undefined || amount <= 0) return answer(-1, 'REQUETE INVALIDE');
    const overdrawn = operation === 'debit' && amount > card.balance;
    if (twist === 'refuse' || card.expired || params.currency !== card.currency || overdrawn) {
      return answer(-39, 'PAIEMENT REFUSE');
    }
    const key = asText(params.reference);
    const transactionId =
      operation === 'debit'
        ? debit(card, amount, key, now)
        : credit(card, asText(params.transactionId) ?? '', amount, key, now);
    return ok({ code: 0, message: 'OK', transactionId });
  }

  function dashboardRefund(payment: string, requested: number | undefined, now: number): Outcome {
    const original = debits.get(payment);
    if (!original) return notFound('No debit has this reference');
    if (original.card.expired) return notPossible('The gift card has expired');
    const left = Math.max(original.uncredited, 0);
    const amount = requested ?? left;
    if (amount <= 0 || amount > left) return notPossible(`This debit has ${left} left to refund`);
    return done(credit(original.card, payment, amount, undefined, now));
  }

  return issuerModel(cards, 'C', idPrefix, {
    operationOf,
    handle,
    dashboardRefund,
    unlist: (payment) => debits.has(payment),
    creditWithoutDebit: (card, amount, now) => credit(card, `${nextId()}X`, amount, undefined, now),
  });
}
