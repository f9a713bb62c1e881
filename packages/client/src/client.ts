import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import * as grpc from '@grpc/grpc-js';
import { type ErrorFacts, fromServiceError } from '@legato/contracts/errors';
import { onOwnConnection } from '@legato/contracts/long-call';
import type { InputOf, RequestOf, ResponseOf, Service } from '@legato/contracts/service';
import * as sessions from '@legato/contracts/session-service';
import { upload } from '@legato/contracts/upload';

export interface ClientOptions {
  /** `host:port`, or any gRPC target such as `ipv4:10.0.0.1:7400,10.0.0.2:7400`. Calls are spread over its replicas. */
  readonly address: string;
  readonly apiKey: string;
  /** On by default, but for a loopback address. `ca` is the PEM of a private authority. */
  readonly tls?: boolean | { readonly ca: string | Buffer } | undefined;
  /** For a whole call, retries included. 30 seconds by default, and 70 for `awaitSession` and for `pay` with `wait`. */
  readonly timeoutMs?: number | undefined;
  /** Gives the W3C `traceparent` of the current span, so that each payment joins your trace. */
  readonly traceparent?: (() => string | undefined) | undefined;
}

export interface CallOptions {
  readonly timeoutMs?: number | undefined;
  readonly traceparent?: string | undefined;
  /** False to get the first error, even one that a retry might cure. */
  readonly retry?: boolean;
  readonly signal?: AbortSignal;
}

export class LegatoError extends Error implements ErrorFacts {
  override readonly name = 'LegatoError';
  readonly code: ErrorFacts['code'];
  /** Stable, such as `ORDER_HAS_SESSION`. Empty when Legato did not answer. */
  readonly reason: string;
  readonly metadata: Readonly<Record<string, string>>;
  readonly violations: NonNullable<ErrorFacts['violations']>;
  readonly retryAfterMs: number | undefined;

  constructor({ code, reason, message, metadata = {}, violations = [], retryAfterMs }: ErrorFacts) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.metadata = metadata;
    this.violations = violations;
    this.retryAfterMs = retryAfterMs;
  }

  /** The same request, under the same key, may yet succeed. It may also have been applied already. */
  get retryable(): boolean {
    const passing = ['UNAVAILABLE', 'ABORTED', 'DEADLINE_EXCEEDED', 'CANCELLED', 'INTERNAL'];
    return passing.includes(this.code) || this.reason === 'OVERLOADED';
  }
}

/** Any field may be left out, at any depth. */
export type Part<T> = T extends Uint8Array | bigint
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Part<Item>[]
    : T extends object
      ? { readonly [K in keyof T]?: Part<T[K]> }
      : T;

/** Each method takes any part of its request. `replayed` is true when the reply is the stored one of an earlier call. */
export type Stub<S extends Service> = {
  readonly [M in keyof S]: (
    request: InputOf<S[M], Part<RequestOf<S[M]>>>,
    options?: CallOptions,
  ) => Promise<ResponseOf<S[M]> & { readonly replayed: boolean }>;
};

export interface Client extends Stub<sessions.SessionServiceService> {
  /** Another service on the same connection. `messages` is its generated module. */
  readonly service: <S extends Service>(service: S, messages: object) => Stub<S>;
  readonly close: () => void;
}

const LOOPBACK = /^(ipv4:)?(localhost|127(\.\d+){3}|\[::1\]):\d+(,127(\.\d+){3}:\d+)*$/;
const TIMEOUT_MS = 30_000;
const AWAIT_TIMEOUT_MS = 70_000;
const LONG_CALL_MS = 300_000;
const UPLOAD_TIMEOUT_MS = 3_600_000;
const MAX_DELAY_MS = 2000;

const CHANNEL: grpc.ChannelOptions = {
  'grpc.service_config': JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': MAX_DELAY_MS,
  'grpc.max_receive_message_length': 64 * 1024 * 1024,
  'grpc.enable_retries': 0,
  'grpc.enable_channelz': 0,
};

/** A replica that has gone silent is dropped, and its calls are retried on another. */
const KEEPALIVE: grpc.ChannelOptions = { 'grpc.keepalive_time_ms': 5000, 'grpc.keepalive_timeout_ms': 5000 };

export function connect(options: ClientOptions): Client {
  const { address, apiKey, tls = !LOOPBACK.test(address) } = options;
  const credentials = tls
    ? grpc.credentials.createSsl(tls === true ? null : Buffer.from(tls.ca))
    : grpc.credentials.createInsecure();
  const open = (own: grpc.ChannelOptions): grpc.Client => new grpc.Client(address, credentials, { ...CHANNEL, ...own });
  const channel = open(KEEPALIVE);

  function metadataFor(call: CallOptions): grpc.Metadata {
    const metadata = new grpc.Metadata();
    const traceparent = call.traceparent ?? options.traceparent?.();
    metadata.set('authorization', `Bearer ${apiKey}`);
    if (traceparent) metadata.set('traceparent', traceparent);
    return metadata;
  }

  /** A stream cannot be read twice, so it is not retried. */
  function sendStream(method: Service[string], requests: AsyncIterable<unknown>, call: CallOptions): Promise<unknown> {
    const deadline = Date.now() + (call.timeoutMs ?? UPLOAD_TIMEOUT_MS);
    return onOwnConnection(open, (own) => upload(own, method, requests, metadataFor(call), deadline)).catch(
      (error: grpc.ServiceError) => {
        throw 'metadata' in error ? new LegatoError(fromServiceError(error)) : error;
      },
    );
  }

  function send(
    connection: grpc.Client,
    method: Service[string],
    request: Buffer,
    deadline: number,
    call: CallOptions,
  ): Promise<object> {
    const metadata = metadataFor(call);
    return new Promise((resolve, reject) => {
      const { path, responseDeserialize } = method;
      let replayed = false;
      const cancel = (): void => pending.cancel();
      const pending = connection
        .makeUnaryRequest(
          path,
          (bytes: Buffer) => bytes,
          responseDeserialize,
          request,
          metadata,
          { deadline },
          (error, reply) => {
            call.signal?.removeEventListener('abort', cancel);
            if (error) reject(new LegatoError(fromServiceError(error)));
            else resolve({ ...(reply as object), replayed });
          },
        )
        .on('metadata', (headers) => (replayed = headers.get('idempotent-replayed')[0] === 'true'));
      call.signal?.addEventListener('abort', cancel);
    });
  }

  /** The request goes again unchanged, so under the same idempotency key. */
  async function sendUntil(method: Service[string], request: unknown, call: CallOptions): Promise<object> {
    // Here, because gRPC would report a request that cannot be encoded as INTERNAL, which is retried.
    const bytes = method.requestSerialize(request as never);
    const waits =
      method === sessions.SessionServiceService.awaitSession || (request as Partial<sessions.PayRequest>).wait;
    const defaultMs = waits ? AWAIT_TIMEOUT_MS : TIMEOUT_MS;
    const deadline = Date.now() + (call.timeoutMs ?? options.timeoutMs ?? defaultMs);
    const isLong = (call.timeoutMs ?? 0) > LONG_CALL_MS;
    const sendOn = (connection: grpc.Client): Promise<object> => send(connection, method, bytes, deadline, call);
    for (let delayMs = 20; ; delayMs = Math.min(2 * delayMs, MAX_DELAY_MS)) {
      call.signal?.throwIfAborted();
      try {
        return await (isLong ? onOwnConnection(open, sendOn) : sendOn(channel));
      } catch (error) {
        if (!(error instanceof LegatoError && error.retryable) || call.retry === false) throw error;
        const waitMs = Math.max(delayMs, error.retryAfterMs ?? 0) * (1 + Math.random() / 2);
        if (Date.now() + waitMs >= deadline) throw error;
        await delay(waitMs, undefined, { signal: call.signal });
      }
    }
  }

  function service<S extends Service>(definition: S, messages: object): Stub<S> {
    const methods = Object.entries(definition).map(([name, method]) => {
      const type = Reflect.get(messages, `${method.path.split('/').at(-1)}Request`) as {
        create(part: unknown): unknown;
      };
      const whole = (part: unknown): unknown => type.create(part);
      const invoke = (request: never, call: CallOptions = {}): Promise<unknown> =>
        method.requestStream
          ? sendStream(method, Readable.from(request).map(whole), call)
          : sendUntil(method, whole(request), call);
      return [name, invoke];
    });
    return Object.fromEntries(methods) as Stub<S>;
  }

  return { ...service(sessions.SessionServiceService, sessions), service, close: () => channel.close() };
}
