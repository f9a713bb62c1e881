export { kafkaAddress } from './address.ts';
export { groupLag, type GroupLagOptions } from './group-lag.ts';
export { createKafkaBus } from './kafka-bus.ts';
export type { KafkaAddress, KafkaBusOptions } from './options.ts';
export { readTopic, type ReadTopicOptions } from './read-topic.ts';
