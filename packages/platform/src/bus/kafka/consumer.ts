import type { Consumer, Kafka } from 'kafkajs';

/** After a crash the consumer stays down, for its owner to replace, unless `shouldRestart` says otherwise. */
export function createConsumer(kafka: Kafka, groupId: string, shouldRestart: () => boolean = () => false): Consumer {
  return kafka.consumer({
    groupId,
    allowAutoTopicCreation: false,
    // How long a killed member keeps its partitions.
    sessionTimeout: 10_000,
    heartbeatInterval: 2000,
    rebalanceTimeout: 30_000,
    // Records end the wait at once, but heartbeats and a stop come only between fetches.
    maxWaitTimeInMs: 1000,
    retry: { retries: 3, restartOnFailure: async () => shouldRestart() },
  });
}
