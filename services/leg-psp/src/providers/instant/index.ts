import { randomUUID } from 'node:crypto';
import type { Adapter } from '@legato/operations/service/accounts';
import { ConfigError } from '@legato/platform/config';
import { baseUrlSetting, createHttpClient, type HttpClient, secretSetting } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Psp } from '../psp.ts';
import { createInstant, type Gateway } from './adapter.ts';
import { type Party, readParty } from './party.ts';
import type { Profile } from './profiles.ts';
import { readXml, writeXml } from './xml.ts';

/** For the way to the gateway and back, on top of the rail's clock. */
const TRANSIT_MS = 2000;
const ENQUIRY_MS = 15_000;

export function instantAdapter(profile: Profile): Adapter<Psp> {
  const { defaults } = profile;
  const settings = z.strictObject({
    baseUrl: baseUrlSetting,
    apiKey: secretSetting,
    merchantAccount: partySetting(profile),
    railClockMs: z.int().positive().default(defaults.railClockMs),
    enquiryMs: z.int().positive().default(ENQUIRY_MS),
    maxAmount: z.int().positive().max(99_999_999_999).default(defaults.maxAmount),
    testAccounts: z.record(z.string().startsWith('sandbox_'), partySetting(profile)).default({}),
  });
  return {
    settings,
    timing: { timeoutMs: defaults.railClockMs + TRANSIT_MS },
    connect({ baseUrl, apiKey, merchantAccount: merchant, ...terms }: z.output<typeof settings>, { timeoutMs }) {
      if (timeoutMs < terms.railClockMs) {
        throw new ConfigError(
          `LEGATO_ACCOUNTS: timing.timeoutMs (${timeoutMs}) is below railClockMs (${terms.railClockMs}) for ${baseUrl}. ` +
            'A transfer would be given up while the rail may still settle it.',
        );
      }
      const client = createHttpClient({ baseUrl, timeoutMs });
      const gateway = httpGateway(client, apiKey);
      return {
        ...createInstant({ ...terms, profile, gateway, merchant, now: Date.now, newId: randomUUID }),
        close: client.close,
      };
    },
  };
}

function partySetting(profile: Profile): z.ZodType<Party, string> {
  return z.string().transform((text, context) => {
    const party = readParty(profile, text);
    if (typeof party !== 'string') return party;
    context.addIssue(party);
    return z.NEVER;
  });
}

function httpGateway(client: HttpClient, apiKey: string): Gateway {
  const headers = {
    accept: 'application/xml',
    'content-type': 'application/xml; charset=utf-8',
    authorization: `Bearer ${apiKey}`,
  };
  return async (message) => {
    const exchange = await client.exchange({ method: 'POST', path: '/messages', headers, body: writeXml(message) });
    return exchange.kind === 'reply'
      ? { kind: 'reply', status: exchange.status, body: readXml(exchange.text) }
      : exchange;
  };
}
