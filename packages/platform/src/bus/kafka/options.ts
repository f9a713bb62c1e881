import type { KafkaConfig } from 'kafkajs';

export interface KafkaAddress extends Pick<KafkaConfig, 'ssl' | 'sasl' | 'clientId'> {
  readonly brokers: readonly string[];
}

export interface KafkaBusOptions extends KafkaAddress {
  readonly clientId: string;
  /** Those that this client uses, and no others. They are created on first use if missing, and otherwise left alone. */
  readonly topics: readonly string[];
  readonly partitions: number;
  /** The broker's default when absent. */
  readonly replicationFactor?: number;
  readonly log: { warn(fields: object, message: string): void };
}
