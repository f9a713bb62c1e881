/** The environment of each service of a local stack. */
import type { Environment } from '@legato/platform/config';
import type { Sandbox } from '@legato/sandbox';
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
  readonly accounts: Sandbox['accounts'];
  /** Replaces parts of the sandbox accounts' timing. */
  readonly timing?: Readonly<Record<string, number>> | undefined;
}

/** Two PSPs in turn, to try failover with. */
const ROUTES = { cards: [{ account: 'stripe' }, { account: 'adyen', tier: 2 }] };

/** A time-out is never cut below what a rail's own clock needs. */
function timingOf(own: Layout['timing'], asked: Layout['timing']): object {
  const timing = { ...SANDBOX_TIMING, ...own, ...asked };
  return { ...timing, timeoutMs: Math.max(timing.timeoutMs, own?.timeoutMs ?? 0) };
}

function accountsOf(wanted: 'psp' | 'issuer', { accounts, timing }: Layout): string {
  const entries = Object.entries(accounts)
    .filter(([, { kind }]) => kind === wanted)
    .map(([name, { provider, settings, refundsAwaitSettlement, timing: own }]) => [
      name,
      // The same endpoint, whichever port the sandbox has this time.
      {
        provider,
        settings,
        refundsAwaitSettlement,
        endpoint: 'sandbox',
        timing: timingOf(own, timing),
      },
    ]);
  return JSON.stringify(Object.fromEntries(entries));
}

export function settingsFor(name: ServiceName, replica: number, layout: Layout): Environment {
  const { ports, secrets } = layout;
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
      LEGATO_VAULT_KEYS: secrets.vaultKey,
      LEGATO_ACCOUNTS: accountsOf('psp', layout),
      LEGATO_ROUTES: JSON.stringify(ROUTES),
    },
    'gift-card': {
      LEGATO_FINGERPRINT_KEY: secrets.fingerprintKey,
      LEGATO_VAULT_KEYS: secrets.vaultKey,
      LEGATO_WEBHOOK_LISTEN: loopback(ports['issuer-webhooks'][replica] ?? 0),
      LEGATO_ACCOUNTS: accountsOf('issuer', layout),
    },
  };
  return {
    LEGATO_LISTEN: loopback(ports[name][replica] ?? 0),
    LEGATO_METRICS_LISTEN: loopback(ports[`${name}-metrics`][replica] ?? 0),
    LEGATO_SERVICE_TOKENS: secrets.serviceToken,
    ...own[name],
  };
}
