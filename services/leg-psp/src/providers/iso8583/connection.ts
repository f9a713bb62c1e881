/** One socket to the host, on which many requests wait for their replies at once. */
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls, type SecureContextOptions } from 'node:tls';
import type { NoReply } from '@legato/platform/http-client';
import { decode, encode, Malformed, type Message } from './codec.ts';
import { frame, frameReader } from './frames.ts';
import type { Layout } from './layout.ts';

export type HostAnswer = { readonly kind: 'reply'; readonly message: Message } | NoReply;

export interface ConnectionOptions {
  /** `tls://HOST:PORT` or `tcp://HOST:PORT`. */
  readonly baseUrl: string;
  readonly tls?: Pick<SecureContextOptions, 'ca' | 'cert' | 'key'> | undefined;
  readonly layout: Layout;
}

export interface Connection {
  /** Writes once. It throws Malformed, before any write, for a message that the layout cannot carry. */
  readonly exchange: (message: Message, timeoutMs: number) => Promise<HostAnswer>;
  readonly isOpen: () => boolean;
  readonly close: () => void;
}

/** 0110 for 0100, and 0430 for both 0420 and 0421. */
const replyTypeOf = (mti: string): string => `${mti.slice(0, 2)}${Number(mti[2]) | 1}0`;

const keyOf = ({ mti, fields }: Message): string => [mti, fields[11], fields[7], fields[41]?.trimEnd()].join();

function dial({ baseUrl, tls }: ConnectionOptions): Socket {
  const url = new URL(baseUrl);
  const address = { host: url.hostname.replaceAll(/[[\]]/g, ''), port: Number(url.port) };
  if (url.protocol === 'tcp:') return connectTcp(address);
  return connectTls({ ...address, ...tls, ...(!isIP(address.host) && { servername: address.host }) });
}

export function openConnection(options: ConnectionOptions): Connection {
  const { layout } = options;
  const socket = dial(options).setNoDelay();
  const framesOf = frameReader(layout);
  const waiting = new Set<{ readonly key: string; readonly end: (answer: HostAnswer) => void }>();
  let endedBy = 'connection_closed';

  const write = (message: Message): boolean => socket.write(frame(encode(message, layout), layout));

  /** A reply that nobody waits for is late. It is dropped: its request is being reversed, or sent again. */
  function receive(message: Message): void {
    if (message.mti === '0800') return void write({ mti: '0810', fields: { ...message.fields, 39: '00' } });
    for (const { key, end } of waiting) if (key === keyOf(message)) end({ kind: 'reply', message });
  }

  socket
    .on('data', (chunk: Buffer) => {
      try {
        for (const body of framesOf(chunk)) receive(decode(body, layout));
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        // Where the next frame begins cannot be trusted any more.
        endedBy = 'malformed_reply';
        socket.destroy();
      }
    })
    .on('error', ({ code = 'connection_error' }: NodeJS.ErrnoException) => (endedBy = code))
    .on('close', () => waiting.forEach(({ end }) => end({ kind: 'lost', code: endedBy })));

  return {
    exchange(message, timeoutMs) {
      if (!socket.writable) return Promise.resolve({ kind: 'not_sent', code: endedBy });
      write(message);
      return new Promise((resolve) => {
        const waiter = { key: keyOf({ ...message, mti: replyTypeOf(message.mti) }), end };
        const timer = setTimeout(end, timeoutMs, { kind: 'lost', code: 'timeout' });
        function end(answer: HostAnswer): void {
          clearTimeout(timer);
          waiting.delete(waiter);
          resolve(answer);
        }
        waiting.add(waiter);
      });
    },
    isOpen: () => socket.writable,
    close: () => void socket.destroy(),
  };
}
