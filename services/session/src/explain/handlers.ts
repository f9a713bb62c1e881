/** ExplainService: one payment, as every service knows it. */
import {
  ExplainResponse,
  type ExplainServiceService,
  type LegExplanation,
  Place,
  type Step,
} from '@legato/contracts/admin/explain_service';
import { AuditServiceService, InspectLegResponse, type JournalEntry } from '@legato/contracts/audit-service';
import { snapshotFromWire } from '@legato/contracts/leg-codec';
import { ListCasesRequest, ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { fromMs } from '@legato/contracts/time';
import { Failure, parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/server';
import { entryToWire } from '@legato/platform/journal';
import { z } from 'zod';
import { SESSION_PHRASES } from '../rules/journal.ts';
import { statusOf } from '../rules/legs.ts';
import type { Session, SessionLeg } from '../rules/session.ts';
import { viewOf } from '../view.ts';
import { locate } from './locate.ts';
import { Enquiry, type Sources } from './sources.ts';
import { caseWait, type LegNews, legWaits, sessionWait } from './waits.ts';
import { whereaboutsOf } from './whereabouts.ts';

type Inspected = LegNews & Pick<InspectLegResponse, 'journal' | 'moves'> & { readonly path: string[] };

const REQUEST = z.object({ id: text(1, 255) });

export function explainHandlers(sources: Sources): Handlers<ExplainServiceService> {
  return {
    explain: {
      access: ['OPERATOR', 'VIEWER'],
      async handle(request) {
        const { id } = parse(REQUEST, request);
        const enquiry = new Enquiry();
        const pasted = id.trim();
        const located =
          (await locate(sources, enquiry, id)) ??
          (pasted && pasted !== id ? await locate(sources, enquiry, pasted) : undefined);
        const [sessionId, ...otherSessionIds] = located?.sessionIds ?? [];
        const session = sessionId === undefined ? undefined : (await sources.runtime.read(sessionId))?.state;
        const { matchedAs = '', cases = [] } = located ?? {};
        if (!session && cases.length === 0) throw notFound(enquiry);
        const explained = session
          ? await explain(sources, enquiry, session)
          : ExplainResponse.create({ cases, waits: cases.map(caseWait) });
        return { ...explained, matchedAs, otherSessionIds, missing: [...enquiry.missing] };
      },
    },
  };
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
  async function inspect(leg: SessionLeg): Promise<Inspected> {
    const peer = legPeers[leg.tender.kind];
    const reply = await enquiry.ask(peer, AuditServiceService.inspectLeg, { id: leg.id, withJournal: true });
    const snapshot = reply?.leg && snapshotFromWire(reply.leg);
    const commands = leg.commands.filter(({ number }) => number > (snapshot?.lastCommand ?? 0));
    const statuses = snapshot?.transitions.flatMap(({ kind, status }) => (kind === 'STATUS' ? status : [])) ?? [
      statusOf(leg),
    ];
    return {
      ...(reply ?? InspectLegResponse.create()),
      leg: { ...leg, commands, summary: snapshot ?? leg.summary },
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
  const timeline = [
    ...journal.map((entry) => ({ ...entryToWire(entry, SESSION_PHRASES), service: 'session', legId: '' })),
    ...legs.flatMap(({ service, leg, journal: entries }) =>
      entries.map((entry) => ({ ...entry, service, legId: leg.id })),
    ),
  ];
  return {
    ...ExplainResponse.create(),
    session: viewOf(session, { withActionUrl: false }),
    legs: legs.map((news) => explainLeg(news, session.currency)),
    waits: waits.filter((wait) => wait !== undefined),
    timeline: timeline.sort((a, b) => a.at - b.at).flatMap(toSteps),
    cases,
  };
}

function explainLeg({ leg, path, moves }: Inspected, currency: string): LegExplanation {
  const money = Object.entries(whereaboutsOf(leg)).flatMap(([place, amount]) =>
    amount === 0 ? [] : { place: Place[place as keyof typeof Place], amount: { minorUnits: BigInt(amount), currency } },
  );
  return { legId: leg.id, money, moves, path };
}

function toSteps({ at, notes, ...entry }: JournalEntry & Pick<Step, 'service' | 'legId'>): Step[] {
  return notes.map((note) => ({ ...entry, ...note, at: fromMs(at) }));
}
