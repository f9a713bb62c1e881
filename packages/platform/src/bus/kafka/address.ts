import { isLoopback } from '../../address.ts';
import { ConfigError, type KafkaConfig } from '../../config.ts';
import { tokenProvider } from './oauth.ts';
import type { KafkaAddress } from './options.ts';

export function kafkaAddress(config: KafkaConfig): KafkaAddress {
  const { KAFKA_BROKERS: brokers, LEGATO_KAFKA_TLS: tls, LEGATO_KAFKA_SASL: sasl } = config;
  const { LEGATO_KAFKA_CA: ca, LEGATO_KAFKA_CERT: cert, LEGATO_KAFKA_KEY: key } = config;
  if (!brokers?.length) throw new ConfigError('KAFKA_BROKERS is required.');
  if (!cert !== !key) throw new ConfigError('Set both LEGATO_KAFKA_CERT and LEGATO_KAFKA_KEY, or neither.');
  const ssl = ca || cert ? { ca, cert, key } : tls;
  if (ssl === undefined && !brokers.every(isLoopback)) {
    throw new ConfigError(
      'KAFKA_BROKERS is not loopback, so it needs TLS. Set LEGATO_KAFKA_TLS=true, or false to go without.',
    );
  }
  if (sasl?.mechanism !== 'oauthbearer') return { brokers, ssl, sasl: sasl as KafkaAddress['sasl'] };
  return { brokers, ssl, sasl: { mechanism: sasl.mechanism, oauthBearerProvider: tokenProvider(sasl) } };
}
