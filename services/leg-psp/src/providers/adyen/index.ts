import { adyenApi } from '@legato/adyen/sdk';
import { adyenSettings } from '@legato/adyen/settings';
import { createWebhooks } from '@legato/adyen/webhooks';
import { createHttpClient } from '@legato/platform/http-client';
import type { z } from 'zod';
import type { Psp } from '../psp.ts';
import { createAdyen } from './adapter.ts';

export const settings = adyenSettings;

export function connect(
  { apiKey, hmacKeys, baseUrl, ...merchant }: z.infer<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Psp & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  return {
    ...createAdyen(adyenApi(apiKey, client), merchant),
    webhooks: createWebhooks('card', merchant.merchantAccount, hmacKeys),
    close: client.close,
  };
}
