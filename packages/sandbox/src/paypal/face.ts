import qs from 'qs';
import type { Face } from '../face.ts';
import { asObject, parseJsonObject } from '../wire.ts';
import { createPayPalModel } from './model.ts';
import { paypalError } from './objects.ts';
import { ACCESS_TOKEN } from './routes.ts';
import { signWebhook, WEBHOOK_ID } from './signatures.ts';

const credentials = { clientId: 'sandbox-client', clientSecret: 'sandbox-secret', webhookId: WEBHOOK_ID } as const;

const AUTHORIZATIONS = [
  `Bearer ${ACCESS_TOKEN}`,
  `Basic ${btoa(`${credentials.clientId}:${credentials.clientSecret}`)}`,
];

const LISTING_LAG_MS = 500;

export const paypal: Face<typeof credentials> = {
  credentials,
  account: (baseUrl) => ({
    kind: 'psp',
    provider: 'paypal',
    settings: { ...credentials, baseUrl },
    timing: { lagMs: 2 * LISTING_LAG_MS, landingMs: 5000 },
  }),
  operations: {
    prepare: ['refuse'],
    authorize: ['refuse'],
    renew: ['refuse'],
    capture: ['refuse', 'keep_remainder'],
    release: ['refuse'],
    refund: ['refuse', 'pending'],
    look_up: [],
  },
  rejections: {
    unauthorized: paypalError(401),
    malformed: paypalError(400, 'MALFORMED_REQUEST_JSON'),
    too_large: paypalError(400),
    error: paypalError(500),
    rate_limit: paypalError(429),
  },
  keyHeader: 'paypal-request-id',
  keyInUse: paypalError(409, 'PREVIOUS_REQUEST_IN_PROGRESS'),
  createModel: (options) => createPayPalModel({ ...options, listingLagMs: LISTING_LAG_MS }),
  isAuthenticated: (headers) => AUTHORIZATIONS.includes(headers.authorization ?? ''),
  // A token is asked for with a form, and a void has no body.
  parseBody: (text) => (text === '' || text.startsWith('grant_type=') ? qs.parse(text) : parseJsonObject(text)),
  signWebhook,
  garbleWebhook: (event) => ({
    ...event,
    resource: { ...asObject(event.resource), amount: null, dispute_amount: null, purchase_units: null },
  }),
};
