import type { Params, WireReply, WireRequest } from './wire.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

export interface KeyStore {
  /** The first reply under this key; `changed` if that was to another request; nothing if the key is new or expired. */
  recall(key: string, request: WireRequest, now: number): WireReply | 'changed' | undefined;
  remember(key: string, request: WireRequest, reply: WireReply, now: number): void;
}

export function createKeyStore(retentionMs: number = DAY_MS): KeyStore {
  const calls = new Map<string, { request: WireRequest; reply: WireReply; at: number }>();
  return {
    recall(key, request, now) {
      const first = calls.get(key);
      if (!first || now - first.at >= retentionMs) return undefined;
      return first.request.path === request.path && same(first.request.params, request.params)
        ? first.reply
        : 'changed';
    },
    remember(key, request, reply, now) {
      calls.set(key, { request, reply, at: now });
    },
  };
}

/** Equal as a provider would see them: in any order, and with 5 the same as "5". */
function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isScalar(a) && isScalar(b)) return String(a) === String(b);
  if (!isNested(a) || !isNested(b)) return false;
  return Object.keys({ ...a, ...b }).every((name) => same(a[name], b[name]));
}

function isScalar(value: unknown): value is string | number | boolean {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
}

function isNested(value: unknown): value is Params {
  return typeof value === 'object' && value !== null;
}
