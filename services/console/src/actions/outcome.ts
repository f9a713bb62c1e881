/** Recording how an operation in doubt ended: stated, previewed with all that it sets in motion, and then recorded. */
import { type Leg, OperationOutcome, type Part, type ResolveLegRequest, type Session } from '@legato/client';
import { type Action, ActionKind } from '@legato/contracts/admin/explain_service';
import { operationNoun } from '@legato/contracts/plain-words';
import { html } from 'hono/html';
import { ONCE } from '../api.ts';
import { refusalOf } from '../pages/problem.ts';
import { decimal, grouped, money } from '../view/format.ts';
import {
  code,
  confirmation,
  type Content,
  facts,
  hidden,
  type Html,
  link,
  noteField,
  notice,
  options,
  sessionPath,
} from '../view/parts.ts';
import { type App, field, here, parseAmount, refuse, type Visit } from '../visit.ts';
import { LEG } from './repairs.ts';
import { about, actionPage, backToSession, legOf } from './subject.ts';

const OUTCOMES: Readonly<Record<string, string>> = {
  [OperationOutcome.SUCCEEDED]: 'It succeeded',
  [OperationOutcome.NOT_EXECUTED]: 'It was not executed',
};
const FIELDS = new Set(['operation', 'outcome', 'reference', 'amount', 'against']);

export function addOutcome(app: App): void {
  app.get(`${LEG}/decide`, (visit) =>
    actionPage(visit, 'Record an outcome', async (session, binding) => {
      const leg = legOf(session, visit.req.param('leg'));
      const action = await actionOn(visit, session);
      const choose = (): Html => chooser(visit, leg, action, binding);
      if (visit.req.query('change') || !visit.req.query('outcome')) return choose();
      return previewOf(visit, session, binding).catch((error: Error) => [refusalOf(error), choose()]);
    }),
  );

  app.post(`${LEG}/decide`, async (visit) => {
    const statement = statementIn(visit, visit.var.form ?? new URLSearchParams(), field(visit, 'currency'));
    await visit.var.api.sessions.resolveLeg({ ...statement, ...about(visit), note: field(visit, 'note') });
    return backToSession(visit, (session) => {
      const { operations, unbookedReports } = legOf(session, visit.req.param('leg'));
      const open = [...operations.filter((one) => one.needsOperator), ...unbookedReports];
      return open.some(({ id }) => id === statement.operationId)
        ? {
            tone: 'warn',
            text: 'The leg had not taken the outcome yet. Look at the timeline before you send it again.',
          }
        : { tone: 'good', text: 'The outcome was recorded.' };
    });
  });
}

function statementIn(visit: Visit, fields: URLSearchParams, currency: string): Part<ResolveLegRequest> {
  const get = (name: string): string => fields.get(name)?.trim() ?? '';
  const outcome = Object.values(OperationOutcome).find((one: string) => one === get('outcome'));
  const succeeded = outcome === OperationOutcome.SUCCEEDED;
  return {
    sessionId: visit.req.param('id'),
    legId: visit.req.param('leg'),
    operationId: get('operation') || refuse(400, 'The form names no operation.'),
    outcome,
    providerReference: succeeded ? get('reference') : '',
    amount: succeeded && get('amount') ? parseAmount(get('amount'), currency) : undefined,
    againstEvidence: fields.getAll('against'),
  };
}

async function actionOn(visit: Visit, { id }: Session): Promise<Action> {
  const { waits } = await visit.var.api.explain.explain({ id }, ONCE);
  const found = waits.flatMap(({ actions }) => actions).find(({ subject }) => subject === visit.req.query('operation'));
  return found ?? refuse(404, 'Nothing of that id waits for an operator.');
}

export function evidenceFor({ evidence, proposedOutcome }: Action): Content {
  const proposal = OUTCOMES[proposedOutcome];
  const text = [
    evidence.map(({ summary }) => `${grouped(summary)} `),
    proposal && html`<b>Proposed: ${proposal.toLowerCase()}.</b>`,
  ];
  return evidence.length > 0 && notice('info', text);
}

function chooser(visit: Visit, leg: Leg, action: Action, binding: Content): Html {
  const { subject, amount, evidence, needsReference, proposedOutcome, proposedReference } = action;
  const { outcome = proposedOutcome, reference = proposedReference, amount: typed } = visit.req.query();
  const question =
    action.kind === ActionKind.RULE_ON_REPORT
      ? `${leg.unbookedReports.find(({ id }) => id === subject)?.summary} Ask ${leg.provider} what it moved.`
      : [
          `Ask ${leg.provider} about the ${operationNoun(leg.operations.find(({ id }) => id === subject)?.kind ?? '')} of ${money(amount)}, sent as `,
          code(subject),
          '. One that has been reversed since counts as not executed.',
        ];
  const overrides = evidence.map(
    ({ id, providerReference }) =>
      html`<label class="check"
        ><input
          type="checkbox"
          name="against"
          value="${id}"
          ${visit.req.queries('against')?.includes(id) && 'checked'}
        />
        My answer goes against ${providerReference ? `the line ${providerReference}` : 'the reversal'}, and I have
        checked that with ${leg.provider}</label
      >`,
  );
  return html`<form class="card padded stack narrow">
    <p>${question} Legato acts on your answer, so a wrong one can lose money or pay it twice.</p>
    ${evidenceFor(action)} ${binding} ${hidden('operation', subject)}
    <label
      >What the provider confirmed
      <select name="outcome" required>
        ${options({ '': 'Choose…', ...OUTCOMES }, outcome)}
      </select></label
    >
    <label
      >If it succeeded: the provider's id for it${needsReference && ' (required)'}
      <input name="reference" value="${reference}"
    /></label>
    <label
      >If it moved another amount than ${money(amount)}: that amount
      <input name="amount" inputmode="decimal" value="${typed}" placeholder="${decimal(amount)}"
    /></label>
    ${overrides}
    <div><button>Preview</button></div>
  </form>`;
}

async function previewOf(visit: Visit, session: Session, binding: Content): Promise<Content> {
  const { pathname: to, searchParams: query } = new URL(visit.req.url);
  const currency = session.amount?.currency ?? '';
  const resolution = statementIn(visit, query, currency);
  const { effects } = await visit.var.api.explain.previewResolution({ resolution }, ONCE);
  const lines = effects.map(
    ({ summary, movesMoney }) => html`<li>${movesMoney ? html`<b>${grouped(summary)}</b>` : grouped(summary)}</li>`,
  );
  return confirmation(visit, { to, verb: 'Record the outcome', back: sessionPath(session.id) }, [
    html`<div class="row">
      <h2 class="grow">Preview: this has not been recorded</h2>
      ${link(here(visit, { change: 'true' }), 'Change the answer')}
    </div>`,
    facts({ Outcome: OUTCOMES[resolution.outcome ?? ''], "Provider's id": code(resolution.providerReference ?? '') }),
    html`<ul>
      ${lines}
      ${!effects.some(({ movesMoney }) => movesMoney) && html`<li>No provider is asked to move money now.</li>`}
    </ul>`,
    binding,
    hidden('currency', currency),
    [...query].map(([name, value]) => FIELDS.has(name) && hidden(name, value)),
    noteField('Who confirmed it, and how'),
  ]);
}
