import type { Bus, Subscription } from '../bus.ts';
import type { KafkaBusOptions } from './options.ts';
import { createPublisher } from './publisher.ts';
import { createSubscription } from './subscription.ts';

/** Connects on first use, so it can be created while Kafka is down. */
export function createKafkaBus(options: KafkaBusOptions): Bus {
  const publisher = createPublisher(options);
  const subscriptions: Subscription[] = [];

  return {
    publish: publisher.publish,
    subscribe(subscriber) {
      const subscription = createSubscription(options, subscriber);
      subscriptions.push(subscription);
      return subscription;
    },
    async close() {
      // Handlers may still be publishing, so they go first.
      await Promise.all(subscriptions.splice(0).map((subscription) => subscription.stop()));
      publisher.close();
    },
  };
}
