/** RoutingService: which accounts may take a payment, and on what terms. The session service chooses among them. */
import type { Candidate, RoutingServiceService } from '@legato/contracts/leg-service';
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import { type Accounts, serves } from '@legato/operations/service/accounts';
import { ConfigError, json } from '@legato/platform/config';
import { Failure } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { z } from 'zod';
import type { Psp, PspTender } from './providers/psp.ts';

const MAX_TARGETS = 10;

const target = z.strictObject({
  account: z.string(),
  tier: z.int().positive().default(1),
  weight: z.int().positive().max(1_000_000).default(1),
  currencies: z.array(z.string().toUpperCase().refine(isCurrency, 'must be an ISO 4217 code')).optional(),
  minAmount: z.int().nonnegative().default(0),
  maxAmount: z.int().positive().default(MAX_MINOR_UNITS),
});

type Routes = Readonly<Record<string, readonly z.output<typeof target>[]>>;

export const routesSetting = json(z.record(z.string(), z.array(target).min(1).max(MAX_TARGETS)))
  .prefault('{}')
  .describe('JSON: the routes, by name. A caller may name one in place of an account.');

/** After these nothing is held and nothing can be: the request certainly was not executed, or it was reversed. */
const ALWAYS_FAIL_OVER_ON = ['provider_unavailable', 'no_answer'];

function checkRoutes(accounts: Accounts<PspTender, Psp>, routes: Routes): void {
  for (const [name, targets] of Object.entries(routes)) {
    const wrong = (what: string): ConfigError => new ConfigError(`LEGATO_ROUTES: ${name} ${what}.`);
    if (accounts.find(name)) throw wrong('is also the name of an account');
    for (const { account, minAmount, maxAmount } of targets) {
      if (!accounts.find(account)) throw wrong(`names ${account}, which is not in LEGATO_ACCOUNTS`);
      if (minAmount > maxAmount) throw wrong(`gives ${account} a minAmount above its maxAmount`);
    }
  }
  const rash = accounts.all.find(({ settings }) => settings.failoverOn.includes('presumed_rejected'));
  if (rash) {
    throw new ConfigError(
      `LEGATO_ACCOUNTS: ${rash.name} cannot fail over on presumed_rejected, since that payment may yet be accepted.`,
    );
  }
}

export function routingHandlers(accounts: Accounts<PspTender, Psp>, routes: Routes): Handlers<RoutingServiceService> {
  checkRoutes(accounts, routes);

  function candidatesFor(name: string, merchantId: string, currency: string): Candidate[] {
    const open = (Object.hasOwn(routes, name) ? (routes[name] ?? []) : []).filter(({ account }) =>
      serves(accounts.get(account).settings, merchantId),
    );
    const targets = open.length > 0 ? open : [target.parse({ account: accounts.choose(name, merchantId).name })];
    return targets.map(({ currencies, ...choice }) => {
      const { provider, settings, account } = accounts.get(choice.account);
      const plainToken = provider.secretMethod ? '' : (provider.plainToken ?? /./).source;
      const candidate = {
        ...choice,
        provider: settings.provider,
        plainToken,
        plainTokenIsSaved: provider.plainTokenIsSaved ?? '',
      };
      const limits = currencies?.includes(currency) !== false && provider.limits(currency);
      // It takes no amount, but keeps its place: the first says whose token the caller's `payment_method` is.
      if (!limits) return { ...candidate, maxAmount: 0, terms: undefined };
      const [holds, { partialCapture }] = [provider.authorize !== undefined, account.policy];
      const failoverOn = [...ALWAYS_FAIL_OVER_ON, ...settings.failoverOn];
      return { ...candidate, terms: { ...limits, holds, partialCapture, failoverOn } };
    });
  }

  return {
    getRoute: {
      access: ['session'],
      async handle({ name, merchantId, currency }) {
        const candidates = candidatesFor(name, merchantId, currency);
        if (candidates.some(({ terms }) => terms)) return { candidates };
        throw new Failure('FAILED_PRECONDITION', 'CURRENCY_NOT_SUPPORTED', `${name} does not take ${currency}.`);
      },
    },
  };
}
