/** What the pages share. The `html` tag escapes every value, and no page needs a script. */
import { randomUUID } from 'node:crypto';
import { html } from 'hono/html';
import { CURRENCY } from '../catalogue.ts';

export type Html = ReturnType<typeof html>;

const PRICES = new Intl.NumberFormat('en-IE', { style: 'currency', currency: CURRENCY });

export const price = (cents: number): string => PRICES.format(cents / 100);

/** Made when the page is, so both clicks of a double click send the same one. */
export const formKey = (): Html => html`<input type="hidden" name="key" value="${randomUUID()}" />`;

export const alert = (message: string | undefined): Html =>
  html`${message && html`<p class="alert" role="alert">${message}</p>`}`;

export function page(title: string, content: Html, { reloads = false } = {}): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        ${reloads && html`<meta http-equiv="refresh" content="1" />`}
        <title>${title} · Encore</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/shop.css" />
      </head>
      <body>
        <header><a href="/">Encore</a><span>Example shop · no real money</span></header>
        <main>
          <h1>${title}</h1>
          ${content}
        </main>
      </body>
    </html>`;
}

export function problemPage(title: string, message: string): Html {
  return page(
    title,
    html`<p>${message}</p>
      <a class="button" href="/">Back to the shop</a>`,
  );
}
