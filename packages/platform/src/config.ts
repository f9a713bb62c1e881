/** Settings come from the environment, and are checked before anything starts. */
import { readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { z } from 'zod';
import { isLoopbackHost, splitAddress } from './address.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export class ConfigError extends Error {}

const required = { error: ({ input }: { input: unknown }) => (input === undefined ? 'is required' : undefined) };

export const secret = (): z.ZodString => z.string(required).min(32, 'must have at least 32 characters');

export const address = (): z.ZodString =>
  z
    .string(required)
    .regex(/^(\[[\da-f:]+\]|[\w.-]+):\d{1,5}$/i, 'must be host:port')
    .refine((value) => !(splitAddress(value).port > 65_535), 'must have a port up to 65535');

export const list = (): z.ZodType<string[], string> =>
  z.string(required).transform((value) => value.split(/[\s,]+/).filter(Boolean));

/** One name, which may resolve to several replicas, or several IPv4 addresses separated by commas. */
export const addresses = (): z.ZodType<string[], string> =>
  list()
    .pipe(z.array(address()).min(1))
    .refine(
      (all) => all.length === 1 || all.every((one) => isIPv4(splitAddress(one).host)),
      'must be one name, or IPv4 addresses',
    );

export const count = (): z.ZodCoercedNumber => z.coerce.number().int().positive();

export function json<Output>(schema: z.ZodType<Output>): z.ZodType<Output, string> {
  return z
    .string(required)
    .transform((value, context): unknown => {
      try {
        return JSON.parse(value);
      } catch {
        // The parser's own message would quote the text, which holds credentials.
        context.addIssue('is not valid JSON');
        return z.NEVER;
      }
    })
    .pipe(schema);
}

/** The driver would send the password and every row in clear. */
function statesTls(url: string): boolean {
  const { searchParams, hostname } = new URL(url);
  const host = searchParams.get('host') || hostname;
  return Boolean(searchParams.get('sslmode')) || /^(\/|%2f)/i.test(host) || isLoopbackHost(host);
}

function isPrivateUrl(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || isLoopbackHost(hostname);
}

export const DATABASE_SETTINGS = {
  DATABASE_URL: z
    .string(required)
    .refine((url) => /^postgres(ql)?:\/\/.*\/[^/?]+/.test(url) && URL.canParse(url), {
      error: 'must be a postgresql:// URL that names a database',
      abort: true,
    })
    .refine(
      statesTls,
      'is not on this machine, so it needs TLS. Add ?sslmode=verify-full, or ?sslmode=disable to go without.',
    )
    .describe("The service's own database. On another machine it needs `?sslmode=verify-full`, or `disable`."),
  LEGATO_DATABASE_POOL: count().default(10).describe('Connections to it, for each replica.'),
};

export const TLS_SETTINGS = {
  LEGATO_TLS_CERT: z.string().optional().describe("The service's certificate chain, as PEM. It turns TLS on."),
  LEGATO_TLS_KEY: z.string().optional().describe('Its private key, as PEM.'),
  LEGATO_TLS_CA: z
    .string()
    .optional()
    .describe("The authority of the services' certificates. With it, services demand one of each other."),
  LEGATO_BEHIND_PROXY: z
    .stringbool()
    .default(false)
    .describe('States that a proxy provides TLS, so a listener may leave loopback without it.'),
};

export const KAFKA_SETTINGS = {
  KAFKA_BROKERS: list()
    .pipe(z.array(address()))
    .optional()
    .describe('`host:port`, separated by commas. Required by `legato serve`.'),
  LEGATO_KAFKA_TLS: z
    .stringbool()
    .optional()
    .describe('Connects to the brokers with TLS. Outside loopback it must be stated, even if `false`.'),
  LEGATO_KAFKA_CA: z.string().optional().describe("The brokers' authority, as PEM, where it is a private one."),
  LEGATO_KAFKA_CERT: z.string().optional().describe('A client certificate for the brokers, as PEM. It turns TLS on.'),
  LEGATO_KAFKA_KEY: z.string().optional().describe('Its private key, as PEM.'),
  LEGATO_KAFKA_SASL: json(
    z.discriminatedUnion('mechanism', [
      z.strictObject({
        mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']),
        username: z.string(),
        password: z.string(),
      }),
      z.strictObject({
        mechanism: z.literal('oauthbearer'),
        tokenUrl: z.url({ protocol: /^https?$/, abort: true }).refine(isPrivateUrl, 'must be https, or loopback'),
        clientId: z.string(),
        clientSecret: z.string(),
        scope: z.string().optional(),
        extensions: z.record(z.string(), z.string()).optional(),
      }),
    ]),
  )
    .optional()
    .describe('JSON: a password, or an OAuth client. See [Kafka](kafka.md#signing-in).'),
  LEGATO_KAFKA_PARTITIONS: count().default(12).describe('For a topic that Legato has to create.'),
  LEGATO_KAFKA_REPLICATION_FACTOR: count().optional().describe("For the same. Without it, the broker's default."),
};

export const FINGERPRINT_SETTINGS = {
  LEGATO_FINGERPRINT_KEY: secret().describe(
    'A random secret that keys the fingerprints of requests and cards. If it changes, stored keys stop replaying.',
  ),
};

export const LEG_SERVICE_SETTINGS = {
  LEGATO_LEG_PSP: addresses().prefault('127.0.0.1:7401').describe('The leg-psp service.'),
  LEGATO_GIFT_CARD: addresses().prefault('127.0.0.1:7402').describe('The gift-card service.'),
};

export const COMMON_SETTINGS = {
  ...DATABASE_SETTINGS,
  LEGATO_DATABASE_TIMEOUT_SECONDS: count()
    .max(3600)
    .default(10)
    .describe('A connection that takes longer to answer is dropped. See [PostgreSQL](postgresql.md).'),
  LEGATO_START_PAUSED: z
    .stringbool()
    .default(false)
    .describe('States that the database has been [restored](restoring.md). Every account is paused.'),
  ...KAFKA_SETTINGS,
  ...TLS_SETTINGS,
  LEGATO_LETTER_RETENTION_DAYS: count()
    .min(45)
    .default(45)
    .describe('How long processed webhooks are kept, and so recognised when they come again. At least 45.'),
  LEGATO_METRICS_LISTEN: address()
    .optional()
    .describe('Where it serves `/metrics` to Prometheus, without TLS or a key.'),
  LEGATO_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error']).default('info').describe('The least that is logged.'),
};

export type Config<Settings extends z.ZodRawShape> = z.output<z.ZodObject<Settings>>;
export type TlsConfig = Config<typeof TLS_SETTINGS>;
export type KafkaConfig = Config<typeof KAFKA_SETTINGS>;
export type CommonConfig = Config<typeof COMMON_SETTINGS> & { readonly LEGATO_LISTEN: string };

/** Any NAME can be given as NAME_FILE instead, the path of a file that holds the value. */
export function readConfig<Settings extends z.ZodRawShape>(settings: Settings, env: Environment): Config<Settings> {
  const values = Object.fromEntries(Object.keys(settings).map((name) => [name, valueOf(name, env)]));
  const result = z.object(settings).safeParse(values);
  if (result.success) return result.data;
  const lines = result.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`);
  throw new ConfigError(['The configuration is wrong.', ...lines].join('\n  '));
}

function valueOf(name: string, env: Environment): string | undefined {
  const path = env[`${name}_FILE`];
  if (!path) return env[name] || undefined;
  if (env[name]) throw new ConfigError(`Set ${name} or ${name}_FILE, not both.`);
  try {
    return readFileSync(path, 'utf8').trim();
  } catch (cause) {
    throw new ConfigError(`${name}_FILE: cannot read ${path}`, { cause });
  }
}
