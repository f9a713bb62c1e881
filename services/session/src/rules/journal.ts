/** The words of a session's journal. The codes and the order of their values are stored, so they never change. */
import type { NoteIn, Phrases } from '@legato/machine';

export const SESSION_PHRASES = {
  request: ['request', (type: string) => `Request: ${type}`],
  leg: ['request', (id: string, kind: string, account: string) => `${id} is a ${kind} at ${account}`],
  command: ['request', (id: string, action: string) => `${id} is told to ${action}`],
  note: ['request', (text: string) => `Note: ${text}`],
  erased: ['request', () => 'Its personal data was erased'],
  status: ['transition', (from: string, to: string) => `${from} → ${to}`],
  dropped: ['transition', (id: string, status: string) => `${id}: PENDING → ${status}, before anything was sent`],
  failover: ['transition', (from: string, to: string) => `Failing over from ${from} to ${to}`],
  returned: ['transition', (id: string) => `${id} was given back at its issuer, so it no longer pays its share`],
  captured: ['transition', (total: string) => `${total} is captured so far`],
  raised: ['transition', (amount: string) => `The order is raised to ${amount}`],
  reauthorizing: ['transition', (id: string) => `${id} is to hold the rest, once no other hold is left`],
  reminded: ['transition', () => 'The merchant has yet to capture'],
  debt_moved: [
    'transition',
    (from: string, amount: string, to: string) => `${to} refunds the ${amount} that ${from} owed`,
  ],
  replacement: ['transition', (id: string, amount: string) => `${amount} goes to a new gift card: ${id}`],
  issued: ['report', (id: string, cardId: string) => `${id} is the gift card ${cardId}`],
  heard: [
    'report',
    (id: string, kind: string, status: string) => (kind === 'STATUS' ? `${id} is ${status}` : `${id}: ${kind}`),
  ],
} as const satisfies Phrases;

export type SessionNote = NoteIn<typeof SESSION_PHRASES>;
