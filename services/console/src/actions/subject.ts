/** The session that an action is about. */
import { fromMs, type Leg, Session } from '@legato/client';
import { ONCE } from '../api.ts';
import { type Done, done } from '../view/layout.ts';
import { sessionPath } from '../view/parts.ts';
import { field, refuse, type Visit } from '../visit.ts';

const SETTLING_MS = 2000;

const idOf = (visit: Visit): string => visit.req.param('id') ?? '';

export async function sessionOf(visit: Visit): Promise<Session> {
  return Session.create((await visit.var.api.sessions.getSession({ sessionId: idOf(visit) }, ONCE)).session);
}

export function legOf({ legs }: Session, legId: string): Leg {
  return legs.find(({ id }) => id === legId) ?? refuse(404, 'The session has no such leg.');
}

export function about(visit: Visit): { idempotencyKey: string; sessionId: string } {
  return { idempotencyKey: field(visit, 'key'), sessionId: idOf(visit) };
}

/** Gives the provider a moment, so that the page shows how the action ended. */
export async function backToSession(visit: Visit, what: Done): Promise<Response> {
  await visit.var.api.sessions.awaitSession({ sessionId: idOf(visit), timeout: fromMs(SETTLING_MS) });
  return done(visit, sessionPath(idOf(visit)), what);
}
