/** What is shown when a request fails. */
import { LegatoError } from '@legato/client';
import type { Log } from '@legato/platform/log';
import { html } from 'hono/html';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { LOCAL_PATH } from '../access.ts';
import { words } from '../view/format.ts';
import { page } from '../view/layout.ts';
import { button, type Content, hidden, type Html, notice } from '../view/parts.ts';
import type { App, Visit } from '../visit.ts';

interface Problem {
  readonly status: ContentfulStatusCode;
  readonly title: string;
  readonly text: string;
}

const STATUSES: Partial<Record<LegatoError['code'], ContentfulStatusCode>> = {
  INVALID_ARGUMENT: 400,
  UNAUTHENTICATED: 403,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
};

export async function problemPage(app: App, visit: Visit, error: Error, log: Log): Promise<Response> {
  const { status, title, text } = problemOf(error);
  const again = status < 500 && (await drawAgain(app, visit, text));
  if (again) return visit.html(again, status);
  if (status >= 500) log.error({ error, path: visit.req.path }, 'A request failed');
  visit.status(status);
  return page(
    visit,
    { title },
    html`<div id="outcome" class="stack narrow">${notice('bad', text)}</div>`,
    wayOn(visit, status),
  );
}

/** The page that a refused form was on, with the refusal and what was typed. */
async function drawAgain(app: App, { req, var: { form, user } }: Visit, text: string): Promise<string | false> {
  const path = form?.get('drawn_at') ?? '';
  if (!form || !user || !LOCAL_PATH.test(path)) return false;
  const request = new Request(new URL(path, req.url), { headers: { cookie: req.header('cookie') ?? '' } });
  const response = await app.fetch(request, { refused: { to: new URL(req.url).pathname, form, text } });
  return response.headers.get('content-type')?.startsWith('text/html') ? response.text() : false;
}

/** For a page whose own fields are in its address: a refusal is shown beside them. */
export function refusalOf(error: Error): Awaited<Html> {
  const { status, text } = problemOf(error);
  if (status >= 500) throw error;
  return html`<div class="narrow">${notice('bad', text)}</div>` as Awaited<Html>;
}

function problemOf(error: Error): Problem {
  if (error instanceof HTTPException) {
    const text = error.message || "This request did not come from the console's own pages.";
    return { status: error.status, title: error.status === 404 ? 'Not found' : 'Refused', text };
  }
  if (!(error instanceof LegatoError)) {
    return { status: 500, title: 'Something went wrong', text: "The console's log has the details." };
  }
  if (error.retryable) {
    const text = error.reason ? error.message : 'The session service did not answer. Check that it is running.';
    return { status: 503, title: 'A service is not answering', text };
  }
  const status = STATUSES[error.code] ?? 409;
  return { status, title: status === 404 ? 'Not found' : 'Refused', text: inPlainWords(error) };
}

/** "Time zone must be…" for the API's "time_zone must be…". */
function inPlainWords({ message, violations }: LegatoError): string {
  return violations.map(({ field, description }) => `${words(field)} ${description}.`).join(' ') || message;
}

function wayOn({ req, var: { form } }: Visit, status: number): Content {
  const { pathname, search } = new URL(req.url);
  if (status < 500) return html`<div>${button('/', 'Go to the overview')}</div>`;
  if (req.method === 'GET') return html`<div>${button(pathname.replace(/^\/+/, '/') + search, 'Try again')}</div>`;
  // The very same fields, so the same idempotency key: a newly drawn form could act a second time.
  return (
    form &&
    html`<form class="row" method="post">
      ${[...form].map(([name, value]) => hidden(name, value))}
      <button class="primary">Send it again</button>
      <span class="muted">It may have been done already. Sent from here, it is never done twice.</span>
    </form>`
  );
}
