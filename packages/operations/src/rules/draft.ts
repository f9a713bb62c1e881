import type { LegStatus, TransitionKind } from '@legato/contracts/leg';
import { type Context, type Decision, NOTHING, type Origin, sortableId } from '@legato/machine';
import { type Balances, balancesOf } from '@legato/money/balances';
import { type MovedDebt, type Movement, type Purpose, type RefundPromise, ROUTES } from '@legato/money/books';
import type { FailureReason, OperationKind } from '../provider.ts';
import type { LegNote } from './journal.ts';
import type { Call, Leg, LegShape, Operation } from './leg.ts';
import { collects, isOpen, type Phase, PHASES } from './phase.ts';
import { leaseMs, type Policy, policyFor } from './policy.ts';

/** Every move that a kind of leg may make. The state diagrams in the docs are drawn from it. */
export type Moves = Readonly<Partial<Record<LegStatus, Readonly<Partial<Record<LegStatus, string>>>>>>;

type MovementFacts = Pick<Movement, 'reference' | 'operationId' | 'promiseId' | 'reverses' | 'providerAt'>;

/** A private copy of a leg, which one decision may change in place. */
export class Draft {
  readonly leg: Leg;
  readonly now: number;
  origin: Origin;
  /** Counts the changes that others should see. The rules run until it stops growing. */
  progress = 0;
  readonly #before: Leg;
  readonly #policy: Policy;
  readonly #moves: Moves;
  readonly #newId: () => string;
  readonly #notes: LegNote[] = [];
  readonly #calls: Call[] = [];

  constructor(leg: Leg, policy: Policy, moves: Moves, context: Context) {
    this.leg = { ...leg, operations: leg.operations.map((operation) => ({ ...operation })) };
    this.now = context.now;
    this.origin = context.origin;
    this.#before = leg;
    this.#policy = policy;
    this.#moves = moves;
    this.#newId = context.newId;
  }

  get policy(): Policy {
    return policyFor(this.leg, this.#policy);
  }

  get balances(): Balances {
    return balancesOf(this.leg);
  }

  note(...note: LegNote): void {
    this.#notes.push(note);
  }

  /** Has a snapshot published with this commit. */
  show(): void {
    this.progress++;
  }

  /** Adds a step to the leg's history, from which the session makes a public event. */
  announce(kind: TransitionKind, refundId = ''): void {
    const { leg, origin, now: at } = this;
    leg.transitions = [...leg.transitions, { kind, status: leg.status, origin, at, refundId }];
    this.show();
  }

  move(to: LegStatus, reason?: FailureReason): void {
    const { leg } = this;
    if (to === leg.status) return;
    if (!this.#moves[leg.status]?.[to]) throw new Error(`${leg.id} cannot go from ${leg.status} to ${to}`);
    this.note('status', leg.status, to, reason ?? '');
    leg.status = to;
    leg.reason ??= reason;
    this.announce('STATUS');
  }

  begin(kind: OperationKind, amount: number, promiseId?: string): Operation {
    const { now, policy } = this;
    const sendsLeft = collects({ kind }) ? policy.attempts : policy.patientAttempts;
    const times = { createdAt: now, dueAt: now, sentAt: 0, landsBy: 0, closedAt: 0, reportedAt: 0 };
    const operation: Operation = {
      id: this.#newId(),
      kind,
      promiseId,
      amount,
      phase: { is: 'SENDING' },
      sends: 0,
      sendsLeft,
      tries: 0,
      ...times,
    };
    this.leg.operations.push(operation);
    this.note('begun', kind, operation.id, amount);
    return operation;
  }

  enter(operation: Operation, phase: Phase): void {
    const { id, kind, phase: before } = operation;
    if (phase.is !== before.is) {
      if (!PHASES[before.is].to.includes(phase.is)) throw new Error(`${id} cannot go from ${before.is} to ${phase.is}`);
      this.note('phase', kind, id, phase.is, phase.reason ?? '');
    }
    operation.phase = phase;
    if (kind !== 'PREPARE') this.show();
    if (isOpen(operation)) return;
    operation.closedAt = this.now;
    // The call's answer can no longer tell anything that a late report could not, so nothing waits for it.
    if (this.leg.call?.operationId === id) this.leg.call = undefined;
  }

  book(kind: keyof typeof ROUTES, amount: number, facts: MovementFacts = {}): void {
    const [from, to] = ROUTES[kind];
    this.#add({ kind, from, to, amount, ...facts });
  }

  /** Sends back the money of a movement that proves not to have happened, or part of it. */
  correct({ from, to, number: reverses, reference, promiseId }: Movement, amount: number): void {
    this.#add({ kind: 'CORRECTION', from: to, to: from, amount, reverses, reference, promiseId });
  }

  #add(movement: Omit<Movement, 'number' | 'at' | 'origin'>): void {
    const { leg, now: at, origin } = this;
    if (movement.amount <= 0) return;
    leg.movements = [...leg.movements, { number: leg.movements.length + 1, ...movement, at, origin }];
    this.show();
  }

  /** Returns its id. */
  promise(
    purpose: Purpose,
    amount: number,
    terms: Partial<Pick<RefundPromise, 'id' | 'external' | 'afterPromise' | 'byNewCard'>> = {},
  ): string {
    const { leg, now: at } = this;
    const { id = sortableId('ref', at, this.#newId()), external = false, afterPromise, byNewCard } = terms;
    leg.promises = [
      ...leg.promises,
      {
        id,
        purpose,
        amount,
        external,
        afterMovement: external ? 0 : leg.movements.length,
        afterPromise,
        at,
        byNewCard: byNewCard || undefined,
      },
    ];
    this.note('promised', purpose, id, amount);
    this.show();
    return id;
  }

  moveDebt(debt: MovedDebt): void {
    this.leg.movedDebts = [...(this.leg.movedDebts ?? []), debt];
    this.note('moved', debt.promiseId, debt.amount, debt.toLegId);
    this.show();
  }

  /** Commits to a call: the mark is stored, and only then is the call made. */
  call(type: Call['type'], operationId?: string): Call {
    const { leg, now, policy } = this;
    const call = { number: ++leg.calls, type, operationId, startedAt: now, leaseUntil: now + leaseMs(policy) };
    leg.call = call;
    this.#calls.push(call);
    return call;
  }

  /** A report that was turned down changes nothing, and is journaled all the same. */
  toDecision(): Decision<LegShape> {
    const { leg, origin } = this;
    const { operations } = this.#before;
    const isUnchanged = (): boolean =>
      isSame({ ...leg, operations }, this.#before) &&
      leg.operations.every((one, index) => isSame(one, operations[index]));
    if (this.#notes.length === 0 && isUnchanged()) return NOTHING;
    leg.version++;
    return {
      type: 'change',
      state: leg,
      notes: this.#notes,
      events: this.progress > 0 ? ['changed'] : [],
      calls: this.#calls,
      origin,
    };
  }
}

function isSame<Fields extends object>(after: Fields, before: Fields | undefined): boolean {
  for (const field in after) if (after[field] !== before?.[field]) return false;
  return true;
}
