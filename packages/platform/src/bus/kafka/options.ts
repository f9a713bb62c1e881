import type { KafkaConfig } from 'kafkajs';

export interface KafkaAddress extends Pick<KafkaConfig, 'ssl' | 'sasl' | 'clientId'> {
  readonly brokers: readonly string[];
}

export interface KafkaBusOptions extends KafkaAddress {
  readonly clientId: string;
  /** Created on first use if missing. Existing topics are left as they are. */
  readonly topics: readonly string[];
  readonly partitions: number;
  /** The broker's default when absent. */
  readonly replicationFactor?: number;
  readonly log: { warn(fields: object, message: string): void };
}
