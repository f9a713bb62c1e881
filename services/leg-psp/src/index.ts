import { AdminServiceService } from '@legato/contracts/admin/admin_service';
import { AuditServiceService } from '@legato/contracts/audit-service';
import { ACCOUNTS_SCHEMA, accountsSetting, connectAccounts, PAUSE_SETTINGS } from '@legato/operations/service/accounts';
import { auditHandlers } from '@legato/operations/service/audit';
import { legLabels, serveLegs } from '@legato/operations/service/legs';
import { adminHandlers, localAdmin } from '@legato/platform/admin';
import { address, COMMON_SETTINGS, list, readConfig } from '@legato/platform/config';
import { type ServiceDefinition, startService } from '@legato/platform/host';
import { z } from 'zod';
import { PSP_LIFE } from './life.ts';
import { deliverNotice, type NoticeOptions } from './notices.ts';
import { PROVIDERS } from './providers/index.ts';
import type { Psp, PspTender, Webhooks } from './providers/psp.ts';
import { serveWebhooks } from './webhook-server.ts';

const name = 'leg-psp';

const settings = {
  ...COMMON_SETTINGS,
  ...PAUSE_SETTINGS,
  LEGATO_LISTEN: address().default('127.0.0.1:7401').describe('Where it serves gRPC.'),
  LEGATO_ACCOUNTS: accountsSetting(PROVIDERS),
  LEGATO_WEBHOOK_LISTEN: address().default('127.0.0.1:7410').describe('Where it takes webhooks.'),
  LEGATO_WEBHOOK_SOURCES: list()
    .pipe(z.array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'must be an address or a CIDR range')))
    .optional()
    .describe('Addresses and CIDR ranges that may send webhooks, as the socket sees them. By default, any.'),
};

export const service: ServiceDefinition = {
  name,
  settings,
  schema: ACCOUNTS_SCHEMA,
  async start(env, embedding) {
    const config = readConfig(settings, env);
    return startService({ name, schema: ACCOUNTS_SCHEMA, config, embedding }, async (host) => {
      const { server, telemetry } = host;
      const accounts = await connectAccounts<PspTender, Psp>(host, PROVIDERS, config);
      const legs = serveLegs(host, {
        life: PSP_LIFE,
        accounts,
        tenderOf: ({ order }) => ({ paymentMethod: order.token, returnUrl: order.returnUrl }),
      });

      const webhooksOf = (account: string): Webhooks | undefined => accounts.find(account)?.provider.webhooks;
      const notices: NoticeOptions = {
        ...legs,
        readerOf: (account) => webhooksOf(account)?.read,
        onApplied({ state, thread }) {
          const { traceparent: parent } = thread;
          const trace = { kind: 'CONSUMER', parent, link: parent, attributes: legLabels(state, thread) } as const;
          telemetry.begin(`${state.order.account} webhook`, trace).end({ status: 'OK', log: 'info' });
        },
      };
      const inbox = host.openInbox((letter) => deliverNotice(notices, letter));
      const webhooks = await serveWebhooks({
        listen: config.LEGATO_WEBHOOK_LISTEN,
        sources: config.LEGATO_WEBHOOK_SOURCES,
        tls: config,
        webhooksOf,
        inbox,
        log: telemetry.log,
      });
      host.onStop('intake', webhooks.stop);
      const takes = (account: string): boolean => webhooksOf(account) !== undefined;
      server.add(AuditServiceService, auditHandlers(legs, accounts, { takes, hasUnprocessed: inbox.dead.mentions }));
      server.add(AdminServiceService, adminHandlers(localAdmin(host, { letters: inbox.dead, providers: accounts })));
    });
  },
};
