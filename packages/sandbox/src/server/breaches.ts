// A request as a provider that breaks its own rules would read it. The journal keeps this reading.
import { randomUUID } from 'node:crypto';
import type { Face } from '../face.ts';
import { asObject, type Params, type WireRequest } from '../wire.ts';

const AMOUNT_FIELD = /amount|^value$/i;
const NUMBER = /^-?\d+(\.\d+)?$/;

export function underNewKey(request: WireRequest, { keyField }: Face): WireRequest {
  const key = randomUUID();
  return keyField
    ? { ...request, params: { ...request.params, [keyField]: key } }
    : { ...request, idempotencyKey: key };
}

export function withAmountsTenfold(request: WireRequest): WireRequest {
  return { ...request, params: tenfold(request.params, '') as Params };
}

function tenfold(value: unknown, field: string): unknown {
  if (Array.isArray(value)) return value.map((item) => tenfold(item, field));
  const object = asObject(value);
  if (object) return Object.fromEntries(Object.entries(object).map(([name, inner]) => [name, tenfold(inner, name)]));
  if (!AMOUNT_FIELD.test(field) || !NUMBER.test(String(value))) return value;
  const scaled = (Number(value) * 10).toFixed(String(value).split('.')[1]?.length ?? 0);
  return typeof value === 'number' ? Number(scaled) : scaled;
}
