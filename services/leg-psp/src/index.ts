import { RoutingServiceService, TenderServiceService } from '@legato/contracts/leg-service';
import { accountsSetting, connectAccounts } from '@legato/operations/service/accounts';
import { serveLegService } from '@legato/operations/service/leg-service';
import { LEG_SCHEMA } from '@legato/operations/service/schema';
import { openVault, VAULT_SETTINGS } from '@legato/operations/service/vault';
import { webhookSettings } from '@legato/operations/service/webhooks';
import { address, COMMON_SETTINGS, readConfig } from '@legato/platform/config';
import { type ServiceDefinition, startService } from '@legato/platform/host';
import { tokenSettings } from '@legato/platform/service-tokens';
import { PSP_LIFE } from './life.ts';
import { PROVIDERS, REFUND_BY_REFERENCE } from './providers/index.ts';
import type { Psp, PspTender } from './providers/psp.ts';
import { routesSetting, routingHandlers } from './routing.ts';
import { createTenders } from './tenders.ts';

const name = 'leg-psp';

const settings = {
  ...COMMON_SETTINGS,
  ...tokenSettings(name),
  ...VAULT_SETTINGS,
  ...webhookSettings('127.0.0.1:7410'),
  LEGATO_LISTEN: address().default('127.0.0.1:7401').describe('Where it serves gRPC.'),
  LEGATO_ACCOUNTS: accountsSetting(PROVIDERS),
  LEGATO_ROUTES: routesSetting,
};

export const service: ServiceDefinition = {
  name,
  settings,
  schema: LEG_SCHEMA,
  async start(env, embedding) {
    const config = readConfig(settings, env);
    return startService({ name, schema: LEG_SCHEMA, config, embedding }, async (host) => {
      const accounts = await connectAccounts<PspTender, Psp>(host, PROVIDERS, config);
      const vault = openVault<string>(host, config);
      const { handlers, tenderOf, forgetPaymentData } = createTenders(accounts, vault);
      host.server.add(RoutingServiceService, routingHandlers(accounts, config.LEGATO_ROUTES));
      host.server.add(TenderServiceService, handlers);
      await serveLegService(host, config, {
        life: PSP_LIFE,
        accounts,
        vault,
        tenderOf,
        onOpened: forgetPaymentData,
        refundsByReference: ({ order }) =>
          REFUND_BY_REFERENCE.includes(accounts.find(order.account)?.settings.provider ?? ''),
      });
    });
  },
};
