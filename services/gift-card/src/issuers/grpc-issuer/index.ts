/** An outside issuer that serves legato.issuer.v1. */
import { baseUrlSetting, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Issuer } from '../issuer.ts';
import { createGrpcIssuer } from './adapter.ts';
import { openChannel } from './channel.ts';
import { agreedCalls, offersSetting } from './offers.ts';

export const settings = z
  .strictObject({
    baseUrl: baseUrlSetting.refine((url) => URL.canParse(url) && new URL(url).pathname === '/', 'must have no path'),
    token: secretSetting,
    ca: z.string().optional(),
    cert: z.string().optional(),
    key: z.string().optional(),
    offers: offersSetting,
    testMode: z.boolean().default(false),
  })
  .refine(({ cert, key }) => !cert === !key, { path: ['key'], error: 'must come with cert, and cert with it' });

export function connect(
  account: z.infer<typeof settings>,
  { timeoutMs }: { readonly timeoutMs: number },
): Issuer & { readonly close: () => Promise<void> } {
  const { call, close } = openChannel(account, timeoutMs);
  const identify = (number: string): string => `${account.baseUrl} ${number}`;
  return { ...createGrpcIssuer(agreedCalls(call, account), account.offers), identify, close };
}
