/** The port that every PSP, rail and gift-card issuer implements. */
import type { ProviderRecord } from '@legato/contracts/leg';
import type { Money } from '@legato/money';
import type { OperationKind } from '@legato/money/books';
import type { Webhooks } from './webhooks.ts';

export type { OperationKind };

/** The stable vocabulary of `failure_reason`. */
export const FAILURE_REASONS = {
  card_declined: 'The issuer declined, without a more precise reason.',
  insufficient_funds: 'The card or account does not hold enough.',
  card_expired: 'The card has expired, or its issuer has closed it for good.',
  card_blocked: 'The card is blocked, or not activated yet.',
  fraud_suspected: 'The provider or the issuer suspects fraud.',
  invalid_payment_method: 'The provider does not know the payment method, or cannot use it.',
  authentication_failed: 'The buyer failed 3-D Secure, or turned the payment down.',
  action_unavailable: 'The buyer has to act, but the request gave neither a `return_url` nor `native_actions`.',
  action_expired: 'The buyer did not finish the action in time.',
  amount_not_supported: 'The provider does not take this amount or currency.',
  hold_expired: 'The hold lapsed, passed its deadline, or was cancelled at the provider.',
  exceeds_refundable: 'Less is left of the payment than the refund asks for.',
  counted_as_dispute: 'The provider listed a dispute’s money as a refund too. It counts once, as the dispute.',
  captured_elsewhere: 'Another amount was captured outside Legato.',
  canceled: 'The session was cancelled before the provider had answered.',
  no_answer: 'The provider gave no usable answer.',
  presumed_rejected: 'The rail stayed silent past its own clock. If it accepts after all, the money goes back.',
  provider_unavailable: 'The provider could not be reached, or would not take the request.',
  provider_refused: 'The provider refused for another reason; see the operation’s provider code.',
} as const;
export type FailureReason = keyof typeof FAILURE_REASONS;

export type HoldFeature = 'multiple_captures' | 'increment' | 'renew';

export interface Succeeded {
  readonly result: 'succeeded';
  /** The provider's id: of the payment, or for a refund, of that refund. */
  readonly reference?: string;
  /** What the provider says that it moved, in ISO minor units. It is checked against what was asked. */
  readonly amount?: Money;
  /** When the provider will drop the hold, in epoch milliseconds, where it says. */
  readonly holdEndsAt?: number;
  /** For an authorization: this hold lacks what its account can otherwise do. */
  readonly lacks?: readonly HoldFeature[];
  /** For a last capture: what is still held, in ISO minor units. 0 says that nothing is, even if something was before. */
  readonly stillHeld?: number;
  /** For a refund that was made elsewhere, where refunds are of one capture: that capture's reference. */
  readonly ofCapture?: string;
  /** For a capture, where a look-up lists several: what they all come to. */
  readonly capturedInAll?: number;
  /** The money moved, but the payment must not stand, as when a chip declines what its issuer approved. It goes back. */
  readonly overruled?: FailureReason;
  /** Further ids by which the provider may name the payment later, such as a charge's. */
  readonly aliases?: readonly string[];
  /** The token under which the payment method was saved. */
  readonly savedPaymentMethod?: string;
}

/** A business answer. It is final, and it covers every send under this key. */
export interface Refused {
  readonly result: 'refused';
  readonly reason: FailureReason;
  /** The provider's own code. */
  readonly code?: string;
  readonly reference?: string;
  /** Of a refund that failed, so that one made at the provider can be adopted. */
  readonly amount?: Money;
  /** The provider may retry this refund by itself until then, in epoch milliseconds. */
  readonly mayBeRetriedUntil?: number;
}

/** Accepted but unfinished; with `actionUrl` or `clientAction`, waiting for the buyer. */
export interface Pending {
  readonly result: 'pending';
  readonly reference?: string;
  readonly amount?: Money;
  readonly actionUrl?: string;
  /** The buyer goes to `actionUrl` by POST, with these fields. */
  readonly actionForm?: Readonly<Record<string, string>>;
  /** JSON for the provider's front-end library. */
  readonly clientAction?: string;
  /** How long after it was sent it may normally take, where that is days, as for a direct debit. */
  readonly mayTakeMs?: number;
}

/** This send certainly had no effect. It says nothing about an earlier one. */
export interface NotExecuted {
  readonly result: 'not_executed';
  readonly reason: FailureReason;
  readonly code: string;
  /** False when the same request can never pass, as with a validation error. */
  readonly retry: boolean;
  /** The provider answered, and the trouble is with this tender alone, such as a busy terminal. */
  readonly local?: true;
}

/** A time-out, a reset, a 5xx or an unreadable reply. */
export interface Unknown {
  readonly result: 'unknown';
  readonly code: string;
  /** As for `NotExecuted`. */
  readonly local?: true;
}

export type Verdict = Succeeded | Refused | Pending;
export type Outcome = Verdict | NotExecuted | Unknown;

/** Something that a provider says about a payment, by look-up or webhook. `at` is its own time stamp, in epoch ms. */
export type Report =
  | {
      readonly about: 'operation';
      readonly kind: OperationKind;
      /** Our id, where the provider echoes it. A refund with none, and an unknown reference, was made elsewhere.
       * So was such a capture, once one has kept the hold: each capture needs our id, or a reference of its own. */
      readonly operationId?: string;
      readonly verdict: Verdict;
      readonly at?: number;
    }
  /** No hold is left and none can arise: it was voided or it lapsed. After a capture, it is about the remainder. */
  | { readonly about: 'hold_ended' }
  /** The provider's running total of refunds. It never changes ours; a difference causes a look-up. */
  | { readonly about: 'refunded_total'; readonly amount: Money }
  | {
      readonly about: 'clawback';
      readonly kind: 'DISPUTE' | 'TAKE_BACK';
      /** The provider's id of the dispute. Left out by a stage that names only the payment. */
      readonly reference?: string;
      /** Refunds that the provider lists for this same money. One under `reference` itself need not be named. */
      readonly refundReferences?: readonly string[];
      /** As the provider gives it, in whatever currency. */
      readonly amount: Money;
      /** WON means that the money is the merchant's again. */
      readonly state: 'OPEN' | 'LOST' | 'WON';
      readonly at?: number;
    }
  /** What a gift card holds now. */
  | { readonly about: 'balance'; readonly amount: Money }
  /** For a webhook that tells too little to act on: it causes a look-up. */
  | { readonly about: 'changed' }
  /** The buyer has finished an action that Legato has to follow up with `resume`. */
  | { readonly about: 'action_done' }
  /** How a reversal that was only accepted has ended. NOT_FOUND counts once nothing can land any more. */
  | { readonly about: 'reversal'; readonly state: 'DONE' | 'NOT_FOUND' | 'REFUSED'; readonly at: number }
  | { readonly about: 'settled' };

export interface SentOperation {
  readonly id: string;
  readonly kind: OperationKind;
  readonly amount: number;
  readonly reference: string | undefined;
  /** Of the earliest send that may have been executed, in epoch milliseconds. */
  readonly sentAt: number;
  /** Its outcome is not known for certain yet. */
  readonly inDoubt: boolean;
  /** As far as Legato knows. */
  readonly succeeded?: boolean;
  /** A capture that more may follow. */
  readonly keepsHold?: boolean | undefined;
}

/** The leg, as its provider needs to know it. */
export interface Payment<Tender> {
  readonly legId: string;
  readonly sessionId: string;
  readonly orderReference: string;
  /** What was, or will be, authorized or debited at first. */
  readonly amount: Money;
  /** The merchant captures it later, so its hold should allow all that the account can do. */
  readonly capturesLater?: boolean | undefined;
  readonly tender: Tender;
  /** The provider's id of the payment, once a PREPARE, AUTHORIZE or DEBIT has given one. */
  readonly reference: string | undefined;
  /** Epoch milliseconds, before the first send. */
  readonly startedAt: number;
  /** Those that have been sent, and captures that were made elsewhere, oldest first. */
  readonly operations: readonly SentOperation[];
}

/** Every send of one operation gets the same request, so a provider that compares bodies sees no change. */
export interface Request<Tender> {
  /** A random UUID: the idempotency key, and our reference for the operation. */
  readonly operationId: string;
  readonly amount: Money;
  readonly payment: Payment<Tender>;
  /** For `reverse`: an earlier send may yet take effect, so finding nothing to reverse proves nothing. */
  readonly mayStillLand: boolean;
  /** For `capture`: more will follow, so the rest stays held. */
  readonly keepsHold?: boolean | undefined;
  /** For `refund` where there are `refundsPerCapture`: the capture to refund, if there are several. */
  readonly capture?: SentOperation | undefined;
}

/** `reports` is everything that has happened to the payment: an operation that is left out was not found. */
export type LookUpResult = { readonly result: 'found'; readonly reports: readonly Report[] } | NotExecuted | Unknown;

/** Epoch milliseconds: `from` is included, and `to` is not. */
export interface Window {
  readonly from: number;
  readonly to: number;
}

/** `cursor` is left out on the last page. */
export type Listing =
  | { readonly result: 'listed'; readonly records: readonly ProviderRecord[]; readonly cursor?: string | undefined }
  | NotExecuted
  | Unknown;

/** The amounts that a provider takes in one currency, in ISO minor units. */
export interface AmountLimits {
  readonly minimum: number;
  readonly maximum: number;
  readonly multiple: number;
}

/** What the engine needs to know about a provider beyond which verbs it has. */
export interface Abilities {
  /** How long a key is remembered; 0 where there are no keys. */
  readonly keyRetentionMs: number;
  /** How long after its time-out a request may still take effect, plus how far a look-up may lag. */
  readonly landingMs: number;
  /** How long a hold is trusted if the provider states no deadline: the shortest life seen there, less a margin. */
  readonly holdMs: number;
  /** How long a refund that succeeded may yet fail. */
  readonly refundMayFailMs: number;
  /** How long the provider may itself retry a refund that a settlement file shows as failed. */
  readonly refundRetriedMs?: number;
  readonly partialCapture: boolean;
  /** How many captures one hold allows at this account. 1 by default. */
  readonly maxCaptures?: number;
  /** No capture frees the rest of its hold, not even a last one, so a release follows. */
  readonly captureKeepsRest?: boolean;
  /** A refund is of one capture, and cannot be larger than it. */
  readonly refundsPerCapture?: boolean;
  /** Operations that take effect once however often, and however late, they are sent, keys or no keys. */
  readonly repeatable?: readonly OperationKind[];
}

export interface Reversal<Tender> {
  /**
   * Succeeds once the request has no effect and can never have one. If it is `pending`, a report must follow. It is
   * called until then, so it must bear repeating.
   */
  readonly call: Verb<Tender>;
  /** How long after the first send it works. */
  readonly windowMs: number;
  readonly kinds: readonly OperationKind[];
}

export interface Renewal<Tender> {
  /** Has the issuer confirm the same hold again. It never leaves two, and a refusal leaves the hold as it was. */
  readonly call: Verb<Tender>;
  /** How long after the authorization, or the last renewal, the provider allows it. */
  readonly afterMs: number;
}

export interface LookUp<Tender> {
  readonly call: (payment: Payment<Tender>) => Promise<LookUpResult>;
  /** It cannot tell how a refund ended, or that one was made elsewhere. Only a webhook does. */
  readonly omitsRefunds?: boolean;
  /**
   * For a rail that must reject what it has not settled within `ms`. It is not asked before then. After a further
   * `enquiryMs`, its silence about a debit counts as a rejection.
   */
  readonly railClock?: { readonly ms: number; readonly enquiryMs: number };
}

/** A number that a rail wants on a message. It is stored before it is returned, and is the same for every use of a key. */
export interface Serial {
  /** From 1, and never given to two keys of one account. */
  readonly number: number;
  /** When it was first drawn, in epoch milliseconds. */
  readonly at: number;
  readonly repeat: boolean;
}

export type Serials = (key: string) => Promise<Serial>;

export type Verb<Tender> = (request: Request<Tender>) => Promise<Outcome>;

/** A provider has `debit`, or `authorize` with `capture` and `release`, or both. A verb that throws counts as unknown. */
export interface Provider<Tender> {
  readonly abilities: Abilities;
  /** Undefined for a currency that the provider does not take. */
  readonly limits: (currency: string) => AmountLimits | undefined;
  readonly prepare?: Verb<Tender>;
  readonly authorize?: Verb<Tender>;
  /** Raises the hold to the request's amount, which is its new total. It is not asked after a capture. A refusal leaves the hold as it was. */
  readonly increment?: Verb<Tender>;
  readonly renew?: Renewal<Tender>;
  /** Unless it keeps the hold, a partial capture frees the rest, or says in `stillHeld` what needs a release. */
  readonly capture?: Verb<Tender>;
  /**
   * Succeeds when no hold is left, also where it had already lapsed. Refused when a last capture left none. After
   * captures that kept the hold, it frees the rest and leaves them standing.
   */
  readonly release?: Verb<Tender>;
  readonly debit?: Verb<Tender>;
  readonly refund: Verb<Tender>;
  /**
   * Asks how the buyer's action ended. `details` is what the redirect brought back; it proves nothing.
   * With `not_executed` and no retry, the details were of no use, and the buyer is offered the action again.
   */
  readonly resume?: (request: Request<Tender>, details: Readonly<Record<string, string>>) => Promise<Outcome>;
  readonly reverse?: Reversal<Tender>;
  readonly lookUp?: LookUp<Tender>;
  /** For an issuer with no look-up, no keys and no cap on credits. It reports the card's `balance`, if there is one. */
  readonly readBalance?: (payment: Payment<Tender>) => Promise<LookUpResult>;
  /** One page of the account's movements, as they are now: at least all whose payment began, and that were made, in the window. */
  readonly list?: (window: Window, cursor: string | undefined) => Promise<Listing>;
  readonly webhooks?: Webhooks;
}
