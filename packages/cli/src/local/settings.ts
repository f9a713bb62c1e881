/** The environment of each service of a local stack. */
import type { Environment } from '@legato/platform/config';
import { pairsOf } from '@legato/platform/service-tokens';
import type { Sandbox } from '@legato/sandbox';
import type { TestAccount } from '../accounts/file.ts';
import type { ServiceName } from '../services.ts';
import { loopback, type Ports } from './ports.ts';
import { pairToken, type Secrets } from './secrets.ts';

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
  /** From `--accounts`. */
  readonly testAccounts: readonly TestAccount[];
  /** The house account pays an expired card's money with a new card. */
  readonly replaceExpiredCards?: boolean | undefined;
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

/** The sandbox's accounts, as `LEGATO_ACCOUNTS` has them. */
export function sandboxAccounts(accounts: Sandbox['accounts'], timing?: Layout['timing']): Record<string, object> {
  return Object.fromEntries(
    Object.entries(accounts).map(([name, { provider, settings, refundsAwaitSettlement, timing: own }]) => [
      name,
      // The same endpoint, whichever port the sandbox has this time.
      {
        provider,
        settings,
        refundsAwaitSettlement,
        merchants: 'all',
        endpoint: 'sandbox',
        timing: timingOf(own, timing),
      },
    ]),
  );
}

function accountsOf(wanted: 'psp' | 'issuer', { accounts, testAccounts, timing, replaceExpiredCards }: Layout): string {
  const ofSandbox = Object.fromEntries(Object.entries(accounts).filter(([, { kind }]) => kind === wanted));
  const own = testAccounts.filter(({ kind }) => kind === wanted).map(({ name, written }) => [name, written]);
  const house = {
    provider: 'house',
    merchants: 'all',
    settings: { replaceExpiredCards },
    timing: timingOf(undefined, timing),
  };
  return JSON.stringify({
    ...sandboxAccounts(ofSandbox, timing),
    ...(wanted === 'issuer' && { house }),
    ...Object.fromEntries(own),
  });
}

/** A test account may replace the sandbox's account of the same name, but a name keeps its provider. */
export function checkNames({ accounts, testAccounts }: Pick<Layout, 'accounts' | 'testAccounts'>): void {
  for (const { name, parsed } of testAccounts) {
    const isTaken = Object.hasOwn(accounts, name)
      ? accounts[name]?.provider !== parsed.provider
      : Object.hasOwn(ROUTES, name) || (name === 'house' && parsed.provider !== name);
    if (isTaken) throw new Error(`The local stack has another use for the name ${name}. Rename that account.`);
  }
}

/** Each account that takes webhooks, with the URL at which it does. */
export function webhookUrls({ ports, accounts, testAccounts }: Omit<Layout, 'secrets'>): Record<string, string> {
  const providers = [
    ...Object.entries(accounts).map(([name, { provider }]) => ({ name, provider })),
    ...testAccounts.map(({ name, parsed: { provider } }) => ({ name, provider })),
  ];
  return Object.fromEntries(
    providers.flatMap(({ name, provider }) => {
      const { kind, sendsWebhooks } = accounts[provider] ?? {};
      const [port] = ports[kind === 'psp' ? 'webhooks' : 'issuer-webhooks'];
      return sendsWebhooks ? [[name, `http://${loopback(port)}/webhooks/${name}`]] : [];
    }),
  );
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
    ...Object.fromEntries(pairsOf(name).map(({ setting }) => [setting, pairToken(secrets, setting)])),
    ...own[name],
  };
}
