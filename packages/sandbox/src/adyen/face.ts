import { createHmac } from 'node:crypto';
import type { Face } from '../face.ts';
import { asObject, type Params, parseJsonObject, type WireEvent } from '../wire.ts';
import { adyenError, INTERNAL_ERROR } from './checkout.ts';
import { createAdyenGiftModel } from './gift-model.ts';
import { createAdyenModel } from './model.ts';
import { MERCHANT_ACCOUNT } from './state.ts';

const credentials = { apiKey: 'adyen_sandbox', hmacKey: '5a'.repeat(32), merchantAccount: MERCHANT_ACCOUNT } as const;

const TWISTS = ['refuse', 'cached_error', 'cached_error_applied'] as const;

function settings(baseUrl: string): object {
  const { apiKey, hmacKey, merchantAccount } = credentials;
  return { apiKey, merchantAccount, hmacKeys: [hmacKey], returnUrl: 'https://shop.invalid/return', baseUrl };
}

function signedDelivery(event: WireEvent): Params {
  const item = asObject(event.item) ?? {};
  const { value, currency } = asObject(item.amount) ?? {};
  const { pspReference, originalReference, merchantAccountCode, merchantReference, eventCode, success } = item;
  const signed = [
    pspReference,
    originalReference,
    merchantAccountCode,
    merchantReference,
    value,
    currency,
    eventCode,
    success,
  ];
  const hmacSignature = createHmac('sha256', Buffer.from(credentials.hmacKey, 'hex'))
    .update(signed.join(':'))
    .digest('base64');
  return {
    live: 'false',
    notificationItems: [
      { NotificationRequestItem: { ...item, additionalData: { ...asObject(item.additionalData), hmacSignature } } },
    ],
  };
}

export const webhooks = {
  webhookBody: signedDelivery,
  signWebhook: () => ({}),
  garbleWebhook: (event) => ({ ...event, item: { ...asObject(event.item), eventDate: 'unknown' } }),
} satisfies Partial<Face>;

const shared = {
  ...webhooks,
  credentials,
  rejections: {
    unauthorized: adyenError(401, '000', 'HTTP Status Response - Unauthorized', 'security'),
    malformed: adyenError(400, '702', 'The body must be a JSON object'),
    too_large: adyenError(413, '702', 'The body is too large'),
    error: { ...INTERNAL_ERROR, headers: { 'transient-error': 'true' } },
    rate_limit: adyenError(429, '705', 'Too many requests', 'security'),
  },
  keyInUse: adyenError(409, '704', 'A request with this key is in progress'),
  isAuthenticated: (headers) => headers['x-api-key'] === credentials.apiKey,
  parseBody: parseJsonObject,
} satisfies Partial<Face>;

export const adyen: Face<typeof credentials> = {
  ...shared,
  account: (baseUrl) => ({
    kind: 'psp',
    provider: 'adyen',
    settings: { ...settings(baseUrl), multipleCaptures: true, increments: true },
    timing: { landingMs: 5000 },
  }),
  operations: {
    authorize: TWISTS,
    increment: TWISTS,
    capture: TWISTS,
    release: TWISTS,
    refund: [...TWISTS, 'pending'],
  },
  createModel: (options) => createAdyenModel({ ...options, collectionMs: 5000 }),
};

export const adyenGift: Face<typeof credentials> = {
  ...shared,
  account: (baseUrl) => ({
    kind: 'issuer',
    provider: 'adyen-gift',
    settings: { ...settings(baseUrl), brand: 'genericgiftcard', currency: 'EUR' },
  }),
  operations: { debit: TWISTS, credit: TWISTS, look_up: [] },
  createModel: createAdyenGiftModel,
};
