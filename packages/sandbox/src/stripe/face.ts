import { createHmac } from 'node:crypto';
import qs from 'qs';
import type { Face } from '../face.ts';
import { asObject } from '../wire.ts';
import { stripeError } from './errors.ts';
import { createStripeModel } from './model.ts';
import { seconds } from './state.ts';

const credentials = { secretKey: 'sk_test_sandbox', webhookSecret: 'whsec_sandbox' } as const;

/** The SDKs send a bearer token, and `curl -u KEY:` a basic one. */
const AUTHORIZATIONS = [`Bearer ${credentials.secretKey}`, `Basic ${btoa(`${credentials.secretKey}:`)}`];

/** Room for more line items than Stripe takes, so that the model gets to refuse them. */
const FORM_LIMITS = { arrayLimit: 1000, parameterLimit: 10_000 };

const TWISTS = ['refuse', 'cached_error', 'cached_error_applied'] as const;

export const stripe: Face<typeof credentials> = {
  credentials,
  account: (baseUrl) => ({
    kind: 'psp',
    provider: 'stripe',
    settings: {
      secretKey: credentials.secretKey,
      webhookSecrets: [credentials.webhookSecret],
      baseUrl,
      multipleCaptures: true,
      increments: true,
    },
  }),
  operations: {
    prepare: TWISTS,
    authorize: TWISTS,
    increment: TWISTS,
    capture: [...TWISTS, 'keep_remainder'],
    release: TWISTS,
    refund: [...TWISTS, 'pending'],
    look_up: [],
  },
  rejections: {
    unauthorized: stripeError(401, 'invalid_request_error', 'The API key is not valid.'),
    malformed: stripeError(400, 'invalid_request_error', 'The body must be form-encoded.'),
    too_large: stripeError(413, 'invalid_request_error', 'The body is too large.'),
    error: stripeError(500, 'api_error', 'Something went wrong.'),
    rate_limit: stripeError(429, 'invalid_request_error', 'Too many requests.', { code: 'rate_limit' }),
  },
  rootSegment: 'v1',
  keyInUse: stripeError(409, 'invalid_request_error', 'A request with this key is in progress.', {
    code: 'idempotency_key_in_use',
  }),
  createModel: createStripeModel,
  isAuthenticated: (headers) => AUTHORIZATIONS.includes(headers.authorization ?? ''),
  parseBody: (text) => (text.startsWith('{') ? undefined : qs.parse(text, FORM_LIMITS)),
  garbleWebhook: (event) => ({
    ...event,
    data: { object: { ...asObject(asObject(event.data)?.object), currency: null } },
  }),
  signWebhook(body, now) {
    const time = seconds(now);
    const signature = createHmac('sha256', credentials.webhookSecret).update(`${time}.${body}`).digest('hex');
    return { 'stripe-signature': `t=${time},v1=${signature}` };
  },
};
