import type { ProviderAccount } from '@legato/contracts/admin/admin_service';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { words } from '../view/format.ts';
import { done, page } from '../view/layout.ts';
import { action, badge, confirmation, type Content, empty, incomplete, table } from '../view/parts.ts';
import type { App } from '../visit.ts';

const SWITCHES = {
  pause: 'It will get look-ups and nothing else. Its payments and refunds wait, and use no attempts.',
  resume: 'The work that has waited will be sent to it.',
};

const pathOf = (name: string): string => `/providers/${encodeURIComponent(name)}`;

export function addProviders(app: App): void {
  app.get('/providers', async (visit) => {
    const { accounts, missing } = await visit.var.api.admin.listProviders({}, ONCE);
    const list = table(accounts, {
      Account: (one) => html`<b>${one.name}</b>`,
      Health: health,
      Provider: (one) => one.provider,
      Service: (one) => one.service,
      'Calls under way': (one) => one.callsUnderWay,
      Action: ({ name, pausedBy }) =>
        pausedBy
          ? action(visit, `${pathOf(name)}/resume`, 'Resume…')
          : action(visit, `${pathOf(name)}/pause`, 'Pause…'),
    });
    return page(
      visit,
      { title: 'Providers', lead: 'Breakers and calls are those of the replica that answered. A pause holds for all.' },
      incomplete(missing),
      html`<div class="card">
        ${accounts.length > 0 ? list : empty('No provider accounts', 'They are set in LEGATO_ACCOUNTS.')}
      </div>`,
    );
  });

  for (const verb of ['pause', 'resume'] as const) {
    app.get(`/providers/:name/${verb}`, (visit) => {
      const name = visit.req.param('name');
      const title = `${words(verb)} ${name}`;
      const form = { to: `${pathOf(name)}/${verb}`, verb: title, back: '/providers' };
      return page(visit, { title }, confirmation(visit, form, html`<p>${SWITCHES[verb]}</p>`));
    });
    app.post(`/providers/:name/${verb}`, async (visit) => {
      await visit.var.api.admin.setProviderPaused({ name: visit.req.param('name'), paused: verb === 'pause' });
      return done(visit, '/providers', verb);
    });
  }
}

function health({ pausedBy, breakerOpen }: ProviderAccount): Content {
  if (pausedBy) return [badge('paused', 'warn'), ` by ${pausedBy}`];
  return breakerOpen ? badge('failing: breaker open', 'bad') : badge('running', 'good');
}
