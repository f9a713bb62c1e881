import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { challengePages } from './challenge.ts';
import { controlApi } from './control.ts';
import { serveCall } from './gateway.ts';
import type { Providers } from './provider.ts';

/** Sends each request, by the first segment of its path, to a provider or to the sandbox's own pages. */
export function createRouter(providers: Providers, accounts: object, closing: AbortSignal): RequestListener {
  const app = new Hono()
    .route('/control', controlApi(providers, accounts))
    .route('/challenge', challengePages(providers))
    .notFound((c) => c.json({ error: 'The sandbox has no such path, or not for this method' }, 404));
  // The sandbox may share its process, so the global Request and Response are left as they are.
  const serveOwn = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const atRoot = new Map([...providers.values()].map((provider) => [provider.face.rootSegment, provider]));

  return (incoming, outgoing) => {
    const url = incoming.url ?? '/';
    const segment = url.split('/', 2)[1] ?? '';
    const prefixed = providers.get(segment);
    const provider = prefixed ?? atRoot.get(segment);
    const served = provider
      ? serveCall(provider, prefixed ? url.slice(segment.length + 1) : url, incoming, outgoing, closing)
      : serveOwn(incoming, outgoing);
    served.catch((error: unknown) => {
      const expected = closing.aborted || error === incoming.errored;
      if (!expected) console.error('The sandbox failed to serve a call:', error);
      outgoing.destroy();
    });
  };
}
