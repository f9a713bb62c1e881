import type { Overrides } from '@legato/operations/rules';
import { baseUrlSetting, createHttpClient, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Psp } from '../psp.ts';
import { createPayPal } from './adapter.ts';
import { LAG_MS } from './listing.ts';
import { paypalApi } from './sdk.ts';
import { createWebhooks } from './webhooks.ts';

export const settings = z.strictObject({
  clientId: secretSetting,
  clientSecret: secretSetting,
  webhookId: z.string().regex(/^[a-zA-Z0-9]{1,50}$/, 'must be at most 50 letters and digits'),
  baseUrl: baseUrlSetting.default('https://api-m.paypal.com'),
});

export const timing: Overrides = { lagMs: LAG_MS };

export function connect(
  { webhookId, baseUrl, ...credentials }: z.infer<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Psp & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  const api = paypalApi(credentials, client);
  return {
    ...createPayPal(api, { now: Date.now, timeoutMs }),
    webhooks: createWebhooks(webhookId, api.verifySignature),
    close: client.close,
  };
}
