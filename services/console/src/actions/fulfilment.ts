/** An order that is charged on shipment: its captures, its amount, its hold, and the end of it. */
import { CaptureMode, type Money, NextAction, type Session, SessionStatus } from '@legato/client';
import { html } from 'hono/html';
import { decimal, money, units, words } from '../view/format.ts';
import type { Outcome } from '../view/outcome.ts';
import { action, card, confirmation, type Content, facts, hidden, sessionPath, when } from '../view/parts.ts';
import { figuresOf } from '../view/sessions.ts';
import { type App, field, parseAmount, type Visit } from '../visit.ts';
import { about, actionPage, backToSession } from './subject.ts';

const amountIn = (visit: Visit): Money => parseAmount(field(visit, 'amount').trim(), field(visit, 'currency'));
const UNDER_WAY: Outcome = { tone: 'info', text: 'It was asked for, and the provider had not answered yet.' };

/** The buttons for a manual order that has not ended. */
export function fulfilment(visit: Visit, session: Session): Content {
  const { id, version, status, nextAction, captureMode } = session;
  const isHeld = nextAction === NextAction.CAPTURE;
  if (captureMode !== CaptureMode.MANUAL || (!isHeld && status !== SessionStatus.COLLECTING)) return false;
  const to = (verb: string, text: string): Content =>
    action(visit, `${sessionPath(id)}/${verb}?version=${version}`, text);
  return card(
    'Fulfilment',
    html`<div class="padded stack">
      ${facts({
        'Captured by the merchant': `${money(session.captureTotal)} of ${money(session.amount)}`,
        'The hold lasts until': session.captureBefore && when(session.captureBefore),
        'The session waits until': session.expiresAt && when(session.expiresAt),
      })}
      <div class="row">
        ${isHeld && [to('capture', 'Capture…'), to('amount', 'Change the amount…')]}
        ${to('reauthorize', 'Reauthorize…')} ${to('cancel', 'Cancel the rest…')}
      </div>
    </div>`,
  );
}

export function addFulfilment(app: App): void {
  function ask(path: string, verb: string, body: (session: Session) => Content): void {
    app.get(`/sessions/:id/${path}`, (visit) =>
      actionPage(visit, verb, (session, binding) => {
        const back = sessionPath(session.id);
        const currency = hidden('currency', session.amount?.currency ?? '');
        return confirmation(visit, { to: `${back}/${path}`, verb, back }, [
          figuresOf(session),
          binding,
          currency,
          body(session),
        ]);
      }),
    );
  }

  ask(
    'capture',
    'Capture',
    (session) =>
      html`<p>${money(session.captureTotal)} is captured so far. Gift cards count first.</p>
        ${amountField('Total to keep of the whole order so far', session)}
        <label class="row"><input type="checkbox" name="keep_hold" /> More will follow, so keep the rest held</label>`,
  );
  app.post('/sessions/:id/capture', async (visit) => {
    const amount = amountIn(visit);
    await visit.var.api.sessions.captureSession({
      ...about(visit),
      amount,
      keepHold: visit.var.form?.has('keep_hold'),
    });
    return backToSession(visit, (session) =>
      outcomeOf(
        session,
        units(session.captureTotal) >= units(amount),
        `${money(amount)} is captured so far.`,
        'It was not captured.',
      ),
    );
  });

  ask(
    'amount',
    'Change the amount',
    (session) =>
      html`${amountField('What the order now costs', session)}
        <label class="row"
          ><input type="checkbox" name="buyer_agreed" /> The buyer has agreed to a higher amount</label
        >`,
  );
  app.post('/sessions/:id/amount', async (visit) => {
    const amount = amountIn(visit);
    await visit.var.api.sessions.updateAmount({
      ...about(visit),
      amount,
      buyerAgreed: visit.var.form?.has('buyer_agreed'),
    });
    return backToSession(visit, (session) =>
      outcomeOf(
        session,
        units(session.amount) === units(amount),
        `The order is now ${money(amount)}.`,
        'The hold was not raised.',
      ),
    );
  });

  ask(
    'reauthorize',
    'Reauthorize',
    () =>
      html`<p>
        Legato releases any hold, and asks for a new one on the saved payment method. The issuer may decline it.
      </p>`,
  );
  app.post('/sessions/:id/reauthorize', async (visit) => {
    await visit.var.api.sessions.reauthorizeSession(about(visit));
    return backToSession(visit, (session) =>
      outcomeOf(
        session,
        session.nextAction === NextAction.CAPTURE,
        'The rest of the order is held.',
        'No new hold was placed.',
      ),
    );
  });

  ask(
    'cancel',
    'Cancel the rest',
    (session) =>
      html`<p>
        All but the ${money(session.captureTotal)} that is captured goes back to the buyer. This cannot be undone.
      </p>`,
  );
  app.post('/sessions/:id/cancel', async (visit) => {
    await visit.var.api.sessions.cancelSession(about(visit));
    return backToSession(visit, ({ status }) => ({ tone: 'info', text: `The session is now: ${words(status)}.` }));
  });
}

function amountField(label: string, { amount }: Session): Content {
  return html`<label
    >${label}, in ${amount?.currency} <input name="amount" inputmode="decimal" value="${decimal(amount)}" required
  /></label>`;
}

function outcomeOf({ nextAction, status }: Session, isDone: boolean, done: string, refused: string): Outcome {
  if (isDone) return { tone: 'good', text: done };
  return status === SessionStatus.PROCESSING && nextAction === NextAction.WAIT
    ? UNDER_WAY
    : { tone: 'bad', text: refused };
}
