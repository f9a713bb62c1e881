/** The port through which a provider's webhooks are checked and read. */
import type { Report } from './provider.ts';

/** One event out of a delivery whose signature holds. */
export interface WebhookEvent {
  /** Equal for every copy of the event. */
  readonly id: string;
  /** What is stored and later given to `read`: the part of the event that copies should agree on, without secrets. */
  readonly body: string;
}

/** What an event says, and about which leg: by our id where the provider echoes it, else by any id of the provider's. */
export interface Notice {
  readonly legId?: string;
  readonly reference?: string;
  readonly reports: readonly Report[];
}

export interface Webhooks {
  /** Checks the signature on the raw bytes. Undefined when it does not hold. */
  readonly verify: (
    raw: Buffer,
    headers: Readonly<Record<string, string>>,
    now: number,
  ) => Promise<readonly WebhookEvent[] | undefined>;
  /** Undefined for an event that does not concern Legato. Throws, naming the cause, on one that it cannot read. */
  readonly read: (body: string) => Notice | undefined;
}
