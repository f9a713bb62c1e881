import { baseUrlSetting, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';

export const adyenSettings = z.strictObject({
  apiKey: secretSetting,
  merchantAccount: z.string().min(1),
  hmacKeys: z
    .array(z.string().regex(/^([0-9a-f]{2}){16,}$/i, 'must be the key in hexadecimal, as Adyen shows it'))
    .min(1)
    .max(2),
  returnUrl: z.url(),
  // No default: every company has a live address of its own.
  baseUrl: baseUrlSetting.refine((url) => !/\/v\d+\/?$/.test(url), 'must not end in a version: the SDK adds it'),
});
