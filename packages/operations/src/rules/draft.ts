import type { LegStatus, OperationStatus, Purpose, TransitionKind } from '@legato/contracts/leg';
import { type Change, type Context, type Note, type Origin, sortableId } from '@legato/machine';
import { formatMoney } from '@legato/money';
import type { FailureReason, OperationKind } from '../provider.ts';
import { collects } from './ledger.ts';
import type { Call, Leg, LegShape, Operation, Repayment } from './leg.ts';
import type { Policy } from './policy.ts';

/** Every move that a kind of leg may make. The state diagrams in the docs are drawn from it. */
export type Moves = Readonly<Partial<Record<LegStatus, Readonly<Partial<Record<LegStatus, string>>>>>>;

/** A private copy of a leg, which one decision may change in place. It keeps the journal as it goes. */
export class Draft {
  readonly leg: Leg;
  readonly policy: Policy;
  readonly now: number;
  origin: Origin;
  readonly #moves: Moves;
  readonly #newId: () => string;
  readonly #notes: Note[] = [];
  readonly #calls: Call[] = [];
  #visible = false;

  constructor(leg: Leg, policy: Policy, moves: Moves, context: Context) {
    this.leg = {
      ...leg,
      version: leg.version + 1,
      operations: leg.operations.map((operation) => ({ ...operation })),
      repayments: leg.repayments.map((repayment) => ({ ...repayment })),
    };
    this.policy = policy;
    this.now = context.now;
    this.origin = context.origin;
    this.#moves = moves;
    this.#newId = context.newId;
  }

  /** Grows with every line of the journal, so it tells whether a rule did anything. */
  get progress(): number {
    return this.#notes.length;
  }

  note(kind: Note['kind'], text: string): void {
    this.#notes.push({ kind, text });
  }

  money(minorUnits: number): string {
    return formatMoney({ minorUnits, currency: this.leg.order.currency });
  }

  /** Has a snapshot published with this commit. */
  show(): void {
    this.#visible = true;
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
    this.note('transition', reason ? `${leg.status} → ${to}: ${reason}` : `${leg.status} → ${to}`);
    leg.status = to;
    leg.reason ??= reason;
    this.announce('STATUS');
  }

  begin(kind: OperationKind, amount: number, repaymentId?: string): Operation {
    const operation: Operation = {
      id: this.#newId(),
      kind,
      createdAt: this.now,
      repaymentId,
      amount,
      status: 'SENDING',
      sends: 0,
      sendsLeft: collects({ kind }) ? this.policy.attempts : this.policy.patientAttempts,
      tries: 0,
      dueAt: this.now,
      sentAt: 0,
      landsBy: 0,
      closedAt: 0,
      reportedAt: 0,
      doubted: false,
      needsLookUp: false,
      escalated: false,
      presumed: false,
      reversal: undefined,
      action: undefined,
      details: undefined,
      reference: undefined,
      reason: undefined,
      code: undefined,
    };
    this.leg.operations.push(operation);
    this.note('transition', `${kind} ${operation.id} is for ${this.money(amount)}`);
    return operation;
  }

  /** Gives an operation a final status. */
  close(operation: Operation, status: OperationStatus, reason?: FailureReason): void {
    const { leg } = this;
    this.note('transition', `${operation.kind} ${operation.id}: ${status}${reason ? `, ${reason}` : ''}`);
    operation.status = status;
    operation.reason = reason;
    operation.closedAt = this.now;
    operation.needsLookUp = operation.escalated = operation.presumed = false;
    operation.action = operation.details = undefined;
    // The call's answer can no longer tell anything that a late report could not, so nothing waits for it.
    if (leg.call?.operationId === operation.id) leg.call = undefined;
    if (operation.kind !== 'PREPARE') this.show();
  }

  repay(
    purpose: Purpose,
    amount: number,
    { id = sortableId('ref', this.now, this.#newId()), external = false } = {},
  ): Repayment {
    const repayment: Repayment = { id, purpose, amount, external, status: 'PENDING', settledOutside: false };
    this.leg.repayments.push(repayment);
    this.note('transition', `${this.money(amount)} is to go back: ${purpose} ${id}`);
    this.show();
    return repayment;
  }

  /** Commits to a call: the mark is stored, and only then is the call made. */
  call(type: Call['type'], operationId: string | undefined, leaseMs: number): Call {
    const { leg, now } = this;
    const call = { number: ++leg.calls, type, operationId, startedAt: now, leaseUntil: now + leaseMs };
    leg.call = call;
    this.#calls.push(call);
    return call;
  }

  toChange(): Change<LegShape> {
    return {
      type: 'change',
      state: this.leg,
      notes: this.#notes,
      events: this.#visible ? ['changed'] : [],
      calls: this.#calls,
      origin: this.origin,
    };
  }
}
