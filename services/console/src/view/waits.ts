/** Why a payment waits, with a button for each action that the explanation holds to be safe now. */
import type { Session } from '@legato/client';
import { type Action, ActionKind, type Wait } from '@legato/contracts/admin/explain_service';
import { StuckKind } from '@legato/contracts/reconciliation';
import { html } from 'hono/html';
import { evidenceFor } from '../actions/outcome.ts';
import type { Visit } from '../visit.ts';
import { grouped, type Time } from './format.ts';
import {
  action,
  badge,
  casePath,
  type Content,
  facts,
  fromNow,
  type Html,
  legName,
  sessionPath,
  when,
} from './parts.ts';

export function waiting(visit: Visit, session: Session, wait: Wait): Html {
  const { legId, stuck, why, actions, nextStep, nextAt, lastResort, givesUpAt, remedy, commands } = wait;
  const leg = session.legs.find(({ id }) => id === legId);
  const at = (time: Time, word: string): Content => time && [`, ${word} `, when(time), ` (${fromNow(time)})`];
  const fromShell = html`<details>
    <summary>From the command line</summary>
    ${commands.map((command) => html`<pre>${command}</pre>`)}
  </details>`;
  return html`<div class="padded stack">
    <div class="row">
      <p class="grow">${stuck !== StuckKind.UNSPECIFIED && badge(stuck, 'bad')} <b>${grouped(why)}</b></p>
      ${actions.map((one) => buttonFor(visit, session, legId, one))}
    </div>
    ${actions.map(evidenceFor)}
    ${facts({
      Leg: leg && legName(leg),
      'Legato will': nextStep ? [nextStep, at(nextAt, 'at')] : 'do nothing more by itself',
      'Failing that, it gives up and will': lastResort && [lastResort, at(givesUpAt, 'at about')],
      'A person must': remedy,
    })}
    ${commands.length > 0 && visit.var.user?.canAct && fromShell}
  </div>`;
}

function buttonFor(visit: Visit, { id, version }: Session, legId: string, { kind, subject }: Action): Content {
  const onLeg = (verb: string, text: string, query = ''): Content =>
    action(visit, `${sessionPath(id)}/legs/${legId}/${verb}?version=${version}${query}`, text);
  const ofEveryMerchant = visit.var.user?.merchants.length === 0;
  const buttons: Partial<Record<ActionKind, () => Content>> = {
    [ActionKind.RETRY]: () => onLeg('retry', 'Retry…'),
    [ActionKind.SETTLE_OUTSIDE]: () => onLeg('settle', 'Settled outside Legato…'),
    [ActionKind.PAY_ANOTHER_WAY]: () => onLeg('redirect', 'Pay it another way…'),
    [ActionKind.RETRY_RELEASE]: () => onLeg('release', 'Retry the release…'),
    [ActionKind.RECORD_VOID]: () => onLeg('void', 'Voided at the provider…'),
    [ActionKind.RECORD_OUTCOME]: () =>
      onLeg('decide', 'Record the outcome…', `&operation=${encodeURIComponent(subject)}`),
    [ActionKind.RULE_ON_REPORT]: () =>
      onLeg('decide', 'Record what it moved…', `&operation=${encodeURIComponent(subject)}`),
    [ActionKind.RESUME_ACCOUNT]: () =>
      ofEveryMerchant && action(visit, `/providers/${encodeURIComponent(subject)}/resume`, 'Resume…'),
    [ActionKind.IMPORT_SETTLEMENT]: () => ofEveryMerchant && action(visit, '/settlement', 'Import a file…'),
    [ActionKind.RESOLVE_CASE]: () => action(visit, casePath(subject), 'Resolve the case…'),
  };
  return buttons[kind]?.();
}
