/** Every payment, by merchant, status, provider, amount and time. */
import { fromMs, type ListSessionsRequest, type Part, SessionStatus } from '@legato/client';
import { sessionsCsv } from '@legato/client/csv';
import { pagesOf } from '@legato/client/paging';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { counted, words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import { button, type Content, empty, type Html, nextPage, options } from '../view/parts.ts';
import { sessionTable } from '../view/sessions.ts';
import { type App, download, here, parseAmount, refuse, type Visit } from '../visit.ts';
import { refusalOf } from './problem.ts';

const MAX_EXPORTED = 20_000;
const STATUSES = Object.values(SessionStatus).filter((status) => !/UNSPECIFIED|UNRECOGNIZED/.test(status));

export function addPayments(app: App): void {
  app.get('/payments', async (visit) => {
    const heading = {
      title: 'Payments',
      lead: 'Newest first.',
      aside: button(here(visit, { page: '' }, '/payments.csv'), 'Export CSV'),
    };
    return page(visit, heading, filters(visit), await list(visit).catch(refusalOf));
  });

  app.get('/payments.csv', async (visit) => {
    const filter = { ...filterIn(visit), pageSize: 200 };
    const heading = sessionsCsv([]);
    const parts = [heading];
    let count = 0;
    for await (const { sessions } of pagesOf((pageToken) =>
      visit.var.api.sessions.listSessions({ ...filter, pageToken }, ONCE),
    )) {
      count += sessions.length;
      if (count > MAX_EXPORTED)
        refuse(400, `An export holds ${counted(MAX_EXPORTED, 'payment')}. Narrow it, or use "legato sessions --csv".`);
      parts.push(sessionsCsv(sessions).slice(heading.length));
    }
    return download(visit, 'payments', parts.join(''));
  });
}

async function list(visit: Visit): Promise<Content> {
  const request = { ...filterIn(visit), pageToken: visit.req.query('page') };
  const { sessions, nextPageToken } = await visit.var.api.sessions.listSessions(request, ONCE);
  return [
    html`<div class="card">
      ${sessions.length > 0 ? sessionTable(sessions) : empty('No payment matches', 'Try fewer filters.')}
    </div>`,
    nextPage(visit, nextPageToken),
  ];
}

function filterIn(visit: Visit): Part<ListSessionsRequest> {
  const get = (name: string): string => visit.req.query(name)?.trim() ?? '';
  const currency = get('currency').toUpperCase();
  if (!currency && (get('min') || get('max'))) refuse(400, 'An amount needs its currency, such as EUR.');
  const status = STATUSES.find((one: string) => one === get('status'));
  if (!status && get('status')) refuse(400, 'There is no such status.');
  return {
    merchantId: get('merchant'),
    provider: get('provider'),
    status,
    minAmount: currency ? parseAmount(get('min') || '0', currency, 0) : undefined,
    maxAmount: get('max') ? parseAmount(get('max'), currency, 0) : undefined,
    createdAfter: timeIn(get('from')),
    createdBefore: timeIn(get('to')),
  };
}

/** As a browser's field for a date and time gives it. */
function timeIn(text: string): ListSessionsRequest['createdAfter'] {
  if (!text) return undefined;
  const ms = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/.test(text) ? Date.parse(`${text}Z`) : NaN;
  return Number.isNaN(ms) ? refuse(400, `"${text}" is not a time such as 2026-03-31T14:00.`) : fromMs(ms);
}

function filters(visit: Visit): Html {
  const input = (label: string, name: string, type = 'text'): Html =>
    html`<label>${label} <input type="${type}" name="${name}" value="${visit.req.query(name)}" /></label>`;
  const statuses = { '': 'Any', ...Object.fromEntries(STATUSES.map((status) => [status, words(status)])) };
  return html`<form class="card padded filters fields">
    ${input('Merchant', 'merchant')}
    <label
      >Status
      <select name="status">
        ${options(statuses, visit.req.query('status'))}
      </select></label
    >
    ${input('Provider account', 'provider')} ${input('Created from (UTC)', 'from', 'datetime-local')}
    ${input('Created before (UTC)', 'to', 'datetime-local')} ${input('Currency', 'currency')}
    ${input('At least', 'min')} ${input('At most', 'max')}
    <div><button class="primary">Filter</button></div>
  </form>`;
}
