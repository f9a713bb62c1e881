/** Webhooks and Kafka records that could not be processed. */
import { lettersCsv } from '@legato/client/csv';
import { pagesOf } from '@legato/client/paging';
import { type Letter, LetterStatus } from '@legato/contracts/admin/admin_service';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { done, page } from '../view/layout.ts';
import { tell } from '../view/outcome.ts';
import {
  badge,
  button,
  card,
  code,
  confirmation,
  type Content,
  empty,
  facts,
  incomplete,
  link,
  nextPage,
  noteField,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { type App, download, field, here, refuse, type Visit } from '../visit.ts';
import { historyCard } from './cases.ts';

const LIST = '/dead-letters';
const pathOf = (id: string): string => `${LIST}/${encodeURIComponent(id)}`;
const isDismissed = (visit: Visit): boolean => visit.req.query('dismissed') === 'true';

export function addDeadLetters(app: App): void {
  app.get(LIST, async (visit) => {
    const dismissed = isDismissed(visit);
    const request = { dismissed, pageToken: visit.req.query('page') };
    const { letters, missing, nextPageToken } = await visit.var.api.admin.listDeadLetters(request, ONCE);
    const list = table(letters, {
      Letter: ({ id, error, history }) => {
        const last = dismissed ? history.at(-1) : undefined;
        return prose([
          link(pathOf(id), code(id)),
          html`<small>${last ? `${last.text}, by ${last.actor}` : error}</small>`,
        ]);
      },
      Merchant: (one) => one.merchantId,
      Payment: (one) => one.sessionId && link(sessionPath(one.sessionId), 'Open'),
      Source: (one) => one.source,
      Owner: (one) => one.owner,
      Received: (one) => when(one.receivedAt),
    });
    const none = dismissed
      ? empty('No dismissed letters', '')
      : empty('No dead letters', 'One that fails is kept here until it is replayed or dismissed.');
    return page(
      visit,
      {
        title: 'Dead letters',
        lead: 'Webhooks and Kafka records that could not be processed, newest first.',
        aside: letters.length > 0 && button(here(visit, { page: '' }, `${LIST}.csv`), 'Export CSV'),
      },
      html`<nav aria-label="Status">
        <a href="${LIST}" ${!dismissed && html`aria-current="true"`}>Dead</a>
        <a href="${LIST}?dismissed=true" ${dismissed && html`aria-current="true"`}>Dismissed</a>
      </nav>`,
      incomplete(missing),
      (letters.length > 0 || missing.length === 0) && html`<div class="card">${letters.length > 0 ? list : none}</div>`,
      nextPage(visit, nextPageToken),
    );
  });

  app.get(`${LIST}.csv`, async (visit) => {
    const letters: Letter[] = [];
    let name = 'dead-letters';
    for await (const reply of pagesOf((pageToken) =>
      visit.var.api.admin.listDeadLetters({ dismissed: isDismissed(visit), pageToken }, ONCE),
    )) {
      letters.push(...reply.letters);
      if (reply.missing.length > 0) name = 'dead-letters-incomplete';
    }
    return download(visit, name, lettersCsv(letters));
  });

  app.get(`${LIST}/:id`, async (visit) => {
    const { letters, missing } = await visit.var.api.admin.listDeadLetters({ letterId: visit.req.param('id') }, ONCE);
    const letter =
      letters[0] ??
      refuse(
        404,
        missing.length > 0
          ? `It may be with ${missing.join(' or ')}, which did not answer.`
          : 'There is no such letter.',
      );
    const details = facts({
      Why: letter.error,
      Payment: letter.sessionId
        ? link(sessionPath(letter.sessionId), code(letter.sessionId))
        : 'None that Legato knows',
      Merchant: letter.merchantId,
      Owner: letter.owner || 'Nobody',
      Source: letter.source,
      Service: letter.service,
      Received: when(letter.receivedAt),
    });
    return page(
      visit,
      { title: 'Dead letter', lead: code(letter.id), aside: badge(letter.status) },
      card(
        'What arrived',
        html`<div class="padded stack">
          ${details}
          <pre>${letter.body}</pre>
        </div>`,
      ),
      letter.history.length > 0 && historyCard(letter.history),
      letter.status === LetterStatus.DEAD && visit.var.user?.canAct && forms(visit, pathOf(letter.id)),
    );
  });

  app.post(`${LIST}/:id/replay`, async (visit) => {
    const letterId = visit.req.param('id');
    const status = (await visit.var.api.admin.replayDeadLetter({ letterId })).letter?.status;
    if (status === LetterStatus.DONE) return done(visit, LIST, 'replayed');
    if (status === LetterStatus.DISMISSED) refuse(400, 'The letter has been dismissed, so it was not replayed.');
    if (status === LetterStatus.DEAD) refuse(400, 'The replay failed too, so the letter is still dead.');
    return tell(visit, LIST, {
      tone: 'info',
      text: 'The letter is waiting to be processed. If it fails, it comes back to this list.',
    });
  });
  app.post(`${LIST}/:id/assign`, async (visit) => {
    const letterId = visit.req.param('id');
    await visit.var.api.admin.assignDeadLetter({ letterId, owner: field(visit, 'owner') });
    return done(visit, pathOf(letterId), 'assigned');
  });
  app.post(`${LIST}/:id/dismiss`, async (visit) => {
    const letterId = visit.req.param('id');
    await visit.var.api.admin.dismissDeadLetter({ letterId, note: field(visit, 'note') });
    return done(visit, pathOf(letterId), 'dismissed');
  });
}

function forms(visit: Visit, path: string): Content {
  return [
    confirmation(
      visit,
      { to: `${path}/replay`, verb: 'Replay the letter' },
      html`<p>It goes through the same checks as the first time, so nothing is applied twice.</p>`,
    ),
    confirmation(
      visit,
      { to: `${path}/assign`, verb: 'Assign the letter' },
      html`<label>New owner <input name="owner" value="${visit.var.user?.name}" maxlength="200" required /></label>`,
    ),
    confirmation(
      visit,
      { to: `${path}/dismiss`, verb: 'Dismiss the letter' },
      noteField('Why nothing is lost if it is never processed'),
    ),
  ];
}
