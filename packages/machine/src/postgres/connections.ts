/** Keeps a pool free of connections that have gone silent, or that lead to a server which takes no writes. */
import type { Duplex } from 'node:stream';

interface Statement {
  readonly text: string;
  /** In place of the pool's. */
  readonly timeoutMs?: number | undefined;
}

type Callback = (error: (Error & { code?: string }) | null, result?: { rows: unknown[] }) => void;

/** As much of a `pg` client as is needed here. Knex always gives it a callback. */
interface Connection {
  query: (statement: Statement, done: Callback) => void;
  readonly once: (event: 'end', listener: () => void) => void;
  readonly connection: { readonly stream: Duplex };
}

const READ_ONLY_TRANSACTION = '25006';
const IS_READ_ONLY = "select where current_setting('transaction_read_only') = 'on'";

/**
 * Returns a pool's `afterCreate`. The deadline is kept here, because a server that has gone silent enforces none, and a
 * pooler refuses one as a start-up parameter.
 */
export function guardConnections(
  defaultTimeoutMs: number | undefined,
  connectTimeoutMs: number,
): (connection: Connection, ready: (error: Error | null) => void) => void {
  const [all, idle] = [new Set<Connection>(), new Set<Connection>()];
  let answers = 0;

  /** Others lead to the same place, and finding that out one by one would cost a deadline each. */
  function drop(culprit: Connection, others: ReadonlySet<Connection>, reason: string): void {
    for (const { connection } of [culprit, ...others]) connection.stream.destroy(new Error(reason));
  }

  return (connection, ready) => {
    const query = connection.query.bind(connection);
    all.add(connection);
    connection.once('end', () => [all, idle].forEach((set) => set.delete(connection)));

    connection.query = (statement, done) => {
      const { timeoutMs = defaultTimeoutMs } = statement;
      const answersBefore = answers;
      // If nothing at all was answered meanwhile, even a statement that may take long is not worth waiting for.
      const giveUp = (): void =>
        drop(connection, answers === answersBefore ? all : idle, `The database did not answer within ${timeoutMs} ms`);
      const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, timeoutMs);
      idle.delete(connection);
      query(statement, (error, result) => {
        clearTimeout(timer);
        if (error?.code === READ_ONLY_TRANSACTION) drop(connection, idle, 'The database has become read-only');
        if (!error) answers++;
        if (!connection.connection.stream.destroyed) idle.add(connection);
        done(error, result);
      });
    };

    // A standby would also answer reads, with what is out of date.
    connection.query({ text: IS_READ_ONLY, timeoutMs: defaultTimeoutMs && connectTimeoutMs }, (error, result) => {
      const fault = error ?? (result?.rows.length ? new Error('The database is read-only, as a standby is') : null);
      if (fault) connection.connection.stream.destroy();
      ready(fault);
    });
  };
}
