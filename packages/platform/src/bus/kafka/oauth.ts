/** Tokens for SASL/OAUTHBEARER, by OAuth's client credentials grant. */
import type { OauthbearerProviderResponse } from 'kafkajs';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { parseJson } from '../../http-client.ts';

export interface OAuthClient {
  readonly tokenUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string | undefined;
  readonly extensions?: Readonly<Record<string, string>> | undefined;
}

const TIMEOUT_MS = 5000;
const GRANT = z.object({ access_token: z.string(), expires_in: z.coerce.number().positive().default(60) });

export function tokenProvider(client: OAuthClient): () => Promise<OauthbearerProviderResponse> {
  const { tokenUrl, clientId, clientSecret, scope, extensions } = client;
  const login = Buffer.from([clientId, clientSecret].map(encodeURIComponent).join(':')).toString('base64');

  const tokens = new LRUCache<string, string>({
    max: 1,
    async fetchMethod(_url, _stale, { options }) {
      const response = await fetch(tokenUrl, {
        method: 'POST',
        headers: { authorization: `Basic ${login}` },
        body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      // Read as text, because a parser's error would quote the token.
      const body = await response.text();
      if (!response.ok) throw new Error(`The token endpoint answered with status ${response.status}`);
      const grant = GRANT.safeParse(parseJson(body)).data;
      if (!grant) throw new Error('The token endpoint gave no access_token');
      // Half of its life, so that a connection never starts with a token that is about to expire.
      options.ttl = Math.ceil(grant.expires_in * 500);
      return grant.access_token;
    },
  });
  return async () => ({ value: await tokens.forceFetch(tokenUrl), extensions });
}
