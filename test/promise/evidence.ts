/** What the checker is shown: the providers' books, what callers were told, and Legato's public face. */
import type { Session } from '@legato/contracts/session';
import type { Entry } from '@legato/sandbox/models';

export interface SeenEvent {
  readonly sequence: number;
  /** Without the `legato.` prefix. */
  readonly type: string;
}

export interface SessionEvidence {
  /** As `GetSession` gives it now. */
  readonly session: Session;
  /** As a consumer got them, repeats included. */
  readonly events: readonly SeenEvent[];
  /** How many events the session has made. */
  readonly made: number;
}

/** What the callers of one order know from the replies that they got. */
export interface Told {
  /** For each session, the amount that was last accepted. */
  readonly amounts: Map<string, number>;
  /** For each refund, the amount asked, or undefined where all was. */
  readonly refunds: Map<string, number | undefined>;
  /** The different replies that each idempotency key got. */
  readonly replies: Map<string, Set<string>>;
}

export interface OrderEvidence {
  readonly order: string;
  readonly told: Told;
  readonly sessions: readonly SessionEvidence[];
  /** Every provider's, each in its own order. */
  readonly entries: readonly Entry[];
}

export function nothingTold(): Told {
  return { amounts: new Map(), refunds: new Map(), replies: new Map() };
}

export function recordReply({ replies }: Told, key: string, reply: string): void {
  replies.set(key, (replies.get(key) ?? new Set<string>()).add(reply));
}

/** Some rails have no room for a UUID's dashes. */
export function bare(key: string): string {
  return key.replaceAll('-', '');
}
