/** Makes a leg's calls to one provider account, within its time-out, concurrency limit, breaker and pause switch. */
import { type Clock, Shares } from '@legato/machine';
import { Breaker } from './breaker.ts';
import type { Payment, Provider, Request, SentOperation, Unknown, Verb } from './provider.ts';
import {
  BREAKER_OPEN,
  type Call,
  type CallResult,
  type Deferred,
  isOpen,
  type Leg,
  type Operation,
  operationIn,
  type Policy,
} from './rules/index.ts';

/** A call is not made unless it can time out this long before its lease ends. */
const MIN_LEASE_LEFT_MS = 250;
/** One merchant may have three quarters of an account's calls. */
const GREED = 3;

export class Dispatcher<Tender> {
  readonly provider: Provider<Tender>;
  readonly policy: Policy;
  readonly breaker = new Breaker();
  pausedBy: string | undefined;
  callsUnderWay = 0;
  /** Told what the adapter threw, and what that may quote but no log may show. */
  onThrow: ((error: unknown, secrets: unknown) => void) | undefined;
  readonly #maxCalls: number;
  readonly #shares = new Shares();
  readonly #clock: Clock;

  constructor(provider: Provider<Tender>, policy: Policy, maxCalls: number, clock: Clock) {
    this.provider = provider;
    this.policy = policy;
    this.#maxCalls = maxCalls;
    this.#clock = clock;
  }

  /** Makes the call that a leg has marked. Never rejects. */
  call(leg: Leg, call: Call, tender: Tender): Promise<CallResult> {
    const leaseLeftMs = call.leaseUntil - this.#clock.now() - this.policy.timeoutMs;
    if (leg.endpoint !== this.policy.endpoint) return defer('endpoint_changed');
    if (this.pausedBy !== undefined && call.type !== 'lookUp') return defer('paused');
    // This process has stalled since it committed the mark, and another may be about to take over.
    if (leaseLeftMs < MIN_LEASE_LEFT_MS) return defer('lease_too_short');
    return this.askFor(leg.order.merchantId, () => dispatch(this.provider, leg, call, tender), tender);
  }

  /** Asks within the merchant's share of the account's calls. Never rejects. */
  askFor<Reply extends { readonly result: string }>(
    merchantId: string,
    question: () => Promise<Reply>,
    secrets: unknown,
  ): Promise<Reply | NoReply> {
    if (!this.#shares.hasRoom(merchantId, this.#maxCalls, GREED)) return defer('too_many_calls');
    return this.#shares.hold([merchantId], 1, () => this.ask(question, secrets));
  }

  /** Asks the provider anything. Never rejects. */
  ask<Reply extends { readonly result: string }>(
    question: () => Promise<Reply>,
    secrets?: unknown,
  ): Promise<Reply | NoReply> {
    if (this.callsUnderWay >= this.#maxCalls) return defer('too_many_calls');
    if (!this.breaker.admits(this.#clock.now())) return Promise.resolve(BREAKER_OPEN);
    return this.consult(question, secrets).then((reply) => {
      this.breaker.record('local' in reply || (reply.result !== 'unknown' && !('retry' in reply && reply.retry)));
      return reply;
    });
  }

  /** For a question that the adapter may answer by itself, and so says nothing of the provider's health. */
  consult<Reply>(question: () => Promise<Reply>, secrets?: unknown): Promise<Reply | Unknown> {
    this.callsUnderWay++;
    return new Promise((resolve) => {
      let ended = false;
      const end = (reply: Reply | Unknown): void => {
        if (ended) return;
        ended = true;
        cancel();
        this.callsUnderWay--;
        resolve(reply);
      };
      const cancel = this.#clock.after(this.policy.timeoutMs, () => end({ result: 'unknown', code: 'timeout' }));
      new Promise<Reply>((answer) => answer(question())).then(end, (error: unknown) => {
        this.onThrow?.(error, secrets);
        end({ result: 'unknown', code: 'adapter_error' });
      });
    });
  }
}

type NoReply = Deferred | Unknown;

function defer(code: string): Promise<Deferred> {
  return Promise.resolve({ result: 'deferred', code });
}

async function dispatch<Tender>(provider: Provider<Tender>, leg: Leg, call: Call, tender: Tender): Promise<CallResult> {
  const { sessionId, orderReference, amount, currency, capturesLater } = leg.order;
  const payment: Payment<Tender> = {
    legId: leg.id,
    sessionId,
    orderReference,
    amount: { minorUnits: amount, currency },
    capturesLater,
    tender,
    reference: leg.reference,
    startedAt: leg.createdAt,
    operations: leg.operations
      .filter(({ sends, kind, phase }) => sends > 0 || (kind === 'CAPTURE' && phase.is === 'SUCCEEDED'))
      .map(sentOperation),
  };
  const operation = operationIn(leg, call.operationId);
  if (!operation) return (await (provider.lookUp?.call ?? provider.readBalance)?.(payment)) ?? UNSUPPORTED;

  const capture = operationIn(leg, operation.captureId);
  const request: Request<Tender> = {
    operationId: operation.id,
    amount: { minorUnits: operation.amount, currency },
    payment,
    mayStillLand: call.type === 'reverse' && call.startedAt < operation.landsBy,
    keepsHold: operation.keepsHold,
    capture: capture && sentOperation(capture),
  };
  if (call.type === 'resume')
    return (
      (await provider.resume?.(request, (operation.phase.is === 'PENDING' && operation.phase.details) || {})) ??
      UNSUPPORTED
    );
  const verb = call.type === 'reverse' ? provider.reverse?.call : verbFor(provider, operation);
  return (await verb?.(request)) ?? UNSUPPORTED;
}

function sentOperation(operation: Operation): SentOperation {
  const { id, kind, amount, reference, sentAt, keepsHold, phase } = operation;
  const inDoubt = isOpen(operation) || phase.is === 'PRESUMED';
  return { id, kind, amount, reference, sentAt, keepsHold, inDoubt, succeeded: phase.is === 'SUCCEEDED' };
}

const UNSUPPORTED: CallResult = {
  result: 'not_executed',
  reason: 'provider_refused',
  code: 'unsupported',
  retry: false,
};

export const VERBS = {
  PREPARE: 'prepare',
  AUTHORIZE: 'authorize',
  INCREMENT: 'increment',
  RENEW: 'renew',
  CAPTURE: 'capture',
  RELEASE: 'release',
  DEBIT: 'debit',
  REFUND: 'refund',
} as const;

export function verbFor<Tender>(
  provider: Provider<Tender>,
  { kind }: Pick<Operation, 'kind'>,
): Verb<Tender> | undefined {
  return kind === 'RENEW' ? provider.renew?.call : provider[VERBS[kind]];
}

/** Such as "authorize" or "lookUp", for spans and metrics. */
export function callName(leg: Leg, call: Call): string {
  const operation = call.type === 'send' ? operationIn(leg, call.operationId) : undefined;
  return operation ? VERBS[operation.kind] : call.type;
}
