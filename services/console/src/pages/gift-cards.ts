/** The merchant's own gift cards. No page shows a number, and none is ever in an address. */
import { Card, CardStatus } from '@legato/contracts/cards';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { iso, type Tone, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import {
  amount,
  badge,
  button,
  card,
  code,
  type Content,
  empty,
  facts,
  hidden,
  link,
  prose,
  sessionPath,
  table,
  when,
} from '../view/parts.ts';
import { type App, field, refuse, type Visit } from '../visit.ts';

const LIST = '/gift-cards';
const ID_OR_LAST_FOUR = /^(card_\w+|\w{4})?$/;
const TONES: Partial<Record<CardStatus, Tone>> = { [CardStatus.ACTIVE]: 'good', [CardStatus.BLOCKED]: 'warn' };

const giftCardPath = (id: string): string => `${LIST}/${encodeURIComponent(id)}`;
const statusOf = ({ status }: Card): Content => badge(status, TONES[status] ?? 'plain');

export function addGiftCards(app: App): void {
  app.get(LIST, async (visit) => {
    const query = visit.req.query('card')?.trim() ?? '';
    if (!ID_OR_LAST_FOUR.test(query)) refuse(400, "Give a card's id, or its last four digits.");
    const { cards: api } = visit.var.api;
    const [{ totals }, { cards, nextPageToken }] = await Promise.all([
      api.getCardTotals({}, ONCE),
      api.listCards({ query, pageToken: visit.req.query('after') }, ONCE),
    ]);
    const outstanding = table(totals, {
      Merchant: (one) => one.merchantId,
      Issued: (one) => amount(one.issued),
      Spent: (one) => amount(one.spent),
      Expired: (one) => amount(one.expired),
      Outstanding: (one) => html`<b>${amount(one.outstanding)}</b>`,
    });
    const older =
      nextPageToken &&
      button(`${LIST}?${new URLSearchParams({ card: query, after: nextPageToken }).toString()}`, 'Older');
    return page(
      visit,
      { title: 'Gift cards', lead: "The merchant's own cards." },
      totals.length > 0 && card('Outstanding', outstanding),
      finder(visit, query),
      card('Cards', listOf(cards), older),
    );
  });

  app.post(LIST, async (visit) => {
    const { cards } = await visit.var.api.cards.listCards({ query: field(visit, 'card') }, ONCE);
    const [only, other] = cards;
    if (only && !other) return visit.redirect(giftCardPath(only.id), 303);
    const query = field(visit, 'card');
    if (ID_OR_LAST_FOUR.test(query)) return visit.redirect(`${LIST}?card=${query}`, 303);
    return page(visit, { title: 'Gift cards' }, finder(visit, ''), card('Cards', listOf(cards)));
  });

  app.get(`${LIST}/:id`, async (visit) => {
    const before = visit.req.query('before') ?? '0';
    if (!/^\d{1,9}$/.test(before)) refuse(400, 'That is not the number of an entry.');
    const reply = await visit.var.api.cards.getCard(
      { cardId: visit.req.param('id'), beforeEntry: Number(before) },
      ONCE,
    );
    const one = Card.create(reply.card);
    const details = facts({
      Balance: amount(one.balance),
      Status: statusOf(one),
      'Replaced by': one.replacedBy && link(giftCardPath(one.replacedBy), code(one.replacedBy)),
      Merchant: one.merchantId,
      Issued: when(one.createdAt),
      Expires: iso(one.expiresAt) || 'Never',
    });
    const history = table(reply.entries, {
      When: (entry) => when(entry.at),
      What: (entry) => words(entry.kind),
      By: ({ actor, sessionId }) => (sessionId ? link(sessionPath(sessionId), code(sessionId)) : actor),
      Note: (entry) => prose(entry.note),
      Amount: (entry) => Boolean(entry.amount?.minorUnits) && amount(entry.amount),
    });
    const oldest = reply.entries.at(-1)?.number ?? 1;
    return page(
      visit,
      { title: `Gift card …${one.lastFour}`, lead: code(one.id) },
      html`<div class="card padded">${details}</div>`,
      card('History', history, oldest > 1 && button(`${giftCardPath(one.id)}?before=${oldest}`, 'Older')),
    );
  });
}

/** A whole number goes by POST, which only an operator may send. */
function finder({ var: { user, csrf } }: Visit, query: string): Content {
  const input = user?.canAct
    ? html`${hidden('csrf', csrf)}<label class="grow"
          >Number, last four digits or id <input name="card" value="${query}" maxlength="128" autocomplete="off"
        /></label>`
    : html`<label class="grow"
        >Last four digits or id <input name="card" value="${query}" pattern="card_\\w+|\\w{4}"
      /></label>`;
  return html`<form class="card padded row fields narrow" method="${user?.canAct ? 'post' : 'get'}" action="${LIST}">
    ${input}<button>Find the card</button>
  </form>`;
}

function listOf(cards: readonly Card[]): Content {
  if (cards.length === 0) return empty('No such card', 'Cards are issued and imported with legato gift-cards.');
  return table(cards, {
    Card: (one) => link(giftCardPath(one.id), `…${one.lastFour}`),
    Status: statusOf,
    Merchant: (one) => one.merchantId,
    Created: (one) => when(one.createdAt),
    Amount: (one) => amount(one.balance),
  });
}
