import type { Face } from '../face.ts';
import { parseJsonObject } from '../wire.ts';
import { badRequest, squareError } from './errors.ts';
import { createSquareModel } from './model.ts';

const credentials = { accessToken: 'square-sandbox-token', locationId: 'SANDBOX_LOCATION' } as const;

export const square: Face<typeof credentials> = {
  credentials,
  account: (baseUrl) => ({ kind: 'issuer', provider: 'square', settings: { ...credentials, baseUrl } }),
  operations: { debit: ['refuse'], credit: ['refuse'], look_up: [] },
  rejections: {
    unauthorized: squareError(401, 'AUTHENTICATION_ERROR', 'UNAUTHORIZED', 'The access token is not valid.'),
    malformed: badRequest('EXPECTED_JSON_BODY', 'The body must be a JSON object.'),
    too_large: squareError(413, 'INVALID_REQUEST_ERROR', 'REQUEST_ENTITY_TOO_LARGE', 'The body is too large.'),
    error: squareError(500, 'API_ERROR', 'INTERNAL_SERVER_ERROR', 'Something went wrong.'),
    rate_limit: squareError(429, 'RATE_LIMIT_ERROR', 'RATE_LIMITED', 'Too many requests.'),
  },
  keyField: 'idempotency_key',
  createModel: ({ idPrefix }) => createSquareModel({ idPrefix, locationId: credentials.locationId }),
  isAuthenticated: (headers) => headers.authorization === `Bearer ${credentials.accessToken}`,
  parseBody: parseJsonObject,
};
