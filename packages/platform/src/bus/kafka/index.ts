export { kafkaAddress } from './address.ts';
export { groupLag } from './group-lag.ts';
export { createKafkaBus } from './kafka-bus.ts';
export type { KafkaAddress, KafkaBusOptions } from './options.ts';
export { readTopic } from './read-topic.ts';
