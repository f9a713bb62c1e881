/**
 * Titréo's wire format, all of it. Titréo publishes no API, so this is ASSUMED, but for `DELETE /api/Card`, code -39
 * and `dataPrint: "EXPIREE"`. Check it against your contract: no other file needs to change.
 */
import { isCurrency } from '@legato/money';
import { unavailable, UNREADABLE } from '@legato/operations/outcomes';
import type { NotExecuted, Refused, Request, Succeeded, Unknown } from '@legato/operations/provider';
import type { Answer, JsonCall } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Card, Credentials, Reading } from '../issuer.ts';

const OK = 0;
const WRONG_NUMBER_OR_PIN = -12;
const PAYMENT_REFUSED = -39;

export function authentication(apiKey: string): Record<string, string> {
  return { 'X-Api-Key': apiKey };
}

export function readCall({ number, pin }: Credentials): JsonCall {
  return { method: 'POST', path: '/api/Card/Read', params: { cardNumber: number, pin } };
}

export function debitCall(request: Request<Card>): JsonCall {
  return { method: 'POST', path: '/api/Card', params: movement(request) };
}

export function creditCall(request: Request<Card>, transactionId: string): JsonCall {
  return { method: 'DELETE', path: '/api/Card', params: { ...movement(request), transactionId } };
}

function movement({ operationId, amount, payment: { tender } }: Request<Card>): object {
  const { minorUnits, currency } = amount;
  return { cardNumber: tender.number, pin: tender.pin, amount: minorUnits, currency, reference: operationId };
}

/** Titréo gives no cause for a refusal: its reason is `provider_refused` until the card has been read. */
export type Movement = Succeeded | Refused | NotExecuted | Unknown;

const coded = z.object({ code: z.int() });
const transaction = z.object({ transactionId: z.union([z.string().min(1), z.int()]) });
const card = z.object({
  balance: z.int().nonnegative(),
  currency: z.string().refine(isCurrency),
  dataPrint: z.enum(['ACTIVE', 'EXPIREE']),
});

export function readCard(answer: Answer): Reading {
  const reply = open(answer);
  if (reply.result !== 'coded') return reply;
  if (reply.code === WRONG_NUMBER_OR_PIN) return { result: 'not_found' };
  if (reply.code !== OK) return unlisted(reply.code);
  const found = card.safeParse(reply.body).data;
  if (!found) return UNREADABLE;
  const balance = { minorUnits: found.balance, currency: found.currency };
  return { result: 'found', state: found.dataPrint === 'ACTIVE' ? 'active' : 'expired', balance };
}

export function readMovement(answer: Answer, kind: 'debit' | 'credit'): Movement {
  const reply = open(answer);
  if (reply.result !== 'coded') return reply;
  const { code, body } = reply;
  if (code === PAYMENT_REFUSED) return { result: 'refused', reason: 'provider_refused', code: String(code) };
  if (code === WRONG_NUMBER_OR_PIN && kind === 'debit') {
    return { result: 'refused', reason: 'invalid_payment_method', code: String(code) };
  }
  if (code !== OK) return unlisted(code);
  const done = transaction.safeParse(body).data;
  return done ? { result: 'succeeded', reference: String(done.transactionId) } : UNREADABLE;
}

interface Coded {
  readonly result: 'coded';
  readonly code: number;
  readonly body: unknown;
}

/** Every answer, a refusal too, is an HTTP 200 with a code. */
function open(answer: Answer): Coded | NotExecuted | Unknown {
  switch (answer.kind) {
    case 'not_sent':
      return unavailable(answer.code);
    case 'lost':
      return { result: 'unknown', code: answer.code };
    case 'reply': {
      const { status, body } = answer;
      if (status === 401 || status === 429) return unavailable(`http_${status}`);
      if (status !== 200) return { result: 'unknown', code: `http_${status}` };
      const code = coded.safeParse(body).data?.code;
      return code === undefined ? UNREADABLE : { result: 'coded', code, body };
    }
  }
}

/** Codes reach logs and events, so one long enough to be a PIN or a card number is withheld. */
function unlisted(code: number): Unknown {
  return { result: 'unknown', code: Math.abs(code) < 1000 ? String(code) : 'unlisted_code' };
}
