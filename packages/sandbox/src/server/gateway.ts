// Calls to the providers' APIs. They carry the load, so they use node:http with nothing in between.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import qs from 'qs';
import type { Face } from '../face.ts';
import { asText, type Params, type WireReply, type WireRequest } from '../wire.ts';
import { MAX_CALL_BYTES, readBody } from './body.ts';
import { underNewKey, withAmountsTenfold } from './breaches.ts';
import type { Provider } from './provider.ts';

/** `url` is the path and query as the real provider would see them. */
export async function serveCall(
  provider: Provider,
  url: string,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  closing: AbortSignal,
): Promise<void> {
  const { face } = provider;
  const { method = 'GET', headers } = incoming;
  const body = await readBody(incoming, MAX_CALL_BYTES);
  if (!face.isAuthenticated(headers)) return send(outgoing, face, face.rejections.unauthorized);
  if (body === undefined) return send(outgoing, face, face.rejections.too_large);

  const mark = url.indexOf('?');
  const path = mark < 0 ? url : url.slice(0, mark);
  const params: Params | undefined = method === 'GET' ? qs.parse(url.slice(path.length + 1)) : face.parseBody(body);
  if (!params) return send(outgoing, face, face.rejections.malformed);

  const idempotencyKey = method === 'GET' ? undefined : asText(headers[face.keyHeader ?? 'idempotency-key']);
  const reply = await answer(provider, { method, path, params, idempotencyKey }, closing);
  if (reply) send(outgoing, face, reply);
  else outgoing.destroy();
}

/** Undefined when the reply is to be lost. */
export function answer(
  provider: Provider,
  request: WireRequest,
  closing: AbortSignal,
): Promise<WireReply> | WireReply | undefined {
  const { face, model, faults, keysInProgress } = provider;
  const key = request.idempotencyKey;
  if (face.keyInUse && key !== undefined && keysInProgress.has(key)) return face.keyInUse;

  const operation = model.operationOf(request);
  const fault = operation && faults.take(operation);
  switch (fault?.kind) {
    case 'error':
    case 'rate_limit':
      return face.rejections[fault.kind];
    case 'lose_reply':
      provider.call(request, undefined);
      return undefined;
    case 'ignore_key':
      return provider.call(underNewKey(request, face), undefined);
    case 'wrong_units':
      return provider.call(withAmountsTenfold(request), undefined);
    case 'delay':
      return callLate(provider, request, sleep(fault.delayMs, undefined, { signal: closing }));
    case 'stall':
      return callLate(provider, request, fault.resumed);
    case 'refuse':
    case 'cached_error':
    case 'cached_error_applied':
    case 'pending':
    case 'keep_remainder':
      return provider.call(request, fault.kind);
    default:
      return provider.call(request, undefined);
  }
}

/** Takes effect even if the caller has given up by then: that is how late money comes about. */
async function callLate(provider: Provider, request: WireRequest, waiting: Promise<void>): Promise<WireReply> {
  const key = request.idempotencyKey;
  if (key !== undefined) provider.keysInProgress.add(key);
  await waiting;
  if (key !== undefined) provider.keysInProgress.delete(key);
  return provider.call(request, undefined);
}

function send(outgoing: ServerResponse, { replyFormat }: Face, { status, body, headers }: WireReply): void {
  const text = replyFormat ? replyFormat.write(body) : JSON.stringify(body);
  outgoing.writeHead(status, {
    'content-type': replyFormat?.contentType ?? 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  outgoing.end(text);
}
