/** A leg's stored state, and what can happen to it. Times are epoch milliseconds; amounts are minor units. */
import type { Command, LegKind, LegStatus, ProviderRecord, Start, Transition } from '@legato/contracts/leg';
import type { MovedDebt, Movement, RefundPromise } from '@legato/money/books';
import type {
  FailureReason,
  HoldFeature,
  LookUpResult,
  NotExecuted,
  OperationKind,
  Outcome,
  Report,
} from '../provider.ts';
import type { Phase } from './phase.ts';

export interface Operation {
  /** A random UUID: the key of every send. */
  readonly id: string;
  readonly kind: OperationKind;
  readonly createdAt: number;
  readonly promiseId: string | undefined;
  /** A capture that more may follow. */
  keepsHold?: boolean | undefined;
  /** The capture that a refund is of, where the provider ties them. */
  captureId?: string | undefined;
  amount: number;
  phase: Phase;
  sends: number;
  /** Sends left before it is given up. An operator's retry grants more. */
  sendsLeft: number;
  /** Calls of any type since it last made progress; delays grow with it. */
  tries: number;
  /** The type of the last call about it that has ended. */
  lastCall?: Call['type'];
  /** When to work on it next. */
  dueAt: number;
  /** The earliest send that may have been executed. The provider's memory of the key runs from here. */
  sentAt: number;
  /** Past this, no send can still take effect or hide from a look-up. */
  landsBy: number;
  /** Set once its outcome has been unknown: a failure is checked again at this time. */
  recheckAt?: number;
  closedAt: number;
  /** The provider's own time stamp on the last report applied. */
  reportedAt: number;
  reference?: string | undefined;
  code?: string | undefined;
}

export type ClawbackReport = Extract<Report, { about: 'clawback' }>;

/** The newest word on one dispute or take-back. Its money is in the movements. */
export interface Clawback extends Pick<ClawbackReport, 'kind' | 'amount' | 'state'> {
  /** The first is the one that its movements carry. */
  readonly references: readonly string[];
  /** False while every stage has named only the payment. */
  readonly named: boolean;
  readonly at: number;
  /** What an operator says that it comes to, where its own amount cannot be booked. */
  readonly ruling?: number | undefined;
}

/** A report about money that cannot be booked as it stands. It holds refunds back until it is settled. */
export interface Unbooked {
  readonly id: string;
  readonly report: Extract<Report, { about: 'operation' | 'clawback' | 'balance' }>;
  /** The most that it may have given the buyer. */
  readonly stake: number;
  readonly at: number;
}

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
  readonly opensWith: 'AUTHORIZE' | 'DEBIT';
  readonly createdAt: number;
  version: number;
  status: LegStatus;
  reason?: FailureReason | undefined;

  // What the session has asked for.
  lastCommand: number;
  amount: number;
  /** With `capture`, all of `amount` is to be taken. */
  intent: 'collect' | 'capture' | 'undo';
  /** The total that is to be captured while the rest stays held. */
  captureTotal?: number;
  /** The session waits for a look-up that is numbered above this call. */
  checkAfterCall?: number | undefined;

  // The books. Movements and promises are only ever added to.
  movements: readonly Movement[];
  promises: readonly RefundPromise[];
  movedDebts?: readonly MovedDebt[];
  operations: Operation[];
  unbooked: readonly Unbooked[];
  hasUnplacedRefund?: boolean | undefined;

  // What else the provider has said.
  clawbacks: readonly Clawback[];
  reference?: string | undefined;
  aliases?: readonly string[];
  savedPaymentMethod?: string;
  captureBefore?: number;
  holdLacks?: readonly HoldFeature[] | undefined;
  /** No hold is left, and none can arise. */
  holdEnded?: boolean;
  settled?: boolean;
  /** The card's balance when it was last read, and how much of that an operator has put down to something else. */
  cardBalance?: number;
  explainedBalance?: number;
  /** The unbooked reports that an operator has ruled on. */
  ruledOn?: readonly string[];
  /** Reports that came before what they follow from. */
  early: readonly (Report & Pick<RefundPromise, 'afterPromise'>)[];
  /** Rows of listings and files, kept until a look-up has answered in case none can. */
  records?: readonly ProviderRecord[] | undefined;

  /** Its personal data is gone, and none is taken in again. */
  erased?: true;
  transitions: readonly Transition[];
  call?: Call | undefined;
  calls: number;
  /** `impossible` once the vault has given up what a look-up needs. */
  lookUp?: 'wanted' | 'impossible' | undefined;
  /** When the last look-up that got an answer began, or the last release that stood in for one. */
  lookedAt: number;
  /** Look-ups that have failed in a row, and when the last did. */
  lookUpFailures: number;
  lookUpFailedAt: number;
}

/** Legato itself held the call back: the account is paused, saturated or failing. It uses up no attempt. */
export interface Deferred {
  readonly result: 'deferred';
  readonly code: string;
}

export const BREAKER_OPEN: Deferred = { result: 'deferred', code: 'breaker_open' };

export type CallResult = Outcome | LookUpResult | Deferred;

export const PAST_RETENTION: NotExecuted = {
  result: 'not_executed',
  reason: 'invalid_payment_method',
  code: 'past_retention',
  retry: false,
};

export type LegInput =
  | { readonly type: 'commands'; readonly commands: readonly Command[] }
  | { readonly type: 'answer'; readonly call: Call; readonly answer: CallResult }
  /** From a webhook, or from reconciliation. */
  | { readonly type: 'reports'; readonly reports: readonly Report[] }
  /** Someone suspects that the provider knows more, perhaps from a row of its listing or its settlement file. */
  | { readonly type: 'look_again'; readonly record?: ProviderRecord | undefined }
  | { readonly type: 'erase'; readonly keepsToken: boolean }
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
