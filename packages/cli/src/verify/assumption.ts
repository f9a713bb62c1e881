import type { Money } from '@legato/money';
import type { TestPayment } from './payment.ts';
import type { Subject } from './subject.ts';

/** One thing that an adapter takes for granted. */
export interface Assumption {
  /** Stable, for programs. */
  readonly id: string;
  readonly claim: string;
  /** By verbs and abilities, and never by a provider's name. Without it, every provider makes the claim. */
  readonly appliesTo?: (subject: Subject) => unknown;
  /** Gives the evidence that it held, or throws `Broken` or `CannotCheck`. */
  readonly check: (trial: Trial) => Promise<string>;
}

export interface Trial extends Subject {
  /** A new payment, ready for its opening operation. What it takes is given back after the check. */
  readonly open: (other?: { readonly tender?: unknown; readonly amount?: Money }) => Promise<TestPayment>;
  /** The usual test amount in a currency, if the provider takes that. */
  readonly amountIn: (currency: string) => Money | undefined;
  /** About a third of the usual amount, in minor units. */
  readonly part: number;
}
