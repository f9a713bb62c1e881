import { InvalidRequest, type Params, type WireReply } from '../wire.ts';

export function stripeError(status: number, type: string, message: string, details?: Params): WireReply {
  return { status, body: { error: { type, message, ...details } } };
}

/** An answer about the state of an object. Unlike a bad parameter, it is stored under the key. */
export function refusal(code: string, message: string, details?: Params): WireReply {
  return stripeError(400, 'invalid_request_error', message, { code, ...details });
}

export function rejectParam(param: string, code: string | undefined, message: string, status: number = 400): never {
  throw new InvalidRequest(stripeError(status, 'invalid_request_error', message, { code, param }));
}
