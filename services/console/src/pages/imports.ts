/** The settlement files that have been imported, and withdrawing one. */
import type { Import } from '@legato/contracts/reconciliation';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { counted } from '../view/format.ts';
import { page } from '../view/layout.ts';
import { tell } from '../view/outcome.ts';
import {
  action,
  badge,
  card,
  confirmation,
  type Content,
  empty,
  facts,
  nextPage,
  noteField,
  prose,
  table,
  when,
} from '../view/parts.ts';
import { type App, field, here, refuse, type Visit } from '../visit.ts';

const pathOf = (id: string): string => `/settlement/imports/${encodeURIComponent(id)}/withdraw`;
/** Taking a large file's lines away takes as long as storing them did. */
const LONG_CALL = { timeoutMs: 600_000, retry: false };

async function importsOn(visit: Visit): Promise<{ imports: Import[]; nextPageToken: string }> {
  return visit.var.api.reconciliation.listImports({ pageSize: 50, pageToken: visit.req.query('page') }, ONCE);
}

export async function importList(visit: Visit): Promise<Content> {
  const { imports, nextPageToken } = await importsOn(visit);
  const list = table(imports, {
    File: (one) =>
      prose([one.fileName, one.withdrawnAt && html`<small>Withdrawn by ${one.withdrawnBy}: ${one.note}</small>`]),
    Account: (one) => one.provider,
    'Time zone': (one) => one.timeZone,
    Imported: (one) => [when(one.importedAt), html`<small>${one.importedBy}</small>`],
    Action: (one) =>
      one.withdrawnAt
        ? badge('withdrawn')
        : [!one.done && badge('unfinished', 'warn'), ' ', action(visit, here(visit, {}, pathOf(one.id)), 'Withdraw…')],
  });
  return [
    card('Imports', imports.length > 0 ? list : empty('No file has been imported', '')),
    nextPage(visit, nextPageToken),
  ];
}

export function addImports(app: App): void {
  app.get('/settlement/imports/:id/withdraw', async (visit) => {
    const one =
      (await importsOn(visit)).imports.find(({ id, withdrawnAt }) => id === visit.req.param('id') && !withdrawnAt) ??
      refuse(404, 'This import is not on the list, or has been withdrawn.');
    const form = confirmation(visit, { to: pathOf(one.id), verb: 'Withdraw the import', back: '/settlement' }, [
      facts({ File: one.fileName, Account: one.provider, 'Time zone': one.timeZone, Imported: when(one.importedAt) }),
      html`<p>
        Its lines are taken away, and the cases that rest on them are closed. What a payment has learnt from it stays.
        The file can then be imported again.
      </p>`,
      noteField('Why'),
    ]);
    return page(visit, { title: 'Withdraw an import' }, form);
  });

  app.post('/settlement/imports/:id/withdraw', async (visit) => {
    const request = { importId: visit.req.param('id'), note: field(visit, 'note') };
    const reply = await visit.var.api.reconciliation.withdrawImport(request, LONG_CALL);
    if (reply.repeated && reply.import?.note !== request.note)
      refuse(400, `${reply.import?.withdrawnBy} has withdrawn it already, so your note was not recorded.`);
    const text = `The import was withdrawn, with ${counted(reply.removed, 'line')} and ${counted(reply.casesWithdrawn, 'case')}.`;
    return tell(visit, '/settlement', { tone: 'good', text: reply.repeated ? 'The import has been withdrawn.' : text });
  });
}
