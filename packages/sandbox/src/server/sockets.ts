// For providers that are reached over plain TCP. Their calls meet the same faults and journal as those over HTTP.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { WireReply, WireRequest } from '../wire.ts';
import { answer } from './gateway.ts';
import type { Provider } from './provider.ts';

export interface Listener {
  /** `tcp://HOST:PORT`, on any free port. */
  readonly url: string;
  readonly serve: (provider: Provider, closing: AbortSignal) => void;
  readonly close: () => void;
}

export async function listen(host: string): Promise<Listener> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  }).listen(0, host);
  await once(server, 'listening');
  return {
    url: `tcp://${host}:${(server.address() as AddressInfo).port}`,
    serve: (provider, closing) => void server.on('connection', (socket) => serveSocket(provider, socket, closing)),
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function serveSocket(provider: Provider, socket: Socket, closing: AbortSignal): void {
  /** A lost reply leaves the line open, as other calls share it. */
  async function call(request: WireRequest, onReply: (reply: WireReply) => void): Promise<void> {
    try {
      const reply = await answer(provider, request, closing);
      if (reply) onReply(reply);
    } catch (error) {
      if (!closing.aborted) console.error('The sandbox failed to serve a call:', error);
      socket.destroy();
    }
  }
  const read = provider.face.converse?.({
    call: (request, onReply) => void call(request, onReply),
    write: (bytes) => void socket.write(bytes),
    hangUp: () => void socket.destroy(),
  });
  if (read) socket.on('data', read);
}
