/** The session that an action is about. */
import { fromMs, type Leg, Session } from '@legato/client';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { page } from '../view/layout.ts';
import { type Outcome, tell } from '../view/outcome.ts';
import { button, type Content, hidden, link, notice, sessionPath } from '../view/parts.ts';
import { field, here, refuse, type Visit } from '../visit.ts';
import { figuresOf } from '../view/sessions.ts';

const SETTLING_MS = 2000;

const idOf = (visit: Visit): string => visit.req.param('id') ?? '';

export async function sessionOf(visit: Visit): Promise<Session> {
  return Session.create((await visit.var.api.sessions.getSession({ sessionId: idOf(visit) }, ONCE)).session);
}

export function legOf({ legs }: Session, legId: string): Leg {
  return legs.find(({ id }) => id === legId) ?? refuse(404, 'The session has no such leg.');
}

/**
 * A page with a form that acts on a session. The session's version is in its address, since going Back draws the
 * page again: it then says what has changed, and offers no button. `draw` has to put `binding` into its forms.
 */
export async function actionPage(
  visit: Visit,
  title: string,
  draw: (session: Session, binding: Content) => Content | Promise<Content>,
): Promise<Response> {
  const session = await sessionOf(visit);
  const [shown, version] = [visit.req.query('version'), String(session.version)];
  if (shown === undefined) return visit.redirect(here(visit, { version }), 303);
  const back = sessionPath(session.id);
  const heading = { title, lead: [link(back, session.orderReference), ` · ${session.merchantId}`] };
  if (shown === version) return page(visit, heading, await draw(session, hidden('version', version)));
  return page(
    visit,
    heading,
    html`<div class="card padded stack narrow">
      ${notice('warn', 'This payment has changed since the form was opened. What you meant to do may have been done.')}
      ${figuresOf(session)}
      <div>${button(back, 'See the payment as it is now')}</div>
    </div>`,
  );
}

export function about(visit: Visit): { idempotencyKey: string; sessionId: string; expectedVersion: bigint } {
  const version = field(visit, 'version');
  if (!/^[1-9]\d{0,9}$/.test(version)) refuse(400, 'The form does not say what it showed. Open its page again.');
  return { idempotencyKey: field(visit, 'key'), sessionId: idOf(visit), expectedVersion: BigInt(version) };
}

/** Gives the providers a moment. */
export async function afterwards(visit: Visit, sessionId: string): Promise<Session> {
  const { session } = await visit.var.api.sessions.awaitSession({ sessionId, timeout: fromMs(SETTLING_MS) });
  return Session.create(session);
}

/** Says how the action ended, as the session shows it. That it was accepted is no success. */
export async function backToSession(visit: Visit, outcomeIn: (session: Session) => Outcome): Promise<Response> {
  return tell(visit, sessionPath(idOf(visit)), outcomeIn(await afterwards(visit, idOf(visit))));
}
