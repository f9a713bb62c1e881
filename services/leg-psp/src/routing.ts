/** RoutingService: which accounts may take a payment, and on what terms. The session service chooses among them. */
import type { Candidate, RoutingServiceService } from '@legato/contracts/leg-service';
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import type { Accounts } from '@legato/operations/service/accounts';
import type { Vault } from '@legato/operations/service/vault';
import { ConfigError, json } from '@legato/platform/config';
import { Failure, invalid } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/server';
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

export function routingHandlers(
  accounts: Accounts<PspTender, Psp>,
  routes: Routes,
  vault: Vault<string>,
): Handlers<RoutingServiceService> {
  for (const [name, targets] of Object.entries(routes)) {
    const unknown = targets.find(({ account }) => !accounts.find(account));
    if (unknown)
      throw new ConfigError(`LEGATO_ROUTES: ${name} names ${unknown.account}, which is not in LEGATO_ACCOUNTS.`);
    if (accounts.find(name)) throw new ConfigError(`LEGATO_ROUTES: ${name} is also the name of an account.`);
  }

  function candidatesFor(name: string, merchantId: string, currency: string): Candidate[] {
    const targets = Object.hasOwn(routes, name)
      ? routes[name]
      : [target.parse({ account: accounts.choose(name, merchantId).name })];
    return (targets ?? []).flatMap(({ currencies, ...choice }) => {
      const { provider, settings, account } = accounts.get(choice.account);
      const limits = provider.limits(currency);
      if (!limits || currencies?.includes(currency) === false || settings.merchants?.includes(merchantId) === false)
        return [];
      const { holds, partialCapture } = account.policy;
      const terms = { ...limits, holds, partialCapture, failoverOn: [...ALWAYS_FAIL_OVER_ON, ...settings.failoverOn] };
      return { ...choice, provider: settings.provider, vaults: provider.vet !== undefined, terms };
    });
  }

  return {
    getRoute: {
      access: ['SERVICE'],
      async handle({ name, merchantId, currency }) {
        const candidates = candidatesFor(name, merchantId, currency);
        if (candidates.length > 0) return { candidates };
        throw new Failure('FAILED_PRECONDITION', 'CURRENCY_NOT_SUPPORTED', `${name} does not take ${currency}.`);
      },
    },
    vaultPaymentMethod: {
      access: ['SERVICE'],
      async handle({ account, paymentMethod }) {
        const description = accounts.get(account).provider.vet?.(paymentMethod);
        if (description) throw invalid({ field: 'payment_method', description });
        return { token: await vault.put(paymentMethod) };
      },
    },
  };
}
