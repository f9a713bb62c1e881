export type Params = Readonly<Record<string, unknown>>;

/** A call to a provider, already parsed. Models keep it to compare with resends, so the caller must not change it. */
export interface WireRequest {
  readonly method: string;
  /** As the provider knows it, with no sandbox prefix and no query: `/v1/refunds`. */
  readonly path: string;
  /** The query or the body. Numbers may be strings, as in a form. */
  readonly params: Params;
  readonly idempotencyKey?: string | undefined;
}

export interface WireReply {
  readonly status: number;
  readonly body: Params;
  /** Names are in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface WireEvent extends Params {
  readonly id: string;
  readonly type: string;
}

/** Thrown while a request is being read: nothing has changed yet, and nothing is stored under its key. */
export class InvalidRequest extends Error {
  readonly reply: WireReply;

  constructor(reply: WireReply) {
    super('The provider rejects this request');
    this.reply = reply;
  }
}

export function replyToInvalid(error: unknown): WireReply {
  if (error instanceof InvalidRequest) return error.reply;
  throw error;
}

export function ok(body: Params): WireReply {
  return { status: 200, body };
}

export function asObject(value: unknown): Params | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Params) : undefined;
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asInteger(value: unknown): number | undefined {
  const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  return typeof number === 'number' && Number.isSafeInteger(number) ? number : undefined;
}

export function parseJsonObject(text: string): Params | undefined {
  try {
    return asObject(JSON.parse(text));
  } catch {
    return undefined;
  }
}
