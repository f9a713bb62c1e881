import { baseUrlSetting, createHttpClient, jsonApi, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Issuer } from '../issuer.ts';
import { createSquare } from './adapter.ts';
import { SQUARE_VERSION } from './requests.ts';

export const settings = z.strictObject({
  accessToken: secretSetting,
  locationId: z.string().min(1),
  baseUrl: baseUrlSetting.default('https://connect.squareup.com'),
});

export function connect(
  { accessToken, locationId, baseUrl }: z.infer<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Issuer & { readonly close: () => Promise<void> } {
  const client = createHttpClient({ baseUrl, timeoutMs });
  const api = jsonApi(client, { authorization: `Bearer ${accessToken}`, 'square-version': SQUARE_VERSION });
  return { ...createSquare(api, locationId), close: client.close };
}
