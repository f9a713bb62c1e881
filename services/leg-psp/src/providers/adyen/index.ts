import { adyenApi } from '@legato/adyen/sdk';
import { adyenSettings } from '@legato/adyen/settings';
import { createWebhooks } from '@legato/adyen/webhooks';
import { HOUR } from '@legato/machine';
import { DEFAULT_TIMING } from '@legato/operations/rules';
import type { Surroundings } from '@legato/operations/service/accounts';
import { createHttpClient } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Psp } from '../psp.ts';
import { createAdyen } from './adapter.ts';

export const settings = adyenSettings.extend({
  // Adyen's own limit for cards, which also leaves time for a cancel by reference.
  redirectMs: z
    .int()
    .positive()
    .max(12 * HOUR)
    .default(DEFAULT_TIMING.actionMs),
  multipleCaptures: z.boolean().default(false),
  increments: z.boolean().default(false),
});

export function connect(
  { apiKey, hmacKeys, baseUrl, ...merchant }: z.infer<typeof settings>,
  { timeoutMs, serials }: Surroundings,
): Psp & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  return {
    ...createAdyen(adyenApi(apiKey, client), { ...merchant, serials }),
    webhooks: createWebhooks('card', merchant.merchantAccount, hmacKeys),
    close: client.close,
  };
}
