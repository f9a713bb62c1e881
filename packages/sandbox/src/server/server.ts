import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Face, SandboxAccount } from '../face.ts';
import { FACES } from '../providers.ts';
import { noJournal, openJournal } from './journal.ts';
import { type Input, startProvider } from './provider.ts';
import { createRouter } from './router.ts';
import { listen, type Listener } from './sockets.ts';

export interface SandboxOptions {
  /** 0 for any free one. */
  readonly port: number;
  /** Where the books are kept across restarts. Without it they are in memory only. */
  readonly dir?: string | undefined;
}

export interface Sandbox {
  /** `http://127.0.0.1:PORT`. A provider's API is under its name. */
  readonly url: string;
  /** By the provider's name. */
  readonly accounts: Readonly<Record<string, SandboxAccount & { readonly sendsWebhooks: boolean }>>;
  /** Throws for a provider that sends no webhooks, or an address that is not on loopback. */
  setWebhookTarget(provider: string, url: string | undefined): void;
  close(): Promise<void>;
}

const HOST = '127.0.0.1';
/** Longer than clients keep theirs, so that no call meets a connection that is being closed. */
const KEEP_ALIVE_MS = 15 * 60 * 1000;
const TICK_MS = 1000;

export async function startSandbox({ port, dir }: SandboxOptions): Promise<Sandbox> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  const listeners = new Map<string, Listener>();
  let journal = noJournal<Input>();
  try {
    for (const [name, face] of Object.entries<Face>(FACES)) if (face.converse) listeners.set(name, await listen(HOST));
    await once(server.listen(port, HOST), 'listening');
    const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;

    // Nothing is awaited from here on, so no request is seen before the books are back.
    if (dir !== undefined) journal = openJournal(dir);
    const providers = new Map(
      Object.entries(FACES).map(([name, face]) => [name, startProvider(name, face, url, journal)]),
    );
    journal.replay((input) => providers.get(input.provider)?.replay(input));

    const accounts = Object.fromEntries(
      Object.entries<Face>(FACES).map(([name, face]) => [
        name,
        { ...face.account(`${url}/${name}`, listeners.get(name)?.url), sendsWebhooks: !!face.signWebhook },
      ]),
    );

    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    server.on('request', createRouter(providers, accounts, closing.signal));
    for (const [name, provider] of providers) listeners.get(name)?.serve(provider, closing.signal);
    const ticker = setInterval(() => providers.forEach((provider) => provider.tick()), TICK_MS);

    async function stop(): Promise<void> {
      closing.abort();
      clearInterval(ticker);
      for (const listener of listeners.values()) listener.close();
      server.close().closeAllConnections();
      await once(server, 'close');
      for (const { webhooks } of providers.values()) await webhooks?.close();
      journal.close();
    }
    let stopped: Promise<void> | undefined;

    return {
      url,
      accounts,
      setWebhookTarget(provider, target) {
        const webhooks = providers.get(provider)?.webhooks;
        if (!webhooks) throw new RangeError(`The sandbox sends no webhooks for ${provider}`);
        webhooks.setTarget(target);
      },
      close: () => (stopped ??= stop()),
    };
  } catch (error) {
    for (const listener of listeners.values()) listener.close();
    server.close();
    journal.close();
    throw error;
  }
}
