/** The line to the host: it is opened and signed on when it is needed, and dropped when an echo goes unanswered. */
import { randomUUID } from 'node:crypto';
import type { Serials } from '@legato/operations/provider';
import { Malformed, type Message } from './codec.ts';
import { type Connection, type ConnectionOptions, type HostAnswer, openConnection } from './connection.ts';
import { stanOf, timeOf } from './trace.ts';

const SIGN_ON = '001';
const ECHO = '301';

export interface LinkOptions extends ConnectionOptions {
  readonly terminalId: string;
  readonly echoMs: number;
  readonly timeoutMs: number;
  readonly serials: Serials;
}

/** `unfit`: the layout cannot carry the message, so nothing was sent. */
export type LinkAnswer = HostAnswer | { readonly kind: 'unfit'; readonly code: string };

export interface Link {
  readonly exchange: (message: Message) => Promise<LinkAnswer>;
  readonly close: () => void;
}

interface Line {
  readonly connection: Connection;
  /** Why the sign-on failed, if it did. */
  readonly signedOn: Promise<string | undefined>;
}

export function createLink(options: LinkOptions): Link {
  const { terminalId, echoMs, timeoutMs, serials } = options;
  let line: Line | undefined;
  let closed = false;

  /** Anything but an approval closes the connection, and is named. */
  async function manage(connection: Connection, code: string): Promise<string | undefined> {
    const failure = await serials(randomUUID())
      .then(async (serial) => {
        const fields = { 7: timeOf(serial), 11: stanOf(serial), 41: terminalId, 70: code };
        const answer = await connection.exchange({ mti: '0800', fields }, timeoutMs);
        if (answer.kind !== 'reply') return answer.code;
        return answer.message.fields[39] === '00' ? undefined : `sign_on_refused_${answer.message.fields[39]}`;
      })
      .catch((error: unknown) => (error instanceof Malformed ? error.message : 'no_serial'));
    if (failure !== undefined) connection.close();
    return failure;
  }

  function open(): Line {
    const connection = openConnection(options);
    return { connection, signedOn: manage(connection, SIGN_ON) };
  }

  const echoes = setInterval(() => {
    if (line?.connection.isOpen()) void manage(line.connection, ECHO);
  }, echoMs).unref();

  return {
    async exchange(message) {
      if (closed) return { kind: 'not_sent', code: 'closed' };
      const deadline = performance.now() + timeoutMs;
      if (!line?.connection.isOpen()) line = open();
      const { connection, signedOn } = line;
      const failure = await signedOn;
      const leftMs = deadline - performance.now();
      if (failure !== undefined || leftMs <= 0) return { kind: 'not_sent', code: failure ?? 'timeout' };
      try {
        return await connection.exchange(message, leftMs);
      } catch (error) {
        if (error instanceof Malformed) return { kind: 'unfit', code: error.message };
        throw error;
      }
    },
    close() {
      closed = true;
      clearInterval(echoes);
      line?.connection.close();
    },
  };
}
