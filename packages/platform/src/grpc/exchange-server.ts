/** ExchangeService: takes calls off a shared stream, and puts their replies back on it. */
import type { ServerDuplexStream } from '@grpc/grpc-js';
import type { ErrorFacts } from '@legato/contracts/errors';
import {
  type ExchangedCall,
  type ExchangedReply,
  ExchangeRequest,
  type ExchangeResponse,
} from '@legato/contracts/exchange-service';
import type { Principal } from '../access.ts';
import { Failure, invalid } from '../failure.ts';
import type { Labels, Telemetry } from '../telemetry.ts';
import { CALLER_LEFT, type Route, serve } from './serving.ts';

export type ExchangeStream = ServerDuplexStream<Buffer, ExchangeResponse>;

const NOTHING = Buffer.alloc(0);

/** For a stream whose caller has proved to be `principal`. */
export function serveExchange(
  stream: ExchangeStream,
  principal: Principal,
  routes: ReadonlyMap<string, Route>,
  telemetry: Telemetry,
): void {
  const callers = new Map<number, AbortController>();
  const authorization = stream.metadata.get('authorization')[0]?.toString();
  const replies: ExchangedReply[] = [];

  async function take({ id, method, request, traceparent, labels }: ExchangedCall): Promise<void> {
    const route = routes.get(method);
    const caller = new AbortController();
    const headers: Record<string, string | undefined> = { authorization, traceparent };
    callers.set(id, caller);
    const result = route
      ? await serve(telemetry, route, {
          authenticate: () => principal,
          header: (name) => headers[name],
          request,
          labels: () => JSON.parse(labels) as Labels,
          signal: caller.signal,
          sendHeader: () => undefined,
          // The provider call that it leads to has a line of its own.
          log: 'debug',
        })
      : invalid({ field: 'method', description: 'is not served here' });
    callers.delete(id);
    const failed = result instanceof Failure;
    const reply = { id, response: failed ? NOTHING : result, failure: failed ? JSON.stringify(factsOf(result)) : '' };
    // Whatever ends in this turn of the event loop shares a message.
    if (replies.push(reply) === 1) setImmediate(flush);
  }

  function flush(): void {
    if (stream.writable) stream.write({ replies: replies.splice(0) });
  }

  stream.on('data', (bytes: Buffer) => {
    try {
      const { calls, canceledIds } = ExchangeRequest.decode(bytes);
      for (const call of calls) void take(call);
      for (const id of canceledIds) callers.get(id)?.abort(CALLER_LEFT);
    } catch (error) {
      stream.emit('error', error);
    }
  });
  // The caller closes its side only once it waits for nothing.
  stream.on('end', () => stream.end());
  stream.on('cancelled', () => callers.forEach((caller) => caller.abort(CALLER_LEFT)));
}

function factsOf({ code, reason, message, details: { metadata, violations, retryAfterMs } }: Failure): ErrorFacts {
  return { code, reason, message, metadata, violations, retryAfterMs };
}
