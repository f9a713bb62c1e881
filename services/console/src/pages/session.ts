/** Search, and the page that it leads to: where each cent of a payment is, and why. */
import { type Leg, LegatoError, LegKind, LegStatus, RefundStatus, type Session, SessionStatus } from '@legato/client';
import { type ExplainResponse, LegExplanation, Place, type Portion } from '@legato/contracts/admin/explain_service';
import { operationNoun, plainCodes, plainReason } from '@legato/contracts/plain-words';
import { sum } from '@legato/money';
import { html } from 'hono/html';
import { fulfilment } from '../actions/fulfilment.ts';
import { ONCE } from '../api.ts';
import { diagram } from '../view/diagram.ts';
import { iso, money, toneOf, units, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import {
  amount,
  badge,
  button,
  card,
  code,
  type Content,
  empty,
  facts,
  type Html,
  incomplete,
  legName,
  notice,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { figuresOf, sessionTable } from '../view/sessions.ts';
import { timeline } from '../view/timeline.ts';
import { waiting } from '../view/waits.ts';
import type { App, Visit } from '../visit.ts';
import { caseTable } from './cases.ts';

interface ExplainedLeg extends Leg {
  readonly explained: LegExplanation;
}

const SEARCHABLE =
  'Give an order reference or idempotency key, or the id of a session, leg, refund, operation, charge, dispute, trace or case.';

const ENDINGS: Readonly<Partial<Record<SessionStatus, string>>> = {
  [SessionStatus.ROLLING_BACK]: 'The session is being cancelled.',
  [SessionStatus.FAILED]: 'The session was cancelled, or could not be completed.',
  [SessionStatus.EXPIRED]: 'The session expired before it was paid.',
};
const DECLINED: ReadonlySet<LegStatus> = new Set([
  LegStatus.DEBIT_FAILED,
  LegStatus.HOLD_FAILED,
  LegStatus.CAPTURE_FAILED,
]);

export function addSession(app: App): void {
  app.get('/search', (visit) => show(visit, visit.req.query('q') ?? ''));
  app.get('/sessions/:id', (visit) => show(visit, visit.req.param('id')));
}

async function show(visit: Visit, id: string): Promise<Response> {
  try {
    const answer = await visit.var.api.explain.explain({ id }, ONCE);
    const { session, otherSessions: others } = answer;
    if (session && others.length > 0 && answer.matchedAs !== 'session id') {
      const heading = { title: id.trim(), lead: `Several sessions match, by ${answer.matchedAs}.` };
      return await page(
        visit,
        heading,
        incomplete(answer.missing),
        html`<div class="card">${sessionTable([session, ...others])}</div>`,
      );
    }
    if (session) return await sessionPage(visit, answer, session);
    return await page(
      visit,
      { title: id, lead: 'No session accounts for this money.' },
      incomplete(answer.missing),
      card('Cases', caseTable(answer.cases)),
    );
  } catch (error) {
    if (!(error instanceof LegatoError && error.code === 'NOT_FOUND')) throw error;
    visit.status(404);
    return page(
      visit,
      { title: 'Nothing found', lead: id },
      html`<div class="card">${empty(error.message, SEARCHABLE)}</div>`,
    );
  }
}

function sessionPage(visit: Visit, answer: ExplainResponse, session: Session): Response | Promise<Response> {
  const { matchedAs, otherSessions: others, waits, cases, missing } = answer;
  const legs = session.legs.map((leg, index) => ({ ...leg, explained: LegExplanation.create(answer.legs[index]) }));
  const superseded = legs.filter(({ explained }) => explained.superseded);
  const canRefund = units(session.refundable) > 0 && visit.var.user?.canRefund;
  const rest = missing.length > 0 ? 'Nothing is known to wait.' : 'At rest: nothing waits in this session.';
  return page(
    visit,
    {
      title: session.orderReference,
      lead: [
        code(session.id),
        ` · ${session.merchantId} · created `,
        when(session.createdAt),
        matchedAs !== 'session id' && ` · found by its ${matchedAs}`,
      ],
      aside: [
        badge(session.status),
        canRefund && button(`${sessionPath(session.id)}/refund?version=${session.version}`, 'Refund…'),
      ],
      live: true,
    },
    incomplete(missing),
    failure(session),
    unrefundedGiftCards(visit, session, legs),
    others.length > 0 && card('Other sessions of this order', sessionTable(others)),
    card(
      'Where the money is',
      whereabouts(
        session,
        legs.filter((leg) => !superseded.includes(leg)),
      ),
      waits.length === 0 && html`<small>${rest}</small>`,
    ),
    fulfilment(visit, session),
    superseded.length > 0 &&
      card('Earlier tenders', moneyTable(superseded), html`<small>No part of the order's amount.</small>`),
    waits.length > 0 &&
      card(
        'Why it waits',
        waits.map((wait) => waiting(visit, session, wait)),
      ),
    cases.length > 0 && card('Open cases', caseTable(cases)),
    legs.some((leg) => leg.movements.length > 0) && card('Movements', movements(legs)),
    legs.map(legCard),
    session.refunds.length > 0 && card('Refunds', refunds(session)),
    card('Timeline', timeline(answer.timeline, legs, visit.var.traceUrl)),
  );
}

/** Why the order is not paid, where something has gone wrong. */
function failure({ status, legs }: Session): Content {
  const ending = ENDINGS[status];
  const failed = legs.findLast((leg) => DECLINED.has(leg.status));
  const why = failed && `${legName(failed)} failed: ${plainReason(failed.failureReason)}.`;
  if (ending) return notice('bad', [ending, why].filter(Boolean).join(' '));
  return status === SessionStatus.COLLECTING && why && notice('warn', why);
}

/** A provider's dashboard knows nothing of the order's gift cards. */
function unrefundedGiftCards(visit: Visit, session: Session, legs: readonly ExplainedLeg[]): Content {
  const atDashboard = session.refunds.some(({ external, status }) => external && status !== RefundStatus.REJECTED);
  if (!atDashboard || units(session.refundable) === 0) return false;
  return legs.map((leg) => {
    const kept = leg.explained.money.find(({ place }) => place === Place.WITH_MERCHANT);
    if (leg.kind !== LegKind.GIFT_CARD || leg.withdrawn || !kept) return false;
    return notice(
      'warn',
      `This order was refunded from a provider's dashboard. ${legName(leg)} paid ${money(kept.amount)} that was not refunded.`,
      visit.var.user?.canRefund &&
        button(`${sessionPath(session.id)}/refund?leg=${leg.id}&version=${session.version}`, 'Refund the gift card…'),
    );
  });
}

function portionsOf(legs: readonly ExplainedLeg[]): (Portion & { leg: Leg })[] {
  return legs.flatMap((leg) => leg.explained.money.map((portion) => ({ ...portion, leg })));
}

function moneyTable(legs: readonly ExplainedLeg[]): Html {
  return table(portionsOf(legs), {
    Tender: ({ leg }) => prose([legName(leg), leg.failureReason && html`<small>${words(leg.failureReason)}</small>`]),
    Place: ({ place }) => badge(place),
    Amount: (one) => amount(one.amount),
  });
}

function whereabouts(session: Session, legs: readonly ExplainedLeg[]): Content {
  const portions = portionsOf(legs);
  const figures = figuresOf(session);
  if (portions.length === 0)
    return [html`<div class="padded">${figures}</div>`, empty('No tender yet', 'No money has moved.')];

  const size = (some: typeof portions): number => sum(some, (portion) => Math.max(0, units(portion.amount)));
  const whole = Math.max(size(portions), units(session.amount));
  const percent = (some: typeof portions): string => `${((100 * size(some)) / whole).toFixed(2)}%`;
  const bar = portions.map(
    (one, index) =>
      html`<rect
        class="${toneOf(one.place)}"
        x="${percent(portions.slice(0, index))}"
        width="${percent([one])}"
        height="100%"
      >
        <title>${legName(one.leg)}: ${money(one.amount)}, ${words(one.place)}</title>
      </rect>`,
  );
  return [
    html`<div class="padded stack">
      ${figures}<svg class="split" role="img" aria-label="The split, as in the table below">${bar}</svg>
    </div>`,
    moneyTable(legs),
  ];
}

function legCard(leg: ExplainedLeg, index: number): Html {
  const { moves, path } = leg.explained;
  const body = html`<div class="padded stack">
    ${facts({
      Share: amount(leg.amount),
      Leg: code(leg.id),
      "Provider's reference": code(leg.providerReference),
      Reason: words(leg.failureReason),
      'Replacement cards': leg.replacementCardIds.length > 0 && leg.replacementCardIds.map(code),
    })}
    ${moves.length > 0 && diagram(leg.explained, index)}
    <p>${path.map(words).join(' → ')}</p>
  </div>`;
  const operations = table(leg.operations, {
    Operation: (one) => [words(operationNoun(one.kind)), html`<small>${code(one.id)}</small>`],
    Status: (one) => badge(one.status),
    "Provider's reference or code": (one) => code(plainCodes(one.providerCode) || one.providerReference),
    Sends: (one) => one.attempts,
    Amount: (one) => amount(one.amount),
  });
  return card(
    legName(leg),
    [body, leg.operations.length > 0 && operations],
    [leg.withdrawn && badge('withdrawn'), badge(leg.status)],
  );
}

function movements(legs: readonly Leg[]): Html {
  const all = legs.flatMap((leg) => leg.movements.map((movement) => ({ ...movement, leg })));
  return table(
    all.sort((a, b) => iso(a.bookedAt).localeCompare(iso(b.bookedAt))),
    {
      When: (one) => when(one.bookedAt),
      Tender: (one) => prose(legName(one.leg)),
      Movement: (one) => words(one.kind),
      'From and to': (one) => `${words(one.from)} → ${words(one.to)}`,
      "Provider's reference": (one) => code(one.providerReference),
      Amount: (one) => amount(one.amount),
    },
  );
}

function refunds(session: Session): Html {
  return table(session.refunds, {
    Refund: (one) => code(one.id),
    When: (one) => when(one.createdAt),
    Status: (one) => badge(one.status),
    Made: (one) => (one.external ? "At the provider's dashboard" : 'Through Legato'),
    To: (one) => (one.movedFromLegId ? 'This tender, for another’s debt' : words(one.destination)),
    Reason: (one) => prose(one.reason),
    Amount: (one) => amount(one.amount),
  });
}
