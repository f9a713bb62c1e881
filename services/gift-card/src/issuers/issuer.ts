import type { Money } from '@legato/money';
import type { NotExecuted, Provider, Unknown, Verb } from '@legato/operations/provider';

/** As the buyer typed it, less spaces and dashes. */
export interface Credentials {
  readonly number: string;
  readonly pin: string;
}

/** A card as it comes out of the vault. */
export interface Card extends Credentials {
  /** The issuer's own id for the card, where it has one. */
  readonly reference: string | undefined;
}

export type Reading =
  | {
      readonly result: 'found';
      readonly state: 'active' | 'expired' | 'blocked';
      readonly balance: Money;
      readonly reference?: string;
    }
  /** A wrong number or a wrong PIN: callers must not learn which. */
  | { readonly result: 'not_found' }
  | NotExecuted
  | Unknown;

export interface Issuer extends Provider<Card> {
  /** `merchantId` is for an issuer that keeps several merchants' cards apart. */
  readonly read: (credentials: Credentials, merchantId?: string) => Promise<Reading>;
  /** Equal for the same card and for no other, where the number as typed is not. */
  readonly identify?: (number: string) => string;
  readonly debit: Verb<Card>;
}
