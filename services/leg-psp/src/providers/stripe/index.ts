import { baseUrlSetting, createHttpClient, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Psp } from '../psp.ts';
import { createStripe } from './adapter.ts';
import { stripeApi } from './sdk.ts';
import { createWebhooks } from './webhooks.ts';

export const settings = z.strictObject({
  secretKey: secretSetting,
  webhookSecrets: z.array(secretSetting).min(1).max(2),
  baseUrl: baseUrlSetting.default('https://api.stripe.com'),
  multipleCaptures: z.boolean().default(false),
  increments: z.boolean().default(false),
});

export function connect(
  { secretKey, webhookSecrets, baseUrl, ...features }: z.output<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Psp & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  return {
    ...createStripe(stripeApi(secretKey, client), Date.now, features),
    webhooks: createWebhooks(webhookSecrets),
    close: client.close,
  };
}
