/** The floor: the same calls with a row written before and after each, and nothing that would recover from a crash. */
import pg from 'pg';
import { providerCalls } from './payment.ts';
import type { Contender, Setting } from './terms.ts';

export async function start({ endpoints, databaseUrl }: Setting): Promise<Contender> {
  const calls = providerCalls(endpoints.sandbox);
  const pool = new pg.Pool({ connectionString: databaseUrl, max: 10 });
  await pool.query('create table if not exists payment (id text primary key, step text not null, reference text)');

  return async (order, card) => {
    async function noted(step: string, call: Promise<string>): Promise<string> {
      const values = [order, step, await call];
      await pool.query({ name: 'note', text: 'update payment set step = $2, reference = $3 where id = $1', values });
      return call;
    }
    const cardId = await calls.readCard(card);
    await pool.query({ name: 'open', text: "insert into payment values ($1, 'new')", values: [order] });
    await noted('debited', calls.debit(order, card, cardId));
    const intent = await noted('prepared', calls.prepare(order));
    await noted('authorized', calls.authorize(order, intent));
    await noted('captured', calls.capture(order, intent));
    return true;
  };
}
