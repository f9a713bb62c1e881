/** One order. The session's `nextAction` decides what the page shows. */
import { html } from 'hono/html';
import { type Leg, LegKind, LegStatus, NextAction, Party, type Session, SessionStatus } from 'legato/client';
import { ISSUERS, METHODS, PRODUCTS, TEST_CARDS } from '../catalogue.ts';
import { centsOf, dueAfterGiftCards, newCardIds, payingLegs } from '../checkout.ts';
import { alert, formKey, type Html, page, price } from './layout.ts';
import { failureOf, noticeFor } from './messages.ts';

export interface Visit {
  readonly notice: string | undefined;
  /** To fill the form with. */
  readonly giftCard: { readonly provider: string; readonly number: string; readonly pin: string };
  readonly givesTestCards: boolean;
}

const UNPAID: ReadonlySet<SessionStatus> = new Set([
  SessionStatus.ROLLING_BACK,
  SessionStatus.FAILED,
  SessionStatus.EXPIRED,
]);

export function orderPage(order: Session, visit: Visit): Html {
  if (UNPAID.has(order.status)) return unpaidPage(order);
  const acting = payingLegs(order).find(({ requiresAction }) => requiresAction);
  switch (order.nextAction) {
    case NextAction.ADD_TENDER:
    case NextAction.SUBMIT:
      return paymentPage(order, visit);
    case NextAction.REDIRECT:
      return acting ? actionPage(order, acting) : waitingPage(order);
    case NextAction.NONE:
      return paidPage(order);
    default:
      return waitingPage(order);
  }
}

function paymentPage(order: Session, visit: Visit): Html {
  const due = dueAfterGiftCards(order);
  const giftCards = payingLegs(order, LegKind.GIFT_CARD).map((leg) =>
    line(html`${nameOf(leg)} ${button(order, `legs/${leg.id}/remove`, 'Remove', 'link')}`, `−${price(centsOf(leg))}`),
  );
  const methods = Object.entries(METHODS).map(
    ([method, { name, about }], index) =>
      html`<label class="row">
        <input type="radio" name="method" value="${method}" ${index === 0 && 'checked'} />
        <span class="grow"><b>${name}</b><small>${about}</small></span>
      </label>`,
  );
  return page(
    'Payment',
    html`${alert(noticeFor(visit.notice) ?? latestFailure(order))} ${newCard(order)}
      <section>${items(order)} ${giftCards} ${line('Left to pay', price(due), 'total')}</section>
      ${due > 0 && giftCardForm(order, visit)}
      <form method="post" action="/orders/${order.id}/pay">
        ${formKey()}
        <input type="hidden" name="due" value="${due}" />
        ${
          due > 0 &&
          html`<section>
            <h2>Pay with</h2>
            ${methods}
          </section>`
        }
        <button>${due > 0 ? `Pay ${price(due)}` : 'Pay with gift cards'}</button>
      </form>
      ${button(order, 'cancel', 'Cancel the order', 'quiet')}`,
  );
}

/** Of the latest attempt only. A leg that the buyer took out is no failure. */
function latestFailure({ legs }: Session): string | undefined {
  const last = legs.at(-1);
  const refusedCard = legs.findLast(({ status }) => status === LegStatus.DEBIT_FAILED);
  if (last?.failureReason && !last.withdrawn) return failureOf(last);
  return refusedCard && last?.kind === LegKind.PSP && last.operations.length === 0 ? failureOf(refusedCard) : undefined;
}

function giftCardForm(order: Session, { giftCard, givesTestCards }: Visit): Html {
  const issuers = Object.entries(ISSUERS).map(
    ([provider, name]) =>
      html`<option value="${provider}" ${provider === giftCard.provider && 'selected'}>${name}</option>`,
  );
  const testCards = Object.entries(TEST_CARDS).map(([provider, { name, balance }]) =>
    button(order, `test-card/${provider}`, `Get ${name} of ${price(balance)}`, 'quiet'),
  );
  return html`<section>
    <h2>Gift card</h2>
    <form method="post" action="/orders/${order.id}/gift-cards" class="gift-card">
      ${formKey()}
      <label class="issuer"
        >Issued by
        <select name="provider">
          ${issuers}
        </select></label
      >
      <label
        >Number <input name="number" value="${giftCard.number}" inputmode="numeric" autocomplete="off" required
      /></label>
      <label>PIN <input name="pin" value="${giftCard.pin}" inputmode="numeric" autocomplete="off" /></label>
      <button class="second">Use this gift card</button>
    </form>
    ${givesTestCards && testCards}
  </section>`;
}

function actionPage(order: Session, leg: Leg): Html {
  const where = leg.provider === METHODS.paypal.provider ? 'PayPal' : 'your bank';
  const fields = Object.entries(leg.actionForm?.fields ?? {}).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  const onward = leg.actionForm
    ? html`<form method="post" action="${leg.actionUrl}">${fields}<button>Continue to ${where}</button></form>`
    : html`<a class="button" href="${leg.actionUrl}">Continue to ${where}</a>`;
  return page(
    'Confirm your payment',
    html`<p>One more step: confirm ${price(centsOf(leg))} with ${where}.</p>
      ${split(order)} ${onward} ${button(order, `legs/${leg.id}/remove`, 'Pay another way', 'second')}`,
  );
}

function waitingPage(order: Session): Html {
  if (order.waitingOn === Party.OPERATOR) {
    const advice = 'We cannot tell yet whether it went through. Please do not pay again: we will let you know.';
    return page(
      'We are checking your payment',
      html`<p>${advice}</p>
        ${reference(order)}`,
    );
  }
  return page(
    'One moment…',
    html`<p>We are taking your payment.</p>
      ${split(order)}`,
    { reloads: true },
  );
}

function paidPage(order: Session): Html {
  const refunded = Number(order.refunded?.minorUnits ?? 0);
  return page(
    'Thank you',
    html`<p class="paid">Your order is paid.${refunded > 0 && ` ${price(refunded)} has been refunded since.`}</p>
      ${newCard(order)}
      <section>${items(order)}</section>
      ${split(order)} ${reference(order)}
      <a class="button" href="/">Shop again</a>`,
  );
}

function unpaidPage(order: Session): Html {
  const isReturning = order.status === SessionStatus.ROLLING_BACK || order.waitingOn === Party.PROVIDER;
  const isUnsettled = isReturning || order.waitingOn === Party.OPERATOR;
  const money = isUnsettled
    ? 'Some of your money may still have to come back. We are on it.'
    : 'You have paid nothing.';
  return page(
    order.status === SessionStatus.EXPIRED ? 'The order has expired' : 'The order is cancelled',
    html`<p>${money}</p>
      ${newCard(order)} ${reference(order)}<a class="button" href="/">Back to the shop</a>`,
    { reloads: order.waitingOn === Party.PROVIDER },
  );
}

function newCard(order: Session): Html | false {
  return (
    newCardIds(order).length > 0 &&
    html`<p>We have put your money on a new gift card.</p>
      <a class="button second" href="/orders/${order.id}/new-cards">Show my new gift card</a>`
  );
}

function items({ metadata }: Session): Html[] {
  return PRODUCTS.filter(({ sku }) => metadata[sku]).map(({ sku, name, price: cents }) =>
    line(`${metadata[sku]} × ${name}`, price(cents * Number(metadata[sku]))),
  );
}

function split(order: Session): Html {
  const legs = [LegKind.GIFT_CARD, LegKind.PSP].flatMap((kind) => payingLegs(order, kind));
  return html`<section>
    ${legs.map((leg) => line(nameOf(leg), price(centsOf(leg))))} ${line('Total', price(centsOf(order)), 'total')}
  </section>`;
}

function nameOf({ kind, lastFour, provider }: Leg): string {
  if (kind === LegKind.GIFT_CARD) return `Gift card …${lastFour}`;
  return provider === METHODS.paypal.provider ? 'PayPal' : 'Card';
}

function reference({ orderReference }: Session): Html {
  return html`<p class="hint">See where the money is with <code>legato explain ${orderReference}</code></p>`;
}

function line(label: Html | string, amount: string, style = ''): Html {
  return html`<div class="line ${style}">
    <div>${label}</div>
    <div>${amount}</div>
  </div>`;
}

function button({ id }: Session, path: string, label: string, style: string): Html {
  return html`<form method="post" action="/orders/${id}/${path}"><button class="${style}">${label}</button></form>`;
}
