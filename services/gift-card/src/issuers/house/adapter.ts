/** Legato's verbs, on the merchant's own cards. */
import { DAY } from '@legato/machine';
import { isCurrency, MAX_MINOR_UNITS, type Money } from '@legato/money';
import type { Abilities, FailureReason, Report, Request, Verdict } from '@legato/operations/provider';
import type { Card, Issuer } from '../issuer.ts';
import type { Ledger } from './ledger.ts';
import { type Cause, type Entry, type HouseCard, open, statusOf } from './rules/card.ts';
import { credit, debit, refuse, type Writes } from './rules/changes.ts';

/** A key is kept with its entry, for good. */
const FOR_GOOD_MS = 36_500 * DAY;

const ABILITIES: Abilities = {
  keyRetentionMs: FOR_GOOD_MS,
  // A frozen process may write its entry long after the call has timed out. So an entry that is not there proves
  // nothing: only a resend or a reversal, which take its key, ends the doubt.
  landingMs: 30 * DAY,
  holdMs: 0,
  refundMayFailMs: 0,
  partialCapture: false,
  repeatable: ['DEBIT', 'REFUND'],
};

const STATES = { ACTIVE: 'active', EXPIRED: 'expired', BLOCKED: 'blocked', REPLACED: 'blocked' } as const;

export function createHouse(ledger: Ledger): Issuer {
  const { store, now } = ledger;

  async function make(request: Request<Card>, decide: (id: string, cause: Cause) => Promise<Writes>): Promise<Entry> {
    const { legId, sessionId, tender } = request.payment;
    const [cardId, key] = [tender.reference ?? '', request.operationId];
    return (await ledger.make<never>({ cardId, key }, () => decide(cardId, { key, legId, sessionId }))).entry;
  }

  /** The card itself, or the one that has replaced it. */
  async function current(id: string): Promise<HouseCard> {
    const card = await ledger.card(id);
    return card.replacedBy === undefined ? card : current(card.replacedBy);
  }

  return {
    abilities: ABILITIES,
    limits: (currency) => (isCurrency(currency) ? { minimum: 1, maximum: MAX_MINOR_UNITS, multiple: 1 } : undefined),
    identify: (number) => number.toUpperCase(),
    async read(credentials, merchantId = '') {
      const card = await store.find(merchantId, credentials);
      if (!card) return { result: 'not_found' };
      const balance = { minorUnits: card.balance, currency: card.currency };
      return { result: 'found', state: STATES[statusOf(card, now())], balance, reference: card.id };
    },
    debit: (request) =>
      make(request, async (id, cause) => debit(await ledger.card(id), request.amount, cause, now())).then(verdictOf),
    refund: (request) =>
      make(request, async (id, cause) => {
        // The card comes first: if a credit lands between the two reads, the card's version has moved on.
        const card = await current(id);
        return credit(card, request.amount.minorUnits, await store.entriesOfLeg(request.payment.legId), cause, now());
      }).then(verdictOf),
    reverse: {
      kinds: ['DEBIT'],
      windowMs: FOR_GOOD_MS,
      // Taking the debit's key for a refusal shuts out every copy that is still on its way.
      async call(request) {
        const { kind } = await make(request, async (id, cause) =>
          refuse(await ledger.card(id), 'canceled', cause, now()),
        );
        return kind === 'REFUSED' ? { result: 'succeeded' } : { result: 'refused', reason: 'provider_refused' };
      },
    },
    lookUp: {
      async call({ legId, operations }) {
        const reports = (await store.entriesOfLeg(legId)).flatMap((entry): Report[] => {
          const kind = MOVEMENTS[entry.kind] ?? operations.find(({ id }) => id === entry.key)?.kind;
          return kind ? [{ about: 'operation', kind, operationId: entry.key, verdict: verdictOf(entry) }] : [];
        });
        return { result: 'found', reports };
      },
    },
  };
}

const MOVEMENTS: Partial<Record<Entry['kind'], 'DEBIT' | 'REFUND'>> = { DEBITED: 'DEBIT', CREDITED: 'REFUND' };

export const referenceOf = ({ cardId, number }: Entry): string => `${cardId}.${number}`;

function verdictOf(entry: Entry): Verdict {
  const { kind, note, amount, currency } = entry;
  return kind === 'REFUSED'
    ? { result: 'refused', reason: note as FailureReason }
    : { result: 'succeeded', reference: referenceOf(entry), amount: { minorUnits: Math.abs(amount), currency } };
}

export interface Replacement {
  readonly id: string;
  readonly merchantId: string;
  readonly amount: Money;
  readonly expiresAt: number | undefined;
  readonly sessionId: string;
  readonly legId: string;
}

/** Issues the card that pays a leg's debt or refund, and gives its id. One `id` always gives the same card. */
export async function issueForLeg(ledger: Ledger, { id, sessionId, legId, ...opening }: Replacement): Promise<string> {
  const cause = { key: `replacement ${opening.merchantId} ${id}`, sessionId, legId };
  const decide = (): Writes => [open(ledger.blank(), { kind: 'ISSUED_FOR_LEG', ...opening }, cause, ledger.now())];
  return (await ledger.make(cause, decide)).entry.cardId;
}
