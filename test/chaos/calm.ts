/** After the faults: waits for every session to come to rest, and gathers the evidence. */
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { records } from '@legato/cli/commands/events';
import { withDatabase } from '@legato/cli/databases';
import { decodeEvent, Party, type Session } from '@legato/client';
import { postgresStore } from '@legato/machine/postgres';
import { SESSIONS } from '@legato/session/stored';
import type { Stage } from '../promise/checker.ts';
import type { SeenEvent } from '../promise/evidence.ts';
import type { Arena } from './arena.ts';
import { Caller } from './caller.ts';
import { attend } from './operator.ts';
import { PROVIDER_NAMES } from './providers.ts';
import { append, type Evidence } from './verdict.ts';

const PATIENCE_MS = 90_000;
const POLL_MS = 500;
const PAGE_SIZE = 200;

/** When its patience ends it returns things as they are, for the checker to say what is wrong. */
export async function comeToRest(arena: Arena, stage: Stage): Promise<Evidence> {
  const deadline = performance.now() + PATIENCE_MS;
  const atRest = ({ waitingOn }: Session): boolean =>
    waitingOn === Party.NOBODY || (waitingOn === Party.OPERATOR && stage === 'unattended');

  for (; performance.now() < deadline; await delay(POLL_MS, undefined, { signal: arena.signal })) {
    const restless = (await listSessions(arena)).filter((session) => !atRest(session));
    await Promise.all(restless.map((session) => nudge(arena, session)));
    if (restless.length > 0) continue;

    const evidence = await gather(arena);
    const { sessions, made, events } = evidence;
    const arrived = [...made].every(([id, count]) => events.get(id)?.some(({ sequence }) => sequence === count));
    // The sources are read one after another, so they agree only if nothing moved meanwhile.
    if (arrived && sessions.every(atRest) && isDeepStrictEqual(made, await eventsMade(arena))) return evidence;
  }
  return gather(arena);
}

async function nudge(arena: Arena, session: Session): Promise<void> {
  if (session.waitingOn === Party.OPERATOR) await attend(arena, session);
  // Its shopper has left, and it would take half an hour to expire.
  if (session.waitingOn === Party.MERCHANT)
    await new Caller(arena, session.orderReference).send(arena.merchant.cancelSession, { sessionId: session.id });
}

async function gather(arena: Arena): Promise<Evidence> {
  const { orders, stack, entries } = arena;
  const made = await eventsMade(arena);
  const sessions = await listSessions(arena);
  const books = new Map(await Promise.all(PROVIDER_NAMES.map(async (name) => [name, await entries(name)] as const)));
  const events = new Map<string, SeenEvent[]>();
  for await (const record of await records(stack.dir, stack.endpoints, false)) {
    const { session, sequence, type } = decodeEvent(record);
    append(events, session.id, { sequence: Number(sequence), type: type.replace(/^legato\./, '') });
  }
  return { orders, sessions, events, made, books };
}

async function listSessions({ operator }: Arena): Promise<Session[]> {
  const sessions: Session[] = [];
  let pageToken = '';
  do {
    const page = await operator.listSessions({ pageSize: PAGE_SIZE, pageToken });
    sessions.push(...page.sessions);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return sessions;
}

/** From the database, as the API does not tell it, and the topic alone cannot show that its last events are missing. */
async function eventsMade({ mesh }: Arena): Promise<Map<string, number>> {
  const sessions = await withDatabase('session', mesh.databaseOf('session'), (database) =>
    postgresStore(database, SESSIONS).page({ limit: 2 ** 31 - 1 }),
  );
  return new Map(sessions.map(({ id, state }) => [id, state.sequence]));
}
