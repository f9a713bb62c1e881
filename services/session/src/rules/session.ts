/** A session's stored state, and what can happen to it. Times are epoch milliseconds; amounts are minor units. */
import type {
  Amounts,
  Checkout,
  Command,
  LegKind,
  LegSnapshot,
  LegStatus,
  LegSummary,
  RefundDestination,
  Terms,
} from '@legato/contracts/leg';
import type { VaultedCard } from '@legato/contracts/leg-service';
import type { Origin } from '@legato/machine';
import type { Money } from '@legato/money';
import type { Conditions } from './conditions.ts';
import type { Refusal } from './refusals.ts';

export type SessionStatus =
  | ('CREATED' | 'COLLECTING' | 'PROCESSING' | 'ROLLING_BACK' | 'FAILED' | 'EXPIRED')
  | ('COMPLETED' | 'PARTIALLY_REFUNDED' | 'FULLY_REFUNDED');
export type CaptureMode = 'AUTOMATIC' | 'MANUAL';
export type RefundStrategy = 'GIFT_CARDS_FIRST' | 'PSP_FIRST' | 'PRO_RATA';

export const MAX_GIFT_CARDS = 20;
/** Inactive ones included. */
export const MAX_LEGS = 100;
export const MAX_REFUNDS = 100;

export interface GiftCardTender {
  readonly kind: Extract<LegKind, 'GIFT_CARD'>;
  readonly account: string;
  readonly token: string;
  readonly fingerprint: string;
  readonly lastFour: string;
  /** The least of the card's balance, the caller's cap and the issuer's maximum, in the issuer's steps. */
  readonly limit: number;
  readonly terms: Amounts;
  /** What the card held when it was offered. Format 1 did not keep it. */
  readonly reading?: { readonly balance: number; readonly readAt: number };
  readonly sharedCap?: SharedCap | undefined;
  /** What its issuer will not take back because it has expired goes to a new card. */
  readonly replaceIfExpired?: boolean | undefined;
}

/** The most that the cards of this name pay together. */
export interface SharedCap {
  readonly name: string;
  readonly amount: number;
}

export interface PspChoice {
  readonly account: string;
  readonly token: string;
  readonly terms: Terms;
  /** The token can be authorized again, with no buyer there. */
  readonly isSaved?: boolean | undefined;
  readonly checkout?: Checkout | undefined;
}

export interface PspTender extends PspChoice {
  readonly kind: Extract<LegKind, 'PSP'>;
  readonly returnUrl: string;
  /** The rest of its route, in order. */
  readonly fallbacks: readonly PspChoice[];
}

/** Where a leg service's vault has one tender's secrets. Either may be empty. */
export interface VaultTokens {
  readonly kind: LegKind;
  readonly token: string;
  readonly dataToken: string;
}

/** The session's side of a leg. Until the leg is started, this is all there is of it. */
export interface SessionLeg {
  readonly id: string;
  tender: GiftCardTender | PspTender;
  /** Its share of the order. */
  amount: number;
  /** A PSP leg's share when it was first submitted. The buyer agreed to no more. */
  agreed?: number;
  /** The part of its share that a manual capture has made the merchant's. It only grows. */
  captured?: number;
  withdrawn: boolean;
  asked: 'nothing' | 'start' | 'capture' | 'undo';
  /** How many commands there have been, and those that the leg has not acknowledged. */
  issued: number;
  commands: readonly Command[];
  commandedAt: number;
  /** The newest word from the leg's owner. */
  summary?: LegSummary | undefined;
  /** How many of the leg's steps have been published as events. */
  stepsSeen: number;
  hadAction?: boolean;
  updatedAt: number;
  /** When to call the leg's owner, if there is still reason to, and how often it has been called to no effect. */
  contactAt: number;
  contacts: number;
}

export interface Share {
  readonly legId: string;
  readonly amount: number;
}

/** A refund asked through Legato. How each share is going follows from its leg's books. */
export interface Refund {
  readonly id: string;
  readonly reason: string;
  readonly shares: readonly Share[];
  readonly destination?: RefundDestination | undefined;
  /** The leg whose debt it pays. */
  readonly movedFrom?: string | undefined;
  readonly createdAt: number;
}

/** A new gift card for money that the legs have booked as paid with one. */
export interface Replacement {
  /** Also the key under which the card is issued. */
  readonly id: string;
  readonly shares: readonly Share[];
  readonly createdAt: number;
  readonly cardId?: string;
  /** When to ask for the card, and how often that has been done. */
  readonly contactAt: number;
  readonly contacts: number;
}

/** A manual capture that has yet to end. */
export interface Capture {
  /** What each leg will have had captured in all. */
  readonly totals: readonly Share[];
  /** The hold allows no further capture, so the rest is then authorized on the saved method. */
  readonly thenReauthorize?: boolean | undefined;
}

/** Whether the whole order is debited or held. It is undefined until it first has been. */
export interface Cover {
  readonly is: 'whole' | 'lost';
  readonly since: number;
  /** The deadline that the merchant has been reminded of. */
  readonly remindedOf?: number;
}

export interface Session {
  readonly id: string;
  readonly merchantId: string;
  readonly orderReference: string;
  readonly currency: string;
  readonly captureMode: CaptureMode;
  readonly authorizeFirst?: boolean | undefined;
  readonly ttlMs: number;
  readonly metadata: Readonly<Record<string, string>>;
  /** The vault's token for the order's description, lines and buyer. */
  readonly detailsToken?: string | undefined;
  readonly createdAt: number;
  updatedAt: number;
  status: SessionStatus;
  amount: number;
  expiresAt: number;
  legs: SessionLeg[];
  /** Of tenders that were offered and then let go of, so that an erasure finds them too. */
  unusedSecrets?: readonly VaultTokens[];
  cover?: Cover | undefined;
  capture?: Capture | undefined;
  /** The share that a leg has been asked to raise its hold to. */
  raising?: Share | undefined;
  refunds: readonly Refund[];
  replacements?: readonly Replacement[];
  /** No other session may be opened for the order. Once false, it stays so. */
  holdsOrder: boolean;
  version: number;
  erasedAt?: number;
  /** Of the last event. */
  sequence: number;
}

export interface Order {
  readonly orderReference: string;
  readonly amount: Money;
  readonly captureMode: CaptureMode;
  readonly authorizeFirst?: boolean | undefined;
  readonly ttlMs: number;
  readonly metadata: Readonly<Record<string, string>>;
  readonly detailsToken?: string | undefined;
}

export interface OfferedCard {
  readonly card: VaultedCard;
  readonly cap: Money | undefined;
  readonly sharedCap?: { readonly name: string; readonly maxAmount: Money } | undefined;
}

export type RefundSize =
  | { readonly by: 'amount'; readonly amount: Money; readonly strategy: RefundStrategy }
  | { readonly by: 'all' }
  | { readonly by: 'shares'; readonly shares: readonly { readonly legId: string; readonly amount: Money }[] };

export interface Resolution {
  readonly operator: string;
  readonly note: string;
  readonly amount?: Money | undefined;
  readonly operation?: { readonly id: string; readonly succeeded: boolean; readonly reference: string } | undefined;
  readonly moveToLegId?: string | undefined;
  readonly replaceCard?: boolean | undefined;
}

/** The requests that open a session. */
export type Opening =
  | { readonly type: 'create'; readonly order: Order }
  | {
      readonly type: 'pay';
      readonly order: Order;
      readonly cards: readonly OfferedCard[];
      readonly psp: PspTender | undefined;
    };

export type Request =
  | Opening
  | { readonly type: 'add_gift_card'; readonly card: OfferedCard }
  | { readonly type: 'set_psp'; readonly psp: PspTender }
  | { readonly type: 'remove_leg'; readonly legId: string }
  | { readonly type: 'update_amount'; readonly amount: Money; readonly buyerAgreed?: boolean | undefined }
  | { readonly type: 'submit' }
  | { readonly type: 'confirm_action'; readonly legId: string; readonly details: Record<string, string> }
  | { readonly type: 'capture'; readonly amount: Money | undefined; readonly keepHold?: boolean | undefined }
  | { readonly type: 'reauthorize'; readonly psp: PspTender | undefined }
  | { readonly type: 'cancel' }
  | {
      readonly type: 'refund';
      readonly size: RefundSize;
      readonly reason: string;
      readonly destination?: RefundDestination | undefined;
    }
  | { readonly type: 'retry_leg'; readonly legId: string; readonly operator: string }
  | { readonly type: 'resolve_leg'; readonly legId: string; readonly resolution: Resolution };

export type SessionInput =
  | { readonly type: 'erase' }
  /** `merchantId` is undefined for an operator, who may act on any merchant's session. */
  | {
      readonly type: 'request';
      readonly merchantId: string | undefined;
      readonly request: Request;
      readonly conditions?: Conditions | undefined;
    }
  /** By gRPC reply or by Kafka: it makes no difference. */
  | { readonly type: 'snapshot'; readonly snapshot: LegSnapshot }
  | { readonly type: 'issued'; readonly replacementId: string; readonly cardId: string }
  // The rest are the session's own, from `next`.
  | { readonly type: 'issue'; readonly replacementId: string }
  | { readonly type: 'remind' }
  | { readonly type: 'contact'; readonly legId: string }
  | { readonly type: 'expire' };

export type EventType =
  | 'leg.updated'
  | `session.${
      | 'created'
      | 'updated'
      | 'submitted'
      | 'action_required'
      | 'authorized'
      | 'captured'
      | 'hold_expiring'
      | 'replacement_issued'
      | 'reopened'
      | 'completed'
      | 'rolling_back'
      | 'failed'
      | 'expired'
      | 'partially_refunded'
      | 'fully_refunded'
      | 'refund_succeeded'
      | 'refund_failed'
      | 'cancel_failed'
      | 'in_doubt'
      | 'still_held'
      | 'late_money_returned'
      | 'erased'
      | 'capture_reversed'
      | 'disputed'}`;

export interface EventDetail {
  readonly legId?: string;
  readonly legStatus?: LegStatus;
  readonly refundId?: string;
  readonly cardId?: string;
}

export interface SessionEvent extends EventDetail {
  readonly type: EventType;
  readonly sequence: number;
  readonly origin: Origin;
}

/** A call to a leg's owner. With no commands, it only asks how the leg is. */
export interface Drive {
  readonly legId: string;
  readonly kind: LegKind;
  readonly commands: readonly Command[];
}

export interface SessionShape {
  readonly state: Session;
  readonly input: SessionInput;
  readonly event: SessionEvent;
  readonly call: Drive | Replacement;
  readonly refusal: Refusal;
}
