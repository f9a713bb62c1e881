/**
 * What sessions and legs say to each other, and store. leg-codec.ts turns these into leg.proto's messages, whose
 * comments explain the fields. Amounts are minor units, and times epoch milliseconds.
 */
import type { Books, OperationFacts, Origin } from '@legato/money/books';

export type LegKind = 'GIFT_CARD' | 'PSP';
export type LegStatus =
  | ('PENDING' | 'HELD' | 'CAPTURED' | 'DEBIT_FAILED' | 'HOLD_FAILED' | 'CAPTURE_FAILED')
  | ('CANCELING' | 'CANCELED' | 'CANCEL_FAILED' | 'RELEASING' | 'RELEASED')
  | ('REFUNDING' | 'REFUNDED' | 'REFUND_FAILED');
export type OperationStatus = 'SENDING' | 'UNKNOWN' | 'PENDING' | 'SUCCEEDED' | 'REFUSED' | 'NOT_EXECUTED' | 'REVERSED';
export type Party = 'NOBODY' | 'PROVIDER' | 'BUYER' | 'MERCHANT' | 'OPERATOR';
export type TransitionKind =
  | ('STATUS' | 'UPDATED' | 'ACTION_REQUIRED' | 'CAPTURE_REVERSED' | 'DISPUTED' | 'LATE_MONEY_RETURNED')
  | ('REFUND_SUCCEEDED' | 'REFUND_FAILED' | 'CANCEL_FAILED' | 'IN_DOUBT' | 'STILL_HELD');
export type StuckKind =
  | ('MONEY_OWED' | 'OUTCOME_UNKNOWN' | 'STILL_HELD' | 'NEVER_CAPTURED' | 'HOLD_PAST_DEADLINE' | 'REMAINDER_HELD')
  | ('NOT_SENT' | 'HOLD_LAPSED' | 'MISSING_FROM_SETTLEMENT' | 'REFUND_WITHOUT_CAPTURE');

export interface Checkout {
  readonly dataToken: string;
  readonly detailsToken: string;
  readonly customer: string;
  readonly savePaymentMethod: boolean;
  readonly nativeActions: boolean;
  readonly methodType: string;
  readonly takesAtOnce: boolean;
  readonly offSession?: boolean | undefined;
}

export interface CardReading {
  readonly fingerprint: string;
  readonly balance: number;
  readonly readAt: number;
}

export interface Start {
  readonly sessionId: string;
  readonly merchantId: string;
  readonly orderReference: string;
  readonly account: string;
  readonly currency: string;
  readonly amount: number;
  readonly token: string;
  readonly returnUrl: string;
  readonly checkout?: Checkout | undefined;
  readonly card?: CardReading | undefined;
  readonly capturesLater?: boolean | undefined;
  readonly hasFallback?: boolean | undefined;
}

export interface Resolve {
  readonly operator: string;
  readonly note: string;
  readonly operationId: string;
  readonly succeeded: boolean;
  readonly providerReference: string;
  readonly amount: number;
  readonly moveToLegId?: string | undefined;
  readonly replaceCard?: boolean | undefined;
}

export type RefundDestination = 'NEW_GIFT_CARD' | 'OUTSIDE';

export interface RefundOrder {
  readonly refundId: string;
  readonly amount: number;
  /** By default, the tender that paid. */
  readonly destination?: RefundDestination | undefined;
  readonly restToLegId?: string | undefined;
}

export type Action =
  | { readonly $case: 'start'; readonly value: Start }
  | { readonly $case: 'capture'; readonly value: { readonly amount: number } }
  | { readonly $case: 'capturePart'; readonly value: { readonly amount: number } }
  | { readonly $case: 'raise'; readonly value: { readonly amount: number } }
  | { readonly $case: 'renew'; readonly value: object }
  | { readonly $case: 'reduce'; readonly value: { readonly amount: number } }
  | { readonly $case: 'undo'; readonly value: object }
  | { readonly $case: 'check'; readonly value: object }
  | { readonly $case: 'confirm'; readonly value: { readonly details: Record<string, string> } }
  | { readonly $case: 'refund'; readonly value: RefundOrder }
  | { readonly $case: 'retry'; readonly value: { readonly operator: string } }
  | { readonly $case: 'resolve'; readonly value: Resolve };

export interface Command {
  readonly number: number;
  readonly origin: Origin;
  readonly action: Action;
}

/** The amounts that a provider can take or give back. */
export interface Amounts {
  readonly minimum: number;
  readonly maximum: number;
  readonly multiple: number;
}

export interface Terms extends Amounts {
  readonly holds: boolean;
  readonly partialCapture: boolean;
  readonly failoverOn: readonly string[];
}

export interface Transition {
  readonly kind: TransitionKind;
  readonly status: LegStatus;
  readonly origin: Origin;
  readonly at: number;
  readonly refundId: string;
}

export interface OperationSnapshot extends OperationFacts {
  readonly status: OperationStatus;
  readonly sends: number;
  readonly reference: string;
  readonly code: string;
  readonly resendUntil: number;
  readonly createdAt: number;
  readonly closedAt: number;
}

export interface Concern {
  readonly kind: StuckKind;
  readonly amount: number;
  readonly since: number;
  readonly overdueAt: number;
}

export interface HoldOptions {
  readonly capturesLeft: number;
  readonly canIncrement: boolean;
  readonly renewAfter: number;
}

/** What a session keeps of a leg: what its rules need, and what the API shows. */
export interface LegSummary extends Books {
  readonly version: number;
  readonly status: LegStatus;
  readonly waitingOn: Party;
  readonly amount: number;
  readonly checking: boolean;
  readonly mayHold: boolean;
  readonly captureBefore: number;
  readonly hold?: HoldOptions | undefined;
  readonly providerReference: string;
  readonly failureReason: string;
  readonly actionUrl: string;
  readonly actionForm?: { readonly fields: Record<string, string> } | undefined;
  readonly clientAction: string;
  readonly savedPaymentMethod: string;
  readonly operations: readonly OperationSnapshot[];
  readonly unbooked: readonly {
    readonly id: string;
    readonly stake: number;
    readonly at: number;
    readonly summary: string;
  }[];
  readonly concerns: readonly Concern[];
}

export interface ClawbackSnapshot {
  readonly references: readonly string[];
  readonly takeBack: boolean;
  readonly amount: number;
  readonly won: boolean;
  readonly at: number;
}

export interface LegSnapshot extends LegSummary {
  readonly legId: string;
  readonly sessionId: string;
  readonly merchantId: string;
  readonly orderReference: string;
  readonly kind: LegKind;
  readonly account: string;
  readonly currency: string;
  readonly lastCommand: number;
  readonly createdAt: number;
  readonly transitions: readonly Transition[];
  readonly clawbacks: readonly ClawbackSnapshot[];
  /** The provider's other ids of the payment, such as Stripe's charge. */
  readonly aliases?: readonly string[] | undefined;
}

/** A row of a provider's listing or settlement file. */
export interface ProviderRecord {
  readonly kind: 'HOLD' | 'CAPTURE' | 'REFUND' | 'CLAWBACK';
  readonly state: 'LIVE' | 'PENDING' | 'UNDONE';
  readonly payment: string;
  readonly reference: string;
  readonly legId: string;
  readonly operationId: string;
  readonly amount: number;
  readonly currency: string;
  readonly at: number;
  readonly silent: boolean;
}

export function summaryOf(leg: LegSnapshot): LegSummary {
  const { version, status, waitingOn, amount, checking, mayHold, captureBefore, providerReference, failureReason } =
    leg;
  const {
    actionUrl,
    actionForm,
    clientAction,
    savedPaymentMethod,
    operations,
    movements,
    promises,
    unbooked,
    concerns,
  } = leg;
  return {
    version,
    status,
    waitingOn,
    amount,
    checking,
    mayHold,
    captureBefore,
    hold: leg.hold,
    movedDebts: leg.movedDebts,
    hasUnplacedRefund: leg.hasUnplacedRefund,
    providerReference,
    failureReason,
    actionUrl,
    actionForm,
    clientAction,
    savedPaymentMethod,
    operations,
    movements,
    promises,
    unbooked,
    concerns,
  };
}

/** The statuses in which a leg has ended with nothing kept. It never leaves them, whatever money turns up later. */
export function hasEnded(status: LegStatus): boolean {
  return (
    status === 'DEBIT_FAILED' ||
    status === 'HOLD_FAILED' ||
    status === 'CAPTURE_FAILED' ||
    status === 'CANCELED' ||
    status === 'RELEASED'
  );
}

/** CAPTURED, and the statuses that refunds derive from it. */
export function isCaptured(status: LegStatus): boolean {
  return status === 'CAPTURED' || status === 'REFUNDING' || status === 'REFUNDED' || status === 'REFUND_FAILED';
}

export const isUnfinished = ({ status }: { readonly status: OperationStatus }): boolean =>
  status === 'SENDING' || status === 'UNKNOWN' || status === 'PENDING';
