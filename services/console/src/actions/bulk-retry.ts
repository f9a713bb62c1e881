/** Retrying much that is owed at once. The dry run names the legs, and only those are retried. */
import { LegatoError } from '@legato/client';
import { StuckKind } from '@legato/contracts/reconciliation';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { stuckTable, sumOf } from '../pages/stuck.ts';
import { counted } from '../view/format.ts';
import { page } from '../view/layout.ts';
import {
  button,
  card,
  code,
  confirmation,
  type Content,
  empty,
  hidden,
  link,
  prose,
  sessionPath,
  table,
} from '../view/parts.ts';
import { type App, field, refuse, type Visit } from '../visit.ts';
import { retryOutcome } from './repairs.ts';
import { afterwards } from './subject.ts';

interface Result {
  readonly sessionId: string;
  readonly legId: string;
  readonly outcome: Content;
}

const PATH = '/owed/retry';
const MAX_LEGS = 50;
const USUAL_CAP = 10;
const OVER_CAP = `A bulk retry takes 1 to ${MAX_LEGS} legs.`;

export function addBulkRetry(app: App): void {
  app.get(PATH, async (visit) => {
    const cap = Number(visit.req.query('cap') ?? USUAL_CAP);
    if (!Number.isInteger(cap) || cap < 1 || cap > MAX_LEGS) refuse(400, OVER_CAP);
    const account = visit.req.query('account');
    const { payments: chosen, totals } = await visit.var.api.reconciliation.listStuck(
      { kind: StuckKind.MONEY_OWED, provider: account, limit: cap },
      ONCE,
    );

    const filter = html`<form class="card padded row fields narrow">
      <label class="grow">Account <input name="account" value="${account}" placeholder="All" /></label>
      <label>At most <input type="number" name="cap" min="1" max="${MAX_LEGS}" value="${cap}" required /></label>
      <button>Dry run</button>
    </form>`;
    const plan = [
      card(`Dry run: the oldest ${chosen.length} of ${totals[0]?.count}`, stuckTable(chosen)),
      confirmation(visit, { to: PATH, verb: `Retry ${counted(chosen.length, 'leg')}`, back: '/owed' }, [
        html`<p>Legato asks the providers again to give back ${sumOf(chosen)}. What they refuse is still owed.</p>`,
        chosen.map(({ sessionId, legId }) => hidden('leg', `${sessionId} ${legId}`)),
      ]),
    ];
    const none = html`<div class="card">${empty('Nothing to retry', 'No money is owed here.')}</div>`;
    return page(
      visit,
      { title: 'Retry many', lead: 'Nothing is sent until you confirm.' },
      filter,
      chosen.length > 0 ? plan : none,
    );
  });

  app.post(PATH, async (visit) => {
    const legs = visit.var.form?.getAll('leg') ?? [];
    if (legs.length < 1 || legs.length > MAX_LEGS) refuse(400, OVER_CAP);
    const retries = legs.map(async (leg): Promise<Result> => {
      const [sessionId = '', legId = ''] = leg.split(' ');
      return { sessionId, legId, outcome: await retry(visit, sessionId, legId) };
    });
    const results = await Promise.all(retries);
    const list = table(results, {
      Leg: ({ sessionId, legId }) => link(sessionPath(sessionId), code(legId)),
      Retry: ({ outcome }) => prose(outcome),
    });
    const lead = 'A leg leaves the list of money owed once its provider has paid.';
    return page(
      visit,
      { title: 'Retry many', lead, aside: button('/owed', 'Back to money owed') },
      html`<div class="card">${list}</div>`,
    );
  });
}

/** One leg's refusal does not stop the rest. An outage does, and the same form can then be sent again. */
async function retry(visit: Visit, sessionId: string, legId: string): Promise<Content> {
  try {
    const { session: before } = await visit.var.api.sessions.retryLeg({
      idempotencyKey: `${field(visit, 'key')}:${legId}`,
      sessionId,
      legId,
    });
    const { tone, text } = retryOutcome(before, await afterwards(visit, sessionId), legId);
    return html`<span class="toned ${tone}">${text}</span>`;
  } catch (error) {
    if (!(error instanceof LegatoError) || error.retryable) throw error;
    return html`<span class="toned bad">${error.message}</span>`;
  }
}
