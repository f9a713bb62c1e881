/** The environment of each service of a local stack. */
import type { Environment } from '@legato/platform/config';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';
import type { ServiceName } from '../services.ts';
import { loopback, type Ports } from './ports.ts';
import type { Secrets } from './secrets.ts';

/** Short, so that a fault plays out while you watch. */
const SANDBOX_TIMING = {
  timeoutMs: 5000,
  attempts: 8,
  patientAttempts: 12,
  retryDelayMs: 50,
  maxDelayMs: 2000,
  normalMs: 20_000,
  pollMs: 500,
  slowPollMs: 2000,
  landingMs: 30_000,
  lagMs: 1000,
  settlementMs: 1000,
};

export interface Layout {
  readonly ports: Ports;
  readonly secrets: Secrets;
  /** Replaces parts of the sandbox accounts' timing. */
  readonly timing?: Readonly<Record<string, number>> | undefined;
}

function accounts({ ports, timing }: Layout, settings: Readonly<Record<string, object>>): string {
  const entries = Object.entries(settings).map(([provider, own]) => [
    provider,
    {
      provider,
      // The same books, whichever port the sandbox has this time.
      endpoint: 'sandbox',
      timing: { ...SANDBOX_TIMING, ...timing },
      settings: { ...own, baseUrl: `http://${loopback(ports.sandbox[0])}/${provider}` },
    },
  ]);
  return JSON.stringify(Object.fromEntries(entries));
}

export function settingsFor(name: ServiceName, replica: number, layout: Layout): Environment {
  const { ports, secrets } = layout;
  const { stripe, square, titreo } = SANDBOX_CREDENTIALS;
  const addressOf = (service: ServiceName): string => ports[service].map(loopback).join();
  const legServices = { LEGATO_LEG_PSP: addressOf('leg-psp'), LEGATO_GIFT_CARD: addressOf('gift-card') };
  const own: Record<ServiceName, Environment> = {
    session: {
      LEGATO_FINGERPRINT_KEY: secrets.fingerprintKey,
      LEGATO_RECONCILIATION: addressOf('reconciliation'),
      ...legServices,
    },
    reconciliation: { LEGATO_SESSION: addressOf('session'), ...legServices },
    'leg-psp': {
      LEGATO_WEBHOOK_LISTEN: loopback(ports.webhooks[replica] ?? 0),
      LEGATO_ACCOUNTS: accounts(layout, {
        stripe: { secretKey: stripe.secretKey, webhookSecrets: [stripe.webhookSecret] },
      }),
    },
    'gift-card': {
      LEGATO_FINGERPRINT_KEY: secrets.fingerprintKey,
      LEGATO_VAULT_KEYS: secrets.vaultKey,
      LEGATO_ACCOUNTS: accounts(layout, { square, titreo }),
    },
  };
  return {
    LEGATO_LISTEN: loopback(ports[name][replica] ?? 0),
    LEGATO_METRICS_LISTEN: loopback(ports[`${name}-metrics`][replica] ?? 0),
    LEGATO_SERVICE_TOKENS: secrets.serviceToken,
    ...own[name],
  };
}
