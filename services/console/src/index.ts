/** The operators' web pages. They hold no state, and call the session service with each user's own key. */
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { getRequestListener } from '@hono/node-server';
import { splitAddress } from '@legato/platform/address';
import { ConfigError, type Environment, readConfig } from '@legato/platform/config';
import { createLog } from '@legato/platform/log';
import { identityFor } from '@legato/platform/tls';
import { createApp } from './app.ts';
import { SETTINGS } from './settings.ts';

export interface RunningConsole {
  readonly url: string;
  readonly stop: () => Promise<void>;
}

/** Long enough for the largest upload on a slow line. */
const REQUEST_TIMEOUT_MS = 600_000;
const GRACE_MS = 2000;

export async function startConsole(env: Environment, logFile?: string): Promise<RunningConsole> {
  const settings = readConfig(SETTINGS, env);
  const listen = settings.LEGATO_LISTEN;
  const identity = identityFor(listen, settings);
  const log = createLog('console', settings.LEGATO_LOG_LEVEL, logFile);

  const listener = getRequestListener(createApp(settings, log).fetch, { overrideGlobalObjects: false });
  const options = { requestTimeout: REQUEST_TIMEOUT_MS, cert: identity?.cert, key: identity?.key };
  const server = (identity ? createHttpsServer(options) : createHttpServer(options)).on('request', (...args) => {
    void listener(...args);
  });
  await once(server.listen(splitAddress(listen)), 'listening').catch((cause: unknown) => {
    throw new ConfigError(`Cannot listen on ${listen}. Is the port in use?`, { cause });
  });

  const url = `${identity ? 'https' : 'http'}://${listen}`;
  log.info({ url }, 'Serving');
  return {
    url,
    async stop() {
      // A browser opens connections ahead of need, and those never end by themselves.
      const cutOff = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(cutOff);
    },
  };
}
