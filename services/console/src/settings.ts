import { address, addresses, COMMON_SETTINGS, type Config, secret, TLS_SETTINGS } from '@legato/platform/config';
import { z } from 'zod';

export const SETTINGS = {
  LEGATO_LISTEN: address().default('127.0.0.1:7430').describe('Where it serves its pages.'),
  LEGATO_SESSION: addresses().prefault('127.0.0.1:7400').describe('The session service.'),
  LEGATO_CONSOLE_SECRET: secret().describe("A random secret that encrypts the user's key inside the sign-in cookie."),
  LEGATO_TRACE_URL: z
    .string()
    .regex(/^https?:\/\/[^/{]+\/.*\{traceId\}/, 'must be an http(s) URL with {traceId} in its path or query')
    .optional()
    .describe('A link to a trace in your trace store, with `{traceId}` for its id.'),
  LEGATO_LOG_LEVEL: COMMON_SETTINGS.LEGATO_LOG_LEVEL,
  ...TLS_SETTINGS,
};

export type Settings = Config<typeof SETTINGS>;
