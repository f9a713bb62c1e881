import { adyenApi } from '@legato/adyen/sdk';
import { adyenSettings } from '@legato/adyen/settings';
import { createWebhooks } from '@legato/adyen/webhooks';
import { isCurrency } from '@legato/money';
import { createHttpClient } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Issuer } from '../issuer.ts';
import { createAdyenGift } from './adapter.ts';

export const settings = adyenSettings.extend({
  brand: z.string().min(1),
  currency: z.string().refine(isCurrency, 'must be an ISO 4217 code'),
});

export function connect(
  { apiKey, hmacKeys, baseUrl, ...programme }: z.infer<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Issuer & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  return {
    ...createAdyenGift(adyenApi(apiKey, client), programme),
    webhooks: createWebhooks('gift', programme.merchantAccount, hmacKeys),
    close: client.close,
  };
}
