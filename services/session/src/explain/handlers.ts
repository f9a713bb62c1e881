/** ExplainService: one payment, as every service knows it. */
import {
  ExplainResponse,
  type ExplainServiceService,
  type LegExplanation,
  Place,
  type Step,
} from '@legato/contracts/admin/explain_service';
import {
  AuditServiceService,
  InspectLegResponse,
  type JournalEntry,
  ViewServiceService,
} from '@legato/contracts/audit-service';
import { snapshotFromWire } from '@legato/contracts/leg-codec';
import { wireMoney } from '@legato/contracts/money';
import { plainCodes } from '@legato/contracts/plain-words';
import { ListCasesRequest, ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { ResolveLegRequest } from '@legato/contracts/session-service';
import { fromMs } from '@legato/contracts/time';
import { merchantsFor } from '@legato/platform/access';
import { Failure, parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { entryToWire } from '@legato/platform/journal';
import { z } from 'zod';
import { visibleTo } from '../api/context.ts';
import { REQUESTS } from '../api/requests.ts';
import { resolution } from '../api/resolution.ts';
import { SESSION_PHRASES } from '../rules/journal.ts';
import { balancesOn, statusOf } from '../rules/legs.ts';
import type { Session, SessionLeg } from '../rules/session.ts';
import { viewOf } from '../view.ts';
import { evidenceOn, type FindLines } from './evidence.ts';
import { locate, MAX_MATCHES } from './locate.ts';
import { effectsBetween, rehearse } from './rehearsal.ts';
import { Enquiry, type Sources } from './sources.ts';
import { caseWait, type LegNews, legWaits, sessionWait } from './waits.ts';
import { supersededIn, whereaboutsOf } from './whereabouts.ts';

type Inspected = LegNews & Pick<InspectLegResponse, 'journal' | 'moves'> & { readonly path: string[] };

const REQUEST = z.object({ id: text(1, 255) });

export function explainHandlers(sources: Sources): Handlers<ExplainServiceService> {
  return {
    explain: {
      access: ['OPERATOR', 'VIEWER', 'SUPPORT'],
      scoped: true,
      async handle({ id: given }, { principal }) {
        const { id } = parse(REQUEST, { id: given.trim() || given });
        const enquiry = new Enquiry();
        const search = { ...sources, enquiry, merchants: merchantsFor(principal) };
        // An order's reference may itself begin or end with a space.
        const isOwnSpace = id !== given && REQUEST.safeParse({ id: given }).success;
        const located = (isOwnSpace && (await locate({ ...search, id: given }))) || (await locate({ ...search, id }));
        const { matchedAs = '', cases = [], sessionIds = [] } = located ?? {};
        const [session, ...others] = await withRestOfOrder(sources, sessionIds);
        if (!session && cases.length === 0) throw notFound(enquiry);
        const explained = session
          ? await explain(sources, enquiry, session)
          : ExplainResponse.create({ cases, waits: cases.map(caseWait) });
        return {
          ...explained,
          matchedAs,
          otherSessionIds: others.map((other) => other.id),
          otherSessions: others.map((other) => viewOf(other, { withActionUrl: false })),
          missing: [...enquiry.missing],
        };
      },
    },

    previewResolution: {
      access: ['OPERATOR'],
      scoped: true,
      async handle({ resolution: asked }, { principal }) {
        const whole = ResolveLegRequest.create({ ...asked, idempotencyKey: 'preview', note: 'A preview' });
        const statement = parse(REQUESTS.resolveLeg, whole);
        const { state } = visibleTo(principal, await sources.runtime.read(statement.sessionId));
        const request = await resolution(sources, statement, principal.name);
        const after = await rehearse(sources, state, { type: 'request', merchantId: undefined, request });
        return { effects: effectsBetween(state, after), version: BigInt(state.version) };
      },
    },
  };
}

/** An earlier attempt at the same order may still owe money. */
async function withRestOfOrder({ runtime, findSessions }: Sources, ids: readonly string[]): Promise<Session[]> {
  const first = ids[0] === undefined ? undefined : (await runtime.read(ids[0]))?.state;
  if (!first) return [];
  const ofOrder = await findSessions(
    { merchants: [first.merchantId], orderReference: first.orderReference },
    MAX_MATCHES,
  );
  const others = [...new Set([...ids, ...ofOrder])].slice(1, MAX_MATCHES).sort().reverse();
  return [first, ...(await Promise.all(others.map(runtime.read))).flatMap((other) => other?.state ?? [])];
}

function notFound({ missing }: Enquiry): Failure {
  const doubt =
    missing.size > 0 ? ` It may be a provider's reference, but ${[...missing].join(' and ')} did not answer.` : '';
  return new Failure('NOT_FOUND', 'SESSION_NOT_FOUND', `No payment has this id.${doubt}`);
}

async function explain(
  { store, legPeers, reconciliation }: Sources,
  enquiry: Enquiry,
  session: Session,
): Promise<ExplainResponse> {
  const findLines: FindLines = async (request) =>
    (await enquiry.ask(reconciliation, ViewServiceService.findLines, request))?.lines ?? [];

  async function inspect(leg: SessionLeg): Promise<Inspected> {
    const peer = legPeers[leg.tender.kind];
    const reply = await enquiry.ask(peer, AuditServiceService.inspectLeg, { id: leg.id, withJournal: true });
    const snapshot = reply?.leg && snapshotFromWire(reply.leg);
    const commands = leg.commands.filter(({ number }) => number > (snapshot?.lastCommand ?? 0));
    const statuses = snapshot?.transitions.flatMap(({ kind, status }) => (kind === 'STATUS' ? status : [])) ?? [
      statusOf(leg),
    ];
    const fresh = { ...leg, commands, summary: snapshot ?? leg.summary };
    const doubtful = fresh.summary?.operations.filter(({ id }) => balancesOn(fresh).questions.includes(id)) ?? [];
    const evidence = doubtful.map(async (one) => [one.id, await evidenceOn(findLines, session, fresh, one)] as const);
    return {
      ...(reply ?? InspectLegResponse.create()),
      leg: fresh,
      evidence: new Map(await Promise.all(evidence)),
      path: ['PENDING', ...statuses.filter((status) => status !== 'PENDING')],
      service: peer.name,
      answered: reply !== undefined,
    };
  }

  const [legs, journal, { cases = [] } = {}] = await Promise.all([
    Promise.all(session.legs.map(inspect)),
    store.journal(session.id),
    enquiry.ask(
      reconciliation,
      ReconciliationServiceService.listCases,
      ListCasesRequest.create({ sessionId: session.id }),
    ),
  ]);
  const waits = [
    ...legs.flatMap((news) => legWaits(session, news, Date.now())),
    sessionWait(session),
    ...cases.map(caseWait),
  ];
  const superseded = supersededIn({ ...session, legs: legs.map(({ leg }) => leg) });
  const timeline = [
    ...journal.map((entry) => ({ ...entryToWire(entry, SESSION_PHRASES), service: 'session', legId: '' })),
    ...legs.flatMap(({ service, leg, journal: entries }) =>
      entries.map((entry) => ({ ...entry, service, legId: leg.id })),
    ),
  ];
  return {
    ...ExplainResponse.create(),
    session: viewOf(session, { withActionUrl: false }),
    legs: legs.map((news) => ({ ...explainLeg(news, session.currency), superseded: superseded.has(news.leg.id) })),
    waits: waits.filter((wait) => wait !== undefined),
    timeline: timeline.sort((a, b) => a.at - b.at).flatMap(toSteps),
    cases,
  };
}

function explainLeg({ leg, path, moves }: Inspected, currency: string): Omit<LegExplanation, 'superseded'> {
  const money = Object.entries(whereaboutsOf(leg)).flatMap(([place, amount]) =>
    amount === 0 ? [] : { place: Place[place as keyof typeof Place], amount: wireMoney(amount, currency) },
  );
  return { legId: leg.id, money, moves, path };
}

function toSteps({ at, notes, ...entry }: JournalEntry & Pick<Step, 'service' | 'legId'>): Step[] {
  return notes.map((note) => ({ ...entry, ...note, text: plainCodes(note.text), at: fromMs(at) }));
}
