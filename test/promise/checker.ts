/**
 * Checks Legato's promise for one order, once faults have stopped. It imports none of Legato's rules or sums:
 * what the buyer has paid comes from the providers' books alone.
 */
import type { RefundShare, Session } from '@legato/contracts/session';
import {
  bare,
  hasOtherAmount,
  isOver,
  isPaid,
  type OrderEvidence,
  type SessionEvidence,
  total,
  units,
} from './evidence.ts';
import * as money from './tenders.ts';

export interface Violation {
  readonly order: string;
  readonly rule: keyof typeof RULES;
  readonly detail: string;
}

/** `unattended`: no operator has acted since the faults stopped. `attended`: one has dealt with all that was shown. */
export type Stage = 'unattended' | 'attended';

type Rule = (evidence: OrderEvidence, tenders: readonly money.Tender[], stage: Stage) => string | undefined;

const RULES = {
  'nothing twice': nothingTwice,
  'one live authorization': oneLiveAuthorization,
  'one session': oneSession,
  'order is covered': money.orderIsCovered,
  'captured as asked': money.capturedAsAsked,
  'new cards are issued': money.cardsAreIssued,
  'paid in full': eachTender(money.paidInFull),
  'nothing lost': eachTender(money.nothingLost),
  'nothing paid twice': eachTender(money.nothingPaidTwice),
  'shows the books': eachTender(money.showsTheBooks),
  'as callers were told': asCallersWereTold,
  'trouble is loud': each(troubleIsLoud),
  'comes to rest': each(comesToRest),
  'events in order': each(eventsInOrder),
} satisfies Record<string, Rule>;

const RULE_NAMES = Object.keys(RULES) as (keyof typeof RULES)[];

export function check(evidence: OrderEvidence, stage: Stage): Violation[] {
  const violations: Violation[] = [];
  const tenders = money.tendersOf(evidence);
  for (const rule of RULE_NAMES) {
    const detail = RULES[rule](evidence, tenders, stage);
    if (detail !== undefined) violations.push({ order: evidence.order, rule, detail });
  }
  return violations;
}

function eachTender(rule: money.TenderRule): Rule {
  return (evidence, tenders) => {
    for (const tender of tenders) {
      const detail = rule(tender, evidence);
      if (detail !== undefined) return `${tender.leg.id} at ${tender.leg.provider}: ${detail}`;
    }
    return undefined;
  };
}

function each(rule: (evidence: SessionEvidence, stage: Stage) => string | undefined): Rule {
  return ({ sessions }, _, stage) => {
    for (const evidence of sessions) {
      const detail = rule(evidence, stage);
      if (detail !== undefined) return `${evidence.session.id}: ${detail}`;
    }
    return undefined;
  };
}

/** An entry with a key was Legato's doing. It must be the only one of its kind for an operation that Legato recorded. */
function nothingTwice({ entries, sessions }: OrderEvidence): string | undefined {
  const recorded = new Set<string>();
  for (const { session } of sessions)
    for (const leg of session.legs) for (const { id } of leg.operations) recorded.add(bare(id));
  for (const { kind, key, amount } of entries) {
    // A provider may itself retry a refund that has failed.
    if (kind === 'refund_failed' && key !== undefined) recorded.add(bare(key));
    if (key === undefined || !['hold', 'increment', 'capture', 'debit', 'refund'].includes(kind)) continue;
    if (!recorded.delete(bare(key)))
      return `a ${kind} of ${amount} under ${key}, which was used before or never recorded`;
  }
  return undefined;
}

function oneLiveAuthorization({ entries }: OrderEvidence): string | undefined {
  const held = new Map<string, number>();
  for (const { kind, payment, key, amount } of entries.toSorted((a, b) => a.at - b.at)) {
    const live = kind === 'hold' && key !== undefined && [...held].find(([, left]) => left > 0);
    if (live) return `${payment} was held while ${live[1]} of ${live[0]} was`;
    const change =
      kind === 'hold' || kind === 'increment' ? amount : kind === 'capture' || kind === 'release' ? -amount : 0;
    held.set(payment, (held.get(payment) ?? 0) + change);
  }
  return undefined;
}

function oneSession({ sessions }: OrderEvidence): string | undefined {
  const live = sessions.filter(({ session }) => isPaid(session) || !isOver(session));
  return live.length > 1 ? `${live.map(({ session }) => session.id).join(' and ')} are both live` : undefined;
}

const accepted = (shares: readonly RefundShare[]): number => total(shares, (share) => units(share.acceptedAmount));

function asCallersWereTold({ told, sessions, entries }: OrderEvidence): string | undefined {
  for (const [key, replies] of told.replies) if (replies.size > 1) return `${key} got ${[...replies].join(' and ')}`;
  if (sessions.length !== told.amounts.size)
    return `${told.amounts.size} sessions were opened, but there are ${sessions.length}`;

  const meddled = entries.some(({ kind, key }) => kind === 'dispute' || (kind === 'refund' && key === undefined));
  let own = 0;
  for (const { session, events } of sessions) {
    // The report of a refund in doubt cannot be told from that of one made at the provider.
    const mayLack = meddled || events.some(({ type }) => type === 'session.in_doubt');
    const amount = told.amounts.get(session.id);
    if (amount !== units(session.amount) && !hasOtherAmount(told, session))
      return `${session.id} is for ${units(session.amount)}, not ${amount}`;
    const movedOff = (legId: string): number =>
      total(session.refunds, ({ movedFromLegId: from, shares }) => (from === legId ? accepted(shares) : 0));
    for (const { id, external, shares, movedFromLegId: from } of session.refunds) {
      const to = shares[0]?.legId;
      // What the other leg may no longer have of a moved debt comes back.
      const isAsked = (move: string): boolean =>
        move.startsWith(`${from} ${to} `) || (mayLack && move.startsWith(`${to} ${from} `));
      if (from && !told.moves.some(isAsked)) return `nobody moved a debt to ${id}`;
      if (external || from) continue;
      own++;
      const refund = told.refunds.get(id);
      const promised = total(refund?.shares.values() ?? [], (share) => share);
      if (!refund || (refund.asked ?? promised) !== promised || accepted(shares) !== promised)
        return `nobody asked for ${id} of ${accepted(shares)}`;
      for (const share of shares) {
        const cut = accepted([share]) - units(share.amount);
        if (cut < 0 || (!meddled && cut > movedOff(share.legId))) return `${id} was changed by ${-cut} for no reason`;
      }
      if (!meddled && shares.some(({ status }) => status === 'REFUND_STATUS_REJECTED'))
        return `${id} was accepted, then rejected for no reason`;
    }
  }
  return own === told.refunds.size ? undefined : `${told.refunds.size} refunds were accepted, but there are ${own}`;
}

const TROUBLES = [
  ['owedToBuyer', /^session\.(cancel|refund)_failed$/],
  ['inDoubt', /^session\.in_doubt$/],
  ['stillHeld', /^session\.still_held$/],
] as const;

const hasTrouble = (session: Session): boolean => TROUBLES.some(([figure]) => units(session[figure]) > 0);

function troubleIsLoud({ session, events }: SessionEvidence): string | undefined {
  for (const [figure, type] of TROUBLES) {
    if (units(session[figure]) === 0) continue;
    if (session.waitingOn !== 'PARTY_OPERATOR') return `it has ${figure}, but waits on ${session.waitingOn}`;
    if (!events.some((event) => type.test(event.type))) return `it has ${figure}, and no event said so`;
  }
  return undefined;
}

function comesToRest({ session }: SessionEvidence, stage: Stage): string | undefined {
  const isUnfinished = session.legs.some(({ operations }) =>
    operations.some(({ status }) => /SENDING|UNKNOWN|PENDING/.test(status)),
  );
  if (isOver(session) && session.waitingOn === 'PARTY_NOBODY' && !isUnfinished) return undefined;
  const hasWork = hasTrouble(session) || isUnfinished || session.legs.some((leg) => leg.unbookedReports.length > 0);
  if (stage === 'unattended' && session.waitingOn === 'PARTY_OPERATOR' && hasWork) return undefined;
  return `it is ${session.status} and waits on ${session.waitingOn}`;
}

function eventsInOrder({ session, events, made }: SessionEvidence): string | undefined {
  const types: string[] = [];
  for (const { sequence, type } of events) {
    if (sequence === types.length + 1) types.push(type);
    else if (types[sequence - 1] !== type) return `event ${sequence} (${type}) came after ${types.length} events`;
  }
  if (types.length !== made) return `${types.length} of ${made} events arrived`;
  const completions = types.filter((type) => type === 'session.completed').length;
  if (completions !== Number(isPaid(session))) return `it is ${session.status} after ${completions} completions`;
  const ending = `session.${session.status.slice('SESSION_STATUS_'.length).toLowerCase()}`;
  return isOver(session) && !types.includes(ending) ? `there was no ${ending} event` : undefined;
}
