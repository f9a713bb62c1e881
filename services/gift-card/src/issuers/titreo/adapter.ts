/** Legato's verbs, in Titréo's calls. */
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import { invalid } from '@legato/operations/outcomes';
import type { Abilities, Outcome } from '@legato/operations/provider';
import type { JsonApi } from '@legato/platform/http-client';
import type { Card, Credentials, Issuer, Reading } from '../issuer.ts';
import { creditCall, debitCall, readCall, readCard, readMovement, type Movement } from './wire.ts';

/** With no keys and no look-up, a request whose reply is lost is never sent again: it goes to an operator. */
const ABILITIES: Abilities = {
  keyRetentionMs: 0,
  landingMs: 10 * 60_000,
  holdMs: 0,
  refundMayFailMs: 0,
  partialCapture: false,
};

export function createTitreo(api: JsonApi): Issuer {
  return {
    abilities: ABILITIES,
    limits: (currency) => (isCurrency(currency) ? { minimum: 1, maximum: MAX_MINOR_UNITS, multiple: 1 } : undefined),
    read: (credentials) => read(api, credentials),
    async readBalance({ tender }) {
      const reading = await read(api, tender);
      if (reading.result === 'not_found') return { result: 'found', reports: [] };
      return reading.result === 'found'
        ? { result: 'found', reports: [{ about: 'balance', amount: reading.balance }] }
        : reading;
    },
    async debit(request) {
      const movement = readMovement(await api(debitCall(request)), 'debit');
      return explain(api, movement, request.payment.tender, request.amount.minorUnits);
    },
    async refund(request) {
      const { reference, tender } = request.payment;
      if (reference === undefined) {
        return invalid('provider_refused', 'no_debit');
      }
      const movement = readMovement(await api(creditCall(request, reference)), 'credit');
      return explain(api, movement, tender, 0);
    },
  };
}

async function read(api: JsonApi, credentials: Credentials): Promise<Reading> {
  return readCard(await api(readCall(credentials)));
}

/** Reads the card for the cause of a bare refusal. The refusal stands whether or not that works. */
async function explain(api: JsonApi, movement: Movement, card: Card, balanceNeeded: number): Promise<Outcome> {
  if (movement.result !== 'refused' || movement.reason !== 'provider_refused') return movement;
  const reading = await read(api, card);
  if (reading.result !== 'found') return movement;
  if (reading.state === 'expired') return { ...movement, reason: 'card_expired' };
  return reading.balance.minorUnits < balanceNeeded ? { ...movement, reason: 'insufficient_funds' } : movement;
}
