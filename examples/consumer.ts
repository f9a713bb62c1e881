/** Records one shipment for each order that is paid, from the start of the topic, until it is interrupted. */
import { createRequire } from 'node:module';
import kafkajs from 'kafkajs';
import { type KafkaRecord, onEvent, PAYMENTS_TOPIC, type Sequences } from 'legato/client';

const brokers = process.env.KAFKA_BROKERS?.split(',');
if (!brokers) throw new Error('Set KAFKA_BROKERS. "legato up --mesh" prints the address of its broker.');

interface Transaction {
  query<Row>(sql: string, values: unknown[]): Promise<{ rows: Row[]; affectedRows: number }>;
}

interface Database {
  exec(sql: string): Promise<unknown>;
  transaction(work: (tx: Transaction) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

// PGlite stands in for your database, and keeps its files in ./shipping-data.
// It is loaded without its own types, because they do not compile without those of Emscripten.
const { PGlite } = createRequire(import.meta.url)('@electric-sql/pglite');
const db: Database = await PGlite.create('shipping-data');
await db.exec(`
  create table if not exists sequences (session_id text primary key, sequence bigint not null);
  create table if not exists shipments (order_reference text not null);
`);

/** The shipment and the event's sequence are committed together, so a crash or a repeat never ships an order twice. */
function handle(record: KafkaRecord): Promise<void> {
  return db.transaction(async (tx) => {
    const sequences: Sequences = {
      async get(sessionId) {
        const { rows } = await tx.query<{ sequence: string }>(
          'select sequence::text from sequences where session_id = $1',
          [sessionId],
        );
        return BigInt(rows[0]?.sequence ?? 0);
      },
      // During a rebalance two consumers can have the same record. Only one of them may commit it.
      async set(sessionId, sequence) {
        const { affectedRows } = await tx.query(
          `insert into sequences values ($1, $2)
           on conflict (session_id) do update set sequence = $2 where sequences.sequence < $2`,
          [sessionId, sequence],
        );
        if (!affectedRows) throw new Error('Another consumer has handled this event');
      },
    };
    await onEvent(sequences, async ({ type, session }) => {
      if (type !== 'legato.session.completed') return;
      await tx.query('insert into shipments values ($1)', [session.orderReference]);
      console.log(`Ship ${session.orderReference}`);
    })(record);
  });
}

const consumer = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.ERROR }).consumer({ groupId: 'shipping' });
await consumer.connect();
await consumer.subscribe({ topic: PAYMENTS_TOPIC, fromBeginning: true });
await consumer.run({ eachMessage: ({ message }) => handle(message) });
process.once('SIGINT', () => void consumer.disconnect().then(() => db.close()));
