/** From any id that a person may hold to the sessions that it belongs to. */
import { AuditServiceService, ViewServiceService } from '@legato/contracts/audit-service';
import { type Case, ListCasesRequest, ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { sessionIdIn } from '../rules/legs.ts';
import { traceTag } from '../rules/machine.ts';
import type { Enquiry, Sources } from './sources.ts';

export interface Located {
  readonly matchedAs: string;
  /** Newest first. */
  readonly sessionIds: readonly string[];
  /** Set where the id belongs to money that no session accounts for. */
  readonly cases?: Case[];
}

const MAX_MATCHES = 21;

/** An id's shape decides nothing, since a caller may choose any text for a key or a reference. */
export async function locate(sources: Sources, enquiry: Enquiry, id: string): Promise<Located | undefined> {
  return (await inSessions(sources, id)) ?? (await atProviders(sources, enquiry, id)) ?? inCases(sources, enquiry, id);
}

async function inSessions({ runtime, store, findSessions }: Sources, id: string): Promise<Located | undefined> {
  const traceId = /^(?:00-)?([\da-f]{32})(?:-|$)/i.exec(id)?.[1]?.toLowerCase();
  const [session, ofLeg, byOrder, byKey, byTrace] = await Promise.all([
    runtime.read(id),
    runtime.read(sessionIdIn(id)),
    findSessions({ orderReference: id }, MAX_MATCHES),
    store.keyed(id, MAX_MATCHES),
    traceId ? store.tagged(traceTag(traceId), MAX_MATCHES) : [],
  ]);
  return firstOf({
    'session id': session ? [id] : [],
    'leg id': ofLeg?.state.legs.some((leg) => leg.id === id) ? [ofLeg.id] : [],
    'order reference': byOrder,
    'idempotency key': byKey,
    'trace id': byTrace,
  });
}

async function atProviders(
  { legPeers, reconciliation }: Sources,
  enquiry: Enquiry,
  id: string,
): Promise<Located | undefined> {
  const [viewed, ...inspected] = await Promise.all([
    enquiry.ask(reconciliation, ViewServiceService.findSessions, { reference: id }),
    ...Object.values(legPeers).map((peer) =>
      enquiry.ask(peer, AuditServiceService.inspectLeg, { id, withJournal: false }),
    ),
  ]);
  const sessionIds = [...(viewed?.sessionIds ?? []), ...inspected.flatMap((reply) => reply?.leg?.sessionId ?? [])];
  return firstOf({ 'provider reference': sessionIds });
}

async function inCases({ reconciliation }: Sources, enquiry: Enquiry, id: string): Promise<Located | undefined> {
  const rpc = ReconciliationServiceService;
  const named = id.startsWith('case_') && (await enquiry.ask(reconciliation, rpc.getCase, { caseId: id.slice(0, 64) }));
  const cases =
    named && named.case
      ? [named.case]
      : ((await enquiry.ask(reconciliation, rpc.listCases, ListCasesRequest.create({ reference: id })))?.cases ?? []);
  const sessionIds = cases.flatMap(({ sessionId }) => sessionId || []);
  return cases.length > 0 ? { matchedAs: named ? 'case id' : 'provider reference', sessionIds, cases } : undefined;
}

/** The first reading names the match; the sessions of the others are offered too. */
function firstOf(readings: Readonly<Record<string, readonly string[]>>): Located | undefined {
  const matches = Object.entries(readings).filter(([, ids]) => ids.length > 0);
  const sessionIds = [...new Set(matches.flatMap(([, ids]) => ids.toSorted().reverse()))].slice(0, MAX_MATCHES);
  return matches[0] && { matchedAs: matches[0][0], sessionIds };
}
