import { html } from 'hono/html';
import type { cards } from 'legato/client';
import { type Html, page, price } from './layout.ts';

/** The cards that were issued because the buyer's own could not take their money back. */
export function newCardsPage(revealed: readonly cards.RevealCardResponse[]): Html {
  const sections = revealed.map(
    ({ card, number, pin }) =>
      html`<section>
        <h2>${price(Number(card?.balance?.minorUnits ?? 0))} on an Encore gift card</h2>
        <p>Number <b id="number">${number}</b><br />PIN <b id="pin">${pin}</b></p>
      </section>`,
  );
  return page('Your new gift card', html`${sections}<a class="button" href="/">Back to the shop</a>`);
}
