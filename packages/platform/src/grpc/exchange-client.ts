/**
 * Sends calls on a shared stream. A stream takes calls only for a moment, and ends with the last of them. So the load
 * still spreads over the replicas, and one that is stopping is soon left.
 */
import type { Client, Metadata, StatusObject } from '@grpc/grpc-js';
import type { ErrorFacts } from '@legato/contracts/errors';
import {
  type ExchangedCall,
  type ExchangeRequest,
  type ExchangeResponse,
  ExchangeServiceService,
} from '@legato/contracts/exchange-service';

const OPEN_MS = 250;
/** Longer than any call on it waits. It frees the server of a stream whose caller has gone silent. */
const LIFE_MS = 30_000;
const MAX_CALLS = 64;
/** With the largest request on top, a message stays well under what a server reads. */
const MAX_BYTES = 1024 * 1024;

export type Outcome = { readonly response: Buffer } | { readonly error: ErrorFacts };

/** Rejects only with the reason of `signal`. An error that is not the peer's own has an empty reason. */
export type Exchange = (call: Omit<ExchangedCall, 'id'>, deadline: number, signal?: AbortSignal) => Promise<Outcome>;

export function exchangeOn(client: Client, metadata: () => Metadata): Exchange {
  let current: SharedStream | undefined;
  return async (call, deadline, signal) => {
    signal?.throwIfAborted();
    if (!current?.isOpen) current = new SharedStream(client, metadata());
    const outcome = await current.send(call, deadline, signal);
    if ('error' in outcome) signal?.throwIfAborted();
    return outcome;
  };
}

const noReply = (code: ErrorFacts['code'], message: string): Outcome => ({ error: { code, reason: '', message } });

class SharedStream {
  isOpen = true;
  readonly #stream: ReturnType<typeof Client.prototype.makeBidiStreamRequest<ExchangeRequest, ExchangeResponse>>;
  readonly #waiting = new Map<number, (outcome: Outcome) => void>();
  readonly #closing: NodeJS.Timeout;
  #message: ExchangeRequest | undefined;
  #calls = 0;
  #bytes = 0;
  #hasAbandoned = false;

  constructor(client: Client, metadata: Metadata) {
    const { path, requestSerialize, responseDeserialize } = ExchangeServiceService.exchange;
    this.#stream = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, metadata, {
      deadline: Date.now() + LIFE_MS,
    });
    this.#closing = setTimeout(() => this.#close(), OPEN_MS).unref();
    this.#stream.on('data', ({ replies }: ExchangeResponse) => {
      for (const { id, response, failure } of replies)
        this.#waiting.get(id)?.(failure ? { error: JSON.parse(failure) as ErrorFacts } : { response });
    });
    this.#stream.on('error', ({ details }: StatusObject) => this.#fail(details));
    this.#stream.on('end', () => this.#fail('The stream ended'));
  }

  send(call: Omit<ExchangedCall, 'id'>, deadline: number, signal: AbortSignal | undefined): Promise<Outcome> {
    return new Promise((resolve) => {
      const id = ++this.#calls;
      const settle = (outcome: Outcome): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abandon);
        this.#waiting.delete(id);
        this.#endIfDone();
        resolve(outcome);
      };
      const abandon = (): void => {
        this.#hasAbandoned = true;
        this.#next().canceledIds.push(id);
        settle(noReply('DEADLINE_EXCEEDED', 'No reply came in time'));
      };
      const timer = setTimeout(abandon, deadline - Date.now());
      signal?.addEventListener('abort', abandon);
      this.#waiting.set(id, settle);
      this.#next().calls.push({ id, ...call });
      this.#bytes += call.request.length;
      if (id === MAX_CALLS || this.#bytes >= MAX_BYTES) this.#close();
    });
  }

  /** Whatever is sent in this turn of the event loop shares a message. */
  #next(): ExchangeRequest {
    if (this.#message) return this.#message;
    const message = (this.#message = { calls: [], canceledIds: [] });
    setImmediate(() => {
      this.#message = undefined;
      if (this.#stream.writable) this.#stream.write(message);
    });
    return message;
  }

  #fail(message: string): void {
    this.#close();
    for (const settle of this.#waiting.values()) settle(noReply('UNAVAILABLE', message));
  }

  #close(): void {
    clearTimeout(this.#closing);
    this.isOpen = false;
    this.#endIfDone();
  }

  #endIfDone(): void {
    if (this.isOpen || this.#waiting.size > 0) return;
    // It may still be waiting for a connection, and must not deliver calls that nobody wants by then.
    if (this.#hasAbandoned) this.#stream.cancel();
    this.#stream.end();
  }
}
