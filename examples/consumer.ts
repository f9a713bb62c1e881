/** Names each order that is paid, from the start of the topic, until it is interrupted. */
import kafkajs from 'kafkajs';
import { onEvent, PAYMENTS_TOPIC } from 'legato/client';

const brokers = process.env.KAFKA_BROKERS?.split(',');
if (!brokers) throw new Error('Set KAFKA_BROKERS. "legato up --mesh" prints the address of its broker.');

// A Map forgets at a restart. In production, give `get` and `set` that use your database.
const handle = onEvent(new Map<string, bigint>(), ({ type, session }) => {
  if (type === 'legato.session.completed') console.log(`Ship ${session.orderReference}`);
});

const consumer = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.ERROR }).consumer({ groupId: 'shipping' });
await consumer.connect();
await consumer.subscribe({ topic: PAYMENTS_TOPIC, fromBeginning: true });
await consumer.run({ eachMessage: ({ message }) => handle(message) });
process.once('SIGINT', () => void consumer.disconnect());
