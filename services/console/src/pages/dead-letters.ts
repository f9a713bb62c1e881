/** Webhooks and Kafka records that could not be processed. */
import { toCsv } from '@legato/client/csv';
import { LetterStatus } from '@legato/contracts/admin/admin_service';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { iso } from '../view/format.ts';
import { done, page } from '../view/layout.ts';
import {
  button,
  card,
  code,
  confirmation,
  empty,
  facts,
  incomplete,
  link,
  noteField,
  notice,
  prose,
  table,
  when,
} from '../view/parts.ts';
import { type App, download, field, refuse } from '../visit.ts';

const LIST = '/dead-letters';
const pathOf = (id: string): string => `${LIST}/${encodeURIComponent(id)}`;

export function addDeadLetters(app: App): void {
  app.get(LIST, async (visit) => {
    const { letters, missing } = await visit.var.api.admin.listDeadLetters({}, ONCE);
    const list = table(letters, {
      Letter: (one) => link(pathOf(one.id), code(one.id)),
      Why: (one) => prose(one.error),
      Source: (one) => one.source,
      Service: (one) => one.service,
      Received: (one) => when(one.receivedAt),
    });
    return page(
      visit,
      {
        title: 'Dead letters',
        lead: 'Webhooks and Kafka records that could not be processed: the latest 200 of each service.',
        aside: letters.length > 0 && button(`${LIST}.csv`, 'Export CSV'),
      },
      incomplete(missing),
      html`<div class="card">
        ${letters.length > 0 ? list : empty('No dead letters', 'One that fails is kept here until it is replayed or dismissed.')}
      </div>`,
    );
  });

  app.get(`${LIST}.csv`, async (visit) => {
    const { letters, missing } = await visit.var.api.admin.listDeadLetters({}, ONCE);
    const rows = letters.map(({ id, service, source, receivedAt, error }) => [
      id,
      service,
      source,
      iso(receivedAt),
      error,
    ]);
    const csv = toCsv(['letter', 'service', 'source', 'received_at', 'error'], rows);
    return download(visit, missing.length > 0 ? 'dead-letters-incomplete' : 'dead-letters', csv);
  });

  app.get(`${LIST}/:id`, async (visit) => {
    const { letters } = await visit.var.api.admin.listDeadLetters({}, ONCE);
    const letter =
      letters.find(({ id }) => id === visit.req.param('id')) ??
      refuse(404, 'This letter is not on the list. It was replayed or dismissed, or its service is down.');
    const path = pathOf(letter.id);
    const details = facts({
      Why: letter.error,
      Source: letter.source,
      Service: letter.service,
      Received: when(letter.receivedAt),
    });
    return page(
      visit,
      { title: 'Dead letter', lead: code(letter.id) },
      visit.req.query('failed') && notice('bad', 'The replay failed too, so the letter is still dead.'),
      card(
        'What arrived',
        html`<div class="padded stack">
          ${details}
          <pre>${letter.body}</pre>
        </div>`,
      ),
      visit.var.user?.canAct && [
        confirmation(
          visit,
          { to: `${path}/replay`, verb: 'Replay the letter' },
          html`<p>It goes through the same checks as the first time, so nothing is applied twice.</p>`,
        ),
        confirmation(
          visit,
          { to: `${path}/dismiss`, verb: 'Dismiss the letter' },
          noteField('Why nothing is lost if it is never processed'),
        ),
      ],
    );
  });

  app.post(`${LIST}/:id/replay`, async (visit) => {
    const letterId = visit.req.param('id');
    const status = (await visit.var.api.admin.replayDeadLetter({ letterId })).letter?.status;
    if (status === LetterStatus.DEAD) return visit.redirect(`${pathOf(letterId)}?failed=true`, 303);
    if (status === LetterStatus.DISMISSED) return done(visit, LIST, 'dismissed');
    return done(visit, LIST, status === LetterStatus.DONE ? 'replayed' : 'queued');
  });
  app.post(`${LIST}/:id/dismiss`, async (visit) => {
    const { letter } = await visit.var.api.admin.dismissDeadLetter({
      letterId: visit.req.param('id'),
      note: field(visit, 'note'),
    });
    if (letter?.status !== LetterStatus.DISMISSED) refuse(400, 'This letter was replayed in the meantime.');
    return done(visit, LIST, 'dismissed');
  });
}
