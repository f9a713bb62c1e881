/** A refund: chosen, previewed, and then made for exactly the shares that were shown. */
import {
  type Part,
  type PreviewRefundRequest,
  type Refund,
  RefundDestination,
  type RefundShare,
  RefundStatus,
  RefundStrategy,
  type Session,
} from '@legato/client';
import { Place } from '@legato/contracts/admin/explain_service';
import { wireMoney } from '@legato/contracts/money';
import { plainReason } from '@legato/contracts/plain-words';
import { sum } from '@legato/money';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { refusalOf } from '../pages/problem.ts';
import { decimal, money, units, words } from '../view/format.ts';
import type { Outcome } from '../view/outcome.ts';
import {
  amount,
  confirmation,
  type Content,
  hidden,
  type Html,
  legName,
  link,
  options,
  sessionPath,
  table,
} from '../view/parts.ts';
import { type App, field, here, parseAmount, refuse, type Visit } from '../visit.ts';
import { about, actionPage, backToSession, legOf } from './subject.ts';

const STRATEGIES = [RefundStrategy.GIFT_CARDS_FIRST, RefundStrategy.PSP_FIRST, RefundStrategy.PRO_RATA];
const DESTINATIONS = {
  [RefundDestination.ORIGINAL]: 'The tenders above',
  [RefundDestination.NEW_GIFT_CARD]: 'A new gift card instead',
  [RefundDestination.OUTSIDE]: 'Nowhere: it was paid outside Legato',
};
const SHARE = 'share:';

export function addRefund(app: App): void {
  app.get('/sessions/:id/refund', (visit) =>
    actionPage(visit, 'Refund', async (session, binding) => {
      const { leg, amount: typed, change } = visit.req.query();
      if (change || !(leg || typed)) return chooser(visit, session, binding);
      // A preview has no field for the amount, so its button can never say other than the page does.
      return previewOf(visit, session, binding).catch((error: Error) => [
        refusalOf(error),
        !leg && chooser(visit, session, binding),
      ]);
    }),
  );

  app.post('/sessions/:id/refund', async (visit) => {
    const shares = [...(visit.var.form ?? [])]
      .filter(([name]) => name.startsWith(SHARE))
      .map(([name, value]) => ({
        legId: name.slice(SHARE.length),
        amount: parseAmount(value, field(visit, 'currency')),
      }));
    const { refund } = await visit.var.api.sessions.refundSession({
      ...about(visit),
      shares,
      reason: field(visit, 'reason'),
      destination: Object.values(RefundDestination).find((one: string) => one === visit.var.form?.get('destination')),
    });
    return backToSession(visit, ({ refunds }) => outcomeOf(refunds.find(({ id }) => id === refund?.id)));
  });
}

function outcomeOf(refund: Refund | undefined): Outcome {
  const { status, amount: whole, shares = [] } = refund ?? {};
  const why = plainReason(shares.find((share) => share.failureReason)?.failureReason ?? '');
  if (status === RefundStatus.SUCCEEDED) return { tone: 'good', text: `${money(whole)} was refunded.` };
  if (status === RefundStatus.REJECTED)
    return { tone: 'bad', text: 'Nothing was refunded: the buyer has that money already.' };
  if (status === RefundStatus.FAILED)
    return { tone: 'bad', text: `The refund failed (${why}). What did not go back is owed to the buyer.` };
  if (status === RefundStatus.IN_DOUBT)
    return { tone: 'warn', text: 'It is not known whether the refund went through. Pay nothing meanwhile.' };
  return {
    tone: 'info',
    text: `The refund of ${money(whole)} was asked for, and had not ended yet. See Refunds below.`,
  };
}

const strategyOf = (visit: Visit): RefundStrategy | undefined =>
  STRATEGIES.find((one: string) => one === visit.req.query('strategy'));

function chooser(visit: Visit, { refundable }: Session, binding: Content): Html {
  const strategies = Object.fromEntries(STRATEGIES.map((one) => [one, words(one)]));
  return html`<form class="card padded row fields narrow">
    ${binding}
    <label class="grow"
      >Amount in ${refundable?.currency}, up to ${money(refundable)}
      <input name="amount" inputmode="decimal" value="${visit.req.query('amount') ?? decimal(refundable)}" required />
    </label>
    <label
      >Spread
      <select name="strategy">
        ${options(strategies, strategyOf(visit))}
      </select></label
    >
    <button>Preview</button>
  </form>`;
}

async function previewOf(visit: Visit, session: Session, binding: Content): Promise<Content> {
  const currency = session.amount?.currency ?? '';
  const { leg, amount: typed = '' } = visit.req.query();
  const wanted: Part<PreviewRefundRequest> = leg
    ? { shares: [await restOf(visit, session, leg)] }
    : { amount: parseAmount(typed.trim(), currency), strategy: strategyOf(visit) };
  const { shares } = await visit.var.api.sessions.previewRefund({ sessionId: session.id, ...wanted }, ONCE);

  const total = money(
    wireMoney(
      sum(shares, (share) => units(share.amount)),
      currency,
    ),
  );
  const back = sessionPath(session.id);
  const earlier = session.refunds.filter(({ amount: given }) => units(given) > 0);
  const form = { to: `${back}/refund`, verb: `Refund ${total}`, back, allowed: visit.var.user?.canRefund };
  return confirmation(visit, form, [
    html`<div class="row">
      <h2 class="grow">Preview: this refund has not been made</h2>
      ${!leg && link(here(visit, { change: 'true' }), 'Change the amount')}
    </div>`,
    earlier.length > 0 &&
      html`<p>
        It comes on top of earlier refunds of <b>${earlier.map((one) => money(one.amount)).join(' and ')}</b>.
      </p>`,
    html`<div class="card">
      ${table(shares, { 'Goes back to': ({ legId }) => legName(legOf(session, legId)), Amount: (share) => amount(share.amount) })}
    </div>`,
    binding,
    hidden('currency', currency),
    shares.map((share) => hidden(SHARE + share.legId, decimal(share.amount))),
    visit.var.user?.canAct &&
      html`<label
        >Send it to
        <select name="destination">
          ${options(DESTINATIONS, undefined)}
        </select></label
      >`,
    html`<label>Reason (optional; it appears in events) <input name="reason" maxlength="500" /></label>`,
  ]);
}

async function restOf(visit: Visit, { id }: Session, legId: string): Promise<Part<RefundShare>> {
  const { legs } = await visit.var.api.explain.explain({ id }, ONCE);
  const kept = legs.find((leg) => leg.legId === legId)?.money.find(({ place }) => place === Place.WITH_MERCHANT);
  return { legId, amount: kept?.amount ?? refuse(400, 'This leg has nothing left to refund.') };
}
