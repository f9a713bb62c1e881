/** Calls Legato for one order as a careful program would, and keeps what it was told. */
import { randomUUID } from 'node:crypto';
import {
  type CallOptions,
  fromMs,
  LegatoError,
  type Part,
  type PayRequest,
  type Refund,
  type Session,
} from '@legato/client';
import { eur, sessionOf } from '../e2e/harness.ts';
import { nothingTold, recordReply, recordSplit, type Told } from '../promise/evidence.ts';
import type { Arena } from './arena.ts';

interface Reply {
  readonly session: Session | undefined;
  readonly refund?: Refund | undefined;
}

type Method<Request> = (request: Request & { idempotencyKey: string }, options: CallOptions) => Promise<Reply>;

/** Longer than any outage: the client resends under the same key, and abandons no copy that could be accepted later. */
const PATIENCE_MS = 120_000;
const TWIN_CHANCE = 0.2;

export class Caller {
  readonly order: string;
  readonly told: Told;
  readonly #arena: Arena;

  constructor(arena: Arena, order = `order-${arena.orders.size + 1}`) {
    this.#arena = arena;
    this.order = order;
    this.told = arena.orders.get(order) ?? nothingTold();
    arena.orders.set(order, this.told);
  }

  /** Returns the id of the session, unless the request was refused. */
  async pay(amount: number, tenders: Part<PayRequest>): Promise<string | undefined> {
    const request = { ...tenders, orderReference: this.order, amount: eur(amount) };
    const id = (await this.send(this.#arena.merchant.pay, request))?.session?.id;
    if (id) this.told.amounts.set(id, amount);
    return id;
  }

  /** Undefined if the request was refused. Of twins, one may be refused and the other accepted. */
  async send<Request>(method: Method<NoInfer<Request>>, request: Request): Promise<Reply | undefined> {
    const idempotencyKey = randomUUID();
    const askedAt = Date.now();
    const { pay, submitSession, captureSession } = this.#arena.merchant;
    const splitting: unknown[] = [pay, submitSession, captureSession];
    const copy = async (): Promise<Reply | undefined> => {
      try {
        const reply = await method({ ...request, idempotencyKey }, this.#options);
        if (reply.session && splitting.includes(method)) recordSplit(this.told, reply.session, askedAt);
        recordReply(this.told, idempotencyKey, `${reply.session?.id} ${reply.session?.version} ${reply.refund?.id}`);
        return reply;
      } catch (error) {
        if (error instanceof LegatoError && !error.retryable && error.code !== 'INVALID_ARGUMENT') return undefined;
        throw error;
      }
    };
    const replies = await Promise.all(this.#arena.random.chance(TWIN_CHANCE) ? [copy(), copy()] : [copy()]);
    return replies.find((reply) => reply !== undefined);
  }

  /** The session once it waits on no provider, or as it is after `timeoutMs`. */
  look(sessionId: string, timeoutMs: number): Promise<Session> {
    return sessionOf(this.#arena.merchant.awaitSession({ sessionId, timeout: fromMs(timeoutMs) }, this.#options));
  }

  get #options(): CallOptions {
    return { timeoutMs: PATIENCE_MS, signal: this.#arena.signal };
  }
}
