// The page behind an action_url, standing in for the bank's 3-D Secure challenge.
import type { HttpBindings } from '@hono/node-server';
import { formatMoney } from '@legato/money';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { readBody } from './body.ts';
import type { Providers } from './provider.ts';

type Html = ReturnType<typeof html>;

export function challengePages(providers: Providers): Hono<{ Bindings: HttpBindings }> {
  return new Hono<{ Bindings: HttpBindings }>().on(['GET', 'POST'], '/:provider/:payment', async (c) => {
    const form = new URLSearchParams(await readBody(c.env.incoming));
    const reference = c.req.param('payment');
    const provider = providers.get(c.req.param('provider'));
    const challenge = provider?.model.kind === 'psp' ? provider.model.challenge(reference) : undefined;
    if (!provider || !challenge) {
      return c.html(page('No challenge', html`<p>Payment ${reference} is not waiting for one.</p>`), 404);
    }
    // A redirect by POST arrives with the provider's own fields.
    if (c.req.method !== 'POST' || form.has('PaReq'))
      return c.html(page('Confirm your payment', question(formatMoney(challenge.amount))));

    const outcome = form.get('outcome');
    if (outcome !== 'approve' && outcome !== 'fail') {
      return c.html(page('Not understood', html`<p>The form field outcome must be approve or fail.</p>`), 400);
    }
    provider.perform({ kind: 'finish_challenge', reference, outcome });
    if (challenge.returnUrl) return c.redirect(challenge.returnUrl, 303);
    return c.html(page(outcome === 'approve' ? 'Approved' : 'Failed', html`<p>You can close this page.</p>`));
  });
}

function question(amount: string): Html {
  return html`<p>This test challenge is for <strong>${amount}</strong>. No real money moves.</p>
    <form method="post">
      <button name="outcome" value="approve">Approve</button>
      <button name="outcome" value="fail">Fail</button>
    </form>
    <p>To leave it unanswered, use your browser's Back button.</p>`;
}

function page(title: string, content: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Legato sandbox</title>
        <style>
          body {
            font:
              1rem/1.5 system-ui,
              sans-serif;
            max-width: 28rem;
            margin: 4rem auto;
            padding: 0 1rem;
          }
          button {
            font: inherit;
            padding: 0.5rem 1.5rem;
          }
        </style>
      </head>
      <body>
        <h1>${title}</h1>
        ${content}
      </body>
    </html>`;
}
