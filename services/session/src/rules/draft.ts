import type { Action } from '@legato/contracts/leg';
import { type Change, type Context, type Origin, sortableId } from '@legato/machine';
import { formatMoney } from '@legato/money';
import type { SessionNote } from './journal.ts';
import { legIdIn, statusOf } from './legs.ts';
import type {
  EventDetail,
  EventType,
  Session,
  SessionEvent,
  SessionLeg,
  SessionShape,
  SessionStatus,
} from './session.ts';
import { SESSION_MOVES } from './status.ts';

const EVENT_FOR: Readonly<Record<SessionStatus, EventType>> = {
  CREATED: 'session.created',
  COLLECTING: 'session.reopened',
  PROCESSING: 'session.submitted',
  COMPLETED: 'session.completed',
  ROLLING_BACK: 'session.rolling_back',
  FAILED: 'session.failed',
  EXPIRED: 'session.expired',
  PARTIALLY_REFUNDED: 'session.partially_refunded',
  FULLY_REFUNDED: 'session.fully_refunded',
};

/** A private copy of a session, which one decision may change in place. A refusal just drops it. */
export class Draft {
  readonly session: Session;
  readonly now: number;
  origin: Origin;
  readonly #newId: () => string;
  readonly #notes: SessionNote[] = [];
  readonly #events: SessionEvent[] = [];
  readonly #calls: SessionShape['call'][] = [];

  constructor(session: Session, context: Context) {
    this.session = { ...session, legs: session.legs.map((leg) => ({ ...leg })) };
    this.now = context.now;
    this.origin = context.origin;
    this.#newId = context.newId;
  }

  newId(prefix: string): string {
    return sortableId(prefix, this.now, this.#newId());
  }

  newLegId(): string {
    return legIdIn(this.session.id, this.#newId());
  }

  money(minorUnits: number): string {
    return formatMoney({ minorUnits, currency: this.session.currency });
  }

  leg(id: string): SessionLeg | undefined {
    return this.session.legs.find((leg) => leg.id === id);
  }

  note(...note: SessionNote): void {
    this.#notes.push(note);
  }

  emit(type: EventType, detail?: EventDetail): void {
    this.#events.push({ type, sequence: ++this.session.sequence, origin: this.origin, ...detail });
  }

  move(to: SessionStatus): void {
    const { session } = this;
    const from = session.status;
    if (to === from) return;
    if (!SESSION_MOVES[from][to]) throw new Error(`${session.id} cannot go from ${from} to ${to}`);
    this.note('status', from, to);
    session.status = to;
    // The first leg is announced by the request that adds it.
    if (from !== 'CREATED' || to !== 'COLLECTING') this.emit(EVENT_FOR[to]);
  }

  /** Queues a command. It is sent, with any before it, until the leg acknowledges it. */
  command(leg: SessionLeg, action: Action): void {
    leg.commands = [...leg.commands, { number: ++leg.issued, origin: this.origin, action }];
    leg.commandedAt = leg.updatedAt = leg.contactAt = this.now;
    leg.contacts = 0;
    this.note('command', leg.id, action.$case);
  }

  /** Has a leg give everything back. One that was never started just ends. */
  undo(leg: SessionLeg): void {
    if (leg.asked === 'undo') return;
    const started = leg.asked !== 'nothing';
    leg.asked = 'undo';
    leg.updatedAt = this.now;
    if (started) return this.command(leg, { $case: 'undo', value: {} });
    this.note('dropped', leg.id, statusOf(leg));
    this.emit('leg.updated', { legId: leg.id, legStatus: statusOf(leg) });
  }

  /** Undoes a leg without ending the session. */
  withdraw(leg: SessionLeg): void {
    leg.withdrawn = true;
    this.undo(leg);
  }

  /** Lowers a leg's share. What it has taken or holds beyond that goes back. */
  reduce(leg: SessionLeg, amount: number): void {
    if (amount === 0) return this.withdraw(leg);
    if (amount === leg.amount) return;
    leg.amount = amount;
    this.command(leg, { $case: 'reduce', value: { amount } });
  }

  /** Gives up all of a leg's share that has not been captured. */
  giveUp(leg: SessionLeg): void {
    this.reduce(leg, leg.captured ?? 0);
  }

  call(call: SessionShape['call']): void {
    this.#calls.push(call);
  }

  toChange(): Change<SessionShape> {
    const { session: state, origin } = this;
    return { type: 'change', state, notes: this.#notes, events: this.#events, calls: this.#calls, origin };
  }
}
