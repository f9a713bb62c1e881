/** HTTP toward providers. Its one subtlety: a request that certainly never left is told from one that may have. */
import { stringify, type ParsedUrlQueryInput } from 'node:querystring';
import { Pool, type Dispatcher } from 'undici';
import { z } from 'zod';
import { isLoopbackHost } from './address.ts';

export const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/** A provider's address. Credentials travel to it, so it is https unless it is on this machine. */
export const baseUrlSetting = z.string().refine((text) => {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(text);
  if (username || password || search || hash) return false;
  return protocol === 'https:' || (protocol === 'http:' && isLoopbackHost(hostname));
}, 'must be an https URL (or http on loopback), with no credentials, query or fragment');

/** A credential that goes in a header. A stray space or line break is better caught at start than on every call. */
export const secretSetting = z.string().regex(/^[!-~]+$/, 'must be printable ASCII, with no spaces');

/** `not_sent` is certain: no byte of the request was written. Codes are names such as ECONNRESET, never messages. */
export type NoReply =
  | { readonly kind: 'not_sent'; readonly code: string }
  | { readonly kind: 'lost'; readonly code: string };

export type ReplyHeaders = Readonly<Record<string, string | string[] | undefined>>;

export type Exchange =
  | { readonly kind: 'reply'; readonly status: number; readonly headers: ReplyHeaders; readonly text: string }
  | NoReply;

export interface HttpRequest {
  readonly method: string;
  /** From its leading slash, with any query. */
  readonly path: string;
  /** Nothing is added to these but the host and the framing, so no trace context or baggage leaves. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface HttpClient {
  /** Sends at most once, follows no redirect, and never rejects. */
  readonly exchange: (request: HttpRequest) => Promise<Exchange>;
  /** Lets the exchanges under way end. */
  readonly close: () => Promise<void>;
}

export interface HttpClientOptions {
  /** May have a path prefix. */
  readonly baseUrl: string;
  /** For a whole exchange, from connecting to the reply's last byte. */
  readonly timeoutMs: number;
}

export function createHttpClient({ baseUrl, timeoutMs }: HttpClientOptions): HttpClient {
  const { origin, pathname } = new URL(baseUrl);
  const prefix = pathname.replace(/\/+$/, '');
  const pool = new Pool(origin, { connectTimeout: timeoutMs, headersTimeout: 0, bodyTimeout: 0 });
  let closing: Promise<void> | undefined;
  return {
    exchange: ({ method, path, headers, body }) =>
      new Promise((resolve) => {
        pool.dispatch({ method, path: prefix + path, headers, body }, collectReply(timeoutMs, resolve));
      }),
    close: () => (closing ??= pool.close()),
  };
}

/** undici calls `onRequestStart` just before it writes the first byte, which is what makes `not_sent` certain. */
function collectReply(timeoutMs: number, resolve: (exchange: Exchange) => void): Dispatcher.DispatchHandler {
  const timer = setTimeout(giveUp, timeoutMs, 'timeout');
  const chunks: Buffer[] = [];
  let size = 0;
  let status = 0;
  let headers: ReplyHeaders = {};
  let sending: Dispatcher.DispatchController | undefined;
  let givenUp = false;

  function giveUp(code: string): void {
    if (givenUp) return;
    givenUp = true;
    clearTimeout(timer);
    resolve({ kind: sending ? 'lost' : 'not_sent', code });
    sending?.abort(new Error(code));
  }

  return {
    onRequestStart(controller) {
      // A connection that opens after the time-out must not carry a request already reported as not sent.
      if (givenUp || sending) controller.abort(new Error('given up'));
      else sending = controller;
    },
    onResponseStart(_, replyStatus, replyHeaders) {
      status = replyStatus;
      headers = replyHeaders;
    },
    onResponseData(_, chunk) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) giveUp('reply_too_large');
      else chunks.push(chunk);
    },
    onResponseEnd() {
      clearTimeout(timer);
      resolve({ kind: 'reply', status, headers, text: Buffer.concat(chunks, size).toString() });
    },
    onResponseError(_, error) {
      giveUp('code' in error && typeof error.code === 'string' ? error.code : 'connection_error');
    },
  };
}

/** An exchange as an adapter's logic sees it. `body` is the parsed JSON, or undefined where the reply was not JSON. */
export type Answer = { readonly kind: 'reply'; readonly status: number; readonly body: unknown } | NoReply;

export interface JsonCall {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly path: string;
  /** The query of a GET, and otherwise the body. */
  readonly params?: object;
}

export type JsonApi = (call: JsonCall) => Promise<Answer>;

export function jsonApi(client: HttpClient, ownHeaders: Readonly<Record<string, string>>): JsonApi {
  const headers = { accept: 'application/json', 'content-type': 'application/json', ...ownHeaders };
  return async ({ method, path, params }) => {
    const exchange = await client.exchange(
      method === 'GET'
        ? { method, path: params ? `${path}?${stringify(params as ParsedUrlQueryInput)}` : path, headers }
        : { method, path, headers, body: JSON.stringify(params) },
    );
    return exchange.kind === 'reply'
      ? { kind: 'reply', status: exchange.status, body: parseJson(exchange.text) }
      : exchange;
  };
}

/** Undefined for text that is not JSON. The parser's error is dropped, because it quotes the text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
