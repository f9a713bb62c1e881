/** The differences that reconciliation found. */
import { casesCsv } from '@legato/client/csv';
import { pagesOf } from '@legato/client/paging';
import { Case, type CaseEvent, CaseStatus, Family } from '@legato/contracts/reconciliation';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { grouped, words } from '../view/format.ts';
import { done, page } from '../view/layout.ts';
import {
  amount,
  badge,
  button,
  card,
  casePath,
  code,
  confirmation,
  type Content,
  empty,
  facts,
  type Html,
  link,
  nextPage,
  noteField,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { type App, download, field, type Visit } from '../visit.ts';

export function addCases(app: App): void {
  app.get('/cases', async (visit) => {
    const closed = isClosed(visit);
    const { cases, nextPageToken } = await visit.var.api.reconciliation.listCases(
      { closed, pageToken: visit.req.query('page') },
      ONCE,
    );
    const tabs = html`<nav aria-label="Status">
      <a href="/cases" ${!closed && html`aria-current="true"`}>Open</a>
      <a href="/cases?closed=true" ${closed && html`aria-current="true"`}>Closed</a>
    </nav>`;
    const none = closed
      ? empty('No case has been closed', 'Cases that were resolved, or came to agree, would show here.')
      : empty('No case is open', 'Reconciliation has found no difference that is left to explain.');
    return page(
      visit,
      {
        title: 'Cases',
        lead: 'Differences between Legato, a provider and its settlement files.',
        aside: cases.length > 0 && button(`/cases.csv?closed=${closed}`, 'Export CSV'),
      },
      tabs,
      html`<div class="card">${cases.length > 0 ? caseTable(cases) : none}</div>`,
      nextPage(visit, nextPageToken),
    );
  });

  app.get('/cases.csv', async (visit) => {
    const cases: Case[] = [];
    const filter = { closed: isClosed(visit), pageSize: 1000 };
    for await (const reply of pagesOf((pageToken) =>
      visit.var.api.reconciliation.listCases({ ...filter, pageToken }, ONCE),
    ))
      cases.push(...reply.cases);
    return download(visit, 'cases', casesCsv(cases));
  });

  app.get('/cases/:id', async (visit) => {
    const reply = await visit.var.api.reconciliation.getCase({ caseId: visit.req.param('id') }, ONCE);
    const one = Case.create(reply.case);
    const isOpen = one.status === CaseStatus.OPEN || one.status === CaseStatus.INCIDENT;
    const details = facts({
      Amount: amount(one.amount),
      Merchant: one.merchantId,
      Account: one.provider,
      Reference: code(one.reference),
      Session: one.sessionId && link(sessionPath(one.sessionId), code(one.sessionId)),
      Family: one.family !== Family.UNSPECIFIED && words(one.family),
      Owner: one.owner,
      Opened: when(one.openedAt),
      Due: isOpen && when(one.dueAt),
    });
    return page(
      visit,
      { title: words(one.kind), lead: code(one.id), aside: [badge(one.severity), badge(one.status)] },
      html`<div class="card padded stack">
        <p><b>${grouped(one.summary)}</b></p>
        ${details}
      </div>`,
      historyCard(reply.history),
      isOpen && visit.var.user?.canAct && forms(visit, one),
    );
  });

  app.post('/cases/:id/assign', async (visit) => {
    const caseId = visit.req.param('id');
    await visit.var.api.reconciliation.assignCase({ caseId, owner: field(visit, 'owner') });
    return done(visit, casePath(caseId), 'assigned');
  });
  app.post('/cases/:id/resolve', async (visit) => {
    const caseId = visit.req.param('id');
    await visit.var.api.reconciliation.resolveCase({ caseId, note: field(visit, 'note') });
    return done(visit, casePath(caseId), 'resolved');
  });
}

const isClosed = (visit: Visit): boolean => visit.req.query('closed') === 'true';

function forms(visit: Visit, { id }: Case): Content {
  const owner = html`<label
    >New owner <input name="owner" value="${visit.var.user?.name}" maxlength="200" required
  /></label>`;
  return [
    confirmation(visit, { to: `${casePath(id)}/assign`, verb: 'Assign the case' }, owner),
    confirmation(visit, { to: `${casePath(id)}/resolve`, verb: 'Resolve the case' }, [
      noteField('What was found, and done'),
      html`<p class="muted">This moves no money. The case stays closed unless the difference changes.</p>`,
    ]),
  ];
}

export function caseTable(cases: readonly Case[]): Html {
  return table(cases, {
    Case: (one) => prose([link(casePath(one.id), words(one.kind)), html`<small>${grouped(one.summary)}</small>`]),
    Severity: (one) => badge(one.severity),
    Status: (one) => badge(one.status),
    Merchant: (one) => one.merchantId,
    Account: (one) => one.provider,
    Owner: (one) => one.owner,
    Due: (one) => when(one.dueAt),
    Amount: (one) => amount(one.amount),
  });
}

export function historyCard(history: readonly CaseEvent[]): Html {
  return card(
    'History',
    table(history, {
      When: ({ at }) => when(at),
      By: ({ actor }) => actor || 'Legato',
      What: ({ text }) => prose(grouped(text)),
    }),
  );
}
