/** What an operator can do about money that is owed, or a hold that would not release. */
import { type Leg, type Money, OperationStatus, type Session } from '@legato/client';
import { plainReason } from '@legato/contracts/plain-words';
import { html } from 'hono/html';
import { decimal, money, units, words } from '../view/format.ts';
import type { Outcome } from '../view/outcome.ts';
import { confirmation, type Content, facts, hidden, legName, noteField, options, sessionPath } from '../view/parts.ts';
import { type App, field, parseAmount, refuse, type Visit } from '../visit.ts';
import { about, actionPage, backToSession, legOf } from './subject.ts';

interface Question {
  readonly verb: string;
  readonly body: Content;
}

const NEW_CARD = 'new card';

export const LEG = '/sessions/:id/legs/:leg';

export function addRepairs(app: App): void {
  app.get(`${LEG}/retry`, (visit) =>
    ask(visit, 'Retry', (leg) => ({
      verb: `Retry ${money(owedOn(leg))}`,
      body: html`<p>
        Legato asks ${leg.provider} again to give the money back. If it refuses, the money is still owed.
      </p>`,
    })),
  );
  app.get(`${LEG}/release`, (visit) =>
    ask(visit, 'Retry the release', (leg) => ({
      verb: `Release ${money(heldOn(leg))}`,
      body: html`<p>
        Legato asks ${leg.provider} again to release the hold. Nothing was taken, so pay the buyer nothing.
      </p>`,
    })),
  );
  app.on('POST', [`${LEG}/retry`, `${LEG}/release`], async (visit) => {
    const legId = visit.req.param('leg') ?? '';
    const { session: before } = await visit.var.api.sessions.retryLeg({ ...about(visit), legId });
    return backToSession(visit, (session) => retryOutcome(before, session, legId));
  });

  app.get(`${LEG}/settle`, (visit) =>
    ask(visit, 'Settled outside Legato', (leg) => ({
      verb: `Record ${money(owedOn(leg))} as settled`,
      body: [
        html`<p>Use this once the buyer has the money by other means. It moves no money, and cannot be undone.</p>`,
        hidden('amount', decimal(leg.owedToBuyer)),
        noteField('How the buyer was paid'),
      ],
    })),
  );
  app.get(`${LEG}/redirect`, (visit) =>
    ask(visit, 'Pay it another way', (leg, { legs }) => {
      const others = legs.filter((other) => other.id !== leg.id && !other.withdrawn && other.movements.length > 0);
      const ways = Object.fromEntries([
        ...others.map((other) => [other.id, `A refund to ${legName(other)}`] as const),
        [NEW_CARD, 'A new gift card'] as const,
      ]);
      return {
        verb: `Pay ${money(owedOn(leg))}`,
        body: [
          html`<label
            >With
            <select name="way">
              ${options(ways, undefined)}
            </select></label
          >`,
          hidden('amount', decimal(leg.owedToBuyer)),
          noteField('Why'),
        ],
      };
    }),
  );
  app.get(`${LEG}/void`, (visit) =>
    ask(visit, 'Voided at the provider', (leg) => ({
      verb: `Record ${money(heldOn(leg))} as voided`,
      body: [
        html`<p>
          Use this once the hold has been voided at ${leg.provider}. Nothing was taken, so pay the buyer nothing.
        </p>`,
        hidden('amount', decimal(leg.stillHeld)),
        noteField('Who voided it, and how'),
      ],
    })),
  );
  app.on('POST', [`${LEG}/settle`, `${LEG}/redirect`, `${LEG}/void`], async (visit) => {
    const legId = visit.req.param('leg') ?? '';
    const amount = parseAmount(field(visit, 'amount'), field(visit, 'currency'));
    const way = visit.var.form?.get('way') ?? '';
    const payment = way === NEW_CARD ? { replaceCard: true } : { moveToLegId: way };
    await visit.var.api.sessions.resolveLeg({ ...about(visit), legId, note: field(visit, 'note'), amount, ...payment });
    return backToSession(visit, (session) => {
      const { owedToBuyer, stillHeld } = legOf(session, legId);
      return units(visit.req.path.endsWith('/void') ? stillHeld : owedToBuyer) > 0
        ? { tone: 'warn', text: 'The leg had not recorded it yet. Look at the timeline before you send it again.' }
        : { tone: 'good', text: 'It was recorded.' };
    });
  });
}

/** `before` is the session as the retry found it. */
export function retryOutcome(before: Session | undefined, after: Session, legId: string): Outcome {
  const { operations, failureReason, provider, inDoubt } = legOf(after, legId);
  const earlier = before ? legOf(before, legId).operations : [];
  // An operation in doubt is sent again, and any other gets a successor.
  const attempts = operations.filter((_, index) => earlier[index]?.needsOperator ?? true).map(({ status }) => status);
  if (attempts.length > 0 && attempts.every((status) => status === OperationStatus.SUCCEEDED))
    return { tone: 'good', text: 'The retry succeeded.' };
  if (attempts.some((status) => status === OperationStatus.UNKNOWN) || units(inDoubt) > 0)
    return { tone: 'warn', text: 'It is not known whether the retry went through. Pay nothing meanwhile.' };
  if (attempts.some((status) => status === OperationStatus.REFUSED || status === OperationStatus.NOT_EXECUTED))
    return { tone: 'bad', text: `The retry failed at ${provider} (${plainReason(failureReason || 'refused')}).` };
  return { tone: 'info', text: `The retry was asked for, and ${provider} had not answered yet.` };
}

function ask(visit: Visit, title: string, questionOn: (leg: Leg, session: Session) => Question): Promise<Response> {
  return actionPage(visit, title, (session, binding) => {
    const leg = legOf(session, visit.req.param('leg') ?? '');
    const { verb, body } = questionOn(leg, session);
    return confirmation(visit, { to: new URL(visit.req.url).pathname, verb, back: sessionPath(session.id) }, [
      facts({ Leg: legName(leg), Reason: words(leg.failureReason) }),
      binding,
      hidden('currency', session.amount?.currency ?? ''),
      body,
    ]);
  });
}

function owedOn({ owedToBuyer }: Leg): Money | undefined {
  return units(owedToBuyer) > 0 ? owedToBuyer : refuse(400, 'The leg owes the buyer nothing.');
}

function heldOn({ stillHeld }: Leg): Money | undefined {
  return units(stillHeld) > 0 ? stillHeld : refuse(400, 'The leg has no hold that would not release.');
}
