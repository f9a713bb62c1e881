/**
 * Checks Legato's promise for one order, once faults have stopped. It imports none of Legato's rules or sums:
 * what the buyer has paid comes from the providers' books alone.
 */
import type { Leg, Money, Session } from '@legato/contracts/session';
import type { Entry, EntryKind } from '@legato/sandbox/models';
import { bare, type OrderEvidence, type SessionEvidence } from './evidence.ts';

export interface Violation {
  readonly order: string;
  readonly rule: keyof typeof RULES;
  readonly detail: string;
}

/** `unattended`: no operator has acted since the faults stopped. `attended`: one has dealt with all that was shown. */
export type Stage = 'unattended' | 'attended';

type Rule = (evidence: OrderEvidence, stage: Stage) => string | undefined;

const RULES = {
  'nothing twice': nothingTwice,
  'one live authorization': oneLiveAuthorization,
  'one session': oneSession,
  'books balance': booksBalance,
  'refund cap': refundCap,
  'as callers were told': asCallersWereTold,
  'owed is loud': each(owedIsLoud),
  'comes to rest': each(comesToRest),
  'events in order': each(eventsInOrder),
} satisfies Record<string, Rule>;

const RULE_NAMES = Object.keys(RULES) as (keyof typeof RULES)[];

export function check(evidence: OrderEvidence, stage: Stage): Violation[] {
  const violations: Violation[] = [];
  for (const rule of RULE_NAMES) {
    const detail = RULES[rule](evidence, stage);
    if (detail !== undefined) violations.push({ order: evidence.order, rule, detail });
  }
  return violations;
}

const units = (money: Money | undefined): number => Number(money?.minorUnits ?? 0);
const total = <Item>(items: readonly Item[], of: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + of(item), 0);
const totalOf = (entries: readonly Entry[], kind: EntryKind): number =>
  total(entries, (entry) => (entry.kind === kind ? entry.amount : 0));

const PAID = new Set([
  'SESSION_STATUS_COMPLETED',
  'SESSION_STATUS_PARTIALLY_REFUNDED',
  'SESSION_STATUS_FULLY_REFUNDED',
]);
const UNPAID = new Set(['SESSION_STATUS_FAILED', 'SESSION_STATUS_EXPIRED']);

function each(rule: (evidence: SessionEvidence, stage: Stage) => string | undefined): Rule {
  return ({ sessions }, stage) => {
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
    if (key === undefined || (kind !== 'hold' && kind !== 'capture' && kind !== 'debit' && kind !== 'refund')) continue;
    if (!recorded.delete(bare(key)))
      return `a ${kind} of ${amount} under ${key}, which was used before or never recorded`;
  }
  return undefined;
}

function oneLiveAuthorization({ entries }: OrderEvidence): string | undefined {
  let live: string | undefined;
  for (const { kind, payment, key } of entries.toSorted((a, b) => a.at - b.at)) {
    if (kind === 'hold' && key !== undefined && live !== undefined) return `${payment} was held while ${live} was`;
    if (kind === 'hold' && key !== undefined) live = payment;
    else if ((kind === 'capture' || kind === 'release') && payment === live) live = undefined;
  }
  return undefined;
}

function oneSession({ sessions }: OrderEvidence): string | undefined {
  const live = sessions.filter(({ session }) => !UNPAID.has(session.status));
  return live.length > 1 ? `${live.map(({ session }) => session.id).join(' and ')} are both live` : undefined;
}

/** What the providers have of the buyer's money. A capture only turns a hold into a payment. */
function withProviders(entries: readonly Entry[]): number {
  const taken = totalOf(entries, 'hold') - totalOf(entries, 'release') + totalOf(entries, 'debit');
  const refunded = totalOf(entries, 'refund') - totalOf(entries, 'refund_failed');
  return taken - refunded - totalOf(entries, 'dispute') + totalOf(entries, 'dispute_won');
}

function refundsOn({ refunds }: Session, leg: Leg): number {
  return total(refunds, ({ shares }) =>
    total(shares, ({ legId, status, amount }) =>
      legId === leg.id && status !== 'REFUND_STATUS_REJECTED' ? units(amount) : 0,
    ),
  );
}

function kept(session: Session): number {
  if (!PAID.has(session.status)) return 0;
  return (
    units(session.amount) - total(session.legs.filter(isPart), (leg) => refundsOn(session, leg) + units(leg.clawedBack))
  );
}

/** After a partial capture, a refund that the issuer made beyond a card's share may have returned the card's excess. */
function refundedExcess(session: Session): number {
  return total(session.legs.filter(isPart), (leg) => {
    const debit = leg.operations.find(({ kind }) => kind === 'OPERATION_KIND_DEBIT');
    return Math.max(0, Math.min(units(debit?.amount), refundsOn(session, leg)) - units(leg.amount));
  });
}

function isPart({ withdrawn, status }: Leg): boolean {
  return !withdrawn && /CAPTURED|REFUND/.test(status);
}

function booksBalance({ entries, sessions }: OrderEvidence, stage: Stage): string | undefined {
  const all = sessions.map(({ session }) => session);
  // Nobody can say where the money is while an operator has yet to find out. `comesToRest` checks that one was told.
  const undecided = all.some((session) => !isOver(session) || session.legs.some(hasUnknown));
  if (undecided && stage === 'unattended') return undefined;

  const keeps = total(all, kept);
  const owed = total(all, ({ owedToBuyer }) => units(owedToBuyer));
  const paidOutside = total(all, ({ legs }) => total(legs, (leg) => units(leg.settledOutside)));
  const actual = withProviders(entries);
  const surplus = actual - (keeps + owed + paidOutside);
  if (surplus >= 0 && surplus <= total(all, refundedExcess)) return undefined;
  return `providers have ${actual}, but Legato keeps ${keeps}, owes ${owed} and had ${paidOutside} settled outside`;
}

function refundCap({ entries }: OrderEvidence): string | undefined {
  for (const { kind, payment } of entries) {
    if (kind !== 'refund') continue;
    const own = entries.filter((entry) => entry.payment === payment);
    const taken = totalOf(own, 'capture') + totalOf(own, 'debit');
    const refunded = totalOf(own, 'refund') - totalOf(own, 'refund_failed');
    if (refunded > taken) return `${refunded} was refunded of ${payment}, which took ${taken}`;
  }
  return undefined;
}

/** `booksBalance` takes amounts and refunds from the session, so this checks that those are what was asked. */
function asCallersWereTold({ told, sessions, entries }: OrderEvidence): string | undefined {
  for (const [key, replies] of told.replies) if (replies.size > 1) return `${key} got ${[...replies].join(' and ')}`;
  if (sessions.length !== told.amounts.size)
    return `${told.amounts.size} sessions were opened, but there are ${sessions.length}`;

  const meddled = entries.some(({ kind, key }) => kind === 'dispute' || (kind === 'refund' && key === undefined));
  let own = 0;
  for (const { session } of sessions) {
    const amount = told.amounts.get(session.id);
    if (amount !== units(session.amount)) return `${session.id} is for ${units(session.amount)}, not ${amount}`;
    for (const { id, external, shares } of session.refunds) {
      if (external) continue;
      own++;
      const shared = total(shares, (share) => units(share.amount));
      const asked = told.refunds.get(id) ?? shared;
      if (!told.refunds.has(id) || (meddled ? shared > asked : shared !== asked))
        return `nobody asked for ${id} of ${shared}`;
      if (!meddled && shares.some(({ status }) => status === 'REFUND_STATUS_REJECTED'))
        return `${id} was accepted, then rejected for no reason`;
    }
  }
  return own === told.refunds.size ? undefined : `${told.refunds.size} refunds were accepted, but there are ${own}`;
}

function hasUnknown({ operations }: Leg): boolean {
  return operations.some(({ status }) => status === 'OPERATION_STATUS_UNKNOWN');
}

function isOver({ status }: Session): boolean {
  return PAID.has(status) || UNPAID.has(status);
}

function owedIsLoud({ session, events }: SessionEvidence): string | undefined {
  const owed = units(session.owedToBuyer);
  if (owed === 0) return undefined;
  if (session.waitingOn !== 'PARTY_OPERATOR') return `${owed} is owed, but it waits on ${session.waitingOn}`;
  const told = events.some(({ type }) => type === 'session.cancel_failed' || type === 'session.refund_failed');
  return told ? undefined : `${owed} is owed, and no event said so`;
}

function comesToRest({ session }: SessionEvidence, stage: Stage): string | undefined {
  if (isOver(session) && session.waitingOn === 'PARTY_NOBODY' && !session.legs.some(hasUnknown)) return undefined;
  // A provider that cannot be asked may never end what it has left pending.
  const isPending = session.legs.some((leg) =>
    leg.operations.some(({ status }) => status === 'OPERATION_STATUS_PENDING'),
  );
  const hasWork = units(session.owedToBuyer) > 0 || session.legs.some(hasUnknown) || isPending;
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
  if (completions !== Number(PAID.has(session.status)))
    return `it is ${session.status} after ${completions} completions`;
  const ending = `session.${session.status.slice('SESSION_STATUS_'.length).toLowerCase()}`;
  return isOver(session) && !types.includes(ending) ? `there was no ${ending} event` : undefined;
}
