import { baseUrlSetting, createHttpClient, jsonApi, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Issuer } from '../issuer.ts';
import { createTitreo } from './adapter.ts';
import { authentication } from './wire.ts';

export const settings = z.strictObject({ apiKey: secretSetting, baseUrl: baseUrlSetting });

export function connect(
  { apiKey, baseUrl }: z.infer<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Issuer & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  return { ...createTitreo(jsonApi(client, authentication(apiKey))), close: client.close };
}
