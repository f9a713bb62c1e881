/** Takes webhooks at POST /webhooks/ACCOUNT. A 2xx means "durably stored", and nothing more. */
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { BlockList, isIPv6 } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { SECOND } from '@legato/machine';
import { splitAddress } from '@legato/platform/address';
import { ConfigError, type TlsConfig } from '@legato/platform/config';
import type { Inbox } from '@legato/platform/letters/inbox';
import type { Log } from '@legato/platform/log';
import { identityFor } from '@legato/platform/tls';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { webhookSource } from '../notices.ts';
import type { Webhooks } from '../webhooks.ts';

export interface WebhookServerOptions {
  readonly listen: string;
  readonly tls: TlsConfig;
  /** Addresses and CIDR ranges. Without it, the signature alone decides. */
  readonly sources: readonly string[] | undefined;
  readonly webhooksOf: (account: string) => Webhooks | undefined;
  readonly inbox: Pick<Inbox, 'receive'>;
  readonly log: Log;
}

const MAX_BODY_BYTES = 1024 * 1024;

export async function serveWebhooks(options: WebhookServerOptions): Promise<{ stop: () => Promise<void> }> {
  const { listen, tls, webhooksOf, inbox, log } = options;
  const isAllowed = allowList(options.sources);

  const app = new Hono<{ Bindings: HttpBindings }>();
  app.post('/webhooks/:account', bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context) => {
    const account = context.req.param('account');
    const webhooks = webhooksOf(account);
    if (!isAllowed(context.env.incoming.socket.remoteAddress)) return context.text('This source is not allowed.', 403);
    if (!webhooks) return context.text('No such account takes webhooks.', 404);

    const raw = Buffer.from(await context.req.arrayBuffer());
    const events = await webhooks.verify(raw, context.req.header(), Date.now());
    if (!events) {
      log.warn({ account }, 'A webhook was refused: its signature does not hold');
      return context.text('The signature does not hold.', 400);
    }
    await Promise.all(events.map(({ id, body }) => inbox.receive(webhookSource(account), id, body)));
    return context.text('[accepted]');
  });
  app.onError((error, context) => {
    if ('getResponse' in error) return error.getResponse();
    log.error({ error }, 'A webhook could not be stored');
    return context.text('Not stored. Send it again.', 503);
  });

  const identity = identityFor(listen, tls);
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const settings = { requestTimeout: 30 * SECOND, cert: identity?.cert, key: identity?.key };
  const server = (identity ? createHttpsServer(settings) : createHttpServer(settings)).on('request', (...args) => {
    void listener(...args);
  });
  await once(server.listen(splitAddress(listen)), 'listening').catch((cause: unknown) => {
    throw new ConfigError(`Cannot listen on ${listen}. Is the port in use?`, { cause });
  });
  return { stop: () => new Promise((resolve) => server.close(() => resolve())) };
}

function allowList(sources: readonly string[] | undefined): (address: string | undefined) => boolean {
  if (!sources) return () => true;
  const family = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const [address = '', prefix] of sources.map((source) => source.split('/'))) {
    if (prefix === undefined) list.addAddress(address, family(address));
    else list.addSubnet(address, Number(prefix), family(address));
  }
  return (address) => address !== undefined && list.check(address, family(address));
}
