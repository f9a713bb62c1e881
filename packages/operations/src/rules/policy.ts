import { HOUR, MINUTE, SECOND } from '@legato/machine';
import type { Abilities, LookUp, Provider, Renewal, Reversal } from '../provider.ts';
import type { Leg } from './leg.ts';

/** How patient Legato is with one provider account. */
export interface Timing {
  /** For one call. */
  readonly timeoutMs: number;
  /** Sends of an operation for which a buyer is waiting. */
  readonly attempts: number;
  /** Sends of a capture, release or refund. */
  readonly patientAttempts: number;
  readonly retryDelayMs: number;
  readonly maxDelayMs: number;
  /** An authorization or debit that is still unknown after this long is reversed, where it can be. */
  readonly normalMs: number;
  /** How long an authorization or debit waits for an account whose breaker is open. */
  readonly outageMs: number;
  /** How long the buyer has for an action. */
  readonly actionMs: number;
  /** An operation that is still pending, or not yet confirmed as reversed, after this long goes to an operator. */
  readonly pendingMs: number;
  /** The first poll of a pending operation. */
  readonly pollMs: number;
  /** The first poll of a hold, or of a refund that may yet fail. */
  readonly slowPollMs: number;
  /** A hold that the merchant has left uncaptured for this long is shown as stuck. */
  readonly captureMs: number;
  /** How long a movement may take to appear in a settlement file. */
  readonly settlementMs: number;
  /** How far the provider's listing and webhooks normally lag. Reconciliation ignores differences younger than this. */
  readonly lagMs: number;
}

export const DEFAULT_TIMING: Timing = {
  timeoutMs: 10 * SECOND,
  attempts: 5,
  patientAttempts: 30,
  retryDelayMs: SECOND / 2,
  maxDelayMs: HOUR,
  normalMs: MINUTE,
  outageMs: MINUTE,
  actionMs: 15 * MINUTE,
  pendingMs: 24 * HOUR,
  pollMs: 5 * SECOND,
  slowPollMs: HOUR,
  captureMs: 72 * HOUR,
  settlementMs: 120 * HOUR,
  lagMs: 15 * MINUTE,
};

/** Everything that the rules know of a provider account: its pace, and which verbs it has. They never learn its name. */
export interface Policy extends Abilities, Timing {
  readonly endpoint: string;
  readonly verbs: readonly ('prepare' | 'authorize' | 'increment' | 'resume')[];
  readonly renew?: Omit<Renewal<never>, 'call'> | undefined;
  /** The account's own limit on a hold's life, which holds whatever deadline the provider states. */
  readonly maxHoldMs?: number | undefined;
  readonly lookUp: Omit<LookUp<never>, 'call'> | undefined;
  readonly reverse: Omit<Reversal<never>, 'call'> | undefined;
  /** It cannot be asked about a payment, but the card can be read. */
  readonly readsBalance?: boolean;
  /** Refunds wait until reconciliation has seen the capture settled. */
  readonly refundsAwaitSettlement?: boolean;
}

export type Overrides = Partial<Abilities & Timing & Pick<Policy, 'refundsAwaitSettlement'>>;

export function policyOf<Tender>(provider: Provider<Tender>, endpoint: string, overrides: Overrides = {}): Policy {
  const { abilities, lookUp, reverse, renew, readBalance } = provider;
  const verbs = (['prepare', 'authorize', 'increment', 'resume'] as const).filter((verb) => provider[verb]);
  return {
    ...DEFAULT_TIMING,
    ...abilities,
    ...overrides,
    endpoint,
    verbs,
    lookUp,
    reverse,
    renew,
    maxHoldMs: overrides.holdMs,
    readsBalance: !!readBalance,
  };
}

/** For the legs of an account that has left the configuration. They can be read, and their calls wait for its return. */
export const RETIRED: Policy = {
  ...DEFAULT_TIMING,
  keyRetentionMs: 0,
  landingMs: HOUR,
  holdMs: 0,
  refundMayFailMs: 0,
  partialCapture: false,
  endpoint: '',
  verbs: [],
  lookUp: undefined,
  reverse: undefined,
};

/** A leg may have fewer means than its account. */
export function policyFor({ lookUp }: Leg, policy: Policy): Policy {
  return lookUp === 'impossible' ? { ...policy, lookUp: undefined, readsBalance: false } : policy;
}

/** What a lease allows beyond the time-out: for the commits on either side of the call, and for its turn. */
export const LEASE_MARGIN_MS = 2 * SECOND;

export const leaseMs = (policy: Policy): number => policy.timeoutMs + LEASE_MARGIN_MS;
