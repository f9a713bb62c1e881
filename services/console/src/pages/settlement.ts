/** Uploading a settlement file. It passes through in pieces, and is never held here. */
import type { ImportSettlementRequest, ImportSettlementResponse } from '@legato/contracts/reconciliation';
import { html } from 'hono/html';
import { UPLOAD_PATH } from '../access.ts';
import { ONCE } from '../api.ts';
import { counted } from '../view/format.ts';
import { page } from '../view/layout.ts';
import { amount, button, card, hidden, type Html, incomplete, notice, table } from '../view/parts.ts';
import { type App, refuse } from '../visit.ts';
import { importList } from './imports.ts';

const MAX_FILE_BYTES = 256 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;
const TOO_LARGE = 'The console takes files of up to 256 MiB. "legato settlement import" takes up to 2 GiB.';

export function addSettlement(app: App): void {
  app.get('/settlement', async (visit) => {
    const heading = {
      title: 'Settlement',
      lead: "Import a provider's file, and match its lines. A repeat changes nothing.",
    };
    if (!visit.var.user?.canAct) return page(visit, heading, await importList(visit));
    const { accounts, missing } = await visit.var.api.admin.listProviders({}, ONCE);
    const form = html`<form id="upload" class="card padded stack narrow" method="post" action="${UPLOAD_PATH}">
      ${hidden('csrf', visit.var.csrf)}
      <label
        >Account
        <select name="provider" required>
          <option value="">Choose…</option>
          ${accounts.map(({ name }) => html`<option>${name}</option>`)}
        </select></label
      >
      <label>Time zone, for times that the file gives without one <input name="zone" value="UTC" required /></label>
      <label
        >Date order, if every date reads both ways
        <select name="order">
          <option value="">As the file shows</option>
          <option value="day-first">Day first</option>
          <option value="month-first">Month first</option>
        </select></label
      >
      <label
        >File <input type="file" name="file" required data-max-bytes="${MAX_FILE_BYTES}" data-too-large="${TOO_LARGE}"
      /></label>
      <small>${TOO_LARGE}</small>
      <noscript>The upload needs JavaScript.</noscript>
      <div><button class="primary" name="send">Import…</button></div>
    </form>`;
    return page(
      visit,
      heading,
      incomplete(missing),
      form,
      html`<div id="result" class="narrow" aria-live="polite"></div>`,
      await importList(visit),
    );
  });

  app.post(UPLOAD_PATH, async (visit) => {
    const size = Number(visit.req.header('content-length'));
    const { body } = visit.req.raw;
    if (size > MAX_FILE_BYTES) refuse(413, TOO_LARGE);
    if (!size || !body) refuse(400, 'The file is empty.');
    const { provider, zone: timeZone, order: dateOrder, name: fileName } = visit.req.query();
    const reply = await visit.var.api.reconciliation.importSettlement(
      messages({ provider, timeZone, dateOrder, fileName, size }, body),
    );
    return visit.html(outcome(reply));
  });
}

async function* messages(
  first: Partial<ImportSettlementRequest>,
  body: AsyncIterable<Uint8Array>,
): AsyncIterable<Partial<ImportSettlementRequest>> {
  yield first;
  for await (const bytes of body) {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
      yield { chunk: Buffer.from(bytes.subarray(at, at + CHUNK_BYTES)) };
  }
}

function outcome(reply: ImportSettlementResponse): Html {
  const { format, created, updated, skipped, casesOpened, casesClosed, days } = reply;
  const lines = `Lines, in the ${format} layout: ${created} new, ${updated} corrected, ${skipped} known.`;
  const byDay = table(days, {
    Day: (one) => one.day,
    Lines: (one) => one.lines,
    Matched: (one) => one.matched,
    Gross: (one) => amount(one.gross),
  });
  return html`<div id="outcome" class="stack">
    ${notice('good', [reply.repeated && 'This file was imported before. ', lines, casesClosed > 0 && ` It closed ${counted(casesClosed, 'case')}.`])}
    ${reply.findings.map((finding) => notice('warn', finding))} ${reply.notes.map((note) => notice('plain', note))}
    ${casesOpened > 0 && notice('warn', `It opened ${counted(casesOpened, 'case')}.`, button('/cases', 'See the cases'))}
    ${days.length > 0 && card('Business days', byDay)}
  </div>`;
}
