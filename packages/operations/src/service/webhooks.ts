/** A leg service's webhooks: stored first, then given to their legs. */
import { address, type Config, list, type TlsConfig } from '@legato/platform/config';
import type { Host } from '@legato/platform/host';
import type { DeadLetters } from '@legato/platform/letters/dead-letters';
import { z } from 'zod';
import { deliverNotice, type NoticeOptions, sessionNamedBy } from '../notices.ts';
import type { Provider } from '../provider.ts';
import type { Webhooks } from '../webhooks.ts';
import type { Accounts } from './accounts.ts';
import { legLabels, type Legs } from './legs.ts';
import { serveWebhooks } from './webhook-server.ts';

type Settings = { LEGATO_WEBHOOK_LISTEN: z.ZodType<string>; LEGATO_WEBHOOK_SOURCES: z.ZodType<string[] | undefined> };

export function webhookSettings(usualAddress: string): Settings {
  return {
    LEGATO_WEBHOOK_LISTEN: address().default(usualAddress).describe('Where it takes webhooks.'),
    LEGATO_WEBHOOK_SOURCES: list()
      .pipe(z.array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'must be an address or a CIDR range')))
      .optional()
      .describe('Addresses and CIDR ranges that may send webhooks, as the socket sees them. By default, any.'),
  };
}

/** It listens only if some account has webhooks. */
export async function takeWebhooks<Tender, P extends Provider<Tender>>(
  host: Host,
  legs: Legs,
  accounts: Accounts<Tender, P>,
  config: Config<Settings> & TlsConfig,
): Promise<DeadLetters> {
  const { telemetry } = host;
  const webhooksOf = (account: string): Webhooks | undefined => accounts.find(account)?.provider.webhooks;
  const notices: NoticeOptions = {
    ...legs,
    readerOf: (account) => webhooksOf(account)?.read,
    isShared: (account) => accounts.find(account)?.settings.shared ?? false,
    onApplied({ state, traceContext }) {
      const { traceparent: parent } = traceContext;
      const trace = { kind: 'CONSUMER', parent, link: parent, attributes: legLabels(state, traceContext) } as const;
      telemetry.begin(`${state.order.account} webhook`, trace).end({ status: 'OK', log: 'info' });
    },
  };
  const inbox = host.openInbox((letter) => deliverNotice(notices, letter));
  if (accounts.all.some(({ provider }) => provider.webhooks)) {
    const { LEGATO_WEBHOOK_LISTEN: listen, LEGATO_WEBHOOK_SOURCES: sources } = config;
    const server = await serveWebhooks({ listen, sources, tls: config, webhooksOf, inbox, log: telemetry.log });
    host.onStop('intake', server.stop);
  }
  return {
    ...inbox.dead,
    async list(request) {
      const letters = (await inbox.dead.list(request)).map(async (letter) => ({
        ...letter,
        sessionId: (await sessionNamedBy(notices, letter)) ?? letter.sessionId,
      }));
      return Promise.all(letters);
    },
  };
}
