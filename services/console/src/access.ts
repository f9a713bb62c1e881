/** Signing in and out, and the checks on every request after that. The services check each call again. */
import { randomUUID } from 'node:crypto';
import { LegatoError } from '@legato/client';
import { Role } from '@legato/contracts/admin/key_service';
import { splitAddress } from '@legato/platform/address';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { html } from 'hono/html';
import { timingSafeEqual } from 'hono/utils/buffer';
import { type Api, apiAt, ONCE } from './api.ts';
import type { Settings } from './settings.ts';
import { seal, unseal } from './ticket.ts';
import { bare } from './view/layout.ts';
import { type Html, notice } from './view/parts.ts';
import { type App, refuse, type User, type Visit } from './visit.ts';

export const UPLOAD_PATH = '/settlement/upload';

const SIGN_IN_SECONDS = 12 * 3600;
const KEY = /^[\w-]{1,200}$/;
/** A path of this site alone: a browser reads `//host` and `/\host` as another. */
export const LOCAL_PATH = /^\/(?![/\\])[!-~]*$/;

export function guard(app: App, settings: Settings): void {
  const withApi = apiAt(settings);
  const secret = settings.LEGATO_CONSOLE_SECRET;
  const secure = settings.LEGATO_BEHIND_PROXY || settings.LEGATO_TLS_CERT !== undefined;
  // Cookies ignore ports, so two local stacks need two names.
  const cookie = secure ? '__Host-legato' : `legato-${splitAddress(settings.LEGATO_LISTEN).port}`;
  const flags = { httpOnly: true, sameSite: 'Strict', secure, path: '/' } as const;

  app.get('/sign-in', (visit) => visit.html(signInPage(visit.req.query('next') ?? '/')));
  app.post('/sign-in', async (visit) => {
    const form = await formOf(visit);
    const apiKey = form.get('key')?.trim() ?? '';
    const next = form.get('next') ?? '/';
    if (!KEY.test(apiKey) || !(await withApi(apiKey, userOf))) {
      return visit.html(
        signInPage(next, "That is not an operator's, a viewer's or a support key, or it was revoked."),
        403,
      );
    }
    const ticket = { apiKey, csrf: randomUUID(), expiresAt: Date.now() + SIGN_IN_SECONDS * 1000 };
    setCookie(visit, cookie, seal(ticket, secret), { ...flags, maxAge: SIGN_IN_SECONDS });
    return visit.redirect(LOCAL_PATH.test(next) ? next : '/', 303);
  });

  app.use(async (visit, next) => {
    const ticket = unseal(getCookie(visit, cookie) ?? '', secret, Date.now());
    if (!ticket) return toSignIn(visit);
    visit.set('csrf', ticket.csrf);
    const changes = !isRead(visit);
    if (changes) await checkToken(visit);
    // Before any call, so that one can sign out while Legato is down.
    if (changes && visit.req.path === '/sign-out') {
      deleteCookie(visit, cookie, flags);
      return visit.redirect('/sign-in', 303);
    }

    return withApi(ticket.apiKey, async (api) => {
      const user = await userOf(api);
      if (!user) return toSignIn(visit);
      visit.set('user', user);
      visit.set('api', api);
      visit.set('withApi', (job) => withApi(ticket.apiKey, job));
      visit.set('traceUrl', settings.LEGATO_TRACE_URL);
      if (changes && !user.canRefund) refuse(403, "A viewer's key changes nothing. Sign in with an operator's key.");
      return next();
    });
  });
}

const isRead = ({ req }: Visit): boolean => req.method === 'GET' || req.method === 'HEAD';
const formOf = async ({ req }: Visit): Promise<URLSearchParams> => new URLSearchParams(await req.text());

async function checkToken(visit: Visit): Promise<void> {
  const form = visit.req.path === UPLOAD_PATH ? undefined : await formOf(visit);
  const token = form?.get('csrf') ?? visit.req.header('x-csrf-token') ?? '';
  if (!(await timingSafeEqual(token, visit.var.csrf))) {
    refuse(403, 'This form was not drawn for your current sign-in. Open its page again.');
  }
  visit.set('form', form);
}

async function userOf({ keys }: Api): Promise<User | undefined> {
  try {
    const { name, role, merchantIds: merchants } = await keys.getCaller({}, ONCE);
    if (role !== Role.OPERATOR && role !== Role.VIEWER && role !== Role.SUPPORT) return undefined;
    const canRefund = role !== Role.VIEWER;
    return { name, merchants, canRefund, canAct: role === Role.OPERATOR, seesLists: role !== Role.SUPPORT };
  } catch (error) {
    if (error instanceof LegatoError && error.code === 'UNAUTHENTICATED') return undefined;
    throw error;
  }
}

function toSignIn(visit: Visit): Response {
  if (!isRead(visit)) refuse(403, 'You are signed out, so nothing was done. Sign in again.');
  const { pathname, search } = new URL(visit.req.url);
  return visit.redirect(`/sign-in?next=${encodeURIComponent(pathname + search)}`, 303);
}

function signInPage(next: string, problem?: string): Html {
  return bare(
    'Sign in',
    html`<main class="gate">
      <p class="brand">Legato</p>
      <form class="card padded stack" method="post" action="/sign-in">
        <h1>Sign in</h1>
        ${problem && notice('bad', problem)}
        <input type="hidden" name="next" value="${next}" />
        <label
          >Operator or viewer key, or a support key
          <input type="password" name="key" required autofocus autocomplete="off"
        /></label>
        <button class="primary">Sign in</button>
        <p class="muted">On a local stack, use <code>operatorKey</code> from <code>endpoints.json</code>.</p>
      </form>
      ${next !== '/' && LOCAL_PATH.test(next) && html`<p><a href="${next}">Already signed in? Go on to the page.</a></p>`}
    </main>`,
  );
}
