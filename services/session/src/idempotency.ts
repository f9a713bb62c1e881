/** Runs a caller's request once for each key, and gives every repeat the first reply. */
import {
  batched,
  type Cause,
  type Clock,
  type Instance,
  type IdempotencyRecordId,
  type Runtime,
  type Store,
} from '@legato/machine';
import { Failure } from '@legato/platform/failure';
import { traceIdOf } from '@legato/platform/trace-id';
import { toFailure } from './failures.ts';
import type { Conditions } from './rules/conditions.ts';
import { orderClaim, traceTag } from './rules/machine.ts';
import type { Request, Session, SessionShape } from './rules/session.ts';

export interface Mutation extends IdempotencyRecordId {
  /** Equal for requests that mean the same. */
  readonly fingerprint: string;
  readonly sessionId: string;
  /** Undefined for an operator. */
  readonly merchantId: string | undefined;
  readonly conditions?: Conditions;
  /** Set when the request opens a session. */
  readonly orderReference?: string | undefined;
  readonly cause: Cause;
  /** Whatever must be asked of other services first. It runs outside any transaction, and not for a replay. */
  readonly prepare: () => Request | Promise<Request>;
  readonly encodeReply: (session: Session) => Uint8Array;
}

export interface Executed {
  readonly reply: () => Uint8Array;
  /** Undefined for a replay. */
  readonly instance: Instance<Session> | undefined;
}

export interface ExecutorOptions {
  readonly runtime: Runtime<SessionShape>;
  readonly store: Pick<Store<Session, never>, 'idempotencyRecords' | 'claimant'>;
  readonly clock: Clock;
  readonly keyTtlMs: number;
}

/** Rejects with a Failure for a request that changed nothing, and with any other error if that is not known. */
export type Execute = (mutation: Mutation) => Promise<Executed>;

const MAX_TWINS = 200;

export function createExecutor({ runtime, store, clock, keyTtlMs }: ExecutorOptions): Execute {
  const findRecord = batched((ids: IdempotencyRecordId[]) => store.idempotencyRecords(ids, clock.now()));
  const running = new Map<string, { readonly done: Promise<Executed>; twins: number }>();

  async function replay({ scope, key, fingerprint }: Mutation): Promise<Executed | undefined> {
    const idempotencyRecord = await findRecord({ scope, key });
    if (!idempotencyRecord) return undefined;
    if (idempotencyRecord.fingerprint === fingerprint) return { reply: idempotencyRecord.reply, instance: undefined };
    throw new Failure('INVALID_ARGUMENT', 'IDEMPOTENCY_KEY_REUSED', 'This key was used for another request.');
  }

  async function attempt(mutation: Mutation): Promise<Executed> {
    const { scope, key, fingerprint, sessionId, merchantId, conditions, cause } = mutation;
    const traceId = traceIdOf(cause.traceContext?.traceparent);
    let reply = (): Uint8Array => new Uint8Array();
    const result = await runtime.apply(
      sessionId,
      { type: 'request', merchantId, conditions, request: await mutation.prepare() },
      {
        isRequest: true,
        ...cause,
        tags: traceId ? [traceTag(traceId)] : [],
        probablyNew: mutation.orderReference !== undefined,
        idempotencyRecord(session) {
          let bytes: Uint8Array | undefined;
          reply = () => (bytes ??= mutation.encodeReply(session));
          return { scope, key, fingerprint, reply, expiresAt: clock.now() + keyTtlMs };
        },
      },
    );
    if (result.type === 'changed') return { reply, instance: result.instance };
    throw result.type === 'refusal' ? toFailure(result.refusal) : inProgress();
  }

  /** A twin on another replica may have won since the key was looked up, and so have caused this very refusal. */
  async function explain(mutation: Mutation, error: unknown): Promise<Executed> {
    if (!(error instanceof Failure)) throw error;
    const { merchantId = '', orderReference } = mutation;
    const mayBeTaken = orderReference !== undefined && error.code !== 'INVALID_ARGUMENT';
    // Read before the key: the winner commits both together, so a twin's claim is never seen without its idempotency record.
    const holder = mayBeTaken ? await store.claimant(orderClaim(merchantId, orderReference)) : undefined;
    const replayed = await replay(mutation);
    if (replayed) return replayed;
    if (holder === undefined) throw error;
    throw new Failure('ALREADY_EXISTS', 'ORDER_HAS_SESSION', `The order already has the session ${holder}.`, {
      metadata: { session_id: holder },
    });
  }

  async function run(mutation: Mutation): Promise<Executed> {
    return (await replay(mutation)) ?? attempt(mutation).catch((error: unknown) => explain(mutation, error));
  }

  /** The unique constraint alone would do. Taking turns within a process just spares the issuers a burst of reads. */
  return async function execute(mutation) {
    const name = `${mutation.scope}\n${mutation.key}`;
    for (let first = running.get(name); first; first = running.get(name)) {
      if (++first.twins > MAX_TWINS) throw inProgress();
      const won = await first.done.catch(() => undefined);
      const replayed = won && (await replay(mutation));
      if (replayed) return replayed;
    }
    const done = run(mutation).finally(() => running.delete(name));
    running.set(name, { done, twins: 0 });
    return done;
  };
}

function inProgress(): Failure {
  return new Failure('ABORTED', 'IDEMPOTENCY_KEY_IN_PROGRESS', 'A request with this key is under way.', {
    retryAfterMs: 100,
  });
}
