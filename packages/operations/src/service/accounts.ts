/** A leg service's provider accounts: their settings, and the pause switch that all replicas share. */
import type { ProviderAccount } from '@legato/contracts/admin/admin_service';
import { DAY, SECOND, systemClock } from '@legato/machine';
import { noSuchAccount, type Providers } from '@legato/platform/admin';
import { json } from '@legato/platform/config';
import { invalid } from '@legato/platform/failure';
import type { Host } from '@legato/platform/host';
import { z } from 'zod';
import { Dispatcher } from '../dispatcher.ts';
import { FAILURE_REASONS, type Provider, type Serials } from '../provider.ts';
import { redacted } from '../redact.ts';
import { DEFAULT_TIMING, LEASE_MARGIN_MS, type Overrides, type Policy, policyOf, RETIRED } from '../rules/index.ts';
import { PauseEntity } from './schema.ts';
import { purgeSerials, storedSerials } from './serials.ts';

export interface Surroundings {
  readonly timeoutMs: number;
  readonly serials: Serials;
}

/** What a provider's folder exports. */
export interface Adapter<P> {
  readonly settings: z.ZodType<{ readonly baseUrl: string }>;
  /** Where the rail's pace is not the usual one. An account's own `timing` comes on top. */
  readonly timing?: Overrides;
  /** May throw a ConfigError, as for a time-out below the rail's own clock. */
  readonly connect: (settings: never, options: Surroundings) => P & { readonly close: () => Promise<void> };
}

const positive = z.int().positive();

const timing = z
  .strictObject({
    timeoutMs: positive,
    attempts: positive,
    patientAttempts: positive,
    retryDelayMs: positive,
    maxDelayMs: positive,
    normalMs: positive,
    outageMs: positive,
    actionMs: positive,
    pendingMs: positive,
    pollMs: positive,
    slowPollMs: positive,
    captureMs: positive,
    settlementMs: positive,
    lagMs: positive,
    holdMs: positive,
    landingMs: positive,
  })
  .partial();

const common = z.object({
  provider: z.string(),
  // No default: a merchant that is added later must not reach an account by oversight.
  merchants: z.union(
    [z.literal('all'), z.array(z.string())],
    'must list the ids of the merchants that may use the account, or be "all"',
  ),
  endpoint: z.string().optional(),
  failoverOn: z.array(z.enum(Object.keys(FAILURE_REASONS))).default([]),
  shared: z.boolean().default(false),
  maxCalls: positive.default(1000),
  refundsAwaitSettlement: z.boolean().optional(),
  timing: timing.default({}),
});

export type AccountSettings = z.output<typeof common> & { readonly settings: { readonly baseUrl: string } };

export function serves({ merchants }: AccountSettings, merchantId: string): boolean {
  return merchants === 'all' || merchants.includes(merchantId);
}

export function accountsSetting<P>(
  adapters: Readonly<Record<string, Adapter<P>>>,
): z.ZodType<Record<string, AccountSettings>, string> {
  const [first, ...others] = Object.entries(adapters).map(([provider, { settings }]) =>
    z.strictObject({ ...common.shape, provider: z.literal(provider), settings }),
  );
  const name = z.string().regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be lower-case letters, digits, - and _');
  return json(z.record(name, first ? z.discriminatedUnion('provider', [first, ...others]) : z.never())).describe(
    'JSON: the provider accounts, by name.',
  );
}

export interface AccountsConfig {
  readonly LEGATO_ACCOUNTS: Readonly<Record<string, AccountSettings>>;
  readonly LEGATO_START_PAUSED: boolean;
}

export interface Connected<Tender, P> {
  readonly name: string;
  readonly settings: AccountSettings;
  readonly provider: P;
  readonly account: Dispatcher<Tender>;
}

export interface Accounts<Tender, P> extends Providers {
  readonly all: readonly Connected<Tender, P>[];
  readonly find: (name: string) => Connected<Tender, P> | undefined;
  /** It throws if the account has left the configuration. */
  readonly get: (name: string) => Connected<Tender, P>;
  /** Also for an account that has left, since its legs must stay readable. */
  readonly policyOf: (name: string) => Policy;
  /** For a caller's request. It throws INVALID_FIELD unless the merchant may use the account. */
  readonly choose: (name: string, merchantId: string) => Connected<Tender, P>;
}

/** Resolves once the pause switches have been read, so that a paused account gets no call even at start. */
export async function connectAccounts<Tender, P extends Provider<Tender>>(
  host: Host,
  adapters: Readonly<Record<string, Adapter<P>>>,
  { LEGATO_ACCOUNTS: configured, LEGATO_START_PAUSED: startPaused }: AccountsConfig,
): Promise<Accounts<Tender, P>> {
  const { em } = host.database;
  const all = new Map<string, Connected<Tender, P>>();
  for (const [name, settings] of Object.entries(configured)) {
    const adapter = adapters[settings.provider] as Adapter<P>;
    const { endpoint = settings.settings.baseUrl, refundsAwaitSettlement } = settings;
    const overrides = {
      ...adapter.timing,
      ...settings.timing,
      ...(refundsAwaitSettlement !== undefined && { refundsAwaitSettlement }),
    };
    const { timeoutMs = DEFAULT_TIMING.timeoutMs } = overrides;
    const provider = adapter.connect(settings.settings as never, {
      timeoutMs,
      serials: storedSerials(host.database, name, Math.min(timeoutMs, LEASE_MARGIN_MS)),
    });
    host.onStop('resources', provider.close);
    const policy = policyOf(provider, endpoint, overrides);
    const account = new Dispatcher(provider, policy, settings.maxCalls, systemClock);
    account.onThrow = (error, secrets) =>
      host.telemetry.log.error(
        { account: name, error: redacted(error, secrets, settings.settings) },
        'The adapter threw',
      );
    all.set(name, { name, settings, provider, account });
  }

  async function readPauses(): Promise<void> {
    const pauses = await em().findAll(PauseEntity);
    for (const { name, account } of all.values()) {
      account.pausedBy = pauses.find((row) => row.account === name)?.pausedBy;
    }
  }

  async function pause(account: string, pausedBy: string): Promise<void> {
    await em().upsert(PauseEntity, { account, pausedBy, pausedAt: new Date() }, { onConflictAction: 'ignore' });
  }

  function toWire({ name, settings, account }: Connected<Tender, P>): ProviderAccount {
    const { pausedBy = '', breaker, callsUnderWay } = account;
    return {
      name,
      provider: settings.provider,
      service: host.name,
      pausedBy,
      breakerOpen: breaker.open,
      callsUnderWay,
    };
  }

  if (startPaused) for (const name of all.keys()) await pause(name, 'LEGATO_START_PAUSED');
  await readPauses();
  host.every(2 * SECOND, readPauses);
  host.every(DAY, () => purgeSerials(host.database));

  return {
    all: [...all.values()],
    find: (name) => all.get(name),
    policyOf: (name) => all.get(name)?.account.policy ?? RETIRED,
    get(name) {
      const found = all.get(name);
      if (!found) throw new Error(`A leg uses the account ${name}, which is missing from LEGATO_ACCOUNTS`);
      return found;
    },
    choose(name, merchantId) {
      const allowed = ({ settings }: Connected<Tender, P>): boolean => serves(settings, merchantId);
      const found = all.get(name);
      if (found && allowed(found)) return found;
      const names = [...all.values()].filter(allowed).map((other) => other.name);
      throw invalid({ field: 'provider', description: `must be one of: ${names.join(', ')}` });
    },
    async list() {
      await readPauses();
      return [...all.values()].map(toWire);
    },
    async setPaused(name, paused, operator) {
      const found = all.get(name);
      if (!found) throw noSuchAccount();
      if (paused) await pause(name, operator);
      else await em().nativeDelete(PauseEntity, { account: name });
      host.telemetry.log.warn({ account: name, operator }, paused ? 'Account paused' : 'Account resumed');
      await readPauses();
      return toWire(found);
    },
  };
}
