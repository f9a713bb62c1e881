/** The words of a session's journal. The codes and the order of their values are stored, so they never change. */
import type { NoteIn, Phrases } from '@legato/machine';

export const SESSION_PHRASES = {
  request: ['request', (type: string) => `Request: ${type}`],
  leg: ['request', (id: string, kind: string, account: string) => `${id} is a ${kind} at ${account}`],
  command: ['request', (id: string, action: string) => `${id} is told to ${action}`],
  note: ['request', (text: string) => `Note: ${text}`],
  status: ['transition', (from: string, to: string) => `${from} → ${to}`],
  dropped: ['transition', (id: string, status: string) => `${id}: PENDING → ${status}, before anything was sent`],
  failover: ['transition', (from: string, to: string) => `Failing over from ${from} to ${to}`],
  returned: ['transition', (id: string) => `${id} was given back at its issuer, so it no longer pays its share`],
  heard: [
    'report',
    (id: string, kind: string, status: string) => (kind === 'STATUS' ? `${id} is ${status}` : `${id}: ${kind}`),
  ],
} as const satisfies Phrases;

export type SessionNote = NoteIn<typeof SESSION_PHRASES>;
