/** From any id that a person may hold to the sessions that it belongs to, among those that they may see. */
import { AuditServiceService, ViewServiceService } from '@legato/contracts/audit-service';
import { type Case, ListCasesRequest, ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { sessionIdIn } from '../rules/legs.ts';
import type { Enquiry, Sources } from './sources.ts';

export interface Located {
  readonly matchedAs: string;
  /** Newest first. */
  readonly sessionIds: readonly string[];
  /** Set where the id belongs to money that no session accounts for. */
  readonly cases?: Case[];
}

interface Search extends Sources {
  readonly enquiry: Enquiry;
  /** Empty for all. */
  readonly merchants: string[];
  readonly id: string;
}

type Readings = Readonly<Record<string, readonly string[]>>;

export const MAX_MATCHES = 21;
/** Before those of other merchants are left out. */
const MAX_CANDIDATES = 1000;

/** An id's shape decides nothing, since a caller may choose any text for a key or a reference. */
export async function locate(search: Search): Promise<Located | undefined> {
  return (
    (await firstOf(search, await inSessions(search))) ??
    (await firstOf(search, await atProviders(search))) ??
    inCases(search)
  );
}

async function inSessions({ runtime, store, findSessions, findTraced, merchants, id }: Search): Promise<Readings> {
  const [, whole, start] = /^(?:00-)?([\da-f]{32})(?:-|$)|^([\da-f]{8,31})$/.exec(id.toLowerCase()) ?? [];
  const trace = whole ?? start;
  const [ofLeg, byOrder, byKey, byTrace] = await Promise.all([
    runtime.read(sessionIdIn(id)),
    findSessions({ merchants, orderReference: id }, MAX_MATCHES),
    store.keyed(id, MAX_CANDIDATES),
    trace ? findTraced(trace, MAX_CANDIDATES) : [],
  ]);
  return {
    'session id': [id],
    'leg id': ofLeg?.state.legs.some((leg) => leg.id === id) ? [ofLeg.id] : [],
    'order reference': byOrder,
    'idempotency key': byKey,
    'trace id': byTrace,
  };
}

async function atProviders({ legPeers, reconciliation, runtime, enquiry, id }: Search): Promise<Readings> {
  const [viewed, ...inspected] = await Promise.all([
    enquiry.ask(reconciliation, ViewServiceService.findSessions, { reference: id }),
    ...Object.values(legPeers).map((peer) =>
      enquiry.ask(peer, AuditServiceService.inspectLeg, { id, withJournal: false }),
    ),
  ]);
  const sessionIds = [...(viewed?.sessionIds ?? []), ...inspected.flatMap((reply) => reply?.leg?.sessionId ?? [])];
  const session = sessionIds[0] ? (await runtime.read(sessionIds[0]))?.state : undefined;
  if (session?.refunds.some((refund) => refund.id === id)) return { 'refund id': sessionIds };
  const isOperation = session?.legs.some(({ summary }) => summary?.operations.some((one) => one.id === id));
  return { [isOperation ? 'operation id' : 'provider reference']: sessionIds };
}

async function inCases({ reconciliation, enquiry, merchants, id }: Search): Promise<Located | undefined> {
  const rpc = ReconciliationServiceService;
  const named = id.startsWith('case_') && (await enquiry.ask(reconciliation, rpc.getCase, { caseId: id.slice(0, 64) }));
  const found =
    named && named.case
      ? [named.case]
      : ((await enquiry.ask(reconciliation, rpc.listCases, ListCasesRequest.create({ reference: id })))?.cases ?? []);
  const cases = found.filter(({ merchantId }) => merchants.length === 0 || merchants.includes(merchantId));
  const sessionIds = [...new Set(cases.flatMap(({ sessionId }) => sessionId || []))];
  return cases.length > 0 ? { matchedAs: named ? 'case id' : 'provider reference', sessionIds, cases } : undefined;
}

/** The first reading names the match; the sessions of the others are offered too. */
async function firstOf({ findSessions, merchants }: Search, readings: Readings): Promise<Located | undefined> {
  const candidates = Object.values(readings).flat();
  const visible = await findSessions({ merchants, ids: candidates }, candidates.length + 1);
  const matches = Object.entries(readings)
    .map(([matchedAs, ids]) => ({ matchedAs, ids: visible.filter((id) => ids.includes(id)) }))
    .filter(({ ids }) => ids.length > 0);
  const sessionIds = [...new Set(matches.flatMap(({ ids }) => ids))].slice(0, MAX_MATCHES);
  return matches[0] && { matchedAs: matches[0].matchedAs, sessionIds };
}
