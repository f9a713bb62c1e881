import { InvalidRequest, type WireReply } from '../wire.ts';

export function squareError(status: number, category: string, code: string, detail: string): WireReply {
  return { status, body: { errors: [{ category, code, detail }] } };
}

export function badRequest(code: string, detail: string): WireReply {
  return squareError(400, 'INVALID_REQUEST_ERROR', code, detail);
}

export function missing(what: string): WireReply {
  return squareError(404, 'INVALID_REQUEST_ERROR', 'NOT_FOUND', `No such ${what}.`);
}

export function rejectField(code: string, field: string, detail: string): never {
  const errors = [{ category: 'INVALID_REQUEST_ERROR', code, detail, field }];
  throw new InvalidRequest({ status: 400, body: { errors } });
}

export function required<T>(value: T | undefined, field: string): T {
  return value ?? rejectField('MISSING_REQUIRED_PARAMETER', field, `${field} is missing or of the wrong type.`);
}
