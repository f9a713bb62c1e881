/**
 * How services know each other. Each pair that talks shares a token that no third service has, so a service cannot pass
 * for another, even with a token that it was sent.
 */
import { timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { type Principal, type ServiceName, sha256 } from './access.ts';
import { ConfigError, list, secret } from './config.ts';

const PAIRS = {
  LEGATO_TOKENS_SESSION_LEG_PSP: ['session', 'leg-psp'],
  LEGATO_TOKENS_SESSION_GIFT_CARD: ['session', 'gift-card'],
  LEGATO_TOKENS_SESSION_RECONCILIATION: ['session', 'reconciliation'],
  LEGATO_TOKENS_RECONCILIATION_LEG_PSP: ['reconciliation', 'leg-psp'],
  LEGATO_TOKENS_RECONCILIATION_GIFT_CARD: ['reconciliation', 'gift-card'],
} as const;

type Pair = keyof typeof PAIRS;
/** A service has only those of its own pairs. */
export type TokenConfig = Readonly<Record<Pair, readonly string[] | undefined>>;
type TokenSettings = Record<Pair, z.ZodType<TokenConfig[Pair]>>;

export function pairsOf(service: ServiceName): { setting: Pair; peer: ServiceName }[] {
  return Object.entries(PAIRS).flatMap(([setting, [one, other]]) =>
    service === one || service === other ? [{ setting: setting as Pair, peer: service === one ? other : one }] : [],
  );
}

export function tokenSettings(service: ServiceName): TokenSettings {
  const tokens = list().pipe(z.array(secret()).min(1));
  const entries = pairsOf(service).map(({ setting, peer }) => [
    setting,
    tokens.describe(`Random secrets, shared with ${peer} alone. The first is sent, and all are accepted.`),
  ]);
  return Object.fromEntries(entries) as TokenSettings;
}

export interface ServiceTokens {
  readonly tokenFor: (peer: ServiceName) => string;
  readonly authenticate: (token: string) => Principal | undefined;
}

export function serviceTokens(service: ServiceName, config: TokenConfig): ServiceTokens {
  const all = pairsOf(service).flatMap((pair) =>
    (config[pair.setting] ?? []).map((token) => ({ ...pair, token, digest: sha256(token) })),
  );
  for (const { setting, token } of all) {
    const twin = all.find((other) => other.token === token && other.setting !== setting);
    if (twin) throw new ConfigError(`${setting} and ${twin.setting} have the same secret. Give each its own.`);
  }

  return {
    tokenFor(peer) {
      const first = all.find((one) => one.peer === peer);
      if (!first) throw new Error(`${service} shares no token with ${peer}`);
      return first.token;
    },
    authenticate(token) {
      const digest = sha256(token);
      const known = all.find((one) => timingSafeEqual(one.digest, digest));
      return known && { role: 'SERVICE', service: known.peer, name: 'legato', merchantId: undefined };
    },
  };
}
