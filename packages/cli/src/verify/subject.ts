/** What `legato verify` is given, and what it finds. It knows a provider by the port alone. */
import type { Money } from '@legato/money';
import type { Provider } from '@legato/operations/provider';
import type { Totals } from '@legato/sandbox';
import type { Inbox } from './inbox.ts';

export interface Subject<Tender = unknown> {
  readonly provider: Provider<Tender>;
  readonly currency: string;
  /** One that can pay this amount. */
  readonly tender: (amount: Money) => Tender;
  /** A payment that the provider will turn down, where one is known. */
  readonly declined: ((amount: Money) => Promise<{ tender: Tender; amount: Money }>) | undefined;
  /** Only an issuer has it. */
  readonly cards?: Cards<Tender> | undefined;
  /** Missing where no webhook can reach this run. */
  readonly inbox?: Inbox | undefined;
  /** A payment's totals on the provider's own books. Only the sandbox shows those. */
  readonly books?: ((ids: readonly string[]) => Promise<Totals>) | undefined;
  /** How long a webhook, a look-up or a listing may take to show something. */
  readonly waitMs: number;
  /** How far the account says that its listing lags. */
  readonly lagMs: number;
}

export interface Cards<Tender> {
  readonly balanceOf: (tender: Tender) => Promise<number>;
  /** Reads a number that nobody has issued, and gives the result's name. */
  readonly readUnknown: () => Promise<string>;
}

/** The provider did something that the adapter assumes it never does. */
export class Broken extends Error {}

/** This run cannot tell whether an assumption holds. */
export class CannotCheck extends Error {}
