/** Takes an account's webhooks for the length of a run. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Notice, Webhooks } from '@legato/operations/webhooks';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';

export interface Delivery {
  readonly raw: Buffer;
  readonly headers: Readonly<Record<string, string>>;
  readonly notices: readonly Notice[];
  /** Why the adapter would not take it. */
  readonly trouble?: string;
}

export interface Inbox {
  readonly url: string;
  readonly deliveries: readonly Delivery[];
  readonly close: () => void;
}

const HOST = '127.0.0.1';
const MAX_BODY_BYTES = 1024 * 1024;
const MAX_DELIVERIES = 1000;

/** It takes any path, so that a tunnel made for the stack's webhook URL needs only another port. */
export async function openInbox(webhooks: Webhooks, port: number): Promise<Inbox> {
  const deliveries: Delivery[] = [];
  const app = new Hono().post('*', bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context) => {
    if (deliveries.length >= MAX_DELIVERIES) return context.text('Too many webhooks.', 429);
    const raw = Buffer.from(await context.req.arrayBuffer());
    const headers = context.req.header();
    deliveries.push({ raw, headers, ...(await read(webhooks, raw, headers)) });
    return context.text('[accepted]');
  });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((...args) => void listener(...args));
  await once(server.listen(port, HOST), 'listening').catch((cause: unknown) => {
    throw new Error(`Cannot listen for webhooks on ${HOST}:${port}. Is the port in use?`, { cause });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    deliveries,
    close: () => server.close().closeAllConnections(),
  };
}

async function read(
  webhooks: Webhooks,
  raw: Buffer,
  headers: Delivery['headers'],
): Promise<Pick<Delivery, 'notices' | 'trouble'>> {
  try {
    const events = await webhooks.verify(raw, headers, Date.now());
    if (!events) return { notices: [], trouble: "its signature does not hold. Check the account's webhook secret" };
    return { notices: events.flatMap(({ body }) => webhooks.read(body) ?? []) };
  } catch (error) {
    return { notices: [], trouble: `it cannot be read: ${error instanceof Error ? error.message : String(error)}` };
  }
}
