import net from 'node:net';
import tls from 'node:tls';
import kafkajs, { type ISocketFactoryArgs, type Kafka } from 'kafkajs';
import './codecs.ts';
import './idle-timer.ts';
import type { KafkaAddress } from './options.ts';

/**
 * A kafkajs client that can be abandoned at any moment. Its own `disconnect` waits for replies that a
 * dead broker never sends, and its state after a failure is not to be trusted, so callers make a new one.
 */
export interface Client {
  readonly kafka: Kafka;
  /** Settles as `work` does, but rejects at once when the client is destroyed. */
  readonly guard: <T>(work: Promise<T>) => Promise<T>;
  /** Cuts every connection, and allows no new one. */
  readonly destroy: (reason?: Error) => void;
}

/** kafkajs tells of this in its log alone, and then goes on from the oldest record that is left. */
const OFFSET_RESET = 'Offset out of range, resetting to default offset';

export function createClient(address: KafkaAddress, onOffsetReset?: (partition: number) => void): Client {
  const { brokers, clientId = 'legato', ssl, sasl } = address;
  const interrupts = new Set<(reason: Error) => void>();
  let destroyedBy: Error | undefined;

  function socketFactory({ host, port, ssl: tlsOptions, onConnect }: ISocketFactoryArgs): net.Socket {
    if (destroyedBy) throw destroyedBy;
    const socket = tlsOptions
      ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host, ...tlsOptions }, onConnect)
      : net.connect({ host, port }, onConnect);
    // With an error, because kafkajs does not notice a socket that merely closes.
    const cut = (reason: Error): void => void socket.destroy(reason);
    interrupts.add(cut);
    socket.once('close', () => interrupts.delete(cut));
    return socket.setNoDelay(true).setKeepAlive(true, 60_000);
  }

  const kafka = new kafkajs.Kafka({
    brokers: [...brokers],
    clientId,
    ssl,
    sasl,
    socketFactory,
    logLevel: kafkajs.logLevel.ERROR,
    logCreator: () => (entry) => {
      if (entry.log.message === OFFSET_RESET) onOffsetReset?.(Number(entry.log.partition));
    },
    connectionTimeout: 3000,
    requestTimeout: 10_000,
    // Enough to try every seed broker. These retries nest and cannot be cancelled, so the patient ones are ours.
    retry: { retries: brokers.length + 1, initialRetryTime: 50, maxRetryTime: 100 },
  });

  return {
    kafka,
    guard: (work) =>
      new Promise((resolve, reject) => {
        if (destroyedBy) reject(destroyedBy);
        interrupts.add(reject);
        void work.then(resolve, reject).finally(() => interrupts.delete(reject));
      }),
    destroy(reason = new Error('The Kafka client was closed')) {
      destroyedBy ??= reason;
      for (const interrupt of interrupts) interrupt(destroyedBy);
    },
  };
}
