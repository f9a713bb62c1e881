import { isLoopback } from './address.ts';
import { ConfigError, type TlsConfig } from './config.ts';

export interface Identity {
  readonly cert: Buffer;
  readonly key: Buffer;
  readonly ca: Buffer | undefined;
}

/** The certificate to use at an address, if any. It refuses to let secrets leave the machine in clear by accident. */
export function identityFor(hostAndPort: string, config: TlsConfig): Identity | undefined {
  const { LEGATO_TLS_CERT: cert, LEGATO_TLS_KEY: key, LEGATO_TLS_CA: ca } = config;
  if (cert && key) return { cert: Buffer.from(cert), key: Buffer.from(key), ca: ca ? Buffer.from(ca) : undefined };
  if (cert || key || ca) throw new ConfigError('TLS needs both LEGATO_TLS_CERT and LEGATO_TLS_KEY.');
  if (isLoopback(hostAndPort) || config.LEGATO_BEHIND_PROXY) return undefined;
  throw new ConfigError(
    `${hostAndPort} is not loopback, so it needs TLS. Set LEGATO_TLS_CERT and LEGATO_TLS_KEY, or LEGATO_BEHIND_PROXY=true.`,
  );
}
