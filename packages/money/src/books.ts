/** The facts from which every figure follows. Amounts are minor units, and times epoch milliseconds. */

/** Where money can be. OUTSIDE is the merchant's own pocket, away from any provider. */
export type Custody = 'BUYER' | 'HELD' | 'MERCHANT' | 'DISPUTED' | 'OUTSIDE';

export type Origin = 'API' | 'PROVIDER_REPLY' | 'WEBHOOK' | 'POLL' | 'TIMER' | 'RECONCILIATION' | 'OPERATOR';

/** Each kind of movement, with the place that it takes money from and the place that it brings it to. */
export const ROUTES = {
  HOLD: ['BUYER', 'HELD'],
  RELEASE: ['HELD', 'BUYER'],
  CAPTURE: ['HELD', 'MERCHANT'],
  DEBIT: ['BUYER', 'MERCHANT'],
  REFUND: ['MERCHANT', 'BUYER'],
  REFUND_FAILED: ['BUYER', 'MERCHANT'],
  DISPUTE: ['MERCHANT', 'DISPUTED'],
  DISPUTE_WON: ['DISPUTED', 'MERCHANT'],
  DISPUTE_LOST: ['DISPUTED', 'BUYER'],
  PAID_OUTSIDE: ['OUTSIDE', 'BUYER'],
} as const satisfies Record<string, readonly [Custody, Custody]>;

/** Money that has moved. It is never edited or deleted: a CORRECTION sends an earlier one's money back. */
export interface Movement {
  /** From 1 within the leg. */
  readonly number: number;
  readonly kind: keyof typeof ROUTES | 'CORRECTION';
  readonly from: Custody;
  readonly to: Custody;
  readonly amount: number;
  /** The provider's id for this money. */
  readonly reference?: string | undefined;
  readonly operationId?: string | undefined;
  /** The promise that it pays. */
  readonly promiseId?: string | undefined;
  /** The number of the movement that it undoes. */
  readonly reverses?: number | undefined;
  /** When it happened by the provider's word, if it gave one. */
  readonly providerAt?: number | undefined;
  readonly at: number;
  readonly origin: Origin;
}

/** What a movement adds to a place: negative where it takes from it. */
export function gained(place: Custody, { from, to, amount }: Movement): number {
  return to === place ? amount : from === place ? -amount : 0;
}

/** REFUND is asked for after the sale, CANCEL is a rollback, EXCESS is left by a partial capture, and LATE was taken after the leg had ended. */
export type Purpose = 'REFUND' | 'CANCEL' | 'EXCESS' | 'LATE';

/** An amount that the buyer is to get back. It is never edited: what is still due of it is derived. */
export interface RefundPromise {
  readonly id: string;
  readonly purpose: Purpose;
  readonly amount: number;
  /** It was made at the provider, and adopted. */
  readonly external: boolean;
  /** How many movements the leg had when it was made, or 0 where that is not known. Only a later dispute can pay it. */
  readonly afterMovement: number;
  /** For one that was adopted late: how many promises the leg had when it was first reported. It pays no later one. */
  readonly afterPromise?: number | undefined;
  readonly at: number;
  /** It is paid with a new gift card, and not through the provider. */
  readonly byNewCard?: boolean | undefined;
}

/** A part of a refund that another leg pays instead. No money moves here, so the merchant keeps it on this leg. */
export interface MovedDebt {
  readonly promiseId: string;
  readonly amount: number;
  readonly toLegId: string;
}

/** The `reference` of a PAID_OUTSIDE movement that a replacement card is issued for. */
export const NEW_CARD = 'new_gift_card';

/**
 * PREPARE creates the payment at the provider and moves no money. AUTHORIZE places a hold, which CAPTURE takes and
 * RELEASE frees. INCREMENT raises a hold to a new total, and RENEW has the issuer confirm it again. DEBIT takes money
 * with no hold. REFUND gives taken money back, whatever the purpose.
 */
export type OperationKind =
  | 'PREPARE'
  | 'AUTHORIZE'
  | 'INCREMENT'
  | 'RENEW'
  | 'CAPTURE'
  | 'RELEASE'
  | 'DEBIT'
  | 'REFUND';

/** It changes a hold that is already there. */
export const adjustsHold = ({ kind }: { readonly kind: OperationKind }): boolean =>
  kind === 'INCREMENT' || kind === 'RENEW';

/** What each phase of an operation says about its money. */
export const CERTAINTY = {
  SENDING: 'under_way',
  PENDING: 'under_way',
  CHECKING: 'under_way',
  UNKNOWN: 'doubtful',
  REVERSING: 'doubtful',
  IRREVERSIBLE: 'doubtful',
  PRESUMED: 'doubtful',
  MAY_BE_RETRIED: 'doubtful',
  SUCCEEDED: 'moved',
  REFUSED: 'not_moved',
  NOT_EXECUTED: 'not_moved',
  REVERSED: 'not_moved',
} as const;

export interface OperationFacts {
  readonly id: string;
  readonly kind: OperationKind;
  readonly amount: number;
  /** For a REFUND, the promise that it is an attempt at. */
  readonly promiseId?: string | undefined;
  readonly phase: {
    readonly is: keyof typeof CERTAINTY;
    /** Legato has run out of means, and an operator has been told. */
    readonly escalated?: boolean | undefined;
    readonly reason?: string | undefined;
  };
}

export interface Books {
  readonly movements: readonly Movement[];
  readonly promises: readonly RefundPromise[];
  readonly movedDebts?: readonly MovedDebt[] | undefined;
  readonly operations: readonly OperationFacts[];
  /** Reports that could not be booked, each with the most that it may have given the buyer. */
  readonly unbooked: readonly { readonly id: string; readonly stake: number }[];
  /** A reported refund may be an unfinished one of Legato's. If it is not, it may have paid what looks due. */
  readonly hasUnplacedRefund?: boolean | undefined;
}
