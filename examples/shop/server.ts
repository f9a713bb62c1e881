/** A small shop on Legato's public client. It has no database: an order is its Legato session. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type ClientOptions, connect } from 'legato/client';
import { createApp, type IssueTestCard } from './app.ts';

export interface ShopOptions {
  readonly port: number;
  readonly legato: ClientOptions;
  /** With it, the shop has a button that hands out gift cards. */
  readonly issueTestCard?: IssueTestCard | undefined;
}

export interface Shop {
  readonly url: string;
  readonly stop: () => Promise<void>;
}

const HOST = '127.0.0.1';

export async function startShop({ port, legato: access, issueTestCard }: ShopOptions): Promise<Shop> {
  const legato = connect(access);
  const listener = getRequestListener(createApp(legato, issueTestCard).fetch, { overrideGlobalObjects: false });
  const server = createServer((...args) => void listener(...args));
  await once(server.listen(port, HOST), 'listening').catch((cause: unknown) => {
    legato.close();
    throw new Error(`The shop cannot listen on ${HOST}:${port}. Is the port in use?`, { cause });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
      legato.close();
    },
  };
}
