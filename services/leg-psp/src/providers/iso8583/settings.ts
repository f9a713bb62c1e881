import { createSecureContext } from 'node:tls';
import { SECOND } from '@legato/machine';
import { baseUrlSetting, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import { layoutSetting } from './layout.ts';

const hostUrl = z
  .string()
  .regex(
    /^(tls:\/\/([\w.-]+|\[[\da-f:]+\])|tcp:\/\/(localhost|127(\.\d+){3}|\[::1\])):[1-9]\d*$/,
    'must be tls://HOST:PORT (or tcp:// on loopback)',
  )
  .refine((text) => URL.canParse(text), 'must have a valid host and port');

const tls = z
  .strictObject({ ca: z.string(), cert: z.string(), key: z.string() })
  .partial()
  .refine(({ cert, key }) => (cert === undefined) === (key === undefined), 'needs cert and key together')
  .refine((options) => {
    try {
      return Boolean(createSecureContext(options));
    } catch {
      return false;
    }
  }, 'must hold PEM texts, with a key that fits the certificate');

const privateField = z
  .int()
  .refine(
    (n) => (n >= 46 && n <= 48) || (n >= 56 && n <= 63) || (n >= 105 && n <= 127),
    'must be a data element for private or national use: 46 to 48, 56 to 63, or 105 to 127',
  );

export const singleSettings = z
  .strictObject({
    baseUrl: hostUrl,
    tls: tls.optional(),
    acquirerId: z.string().regex(/^\d{1,11}$/, 'must be 1 to 11 digits'),
    merchantId: z.string().regex(/^[\w-]{1,15}$/, 'must be 1 to 15 letters or digits'),
    terminalId: z.string().regex(/^[\w-]{1,8}$/, 'must be 1 to 8 letters or digits'),
    tokenField: privateField.default(48),
    operationField: privateField.default(63),
    echoMs: z
      .int()
      .min(SECOND)
      .max(3600 * SECOND)
      .default(60 * SECOND),
    layout: layoutSetting.prefault({}),
  })
  .refine(
    ({ tokenField, operationField }) => tokenField !== operationField,
    'tokenField and operationField must differ',
  );

export const dualSettings = singleSettings.safeExtend({ clearingUrl: baseUrlSetting, clearingKey: secretSetting });
