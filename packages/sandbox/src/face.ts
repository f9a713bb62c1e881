import type { IncomingHttpHeaders } from 'node:http';
import type { Operation, ProviderModel, Twist } from './model.ts';
import type { Params, WireEvent, WireReply, WireRequest } from './wire.ts';

/** Why a call is answered before it reaches the model. */
export type Rejection = 'unauthorized' | 'malformed' | 'too_large' | 'error' | 'rate_limit';

/** How Legato is configured to reach a provider of the sandbox. */
export interface SandboxAccount {
  readonly kind: 'psp' | 'issuer';
  /** The adapter's name. */
  readonly provider: string;
  readonly settings: object;
  readonly timing?: Readonly<Record<string, number>>;
  readonly refundsAwaitSettlement?: boolean;
}

/** One TCP connection, as a face sees it. */
export interface Line {
  /** Passes the faults and the journal. `onReply` is not called for a reply that is lost. */
  readonly call: (request: WireRequest, onReply: (reply: WireReply) => void) => void;
  readonly write: (bytes: Buffer) => void;
  readonly hangUp: () => void;
}

/** All that the server needs to know about a provider. */
export interface Face<Credentials = unknown> {
  readonly credentials: Credentials;
  /** `socketUrl` is given to a face that has `converse`. */
  readonly account: (baseUrl: string, socketUrl?: string) => SandboxAccount;
  /** The provider's operations, each with the twists that have a meaning for it. */
  readonly operations: Partial<Record<Operation, readonly Twist[]>>;
  readonly rejections: Record<Rejection, WireReply>;
  /** A first path segment answered without the provider's prefix, for an SDK that takes only a host and a port. */
  readonly rootSegment?: string;
  /** The header that carries the idempotency key, in lower case, where it is not `idempotency-key`. */
  readonly keyHeader?: string;
  /** The field of the body that carries it, where no header does. */
  readonly keyField?: string;
  /** The answer to a call whose idempotency key is still in progress, where the provider has one. */
  readonly keyInUse?: WireReply;
  readonly createModel: (options: { idPrefix: string; challengeUrl: string }) => ProviderModel;
  readonly isAuthenticated: (headers: IncomingHttpHeaders) => boolean;
  readonly parseBody: (text: string) => Params | undefined;
  /** For a provider that does not answer in JSON. */
  readonly replyFormat?: { readonly contentType: string; readonly write: (body: Params) => string };
  /** For a provider with a TCP port of its own: takes a new connection, and returns the reader of its bytes. */
  readonly converse?: (line: Line) => (chunk: Buffer) => void;
  /** The headers that sign a webhook. A provider without it sends none. */
  readonly signWebhook?: (body: string, now: number) => Record<string, string>;
  /** What is delivered for an event, where that is not the event itself. */
  readonly webhookBody?: (event: WireEvent) => Params;
  /** Makes an event unreadable, but leaves the payment's id in it. */
  readonly garbleWebhook?: (event: WireEvent) => WireEvent;
}
