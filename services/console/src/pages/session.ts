/** Search, and the page that it leads to: where each cent of a payment is, and why. */
import { type Leg, LegatoError, LegKind, RefundStatus, type Session } from '@legato/client';
import { type ExplainResponse, LegExplanation, Place, type Wait } from '@legato/contracts/admin/explain_service';
import { StuckKind } from '@legato/contracts/reconciliation';
import { sum } from '@legato/money';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { diagram } from '../view/diagram.ts';
import { iso, money, toneOf, units, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import {
  action,
  amount,
  badge,
  card,
  code,
  type Content,
  empty,
  facts,
  type Html,
  incomplete,
  legName,
  link,
  notice,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { timeline } from '../view/timeline.ts';
import type { App, Visit } from '../visit.ts';
import { caseTable } from './cases.ts';

interface ExplainedLeg extends Leg {
  readonly explained: LegExplanation;
}

const SEARCHABLE =
  'Give the whole of an order reference, session id, leg id, provider reference, idempotency key, trace id or case id.';

export function addSession(app: App): void {
  app.get('/search', (visit) => show(visit, visit.req.query('q') ?? ''));
  app.get('/sessions/:id', (visit) => show(visit, visit.req.param('id')));
}

async function show(visit: Visit, id: string): Promise<Response> {
  try {
    const answer = await visit.var.api.explain.explain({ id }, ONCE);
    if (answer.session) return await sessionPage(visit, answer, answer.session);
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
  const { matchedAs, otherSessionIds, waits, cases } = answer;
  const legs = session.legs.map((leg, index) => ({ ...leg, explained: LegExplanation.create(answer.legs[index]) }));
  const others = otherSessionIds.map((id) => [' ', link(sessionPath(id), code(id))]);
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
        units(session.refundable) > 0 && action(visit, `${sessionPath(session.id)}/refund`, 'Refund…'),
      ],
    },
    incomplete(answer.missing),
    others.length > 0 && notice('info', ['Other sessions match too:', others]),
    unrefundedGiftCards(visit, session, legs),
    card(
      'Where the money is',
      whereabouts(session, legs),
      waits.length === 0 && html`<small>At rest: nothing waits.</small>`,
    ),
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
      action(visit, `${sessionPath(session.id)}/refund?leg=${leg.id}`, 'Refund the gift card…'),
    );
  });
}

function whereabouts(session: Session, legs: readonly ExplainedLeg[]): Content {
  const portions = legs.flatMap((leg) => leg.explained.money.map((portion) => ({ ...portion, leg })));
  const figures = facts(
    {
      Order: amount(session.amount),
      Captured: amount(session.captured),
      Refunded: amount(session.refunded),
      'Not covered': units(session.remaining) > 0 && amount(session.remaining),
      'Owed to the buyer':
        units(session.owedToBuyer) > 0 && html`<span class="bad toned">${amount(session.owedToBuyer)}</span>`,
      'In doubt': units(session.inDoubt) > 0 && amount(session.inDoubt),
      'Still held': units(session.stillHeld) > 0 && amount(session.stillHeld),
    },
    'figures',
  );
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
    table(portions, {
      Tender: ({ leg }) => prose(legName(leg)),
      Place: ({ place }) => badge(place),
      Amount: (one) => amount(one.amount),
    }),
  ];
}

function waiting(visit: Visit, session: Session, wait: Wait): Html {
  const leg = session.legs.find(({ id }) => id === wait.legId);
  const commands = html`<details>
    <summary>From the command line</summary>
    ${wait.commands.map((command) => html`<pre>${command}</pre>`)}
  </details>`;
  return html`<div class="padded stack">
    <div class="row">
      <p class="grow">${wait.stuck !== StuckKind.UNSPECIFIED && badge(wait.stuck, 'bad')} <b>${wait.why}</b></p>
      ${leg && repairs(visit, session, leg, wait)}
    </div>
    ${facts({
      Leg: leg && legName(leg),
      'Legato will': wait.nextStep ? [`${wait.nextStep}, `, when(wait.nextAt)] : 'do nothing more by itself',
      'A person must': wait.remedy,
    })}
    ${wait.commands.length > 0 && commands}
  </div>`;
}

/** A button for each command that the explanation advises, since it alone knows which are safe now. */
function repairs(visit: Visit, session: Session, leg: Leg, { commands }: Wait): Content {
  const path = `${sessionPath(session.id)}/legs/${leg.id}`;
  const advises = (text: string): boolean => commands.some((command) => command.includes(text));
  const unknown = [...leg.unbookedReports, ...leg.operations].find(({ id }) => advises(`--operation ${id} `));
  return [
    advises('providers resume') && action(visit, `/providers/${encodeURIComponent(leg.provider)}/resume`, 'Resume…'),
    unknown && action(visit, `${path}/decide?operation=${encodeURIComponent(unknown.id)}`, 'Record the outcome…'),
    advises('legato retry') && [
      action(visit, `${path}/retry`, 'Retry…'),
      action(visit, `${path}/settle`, 'Settled outside Legato…'),
    ],
  ];
}

function legCard(leg: ExplainedLeg, index: number): Html {
  const { moves, path } = leg.explained;
  const body = html`<div class="padded stack">
    ${facts({
      Share: amount(leg.amount),
      Leg: code(leg.id),
      "Provider's reference": code(leg.providerReference),
      Reason: code(leg.failureReason),
    })}
    ${moves.length > 0 && diagram(leg.explained, index)}
    <p>${path.map(words).join(' → ')}</p>
  </div>`;
  const operations = table(leg.operations, {
    Operation: (one) => words(one.kind),
    Status: (one) => badge(one.status),
    "Provider's reference or code": (one) => code(one.providerCode || one.providerReference),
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
    Status: (one) => badge(one.status),
    Made: (one) => (one.external ? "At the provider's dashboard" : 'Through Legato'),
    Reason: (one) => prose(one.reason),
    Amount: (one) => amount(one.amount),
  });
}
