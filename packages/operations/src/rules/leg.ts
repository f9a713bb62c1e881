/** A leg's stored state, and what can happen to it. Times are epoch milliseconds; amounts are minor units. */
import type {
  Command,
  LegKind,
  LegStatus,
  OperationStatus,
  Purpose,
  RefundStatus,
  Start,
  Transition,
} from '@legato/contracts/leg';
import type { FailureReason, LookUpResult, OperationKind, Outcome, Pending, Report } from '../provider.ts';

export type BuyerAction = Pick<Pending, 'actionUrl' | 'actionForm' | 'clientAction'>;

export interface Operation {
  /** A random UUID: the key of every send. */
  readonly id: string;
  readonly kind: OperationKind;
  readonly createdAt: number;
  /** For a REFUND, the repayment that it serves. */
  repaymentId: string | undefined;
  amount: number;
  status: OperationStatus;
  sends: number;
  /** Sends left before it is given up. An operator's retry grants more. */
  sendsLeft: number;
  /** Calls of any type since the status last changed; delays grow with it. */
  tries: number;
  /** When to work on it next. */
  dueAt: number;
  /** The earliest send that may have been executed. The provider's memory of the key runs from here. */
  sentAt: number;
  /** Past this, no send can still take effect or hide from a look-up. */
  landsBy: number;
  /** When it stopped being open. */
  closedAt: number;
  /** The provider's own time stamp on the last report applied. */
  reportedAt: number;
  /** Its outcome was unknown at some time, so a failure is checked again once nothing can land. */
  doubted: boolean;
  /** The provider should be asked before anything else is done about it. */
  needsLookUp: boolean;
  /** Legato has run out of means, and an operator has been told. Look-ups go on. */
  escalated: boolean;
  /** It counts as failed only because its rail stayed silent. The rail is asked until it answers. */
  presumed: boolean;
  /** Set from the first reversal sent. */
  reversal: 'asked' | 'refused' | undefined;
  action: BuyerAction | undefined;
  mayTakeMs?: number | undefined;
  /** What the buyer's redirect brought back, until the provider has answered to it. */
  details: Readonly<Record<string, string>> | undefined;
  reference: string | undefined;
  reason: FailureReason | undefined;
  code: string | undefined;
}

/** Taken money that is to go back. Each deliberate attempt at it is one REFUND operation. */
export interface Repayment {
  readonly id: string;
  readonly purpose: Purpose;
  amount: number;
  readonly external: boolean;
  status: RefundStatus;
  settledOutside: boolean;
}

export type Clawback = Extract<Report, { about: 'clawback' }> & { readonly reference: string };

/** The mark that is committed before a call. A leg makes one call at a time. */
export interface Call {
  readonly number: number;
  readonly type: 'send' | 'resume' | 'reverse' | 'lookUp';
  /** Undefined for a look-up, which is about the whole leg. */
  readonly operationId: string | undefined;
  readonly startedAt: number;
  /** A mark that has no outcome by then is unknown. */
  readonly leaseUntil: number;
}

export interface Leg {
  readonly id: string;
  readonly kind: LegKind;
  readonly order: Start;
  /** Keys mean something at one endpoint only, so the leg never calls another. */
  readonly endpoint: string;
  readonly createdAt: number;
  version: number;
  status: LegStatus;
  reason: FailureReason | undefined;

  // What the session has asked for.
  lastCommand: number;
  amount: number;
  intent: 'collect' | 'capture' | 'undo';

  // What the provider has done.
  operations: Operation[];
  repayments: Repayment[];
  clawbacks: readonly Clawback[];
  reference: string | undefined;
  savedPaymentMethod?: string | undefined;
  captureBefore: number | undefined;
  holdEnded: boolean;
  /** What a partial capture left held. */
  remainder: number;
  settled: boolean;
  /** Reports that came before what they follow from. */
  early: readonly Report[];

  transitions: readonly Transition[];
  call: Call | undefined;
  calls: number;
  lookUpWanted: boolean;
  /** When the last look-up that got an answer began, or the last release that stood in for one. */
  lookedAt: number;
  /** Look-ups that have failed in a row, and when the last did. */
  lookUpFailures: number;
  lookUpFailedAt: number;
}

/** Legato itself held the call back: the account is paused or saturated. It uses up no attempt. */
export interface Deferred {
  readonly result: 'deferred';
  readonly code: string;
}

export type CallResult = Outcome | LookUpResult | Deferred;

export type LegInput =
  | { readonly type: 'commands'; readonly commands: readonly Command[] }
  | { readonly type: 'answer'; readonly call: Call; readonly answer: CallResult }
  /** From a webhook, or from reconciliation. */
  | { readonly type: 'reports'; readonly reports: readonly Report[] }
  /** Someone suspects that the provider knows more. */
  | { readonly type: 'look_again' }
  // The rest are the leg's own, from `next`.
  | { readonly type: 'work'; readonly operationId: string }
  | { readonly type: 'poll' }
  | { readonly type: 'lease_over' }
  | { readonly type: 'hold_deadline' };

export interface LegShape {
  readonly state: Leg;
  readonly input: LegInput;
  /** Others should see a new snapshot. */
  readonly event: 'changed';
  readonly call: Call;
  readonly refusal: 'UNKNOWN_LEG' | 'COMMAND_MISSING';
}
