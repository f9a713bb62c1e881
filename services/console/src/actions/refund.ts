/** A refund: chosen, previewed, and then made for exactly the shares that were shown. */
import { type Part, type PreviewRefundRequest, type RefundShare, RefundStrategy, type Session } from '@legato/client';
import { Place } from '@legato/contracts/admin/explain_service';
import { formatMoney, sum } from '@legato/money';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { decimal, money, units, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import { amount, confirmation, type Html, hidden, legName, link, notice, sessionPath, table } from '../view/parts.ts';
import { type App, field, parseAmount, refuse, type Visit } from '../visit.ts';
import { about, backToSession, legOf, sessionOf } from './subject.ts';
import { problemOf } from '../pages/problem.ts';

const STRATEGIES = [RefundStrategy.GIFT_CARDS_FIRST, RefundStrategy.PSP_FIRST, RefundStrategy.PRO_RATA];
const SHARE = 'share:';

export function addRefund(app: App): void {
  app.get('/sessions/:id/refund', async (visit) => {
    const session = await sessionOf(visit);
    const { leg, amount: typed } = visit.req.query();
    const lead = [link(sessionPath(session.id), session.orderReference), ` · up to ${money(session.refundable)}`];
    // A refusal is shown beside the form, where the amount can be corrected.
    const preview =
      (leg || typed) &&
      (await previewOf(visit, session).catch((error: Error) => {
        const { status, text } = problemOf(error);
        if (status >= 500) throw error;
        return html`<div class="narrow">${notice('bad', text)}</div>`;
      }));
    return page(visit, { title: 'Refund', lead }, !leg && chooser(visit, session), preview);
  });

  app.post('/sessions/:id/refund', async (visit) => {
    const shares = [...(visit.var.form ?? [])]
      .filter(([name]) => name.startsWith(SHARE))
      .map(([name, value]) => ({
        legId: name.slice(SHARE.length),
        amount: parseAmount(value, field(visit, 'currency')),
      }));
    await visit.var.api.sessions.refundSession({ ...about(visit), shares, reason: field(visit, 'reason') });
    return backToSession(visit, 'refunded');
  });
}

const strategyOf = (visit: Visit): RefundStrategy | undefined =>
  STRATEGIES.find((one: string) => one === visit.req.query('strategy'));

function chooser(visit: Visit, { refundable }: Session): Html {
  const options = STRATEGIES.map(
    (one) => html`<option value="${one}" ${one === strategyOf(visit) && 'selected'}>${words(one)}</option>`,
  );
  return html`<form class="card padded row fields narrow">
    <label class="grow"
      >Amount in ${refundable?.currency}
      <input name="amount" inputmode="decimal" value="${visit.req.query('amount') ?? decimal(refundable)}" required />
    </label>
    <label
      >Spread
      <select name="strategy">
        ${options}
      </select></label
    >
    <button>Preview</button>
  </form>`;
}

async function previewOf(visit: Visit, session: Session): Promise<Awaited<Html>> {
  const currency = session.amount?.currency ?? '';
  const { leg, amount: typed = '' } = visit.req.query();
  const wanted: Part<PreviewRefundRequest> = leg
    ? { shares: [await restOf(visit, session, leg)] }
    : { amount: parseAmount(typed.trim(), currency), strategy: strategyOf(visit) };
  const { shares } = await visit.var.api.sessions.previewRefund({ sessionId: session.id, ...wanted }, ONCE);

  const total = formatMoney({ minorUnits: sum(shares, (share) => units(share.amount)), currency });
  const back = sessionPath(session.id);
  return confirmation(visit, { to: `${back}/refund`, verb: `Refund ${total}`, back }, [
    html`<h2>Preview: nothing has moved yet</h2>`,
    html`<div class="card">
      ${table(shares, { 'Goes back to': ({ legId }) => legName(legOf(session, legId)), Amount: (share) => amount(share.amount) })}
    </div>`,
    hidden('currency', currency),
    shares.map((share) => hidden(SHARE + share.legId, decimal(share.amount))),
    html`<label>Reason (optional; it appears in events) <input name="reason" maxlength="500" /></label>`,
  ]);
}

async function restOf(visit: Visit, { id }: Session, legId: string): Promise<Part<RefundShare>> {
  const { legs } = await visit.var.api.explain.explain({ id }, ONCE);
  const kept = legs.find((leg) => leg.legId === legId)?.money.find(({ place }) => place === Place.WITH_MERCHANT);
  return { legId, amount: kept?.amount ?? refuse(400, 'This leg has nothing left to refund.') };
}
